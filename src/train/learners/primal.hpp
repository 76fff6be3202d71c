// The learner of the plain and averaged perceptrons.
#pragma once

#include "train/learners/learner.hpp"
#include "train/learners/regularizer.hpp"
#include "train/learners/update_loop.hpp"
#include "train/learners/weight_storage.hpp"
#include "train/learners/weights.hpp"
#include "train/learners/working_copy.hpp"
#include "train/schedule/class_groups.hpp"

namespace rosenblatt {

/// The primal form: explicit weights, last or averaged. The update rules are in update_loop.cpp;
/// this class decides how rows are loaded and hyperplanes are shared out to threads.
class Primal : public Learner {
 public:
  explicit Primal(const Setup& setup);

  [[nodiscard]] std::unique_ptr<Learner> clone() const override;
  void begin(Setup& setup, const Examples& examples, bool is_batch) override;
  void end(const Setup& /*setup*/) override { working_copy_.reset(); }
  std::uint64_t run(const Setup& setup, const StepRange& range) override;
  [[nodiscard]] bool has_mistakes(const Setup& setup, const Examples& examples) const override;
  [[nodiscard]] std::vector<double> state() const override;
  [[nodiscard]] Rule rule(const Setup& setup) const override;

  void restore(const Setup& setup, const Model& model, double steps) override;

  /// All that has been learned, in the input's units, so that it holds under any scaling.
  struct Snapshot {
    LinearRule last{};
    LinearRule mean{};
    /// The weight of `mean`.
    double steps = 0;
  };
  [[nodiscard]] Snapshot snapshot(const Setup& setup) const;
  /// `setup` may have other features and classes than before.
  void assign(const Setup& setup, Snapshot snapshot);
  /// Does what `snapshot` and `assign` would, without a full matrix of weights.
  void move_weights(const Setup& setup, const WeightMove& move);

  /// In scaled units.
  [[nodiscard]] LinearRule last() const;
  [[nodiscard]] LinearRule mean() const;
  /// Takes up the penalty and the width of `setup`, if they have changed.
  void adapt(const Setup& setup);

  Weights weights;

 protected:
  /// Appends every change to `log`, if there is one.
  std::uint64_t run_logged(UpdateLog* log, const Setup& setup, const StepRange& range);

 private:
  [[nodiscard]] std::size_t interleaving(const Setup& setup, const StepRange& range) const;
  void assign_groups(const Setup& setup, const StepRange& range, const BlockLoader& loader,
                     bool stepwise);
  /// Whether the update loops for these rows and groups prefetch by themselves.
  [[nodiscard]] bool learning_fetches(const BlockLoader& loader) const {
    return loader.form == simd::Form::sparse || groups_.hyperplanes() == 1;
  }
  void count_idle_steps(std::span<const EpochCounts> epoch_counts, std::uint64_t steps);
  std::uint64_t run_stepwise(const BlockLoader& loader, simd::UpdateParams params,
                             const StepRange& range);
  bool report_updates(ClassGroups::Members hyperplanes, std::uint64_t step, UpdateLog* log,
                      const StepRange& range);
  template <class Read>
  [[nodiscard]] auto read(Read which) const;

  Regularizer regularizer_;
  BlockScheduler scheduler_;
  /// The longest of the present rows, once a whole epoch has measured them.
  std::optional<double> radius_;
  WorkingCopy working_copy_;
  ClassGroups groups_;
  /// The changes of a stepwise run's last step.
  UpdateLog latest_changes_;
};

}  // namespace rosenblatt
