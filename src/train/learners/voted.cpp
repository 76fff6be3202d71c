// The voted perceptron (Freund and Schapire, 1999) trains as the plain one does, and predicts
//
//   sign( sum over i of c_i sign(w_i.x + b_i) ),  where w_i, b_i lasted for c_i steps.
#include <algorithm>

#include "linalg/scaled_rows.hpp"
#include "train/learners/primal.hpp"

namespace rosenblatt {
namespace {

class Voted final : public Primal {
 public:
  explicit Voted(const Setup& setup) : Primal(setup), log_(setup.hyperplanes()) {}

  [[nodiscard]] std::unique_ptr<Learner> clone() const override {
    return std::make_unique<Voted>(*this);
  }

  void begin(Setup& /*setup*/, const Examples& examples, bool /*is_batch*/) override {
    data_ = examples.data;
  }

  std::uint64_t run(const Setup& setup, const StepRange& range) override {
    return run_logged(&log_, setup, range);
  }

  void end(const Setup& setup) override {
    kept_ = std::get<VotedRule>(rule(setup));
    log_.clear();
  }

  [[nodiscard]] Rule rule(const Setup& setup) const override {
    if (log_.empty()) return kept_;
    constexpr RowIndex unused = ~RowIndex{0};
    std::vector<RowIndex> place(row_count(data_), unused);
    std::vector<RowIndex> support;
    VotedRule rule{.intercept = setup.options.intercept,
                   .intercept_rate = setup.options.intercept_rate,
                   .scaling = setup.scaling};
    for (std::size_t k = 0; k < log_.size(); ++k) {
      const std::vector<LoggedUpdate>& changes = log_[k];
      auto& votes = rule.votes.emplace_back();
      votes.reserve(changes.size());
      for (std::size_t at = 0; at < changes.size(); ++at) {
        const auto [step, row, amount] = changes[at];
        if (place[row] == unused) {
          place[row] = static_cast<RowIndex>(support.size());
          support.push_back(row);
        }
        const auto replaced = at + 1 < changes.size()
                                  ? changes[at + 1].step
                                  : static_cast<std::uint64_t>(weights.hyperplanes[k].steps);
        votes.push_back({place[row], amount, replaced - step});
      }
    }
    rule.support = scaled_rows(data_, support, setup.transform);
    return rule;
  }

 private:
  DataView data_;
  UpdateLog log_;
  VotedRule kept_;
};

}  // namespace

std::unique_ptr<Learner> make_voted(const Setup& setup) { return std::make_unique<Voted>(setup); }

}  // namespace rosenblatt
