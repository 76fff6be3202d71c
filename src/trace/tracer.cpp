// Records the weights after each of the trainer's updates, and notices when they cycle.
#include "trace/tracer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <numeric>
#include <utility>

#include "base/random.hpp"
#include "data/rows.hpp"
#include "linalg/dot_products.hpp"
#include "linalg/panel.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t most_cycle_rows = 1000;
constexpr std::size_t most_batch_steps = 24 * simd::Panel::strip_width;
/// A random stream that no epoch's shuffle uses.
constexpr std::uint64_t permutation_stream = ~std::uint64_t{0};

Options trainer_options(const TraceOptions& trace) {
  Options options = Options::defaults(Algorithm::plain);
  if (trace.form == Form::dual) {
    options.algorithm = Algorithm::kernel;
    options.kernel = Kernel::linear;
  }
  options.order = trace.order;
  options.seed = trace.seed;
  options.eta = trace.eta;
  options.max_updates = has_default_cap(trace) ? TraceOptions::default_cap : trace.max_updates;
  options.max_steps = trace.max_steps;
  options.threads = trace.threads;
  return options;
}

std::vector<RowIndex> sequence_positions(const NamedRows& rows, const TraceOptions& options) {
  std::vector<std::uint64_t> numbers(rows.labels.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) numbers[row] = rows.row_number(row);
  std::vector<RowIndex> positions;
  for (const std::uint64_t number : options.sequence) {
    const auto found = std::ranges::lower_bound(numbers, number);
    if (found == numbers.end() || *found != number) {
      throw OptionError(
          fmt::format("the sequence names row {}, which is not among the labelled rows, {} to {}",
                      number, numbers.front(), numbers.back()));
    }
    positions.push_back(static_cast<RowIndex>(found - numbers.begin()));
  }
  return positions;
}

/// Watches the trainer, and notes the state after each update. It decides nothing.
class Tracer final : public Observer {
 public:
  Tracer(const TraceSetup& setup, std::function<void(StepBatch&)> hand_on,
         std::function<bool()> stop)
      : rows_(setup.rows),
        options_(setup.options),
        hand_on_(std::move(hand_on)),
        stop_(std::move(stop)) {
    now_.weights = options_.init_w;
    now_.weights.resize(column_count(rows_.data));
    now_.bias = options_.init_b;
    if (options_.form == Form::dual) now_.alpha.resize(rows_.labels.size());
    const std::size_t fitting = StepBatch::most_values / (now_.weights.size() + now_.alpha.size());
    batch_size_ = std::clamp(fitting - (fitting % simd::Panel::strip_width), simd::max_lanes,
                             most_batch_steps);
  }

  TraceResult run(StepBatch& rest) {
    Trainer trainer(now_.weights.size(), 2, trainer_options(options_));
    if (options_.form == Form::primal) trainer.start_from({now_.weights, {now_.bias}});
    if (hand_on_) note();
    const Report& report = options_.sequence.empty() ? fit(trainer) : follow(trainer);
    if (!hand_on_) note();
    rest = std::move(batch_);
    const auto cycle = std::min<std::uint64_t>(report.cycle_updates, recent_rows_.size());
    return {.stop_reason = report.stop_reason,
            .visits = report.steps,
            .cycle_updates = report.cycle_updates,
            .cycle_rows = {recent_rows_.end() - static_cast<std::ptrdiff_t>(cycle),
                           recent_rows_.end()}};
  }

  bool cancelled() override { return stop_(); }
  [[nodiscard]] bool wants_updates() const override { return true; }

  void on_update(const Update& update) override {
    ++now_.update;
    now_.step = update.step;
    now_.row = update.row;
    now_.margin_before = margin_of(update.row);
    now_.bias = update.bias;
    if (options_.form == Form::primal) {
      now_.weights.assign(update.weights.begin(), update.weights.end());
    } else {
      now_.alpha[update.row] += std::abs(update.change);
      for_each_value(rows_.data, update.row,
                     [&](std::size_t j, double x) { now_.weights[j] += update.change * x; });
    }
    recent_rows_.push_back(update.row);
    if (recent_rows_.size() > most_cycle_rows) recent_rows_.pop_front();

    if (hand_on_) note();
  }

 private:
  [[nodiscard]] double margin_of(std::size_t row) const {
    double product = 0;
    simd::dot_rows(slice_rows(rows_.data, row, 1), now_.weights.data(), &product, 1);
    return (rows_.labels[row] == 1 ? 1 : -1) * (product + now_.bias);
  }

  const Report& fit(Trainer& trainer) {
    std::vector<RowIndex> arrangement(options_.permute ? rows_.labels.size() : 0);
    std::iota(arrangement.begin(), arrangement.end(), RowIndex{0});
    Random(options_.seed, permutation_stream).shuffle(std::span(arrangement));
    return trainer.fit({.data = rows_.data, .labels = rows_.labels, .subset = arrangement}, this);
  }

  const Report& follow(Trainer& trainer) {
    const std::vector<RowIndex> sequence = sequence_positions(rows_, options_);
    try {
      return trainer.follow({rows_.data, rows_.labels}, sequence, this);
    } catch (const RowNotMisclassified& refused) {
      throw DataError(refusal(refused.row));
    }
  }

  [[nodiscard]] std::string refusal(std::size_t refused) const {
    std::string text = fmt::format(
        "row {} is not misclassified at update {} of the sequence: y(w·x + b) = {} > 0; ",
        rows_.row_number(refused), now_.update + 1, short_number(margin_of(refused)));
    for (std::size_t row = 0; row < rows_.labels.size(); ++row) {
      if (margin_of(row) <= 0) return text + fmt::format("row {} would do", rows_.row_number(row));
    }
    return text + "no mistake is left, so end the sequence before it";
  }

  void note() {
    if (batch_.size == batch_size_) {
      hand_on_(batch_);
      batch_.size = 0;
    }
    if (batch_.size == batch_.storage.size()) batch_.storage.emplace_back();
    batch_.storage[batch_.size++] = now_;
  }

  const NamedRows& rows_;
  const TraceOptions& options_;
  std::function<void(StepBatch&)> hand_on_;
  std::function<bool()> stop_;
  TraceStep now_;
  StepBatch batch_;
  std::size_t batch_size_ = 0;
  std::deque<std::size_t> recent_rows_;
};

}  // namespace

TraceResult note_steps(const TraceSetup& setup, std::function<void(StepBatch&)> hand_on,
                       std::function<bool()> stop, StepBatch& rest) {
  return Tracer(setup, std::move(hand_on), std::move(stop)).run(rest);
}

}  // namespace rosenblatt
