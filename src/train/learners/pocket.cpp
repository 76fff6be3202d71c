// The pocket perceptron (Gallant, 1990) trains as the plain one does, and keeps the first of the
// weights that made the fewest errors on the training rows.
//
// Counting errors is nearly all of the work. So the updates of an epoch are replayed afterwards,
// and PocketSelector counts the errors of the weights in batches.
#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "data/rows.hpp"
#include "linalg/scaled_rows.hpp"
#include "train/learners/pocket_selector.hpp"
#include "train/learners/primal.hpp"

namespace rosenblatt {
namespace {

struct Search {
  /// The weights as far as they have been replayed.
  LinearRule replayed;
  PocketSelector selector;
};

class Pocket final : public Primal {
 public:
  explicit Pocket(const Setup& setup) : Primal(setup) {}

  [[nodiscard]] std::unique_ptr<Learner> clone() const override {
    return std::make_unique<Pocket>(*this);
  }

  void begin(Setup& setup, const Examples& examples, bool /*is_batch*/) override {
    const StepSize weigh{1, setup.step_size().class_weights};
    costs_.assign(row_count(examples.data), 0.0);
    for (std::size_t i = 0; i < examples.size(); ++i) {
      const std::size_t row = examples.row(i);
      costs_[row] += weigh.joint(examples.labels[row], examples.sample_weight(row));
    }
    searches_.clear();
    for (std::size_t k = 0; k < setup.hyperplanes(); ++k) {
      searches_.push_back(
          {{std::vector<double>(setup.features), {0.0}},
           {setup.features, signed_costs(k, setup, examples), setup.hyperplanes()}});
    }
  }

  void end(const Setup& /*setup*/) override { costs_ = std::vector<double>(); }

  std::uint64_t run(const Setup& setup, const StepRange& range) override {
    UpdateLog log(searches_.size());
    const std::uint64_t steps = run_logged(&log, setup, range);
    for (std::size_t k = 0; k < searches_.size(); ++k) {
      if (log[k].empty()) continue;
      consider(searches_[k], log[k], signed_costs(k, setup, range.examples), setup, range);
    }
    return steps;
  }

  [[nodiscard]] Rule rule(const Setup& /*setup*/) const override {
    LinearRule rule;
    for (const Search& search : searches_) append(search.selector.best(), rule);
    return rule;
  }

 private:
  /// The costs, with the sign of each row's y for hyperplane k. To keep them for every hyperplane
  /// would take memory of rows times classes.
  [[nodiscard]] std::vector<double> signed_costs(std::size_t k, const Setup& setup,
                                                 const Examples& examples) const {
    const ClassId positive = positive_class(k, setup.hyperplanes());
    std::vector<double> signed_costs(costs_.size());
    for (std::size_t row = 0; row < costs_.size(); ++row) {
      signed_costs[row] = sign_of(examples.labels[row] == positive) * costs_[row];
    }
    return signed_costs;
  }

  static void append(const LinearRule& from, LinearRule& to) {
    to.weights.insert(to.weights.end(), from.weights.begin(), from.weights.end());
    to.bias.insert(to.bias.end(), from.bias.begin(), from.bias.end());
  }

  /// The weights after each of the changes, in the input's units.
  static LinearRule replay(Search& search, std::span<const LoggedUpdate> changes,
                           const Setup& setup, const DataView& data) {
    std::vector<RowIndex> rows;
    for (const LoggedUpdate& change : changes) rows.push_back(change.row);
    const Matrix scaled = scaled_rows(data, rows, setup.transform);
    LinearRule candidates;
    candidates.weights.reserve(changes.size() * setup.features);
    for (std::size_t at = 0; at < changes.size(); ++at) {
      const double amount = changes[at].amount;
      for_each_value(scaled.view(), at, [&](std::size_t j, double value) {
        search.replayed.weights[j] += amount * value;
      });
      search.replayed.bias[0] += amount * setup.intercept_rate();
      append(search.replayed, candidates);
    }
    if (!all_finite(search.replayed.weights)) throw NotFinite{};
    return setup.to_input_units(std::move(candidates));
  }

  static void consider(Search& search, std::span<const LoggedUpdate> changes,
                       std::span<const double> signed_costs, const Setup& setup,
                       const StepRange& range) {
    const DataView& data = range.examples.data;
    const std::size_t batch = std::clamp<std::size_t>((1U << 20U) / setup.features, 1, 48);
    const std::size_t work = batch * (((value_count(data) + row_count(data)) / 4) + setup.features);
    const unsigned threads =
        threads_for(work * divide_up(changes.size(), batch), setup.options.threads);
    // Enough batches in a round to repay starting the threads, within a few megabytes each.
    const std::size_t fitting = (1U << 20U) / (batch * setup.features);
    const std::size_t round =
        threads * std::clamp<std::size_t>(std::min(60'000'000 / work, fitting), 1, 32);
    while (!changes.empty() && !range.poller.cancelled()) {
      std::vector<LinearRule> batches;
      while (!changes.empty() && batches.size() < round) {
        const std::size_t count = std::min(batch, changes.size());
        batches.push_back(replay(search, changes.first(count), setup, data));
        changes = changes.subspan(count);
      }
      range.poller.cancelled_after(work * batches.size());
      search.selector.consider(std::move(batches), data, signed_costs, threads);
    }
  }

  /// What an error on each row costs.
  std::vector<double> costs_;
  std::vector<Search> searches_;
};

}  // namespace

std::unique_ptr<Learner> make_pocket(const Setup& setup) { return std::make_unique<Pocket>(setup); }

}  // namespace rosenblatt
