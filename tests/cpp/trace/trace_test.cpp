// Traces: the two forms, losses, the proof's inequalities, cycles and many runs.
#include "rosenblatt/trace.hpp"

#include <gtest/gtest.h>

#include <array>

#include "rosenblatt/generate.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/trace_output.hpp"

namespace rosenblatt {
namespace {

constexpr std::array orders{Order::restart, Order::cyclic, Order::shuffle, Order::random};

struct Steps final : TraceSink {
  void begin(const TraceSetup& setup, const TraceStep& start) override {
    if (setup.has_bound()) bound = setup.separability->novikoff_bound;
    all = {start};
  }
  void step(const TraceStep& step) override { all.push_back(step); }
  void end(const TraceResult& ending) override { result = ending; }

  std::vector<TraceStep> all;
  TraceResult result;
  double bound = 0;
};

NamedRows rows_of(const Synthetic& made) {
  return {made.data.view(), made.labels.ids, made.labels.classes};
}

Steps steps_of(const Synthetic& made, const TraceOptions& options) {
  Steps steps;
  trace(rows_of(made), options, std::array<TraceSink*, 1>{&steps});
  return steps;
}

TEST(Trace, TheDualFormMakesThePrimalUpdatesOnIntegers) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const Synthetic made =
        generate({.rows = 15, .features = 3, .seed = seed, .spreads = {2}, .decimals = 0});
    TraceOptions options{
        .order = orders[seed % 4], .seed = seed, .permute = seed % 3 == 0, .max_updates = 60};
    const Steps primal = steps_of(made, options);
    options.form = Form::dual;
    const Steps dual = steps_of(made, options);
    ASSERT_EQ(dual.all.size(), primal.all.size()) << seed;
    EXPECT_EQ(dual.result.stop_reason, primal.result.stop_reason);
    std::vector<double> counts(15);
    for (std::size_t k = 1; k < dual.all.size(); ++k) {
      ++counts[primal.all[k].row];
      ASSERT_EQ(dual.all[k].alpha, counts);
      ASSERT_EQ(dual.all[k].weights, primal.all[k].weights);
      ASSERT_EQ(dual.all[k].bias, primal.all[k].bias);
    }
  }
}

TEST(Trace, LossesAreThoseOfEachStepAloneOnAnyThreads) {
  const Synthetic made = generate({.rows = 3001, .features = 19, .spreads = {3}, .decimals = 1});
  const Steps steps = steps_of(made, {.max_updates = 403, .threads = 2});
  const Steps serial = steps_of(made, {.max_updates = 403, .threads = 1});
  ASSERT_EQ(steps.all.size(), 404U);
  std::vector<double> scores(made.labels.ids.size());
  for (const TraceStep& step : steps.all) {
    const double margin = made.labels.ids[step.row] == 1 ? scores[step.row] : -scores[step.row];
    ASSERT_EQ(step.margin_before, margin);
    apply(LinearView{step.weights, {&step.bias, 1}}, made.data.view(), {.scores = scores});
    std::size_t mistakes = 0;
    for (std::size_t row = 0; row < scores.size(); ++row) {
      mistakes += (made.labels.ids[row] == 1 ? scores[row] <= 0 : scores[row] >= 0) ? 1 : 0;
    }
    ASSERT_EQ(step.mistakes, mistakes);
    ASSERT_NEAR(step.loss, perceptron_loss(scores, made.labels.ids), 1e-12 * step.loss);
    ASSERT_EQ(step.loss, serial.all[step.update].loss);
  }
}

TEST(Trace, TheProofsInequalitiesHoldInEveryOrder) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Synthetic made = generate(
        {.pattern = Pattern::separable, .rows = 40, .features = 1 + (seed % 5), .seed = seed});
    const Steps steps =
        steps_of(made, {.order = orders[seed % 4], .seed = seed, .eta = 0.3, .bound = true});
    ASSERT_TRUE(steps.result.converged());
    EXPECT_LE(static_cast<double>(steps.result.last.update), steps.bound);
    for (const TraceStep& step : steps.all) {
      EXPECT_GE(step.proof->alignment, step.proof->least_alignment * (1 - 1e-9));
      EXPECT_LE(step.proof->square_norm, step.proof->most_square_norm * (1 + 1e-9));
    }
  }
}

TEST(Trace, AReportedCycleLeadsBackToItsStart) {
  int cycles = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Synthetic made = generate({.rows = 12, .seed = seed, .noise = 0.4, .decimals = 0});
    const Steps steps = steps_of(made, {.order = orders[seed % 2]});
    if (steps.result.converged()) continue;
    ++cycles;
    ASSERT_EQ(steps.result.stop_reason, StopReason::cycle);
    const std::size_t start = steps.all.size() - 1 - steps.result.cycle_updates;
    EXPECT_EQ(steps.all[start].weights, steps.all.back().weights);
    EXPECT_EQ(steps.all[start].bias, steps.all.back().bias);
    EXPECT_EQ(steps.result.cycle_rows.front(), steps.all[start + 1].row);
  }
  EXPECT_GT(cycles, 20);
}

TEST(Trace, EveryFormatIsWrittenAsTheRunGoes) {
  struct StopOnceWritten final : Observer {
    bool cancelled() override { return bytes > 100'000; }
    std::size_t bytes = 0;
  };
  const Synthetic made = generate({.noise = 0.3});
  for (const std::string_view format : names(TraceFormat{})) {
    StopOnceWritten observer;
    const auto writer =
        trace_writer({from_name<TraceFormat>("format", format),
                      [&](std::string_view text) { observer.bytes += text.size(); }});
    EXPECT_THROW(trace(rows_of(made), {.order = Order::shuffle, .max_updates = 100'000},
                       std::array{writer.get()}, &observer),
                 Interrupted);
    EXPECT_LT(observer.bytes, 300'000U) << format;
  }
}

TEST(Trace, AFailureEndsTheRun) {
  const Synthetic made = generate({.rows = 2000, .noise = 0.3});
  const auto writer = trace_writer(
      {TraceFormat::csv, [](std::string_view /*text*/) { throw DataError("no room to write"); }});
  EXPECT_THROW(
      trace(rows_of(made), {.max_updates = 100'000'000, .threads = 2}, std::array{writer.get()}),
      DataError);
  EXPECT_THROW(steps_of(made, {.init_w = {1e308, 1e308}, .threads = 2}), DataError);
  EXPECT_THROW(steps_of(made, {.sequence = {1'000'000}, .threads = 2}), OptionError);
}

TEST(Runs, EachIsTheTraceOfItsSeedOnAnyThreads) {
  const Synthetic made = generate({.pattern = Pattern::separable, .rows = 400, .features = 6});
  for (const Order order : orders) {
    const Runs runs = trace_runs(rows_of(made), {.order = order, .seed = 7, .threads = 2}, 100);
    EXPECT_GT(runs.hyperplanes.size(), 90U);
    for (const Runs::Run& run : {runs.runs.front(), runs.runs.back()}) {
      TraceOptions options = runs.options;
      options.seed = run.seed;
      const TraceResult alone = trace(rows_of(made), options);
      EXPECT_EQ(run.updates, alone.last.update);
      EXPECT_EQ(runs.hyperplanes[run.hyperplane].weights, alone.last.weights);
    }
  }
}

}  // namespace
}  // namespace rosenblatt
