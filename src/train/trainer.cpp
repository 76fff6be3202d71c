// The Trainer's calls for training: on all rows, on batches, or on a given sequence.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "model/scorer.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/sorted_copy.hpp"
#include "train/state.hpp"

namespace rosenblatt {
namespace {

/// The rows that early stopping sets aside.
class Validation {
 public:
  /// Narrows `examples` to the rest.
  Validation(Examples& examples, const Options& options) {
    // A row of weight 0 could say nothing about progress, so the draw is among the others.
    std::vector<RowIndex> rows;
    std::vector<ClassId> labels;
    for (std::size_t i = 0; i < examples.size(); ++i) {
      if (examples.sample_weight(examples.row(i)) == 0) continue;
      rows.push_back(examples.row(i));
      labels.push_back(examples.labels[rows.back()]);
    }
    if (std::floor((1 - options.validation) * static_cast<double>(rows.size())) <
        static_cast<double>(std::set(labels.begin(), labels.end()).size())) {
      throw DataError(
          fmt::format("{} of {} leaves fewer of the {} rows to train on than there are classes; "
                      "set fewer aside",
                      option_name("validation"), options.validation, rows.size()));
    }
    split_ = stratified_split(labels, options.validation, options.seed);
    for (RowIndex& row : split_.training) row = rows[row];
    for (RowIndex& row : split_.held_out) row = rows[row];
    rows_ = take_rows(examples.data, split_.held_out);
    examples.subset = split_.training;
  }

  [[nodiscard]] double accuracy(const Rule& rule, const Examples& examples,
                                unsigned threads) const {
    std::vector<ClassId> predicted(split_.held_out.size());
    apply(rule, rows_.view(), {.classes = predicted}, threads);
    double right = 0;
    double total = 0;
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      const RowIndex row = split_.held_out[i];
      const double weight = examples.sample_weight(row);
      right += predicted[i] == examples.labels[row] ? weight : 0;
      total += weight;
    }
    return right / total;
  }

 private:
  Split split_;
  Matrix rows_;
};

template <class Work>
auto explaining_overflow(const DataView& data, Work work) {
  try {
    return work();
  } catch (const NotFinite&) {
    explain_not_finite(data);
  }
}

/// Returns whether the run goes on.
bool run_epoch(Trainer::State& state, const Examples& examples,
               const std::optional<Validation>& validation, CancelPoller& poller,
               Observer* observer) {
  const Setup& setup = state.setup;
  const Options& options = setup.options;
  std::optional<bool> clean;
  // Checks between epochs may read all the weights, however few the rows are.
  poller.cancelled_after(setup.features * setup.hyperplanes());
  if (options.order == Order::restart) {
    if (!state.step_restarting(examples, poller, observer)) return false;
    clean = state.position.scan == examples.size();
    state.position.scan %= examples.size();
  } else {
    const RowOrder row_order(examples, options.order, options.seed, state.position.epochs, 0);
    if (!state.step_through(examples, row_order, poller, observer)) return false;
    const auto idle = [](const EpochCounts& counts) { return counts.updates == 0; };
    if (options.order == Order::random) {
      clean = std::ranges::all_of(state.epoch_counts, idle) &&
              !state.learner->has_mistakes(setup, examples);
    } else if (options.penalty == Penalty::none) {
      for (EpochCounts& counts : state.epoch_counts) counts.active = !idle(counts);
    }
  }
  std::optional<double> accuracy;
  if (validation) {
    accuracy = validation->accuracy(state.learner->rule(setup), examples, options.threads);
  }
  return state.close_epoch(observer, clean, accuracy);
}

void run_epochs(Trainer::State& state, const Examples& given, Observer* observer) {
  const Options& options = state.setup.options;
  state.begin_run();
  if (state.learn_units(given, true, observer)) return;
  const std::optional<Matrix> filled = state.fill_blanks(given.data);
  Examples all_examples = given;
  if (filled) all_examples.data = filled->view();
  const auto run = [&] {
    const ThreadPool pool;
    Examples examples = all_examples;
    std::optional<Validation> validation;
    if (options.validation > 0) {
      check_examples(examples, state.setup.classes, options.threads);
      validation.emplace(examples, options);
    }
    state.begin(examples);
    CancelPoller poller(observer);
    while (run_epoch(state, examples, validation, poller, observer)) {
    }
    state.learner->end(state.setup);
  };
  state.with_odds(all_examples, [&] { explaining_overflow(all_examples.data, run); });
}

}  // namespace

RowNotMisclassified::RowNotMisclassified(std::size_t turn, std::size_t row)
    : DataError(fmt::format("row {} is not misclassified at position {} of the sequence (counting "
                            "from 0), so it causes no update",
                            row, turn)),
      turn(turn),
      row(row) {}

Trainer::Trainer(std::size_t features, std::size_t classes, Options options)
    : state_(std::make_unique<State>(Setup(features, classes, std::move(options)))) {}
Trainer::Trainer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Trainer::Trainer(const Trainer& other) : state_(std::make_unique<State>(*other.state_)) {}
Trainer::Trainer(Trainer&& other) noexcept = default;
Trainer::~Trainer() = default;

Trainer& Trainer::operator=(Trainer other) noexcept {
  state_ = std::move(other.state_);
  return *this;
}

