#include "trace/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "core/random.hpp"
#include "core/rows.hpp"
#include "report/text.hpp"
#include "rosenblatt/train.hpp"
#include "simd/scores.hpp"
#include "trace/losses.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t most_cycle_rows = 1000;
constexpr std::size_t most_batch_steps = 8 * simd::Panel::strip_width;
/// A batch's weights should stay in cache.
constexpr std::size_t batch_values = 50'000;
/// Apart from the streams of the passes' own shuffles.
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

/// Watches the trainer, and works out what the table shows of each update. It decides nothing.
class Tracer final : public Observer {
 public:
  Tracer(const TraceSetup& setup, std::span<TraceSink* const> sinks, Observer* outer)
      : setup_(setup), rows_(setup.rows), options_(setup.options), sinks_(sinks), outer_(outer) {
    now_.weights = options_.init_w;
    now_.weights.resize(column_count(rows_.data));
    now_.bias = options_.init_b;
    if (options_.form == Form::dual) now_.alpha.resize(rows_.labels.size());
    batch_size_ = std::clamp(batch_values / (now_.weights.size() + now_.alpha.size()),
                             simd::max_lanes, most_batch_steps);
  }

  TraceResult run() {
    Trainer trainer(now_.weights.size(), 2, trainer_options(options_));
    if (options_.form == Form::primal) trainer.start_from({now_.weights, {now_.bias}});
    if (!sinks_.empty()) hold_back();
    const Report& report = options_.sequence.empty() ? fit(trainer) : follow(trainer);
    if (report.stop_reason == StopReason::interrupted) throw Interrupted();

    if (sinks_.empty()) hold_back();
    deliver();
    const auto cycle = std::min<std::uint64_t>(report.cycle_updates, recent_rows_.size());
    const TraceResult result{.stop_reason = report.stop_reason,
                             .visits = report.steps,
                             .last = now_,
                             .cycle_updates = report.cycle_updates,
                             .cycle_rows = {recent_rows_.end() - static_cast<std::ptrdiff_t>(cycle),
                                            recent_rows_.end()}};
    for (TraceSink* sink : sinks_) sink->end(result);
    return result;
  }

  bool cancelled() override { return outer_ != nullptr && outer_->cancelled(); }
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

    if (sinks_.empty()) return;
    hold_back();
    if (waiting_ >= batch_size_) deliver();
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

  void hold_back() {
    if (waiting_ == batch_.size()) batch_.emplace_back();
    batch_[waiting_++] = now_;
  }

  /// Completes the steps that wait, and hands them to the sinks.
  void deliver() {
    if (waiting_ == 0) return;
    const std::span steps(batch_.data(), std::exchange(waiting_, 0));
    measure_losses(rows_, steps, options_.threads, *this);
    for (TraceStep& step : steps) {
      if (setup_.has_bound()) step.proof = proof(step, *setup_.separability);
      if (cancelled()) throw Interrupted();
      for (TraceSink* sink : sinks_) {
        if (step.update == 0) sink->begin(setup_, step);
        if (step.update > 0) sink->step(step);
      }
    }
    now_ = steps.back();
  }

  [[nodiscard]] ProofStep proof(const TraceStep& step, const Separability& best) const {
    const std::vector<double>& w = step.weights;
    const double k_eta = static_cast<double>(step.update) * options_.eta;
    return {std::inner_product(w.begin(), w.end(), best.unit_weights.begin(),
                               step.bias * best.unit_bias),
            k_eta * best.gamma,
            std::inner_product(w.begin(), w.end(), w.begin(), step.bias * step.bias),
            k_eta * options_.eta * best.radius * best.radius};
  }

  const TraceSetup& setup_;
  const NamedRows& rows_;
  const TraceOptions& options_;
  std::span<TraceSink* const> sinks_;
  Observer* outer_;
  TraceStep now_;
  /// The first `waiting_` are steps without their losses. The rest only lend their storage.
  std::vector<TraceStep> batch_;
  std::size_t waiting_ = 0;
  std::size_t batch_size_ = 0;
  std::deque<std::size_t> recent_rows_;
};

}  // namespace

TraceResult run_trace(const TraceSetup& setup, std::span<TraceSink* const> sinks,
                      Observer* observer) {
  return Tracer(setup, sinks, observer).run();
}

TraceResult trace(const NamedRows& rows, const TraceOptions& options,
                  std::span<TraceSink* const> sinks, Observer* observer) {
  return run_trace(set_up_trace(rows, options, observer), sinks, observer);
}

}  // namespace rosenblatt
