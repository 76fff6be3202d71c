// The resumable trainer, and its report of a run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/error.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/metrics.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/observer.hpp"
#include "rosenblatt/options.hpp"
#include "rosenblatt/statistics.hpp"

namespace rosenblatt {

/// Training rows, each with the log-odds of weights that had not learnt from it.
struct HeldOutScores {
  std::vector<ClassId> labels;
  /// One for each row and hyperplane, row by row.
  std::vector<double> scores;
};

/// What a run did, and why it ended.
struct Report {
  StopReason stop_reason = StopReason::max_epochs;
  std::uint64_t epochs = 0;
  std::uint64_t steps = 0;
  std::uint64_t updates = 0;
  /// After a `cycle`: the last this many updates led back to where they began.
  std::uint64_t cycle_updates = 0;
  /// The margin in force, in the units that the trainer works in.
  double margin = 0;
  /// After a `plateau` of the plain perceptron: a hyperplane does separate the classes, but the
  /// budget of work ran out. `advice` says so to a user.
  bool separable = false;
  /// The first `longest_history` epochs.
  std::vector<Pass> history;
  static constexpr std::size_t longest_history = 100'000;
  /// From `auto`, unless it had too few rows to spare any, or went on from a model.
  HeldOutScores held_out;

  [[nodiscard]] bool converged() const { return stop_reason == StopReason::converged; }
};

struct Trained {
  Model model;
  Report report;
};

/// What to tell the user of a run that gave up on separable data, or nothing. It names options.
[[nodiscard]] std::string advice(const Report& report, const Options& options);

/// The figures of `report.held_out`, under the model's threshold. None if it is empty.
[[nodiscard]] std::optional<Metrics> held_out_metrics(const Trained& trained);

/// `Trainer::follow` was given a row that needs no update at its turn. Both count from 0.
class RowNotMisclassified : public DataError {
 public:
  RowNotMisclassified(std::size_t turn, std::size_t row);

  std::size_t turn;
  std::size_t row;
};

/// One partition's part in a round of parameter mixing. Shares add up in any grouping.
struct Share {
  /// Sums that only `Trainer::mix` interprets.
  std::vector<double> sums;

  Share& operator+=(const Share& other);
};

/// The resumable state of a perceptron in training: every algorithm but `max-margin`.
///
/// Call `fit` for data in memory. For data in batches, call `learn` on each and `end_pass` after
/// the last. Only `plain` and `averaged` can take batches, start from given weights, be mixed, or
/// go on after `fit`; the others need all rows at once. After an exception the state is of no use:
/// train a copy where the earlier state matters.
class Trainer {
 public:
  Trainer(std::size_t features, std::size_t classes, Options options);
  /// Goes on from a linear model. An average keeps the weight of the rows that the model has seen,
  /// and the statistics of new rows are added to theirs.
  Trainer(const Model& model, Options options);
  Trainer(const Trainer& other);
  Trainer(Trainer&& other) noexcept;
  Trainer& operator=(Trainer other) noexcept;
  ~Trainer();

  /// Whether the options call for statistics, and the next run has none yet. `calibrate` takes
  /// those of the run's rows. Without it they are gathered in the run's first epoch, batch by
  /// batch.
  [[nodiscard]] bool needs_statistics() const;
  void calibrate(const Statistics& statistics);

  /// Replaces the weights, given in the input's own units, and starts any average afresh.
  void start_from(const LinearRule& start);
  /// Changes options that leave the meaning of the state alone, such as eta or the stopping rules.
  /// Throws OptionError for another algorithm, `scale`, `average` or `multiclass`.
  void set_options(Options options);
  /// Adds features of weight 0 on the right. Not for a trainer that uses statistics.
  void widen(std::size_t features);
  /// Makes room for new features and classes, between runs. The present ones move to these
  /// positions, among so many. A new class gets the class weight 1.
  void extend(std::span<const std::size_t> feature_positions, std::size_t features,
              std::span<const std::size_t> class_positions, std::size_t classes);

  /// Starts a new run from the present weights, and runs epochs until a rule stops it.
  const Report& fit(const Examples& examples, Observer* observer = nullptr);
  /// Updates on exactly these rows; one that needs no update at its turn is RowNotMisclassified.
  /// The run then ends as `converged` if no mistake is left, and otherwise as `max_steps`.
  const Report& follow(const Examples& examples, std::span<const RowIndex> sequence,
                       Observer* observer = nullptr);

  /// Learns from one batch, in cyclic or shuffled order. Returns false if a cap or the observer
  /// ended the run part way.
  bool learn(const Examples& batch, Observer* observer = nullptr);
  /// Closes an epoch of `learn` calls. Returns whether the stopping rules allow another.
  bool end_pass(Observer* observer = nullptr);
  /// Clears the report and the stopping rules' memory, as `fit` does first.
  void begin_run();

  /// One epoch over a partition from the present weights, which stay as they are.
  [[nodiscard]] Share share(const Examples& partition, std::uint64_t partition_number) const;
  /// Takes the sum of all partitions' shares as one epoch. Returns what `end_pass` would.
  bool mix(const Share& total, Observer* observer = nullptr);

  [[nodiscard]] const Options& options() const;
  [[nodiscard]] const Report& report() const;
  [[nodiscard]] Rule rule() const;
  [[nodiscard]] Model model(std::vector<std::string> classes) const;

  /// The whole state of a `plain` or `averaged` trainer, at any point between calls. It is for
  /// checkpoints and pickles: only the same release reads it back. Damage is a DataError.
  [[nodiscard]] std::string save() const;
  [[nodiscard]] static Trainer load(std::string_view bytes);

  struct State;

 private:
  explicit Trainer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace rosenblatt