bool Trainer::needs_statistics() const {
  // Only the first rows tell whether `auto` is a linear model.
  if (options().algorithm == Algorithm::automatic &&
      (state_->units || !state_->readiness.has_weights))
    return false;
  return state_->setup.uses_statistics() && !state_->readiness.done;
}
void Trainer::calibrate(const Statistics& statistics) { state_->calibrate(statistics); }
void Trainer::begin_run() { state_->begin_run(); }
const Options& Trainer::options() const { return state_->setup.options; }
const Report& Trainer::report() const { return state_->report; }

void Trainer::start_from(const LinearRule& start) {
  if (options().algorithm == Algorithm::automatic)
    throw OptionError("auto cannot start from given weights; choose " +
                      option_with("algorithm", "averaged"));
  const Setup& setup = state_->setup;
  Primal& primal = state_->primal("start from given weights");
  if (start.bias.size() != setup.hyperplanes() ||
      start.weights.size() != setup.hyperplanes() * setup.features) {
    throw OptionError(fmt::format("the start needs {} weights and {} for the bias, not {} and {}",
                                  setup.hyperplanes() * setup.features, setup.hyperplanes(),
                                  start.weights.size(), start.bias.size()));
  }
  if (!all_finite(start.weights) || !all_finite(start.bias)) {
    throw OptionError("the start must not contain NaN or infinity");
  }
  primal.weights.assign(setup.to_scaled_units(start));
  state_->readiness.has_weights = true;
}

void Trainer::set_options(Options options) {
  Primal& primal = state_->primal("change its options");
  state_->setup.set_options(std::move(options));
  primal.adapt(state_->setup);
}

void Trainer::widen(std::size_t features) {
  Primal& primal = state_->primal("take new features");
  if (state_->setup.uses_statistics())
    throw OptionError("a trainer that keeps statistics takes new features through `extend`");
  state_->setup.features = std::max(features, state_->setup.features);
  primal.adapt(state_->setup);
}

const Report& Trainer::fit(const Examples& given, Observer* observer) {
  State& state = *state_;
  if (state.position.epochs > 0) std::ignore = state.primal("go on after a run");
  try {
    run_epochs(state, given, observer);
  } catch (const UnsortedRows&) {
    // The checks come before anything is learned.
    const Matrix sorted = sorted_copy(given.data, options().threads).value_or(Matrix());
    Examples examples = given;
    examples.data = sorted.view();
    run_epochs(state, examples, observer);
  }
  return state.report;
}

const Report& Trainer::follow(const Examples& examples, std::span<const RowIndex> sequence,
                              Observer* observer) {
  State& state = *state_;
  if (state.position.epochs > 0) std::ignore = state.primal("go on after a run");
  check_examples({examples.data, examples.labels, {}, sequence}, state.setup.classes, 1);
  check_values(examples.data);
  explaining_overflow(examples.data, [&] {
    state.begin_run();
    state.begin(examples);
    state.step_in_turn(examples, sequence, observer);
    state.learner->end(state.setup);
  });
  return state.report;
}

bool Trainer::learn(const Examples& given, Observer* observer) {
  State& state = *state_;
  std::ignore = state.primal("learn in batches");
  if (options().order != Order::cyclic && options().order != Order::shuffle) {
    throw OptionError("learning in batches needs the order cyclic or shuffle");
  }
  if (given.size() == 0) return true;
  if (state.learn_units(given, false, observer)) return true;
  const std::optional<Matrix> filled = state.fill_blanks(given.data);
  Examples batch = given;
  if (filled) batch.data = filled->view();
  bool goes_on = true;
  const auto run = [&] {
    state.begin(batch, true);
    const RowOrder row_order(batch, options().order, options().seed, state.position.epochs,
                             state.position.batches_in_epoch);
    CancelPoller poller(observer);
    goes_on = state.step_through(batch, row_order, poller, observer);
  };
  state.with_odds(batch, [&] { explaining_overflow(batch.data, run); });
  return goes_on;
}

bool Trainer::end_pass(Observer* observer) {
  if (state_->units) return false;
  if (state_->position.steps_in_epoch == 0) throw DataError("there are no rows to train on");
  return state_->close_epoch(observer);
}

Rule Trainer::rule() const {
  if (state_->units) return state_->units->design.rule;
  if (state_->position.epochs == 0) std::ignore = state_->primal("give a model before `fit`");
  Rule rule = state_->learner->rule(state_->setup);
  if (state_->odds && state_->setup.classes == 2) {
    auto* sparse = std::get_if<SparseRule>(&rule);
    (sparse != nullptr ? sparse->bias : std::get<LinearRule>(rule).bias)[0] += state_->odds->shift;
  }
  const auto* linear = std::get_if<LinearRule>(&rule);
  const auto* kernel = std::get_if<KernelRule>(&rule);
  if ((linear != nullptr && !(all_finite(linear->weights) && all_finite(linear->bias))) ||
      (kernel != nullptr && !(all_finite(kernel->coefficients) && all_finite(kernel->bias)))) {
    explain_not_finite({});
  }
  return rule;
}

Model Trainer::model(std::vector<std::string> classes) const {
  if (classes.size() != state_->setup.classes) {
    throw OptionError(fmt::format("the model needs {} class names", state_->setup.classes));
  }
  Model model{options(), std::move(classes), state_->setup.features, rule()};
  if (options().algorithm == Algorithm::automatic) {
    model.calibration = {state_->odds ? state_->odds->slope : 1,
                         std::vector<double>(state_->setup.hyperplanes())};
  }
  if (is_online(options().algorithm) && !state_->units) state_->make_resumable(model);
  return model;
}

}  // namespace rosenblatt
