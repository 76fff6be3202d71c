// The voted perceptron (Freund and Schapire, 1999) trains as the plain one does, and predicts
//
//   sign( sum over i of c_i sign(w_i.x + b_i) ),  where w_i, b_i lasted for c_i visits.
#include <algorithm>

#include "linalg/scaled_rows.hpp"
#include "train/learners/primal.hpp"

namespace rosenblatt {
namespace {

class Voted final : public Primal {
 public:
  explicit Voted(const Setup& setup) : Primal(setup), journal_(setup.hyperplanes()) {}

  [[nodiscard]] std::unique_ptr<Learner> clone() const override {
    return std::make_unique<Voted>(*this);
  }

  void begin(Setup& /*setup*/, const Examples& examples) override { data_ = examples.data; }

  std::uint64_t sweep(const Setup& setup, const Sweep& sweep) override {
    return sweep_into(&journal_, setup, sweep);
  }

  void end(const Setup& setup) override {
    kept_ = std::get<VotedRule>(rule(setup));
    journal_.clear();
  }

  [[nodiscard]] Rule rule(const Setup& setup) const override {
    if (journal_.empty()) return kept_;
    constexpr RowIndex unused = ~RowIndex{0};
    std::vector<RowIndex> place(row_count(data_), unused);
    std::vector<RowIndex> support;
    VotedRule rule{.intercept = setup.options.intercept, .scaling = setup.scaling};
    for (std::size_t k = 0; k < journal_.size(); ++k) {
      const std::vector<Change>& changes = journal_[k];
      auto& votes = rule.votes.emplace_back();
      votes.reserve(changes.size());
      for (std::size_t at = 0; at < changes.size(); ++at) {
        const auto [visit, row, amount] = changes[at];
        if (place[row] == unused) {
          place[row] = static_cast<RowIndex>(support.size());
          support.push_back(row);
        }
        const auto replaced = at + 1 < changes.size()
                                  ? changes[at + 1].visit
                                  : static_cast<std::uint64_t>(weights.lines[k].visits);
        votes.push_back({place[row], amount, replaced - visit});
      }
    }
    rule.support = scaled_rows(data_, support, setup.transform);
    return rule;
  }

 private:
  DataView data_;
  Journal journal_;
  VotedRule kept_;
};

}  // namespace

std::unique_ptr<Learner> make_voted(const Setup& setup) { return std::make_unique<Voted>(setup); }

}  // namespace rosenblatt
