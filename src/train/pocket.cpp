// The pocket perceptron (Gallant, 1990) trains as the plain one does, and keeps the first of the
// weights that made the fewest errors on the training rows.
//
// Counting errors is nearly all of the work. So the updates of a sweep are replayed afterwards,
// many candidates are scored in one look at the rows, and each is dropped once it cannot win.
#include <algorithm>
#include <limits>
#include <numeric>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "core/rows.hpp"
#include "simd/dual.hpp"
#include "train/primal.hpp"
#include "train/scaled_rows.hpp"

namespace rosenblatt {
namespace {

/// One hyperplane's pocket, and the weights as far as they have been replayed.
struct Contest {
  LinearRule replayed;
  LinearRule best;
  double fewest_errors = std::numeric_limits<double>::infinity();
  /// What an error on each row costs: positive if the row is of this hyperplane's class.
  std::vector<double> costs;
};

/// The errors of each candidate, or some number from `limit` up for those that reach it.
std::vector<double> count_errors(const LinearRule& candidates, const DataView& data,
                                 std::span<const double> costs, double limit) {
  const std::size_t rows = row_count(data);
  const std::size_t features = column_count(data);
  std::vector<double> errors(candidates.bias.size());
  std::vector<RowIndex> running(errors.size());
  std::iota(running.begin(), running.end(), 0);
  const DataView all = DenseView<double>{candidates.weights.data(), errors.size(), features};
  simd::Panel panel(all);
  Buffer<double> dots;
  Buffer<double> bias;
  Buffer<double> counted;
  constexpr std::size_t chunk = 128;
  for (std::size_t first = 0; first < rows; first += chunk) {
    const std::size_t count = std::min(chunk, rows - first);
    const std::size_t stride = panel.padded_size();
    dots.resize(count * stride);
    bias.assign(stride, 0.0);
    counted.assign(stride, 0.0);
    for (std::size_t c = 0; c < running.size(); ++c) bias[c] = candidates.bias[running[c]];
    simd::dot_rows(slice_rows(data, first, count), panel, 0, running.size(), dots.data(), stride);
    simd::add_errors(dots.data(), costs.subspan(first, count), bias.data(), counted);
    std::size_t alive = 0;
    for (std::size_t c = 0; c < running.size(); ++c) {
      errors[running[c]] += counted[c];
      alive += errors[running[c]] < limit ? 1 : 0;
    }
    if (alive == 0) break;
    if (round_up(alive, simd::max_lanes) < stride) {
      std::erase_if(running, [&](RowIndex candidate) { return errors[candidate] >= limit; });
      panel = simd::Panel(take_rows(all, running).view());
    }
  }
  return errors;
}

class Pocket final : public Primal {
 public:
  explicit Pocket(const Setup& setup) : Primal(setup) {
    const LinearRule zero{std::vector<double>(setup.features), {0.0}};
    contests_.assign(setup.hyperplanes(), {zero, zero});
  }

  [[nodiscard]] std::unique_ptr<Learner> clone() const override {
    return std::make_unique<Pocket>(*this);
  }

  void meet(Setup& setup, const Examples& examples) override {
    const StepSize weigh{1, setup.step_size().class_weights};
    for (std::size_t k = 0; k < contests_.size(); ++k) {
      Contest& contest = contests_[k];
      contest.costs.assign(row_count(examples.data), 0.0);
      contest.fewest_errors = 0;
      for (std::size_t i = 0; i < examples.size(); ++i) {
        const std::size_t row = examples.subset.empty() ? i : examples.subset[i];
        const double cost =
            weigh.one_vs_rest(examples.labels[row], positive_class(k, contests_.size()),
                              examples.sample_weights.empty() ? 1 : examples.sample_weights[row]);
        contest.costs[row] += cost;
        // The zero start calls every row positive.
        contest.fewest_errors += std::max(0.0, -cost);
      }
    }
  }

  std::uint64_t sweep(const Setup& setup, const Sweep& sweep) override {
    Journal journal(contests_.size());
    const std::uint64_t visits = sweep_into(&journal, setup, sweep);
    for (std::size_t k = 0; k < contests_.size(); ++k) {
      judge(contests_[k], journal[k], setup, sweep);
    }
    return visits;
  }

  [[nodiscard]] Rule rule(const Setup& /*setup*/) const override {
    LinearRule rule;
    for (const Contest& contest : contests_) append(contest.best, rule);
    return rule;
  }

 private:
  static void append(const LinearRule& from, LinearRule& to) {
    to.weights.insert(to.weights.end(), from.weights.begin(), from.weights.end());
    to.bias.insert(to.bias.end(), from.bias.begin(), from.bias.end());
  }

  /// The weights after each of the changes, in the input's units.
  static LinearRule replay(Contest& contest, std::span<const Change> changes, const Setup& setup,
                           const DataView& data) {
    std::vector<RowIndex> rows;
    for (const Change& change : changes) rows.push_back(change.row);
    const Matrix scaled = scaled_rows(data, rows, setup.transform);
    LinearRule candidates;
    for (std::size_t at = 0; at < changes.size(); ++at) {
      const double amount = changes[at].amount;
      for_each_value(scaled.view(), at, [&](std::size_t j, double value) {
        contest.replayed.weights[j] += amount * value;
      });
      if (setup.options.intercept) contest.replayed.bias[0] += amount;
      append(contest.replayed, candidates);
    }
    if (!all_finite(contest.replayed.weights)) throw NotFinite{};
    return setup.to_input_units(std::move(candidates));
  }

  static void judge(Contest& contest, std::span<const Change> changes, const Setup& setup,
                    const Sweep& sweep) {
    const DataView& data = sweep.examples.data;
    const std::size_t batch = std::clamp<std::size_t>((1U << 20U) / setup.features, 1, 48);
    const std::size_t work = batch * (((value_count(data) + row_count(data)) / 4) + setup.features);
    const unsigned threads =
        threads_for(work * divide_up(changes.size(), batch), setup.options.threads);
    // Enough batches in a round to repay starting the threads.
    const std::size_t round = threads * std::clamp<std::size_t>(20'000'000 / work, 1, 16);
    while (!changes.empty() && !sweep.watch.cancelled()) {
      std::vector<LinearRule> batches;
      while (!changes.empty() && batches.size() < round) {
        const std::size_t count = std::min(batch, changes.size());
        batches.push_back(replay(contest, changes.first(count), setup, data));
        changes = changes.subspan(count);
      }
      std::vector<std::vector<double>> errors(batches.size());
      parallel_for(batches.size(), threads, [&](std::size_t b, unsigned /*worker*/) {
        errors[b] = count_errors(batches[b], data, contest.costs, contest.fewest_errors);
      });
      for (std::size_t b = 0; b < batches.size(); ++b) keep_best(contest, batches[b], errors[b]);
      sweep.watch.cancelled_after(work * batches.size());
    }
  }

  static void keep_best(Contest& contest, const LinearRule& candidates,
                        std::span<const double> errors) {
    const auto fewest = std::ranges::min_element(errors);
    if (*fewest >= contest.fewest_errors) return;
    const std::ptrdiff_t winner = fewest - errors.begin();
    const std::ptrdiff_t features = std::ssize(contest.best.weights);
    contest.fewest_errors = *fewest;
    contest.best.bias[0] = candidates.bias[winner];
    std::copy_n(candidates.weights.begin() + (winner * features), features,
                contest.best.weights.begin());
  }

  std::vector<Contest> contests_;
};

}  // namespace

std::unique_ptr<Learner> make_pocket(const Setup& setup) { return std::make_unique<Pocket>(setup); }

}  // namespace rosenblatt
