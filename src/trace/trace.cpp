// Runs a trace: takes the recorded updates in batches, works out their losses, and feeds the sinks.
//
//   L(w, b) = -sum of y (w . x + b) over the rows where that is not positive
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "model/mistakes.hpp"
#include "trace/tracer.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t least_chunk_rows = 128;
constexpr std::size_t most_chunks = 64;

/// A batch's hyperplanes. The memory is kept for the next batch: wide ones, freed and taken again
/// between a sink's small allocations, would leave the heap full of holes.
class BatchHyperplanes {
 public:
  const simd::Hyperplanes& of(std::span<const TraceStep> steps) {
    rule_.weights.clear();
    rule_.weights.reserve(steps.size() * steps.front().weights.size());
    rule_.bias.clear();
    for (const TraceStep& step : steps) {
      rule_.weights.insert(rule_.weights.end(), step.weights.begin(), step.weights.end());
      rule_.bias.push_back(step.bias);
    }
    hyperplanes_.assign({rule_.weights, rule_.bias});
    return hyperplanes_;
  }

 private:
  LinearRule rule_;
  simd::Hyperplanes hyperplanes_;
};

void measure_losses(const NamedRows& rows, std::span<TraceStep> steps, const simd::Hyperplanes& all,
                    unsigned threads, Observer& observer) {
  const std::size_t width = all.biases.size();
  const std::size_t count = rows.labels.size();
  const std::size_t chunk_rows = std::max(least_chunk_rows, divide_up(count, most_chunks));
  const std::size_t chunks = divide_up(count, chunk_rows);
  Buffer<double> sums(2 * chunks * width, 0.0);

  const std::size_t work = (value_count(rows.data) + (4 * count)) * (width / simd::max_lanes);
  parallel_for(chunks, threads_for(work, threads), [&](std::size_t chunk, unsigned worker) {
    double* losses = &sums[2 * chunk * width];
    const std::size_t end = std::min(count, (chunk + 1) * chunk_rows);
    std::vector<double> signed_costs;
    for (std::size_t first = chunk * chunk_rows; first < end; first += signed_costs.size()) {
      if (worker == 0 && observer.cancelled()) throw Interrupted();
      signed_costs.resize(std::min<std::size_t>(1024, end - first));
      for (std::size_t i = 0; i < signed_costs.size(); ++i)
        signed_costs[i] = (2 * rows.labels[first + i]) - 1;
      add_mistakes(all, slice_rows(rows.data, first, signed_costs.size()), signed_costs,
                   simd::ZeroScore::mistake, losses + width, losses);
    }
  });

  for (std::size_t k = 0; k < steps.size(); ++k) {
    steps[k].loss = 0;
    steps[k].mistakes = 0;
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      steps[k].loss += sums[(2 * chunk * width) + k];
      steps[k].mistakes += static_cast<std::size_t>(sums[(((2 * chunk) + 1) * width) + k]);
    }
    if (!std::isfinite(steps[k].loss)) explain_not_finite(rows.data);
  }
}

ProofStep proof(const TraceStep& step, double eta, const Separability& best) {
  const std::vector<double>& w = step.weights;
  const double k_eta = static_cast<double>(step.update) * eta;
  return {
      std::inner_product(w.begin(), w.end(), best.unit_weights.begin(), step.bias * best.unit_bias),
      k_eta * best.gamma, std::inner_product(w.begin(), w.end(), w.begin(), step.bias * step.bias),
      k_eta * eta * best.radius * best.radius};
}

/// The steps share one scan of the rows. The bits depend on neither the batches nor the threads.
void present(const TraceSetup& setup, std::span<TraceStep> steps, std::span<TraceSink* const> sinks,
             BatchHyperplanes& hyperplanes, Observer& observer) {
  measure_losses(setup.rows, steps, hyperplanes.of(steps), setup.options.threads, observer);
  // Asking the observer at every step would take longer than a short step does.
  const std::size_t poll_interval = divide_up(256, steps[0].weights.size() + steps[0].alpha.size());
  for (TraceStep& step : steps) {
    if (setup.has_bound()) step.proof = proof(step, setup.options.eta, *setup.separability);
    if (step.update % poll_interval == 0 && observer.cancelled()) throw Interrupted();
    for (TraceSink* sink : sinks) {
      if (step.update == 0) sink->begin(setup, step);
      if (step.update > 0) sink->step(step);
    }
  }
}

}  // namespace

TraceResult run_trace(const TraceSetup& setup, std::span<TraceSink* const> sinks,
                      Observer* observer) {
  Observer nobody;
  Observer& listener = observer != nullptr ? *observer : nobody;
  BatchHyperplanes hyperplanes;
  std::function<void(StepBatch&)> hand_on;
  if (!sinks.empty()) {
    hand_on = [&](StepBatch& batch) {
      present(setup, batch.steps(), sinks, hyperplanes, listener);
    };
  }
  const ThreadPool pool;
  StepBatch rest;
  TraceResult result = note_steps(setup, hand_on, [&] { return listener.cancelled(); }, rest);
  if (result.stop_reason == StopReason::interrupted) throw Interrupted();
  present(setup, rest.steps(), sinks, hyperplanes, listener);
  result.last = std::move(rest.steps().back());
  for (TraceSink* sink : sinks) sink->end(result);
  return result;
}

TraceResult trace(const NamedRows& rows, const TraceOptions& options,
                  std::span<TraceSink* const> sinks, Observer* observer) {
  return run_trace(set_up_trace(rows, options, observer), sinks, observer);
}

}  // namespace rosenblatt
