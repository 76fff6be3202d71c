// All that a Trainer holds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "rosenblatt/trainer.hpp"
#include "train/auto/linear_calibration.hpp"
#include "train/auto/unit_trainer.hpp"
#include "train/learners/learner.hpp"
#include "train/learners/primal.hpp"
#include "train/stopping.hpp"

namespace rosenblatt {

/// A run in progress: the epochs, their caps and their bookkeeping.
struct Trainer::State {
  explicit State(Setup from);
  State(const State& other);
  State& operator=(const State&) = delete;

  /// The learner of a plain or averaged perceptron. For any other, an OptionError that says it
  /// cannot do `what`.
  [[nodiscard]] Primal& primal(std::string_view what) const;

  /// Checks the rows, and takes from them whatever the options leave to the data.
  void begin(const Examples& examples, bool is_batch = false);
  /// Adds the statistics of all the rows of the coming run to those of earlier runs.
  void calibrate(const Statistics& statistics);
  /// The same for one more batch of a run whose rows were not known ahead.
  void calibrate_on_batch(const Examples& batch);
  /// Gives a model what it needs to go on learning.
  void make_resumable(Model& model) const;
  /// Of all rows so far.
  [[nodiscard]] ColumnStatistics statistics() const;
  void begin_run();

  /// These add to the epoch in progress. They return false if they end the run.
  bool step_through(const Examples& examples, const RowOrder& row_order, CancelPoller& poller,
                    Observer* observer);
  bool step_restarting(const Examples& examples, CancelPoller& poller, Observer* observer);
  void step_in_turn(const Examples& examples, std::span<const RowIndex> rows, Observer* observer);

  /// `clean` overrides the epoch's own evidence, in orders that may miss a row.
  bool close_epoch(Observer* observer, std::optional<bool> clean = std::nullopt,
                   std::optional<double> validation_accuracy = std::nullopt);

  // For `auto`, in auto/automatic.cpp.
  /// Trains association units, if the algorithm and the rows call for them. Returns whether so.
  bool learn_units(const Examples& examples, bool last, Observer* observer);
  /// Calls `train`. If `auto` is a linear model, its `odds` are found or brought up to date.
  void with_odds(const Examples& examples, const std::function<void()>& train);
  /// For a linear model of `auto`, a copy of rows that hold NaN, with 0 in its place.
  [[nodiscard]] std::optional<Matrix> fill_blanks(const DataView& data) const;
  [[nodiscard]] Share share_units(const Examples& partition, std::uint64_t number) const;
  void mix_units(const Share& total, Observer* observer);
  /// Takes what `auto` keeps in a model. Returns true if that is all of it.
  bool restore_automatic(const Model& model);

  /// If set, it trains in place of `learner`.
  std::optional<association::UnitTrainer> units;
  /// What turns the scores of a linear model of `auto` into log-odds.
  std::optional<association::LinearCalibration> odds;
  association::Recalibration recalibration;

  Setup setup;
  std::unique_ptr<Learner> learner;

  /// Plain values, which a copy and a checkpoint take as they are.
  struct Position {
    /// Over all runs. They pick the shuffle, so that a resumed run goes on where it was.
    std::uint64_t epochs = 0;
    std::uint64_t batches_in_epoch = 0;
    std::uint64_t steps_in_epoch = 0;
    /// The row at which the order `restart` goes on.
    std::uint64_t scan = 0;
  } position;
  Report report;
  Stopping stopping;
  std::vector<EpochCounts> epoch_counts;
  /// The cap on updates that the user gave, or else the algorithm's own.
  std::optional<std::uint64_t> most_updates;

  /// The statistics of the rows so far are `earlier` and `recent` together. Batches gather in
  /// `recent`, whose sample sees outliers for what they are however small the batches.
  ColumnStatistics earlier;
  Statistics recent;
  /// Where the weights and their scaling stand against those statistics.
  struct Readiness {
    /// The coming or running run has its statistics.
    bool done = false;
    /// The weights are not all 0, so a change of scaling must convert them.
    bool has_weights = false;
    /// They come from a model, and no new rows have been seen yet.
    bool restored = false;
    /// The count of recent rows at which the scaling is next reviewed.
    std::uint64_t due = 0;
  } readiness;

 private:
  struct StepCounts {
    std::uint64_t steps = 0;
    std::uint64_t updates = 0;
  };

  /// Fits the setup and the weights to `earlier` and `latest` together, and returns those.
  /// `first_look` says that none of the latest rows has been learned yet.
  ColumnStatistics review(const Statistics& latest, bool first_look, bool one_epoch);
  /// Readies a run on sparse rows whose indices do not rise, if they can be used as they are.
  bool takes_unsorted(const DataView& data);
  StepCounts run(StepRange range, Observer* observer, bool until_update);
  bool ended_early(const CancelPoller& poller, Observer* observer);
  [[nodiscard]] Pass epoch_so_far() const;
  void record(const Pass& pass, Observer* observer);
  void start_next_epoch();
  bool finds_cycle();
};

}  // namespace rosenblatt
