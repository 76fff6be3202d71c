// The interface between the trainer and each algorithm's update rule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "rosenblatt/observer.hpp"
#include "train/learners/epoch_counts.hpp"
#include "train/schedule/block_scheduler.hpp"
#include "train/setup.hpp"

namespace rosenblatt {

/// Consecutive steps of an epoch.
struct StepRange {
  const Examples& examples;
  const RowOrder& row_order;
  std::span<EpochCounts> epoch_counts;
  CancelPoller& poller;
  std::size_t first_slot = 0;
  std::uint64_t most_steps = std::numeric_limits<std::uint64_t>::max();
  /// If set, gets each update (two halves of a joint one) with `step` counted from the start of
  /// the sweep, and returns whether to go on.
  std::function<bool(std::span<const Update>)> on_update{};
  /// Whether `on_update` reads the weights.
  bool show_weights = false;
};

/// An update rule and what it has learned. The trainer decides which rows it sees, and how long.
class Learner {
 public:
  /// States past this many numbers are not watched for cycles, which are a thing of small data.
  static constexpr std::size_t largest_state = 1U << 16U;

  virtual ~Learner() = default;
  [[nodiscard]] virtual std::unique_ptr<Learner> clone() const = 0;

  /// Takes up what `model` has learned, as the mean of so many steps. `setup` has the model's
  /// features and classes, and the scaling of its statistics if it has any.
  virtual void restore(const Setup& setup, const Model& model, double steps);

  /// Comes before the first sweep over these rows, which for a batch is the only one.
  virtual void begin(Setup& /*setup*/, const Examples& /*examples*/, bool /*is_batch*/) {}
  /// Comes after the last, when the rows are about to go away.
  virtual void end(const Setup& /*setup*/) {}
  /// Returns the number of steps made.
  virtual std::uint64_t run(const Setup& setup, const StepRange& range) = 0;
  /// Whether any row would cause an update.
  [[nodiscard]] virtual bool has_mistakes(const Setup& setup, const Examples& examples) const = 0;
  /// All that future decisions depend on, or nothing if that is past `largest_state`.
  [[nodiscard]] virtual std::vector<double> state() const = 0;
  [[nodiscard]] virtual Rule rule(const Setup& setup) const = 0;
};

[[nodiscard]] std::unique_ptr<Learner> make_pocket(const Setup& setup);
[[nodiscard]] std::unique_ptr<Learner> make_voted(const Setup& setup);
[[nodiscard]] std::unique_ptr<Learner> make_dual(const Setup& setup);

}  // namespace rosenblatt
