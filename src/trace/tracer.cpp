#include "trace/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "core/random.hpp"
#include "core/rows.hpp"
#include "report/text.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t most_cycle_rows = 1000;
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
      : setup_(setup),
        rows_(setup.rows),
        options_(setup.options),
        sinks_(sinks),
        outer_(outer),
        scores_(rows_.labels.size()) {
    now_.weights = options_.init_w;
    now_.weights.resize(column_count(rows_.data));
    now_.bias = options_.init_b;
    if (options_.form == Form::dual) now_.alpha.resize(scores_.size());
  }

  TraceResult run() {
    Trainer trainer(now_.weights.size(), 2, trainer_options(options_));
    if (options_.form == Form::primal) trainer.start_from({now_.weights, {now_.bias}});
    const Report& report = options_.sequence.empty() ? fit(trainer) : follow(trainer);
    if (report.stop_reason == StopReason::interrupted) throw Interrupted();

    if (sinks_.empty()) measure();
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
    // On large data each step's loss takes far longer than the trainer expects between its polls.
    if (cancelled()) throw Interrupted();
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
    measure();
    for (TraceSink* sink : sinks_) sink->step(now_);
  }

 private:
  [[nodiscard]] double margin_of(std::size_t row) const {
    return sign_of(rows_.labels[row]) * scores_[row];
  }

  void begin() {
    if (sinks_.empty()) return;
    measure();
    for (TraceSink* sink : sinks_) sink->begin(setup_, now_);
  }

  const Report& fit(Trainer& trainer) {
    std::vector<RowIndex> arrangement(options_.permute ? scores_.size() : 0);
    std::iota(arrangement.begin(), arrangement.end(), RowIndex{0});
    Random(options_.seed, permutation_stream).shuffle(std::span(arrangement));
    begin();
    return trainer.fit({.data = rows_.data, .labels = rows_.labels, .subset = arrangement}, this);
  }

  const Report& follow(Trainer& trainer) {
    const std::vector<RowIndex> sequence = sequence_positions(rows_, options_);
    begin();
    try {
      return trainer.follow({rows_.data, rows_.labels}, sequence, this);
    } catch (const RowNotMisclassified& refused) {
      measure();
      throw DataError(refusal(refused.row));
    }
  }

  [[nodiscard]] std::string refusal(std::size_t refused) const {
    std::string text = fmt::format(
        "row {} is not misclassified at update {} of the sequence: y(w·x + b) = {} > 0; ",
        rows_.row_number(refused), now_.update + 1, short_number(margin_of(refused)));
    for (std::size_t row = 0; row < scores_.size(); ++row) {
      if (margin_of(row) <= 0) return text + fmt::format("row {} would do", rows_.row_number(row));
    }
    return text + "no mistake is left, so end the sequence before it";
  }

  void measure() {
    apply(LinearView{now_.weights, {&now_.bias, 1}}, rows_.data, {.scores = scores_},
          options_.threads);
    now_.loss = perceptron_loss(scores_, rows_.labels);
    now_.mistakes = 0;
    for (std::size_t row = 0; row < scores_.size(); ++row) {
      now_.mistakes += margin_of(row) <= 0 ? 1 : 0;
    }
    if (setup_.has_bound()) now_.proof = proof(*setup_.separability);
  }

  [[nodiscard]] ProofStep proof(const Separability& best) const {
    const std::vector<double>& w = now_.weights;
    const double k_eta = static_cast<double>(now_.update) * options_.eta;
    return {std::inner_product(w.begin(), w.end(), best.unit_weights.begin(),
                               now_.bias * best.unit_bias),
            k_eta * best.gamma,
            std::inner_product(w.begin(), w.end(), w.begin(), now_.bias * now_.bias),
            k_eta * options_.eta * best.radius * best.radius};
  }

  const TraceSetup& setup_;
  const NamedRows& rows_;
  const TraceOptions& options_;
  std::span<TraceSink* const> sinks_;
  Observer* outer_;
  TraceStep now_;
  std::vector<double> scores_;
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
