// Repeats a trace under many seeds, and counts the distinct hyperplanes that result.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/parallel.hpp"
#include "rosenblatt/text.hpp"
#include "trace/tracer.hpp"

namespace rosenblatt {
namespace {

constexpr std::uint64_t most_runs = 1'000'000;
/// A run makes at least a few epochs, each with its overheads.
constexpr std::size_t work_per_value = 20;

/// The same for positive multiples, and for sums of the same rows in another order.
std::vector<double> direction(const Runs::Hyperplane& hyperplane) {
  std::vector<double> unit = hyperplane.weights;
  unit.push_back(hyperplane.bias);
  double largest = 0;
  for (const double value : unit) largest = std::max(largest, std::abs(value));
  // The factor is not round, so that the round ratios of textbook data do not fall on a tie.
  for (double& value : unit) value = largest > 0 ? std::round(value / largest * 1e11 / 1.37) : 0;
  return unit;
}

/// Takes one hyperplane for each run, and keeps the distinct ones.
void group_hyperplanes(Runs& all, std::vector<Runs::Hyperplane> reached) {
  std::map<std::vector<double>, std::size_t> first_run_of;
  std::vector<std::size_t> firsts;
  for (std::size_t run = 0; run < reached.size(); ++run) {
    const auto [entry, fresh] = first_run_of.try_emplace(direction(reached[run]), run);
    if (fresh) firsts.push_back(run);
    all.runs[run].hyperplane = entry->second;
    ++reached[entry->second].runs;
  }
  std::ranges::stable_sort(firsts, std::greater{},
                           [&](std::size_t run) { return reached[run].runs; });
  std::vector<std::size_t> position(reached.size());
  for (const std::size_t run : firsts) {
    position[run] = all.hyperplanes.size();
    all.hyperplanes.push_back(std::move(reached[run]));
  }
  for (Runs::Run& run : all.runs) run.hyperplane = position[run.hyperplane];
}

void summarise(Runs& all) {
  std::vector<std::uint64_t> updates;
  for (const Runs::Run& run : all.runs) {
    updates.push_back(run.updates);
    all.converged_runs += run.stop_reason == StopReason::converged ? 1 : 0;
  }
  std::ranges::sort(updates);
  const std::size_t count = updates.size();
  all.min_updates = updates.front();
  all.max_updates = updates.back();
  all.median_updates = static_cast<double>(updates[(count - 1) / 2] + updates[count / 2]) / 2;
  all.mean_updates =
      static_cast<double>(std::reduce(updates.begin(), updates.end())) / static_cast<double>(count);
}

}  // namespace

Runs trace_runs(const NamedRows& rows, TraceOptions options, std::uint64_t count,
                Observer* observer) {
  if (count == 0 || count > most_runs) {
    throw OptionError("the number of runs must be from 1 to " + grouped(most_runs));
  }
  if (!options.sequence.empty()) throw OptionError("a given sequence makes every run the same");
  options.permute |= options.order == Order::restart || options.order == Order::cyclic;
  Runs all{.options = options,
           .runs = std::vector<Runs::Run>(count),
           .separability = set_up_trace(rows, options, observer).separability};

  std::vector<Runs::Hyperplane> reached(count);
  const std::size_t work = count * value_count(rows.data) * work_per_value;
  parallel_for(count, threads_for(work, options.threads), [&](std::size_t run, unsigned worker) {
    TraceOptions own = options;
    own.seed += run;
    own.threads = 1;
    Observer* watcher = worker == 0 ? observer : nullptr;
    if (watcher != nullptr) watcher->on_progress("running", run, count);
    TraceResult result = run_trace({rows, own}, {}, watcher);
    all.runs[run] = {own.seed, result.last.update, result.stop_reason};
    reached[run] = {std::move(result.last.weights), result.last.bias, own.seed,
                    result.last.mistakes};
  });
  group_hyperplanes(all, std::move(reached));
  summarise(all);
  return all;
}

}  // namespace rosenblatt
