// The caller's hook for progress and cancellation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace rosenblatt {

/// What one epoch over the rows did.
struct Pass {
  std::uint64_t steps = 0;
  /// Summed over the hyperplanes of a one-vs-rest run.
  std::uint64_t updates = 0;
  /// The mean over the steps of how far y*score fell short of the margin, before the update.
  double loss = 0;
  std::optional<double> validation_accuracy;
};

/// One hyperplane just after an update, in the units that the trainer works in.
/// The spans last until the call returns.
struct Update {
  /// Steps so far, this one included.
  std::uint64_t step = 0;
  std::size_t row = 0;
  std::size_t hyperplane = 0;
  /// The multiple of the row that was added: eta times y, times any class and sample weight.
  double change = 0;
  /// w in the primal form; in the dual form, alpha times y for each training row.
  std::span<const double> weights;
  double bias = 0;
};

/// Carries progress, the trace and cancellation. It is called on the caller's thread alone.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Polled many times a second. True ends training with the reason `interrupted`.
  virtual bool cancelled() { return false; }
  virtual void on_pass(const Pass& /*pass*/) {}
  /// Work other than epochs, such as reading. `total` is 0 where it is not known.
  virtual void on_progress(std::string_view /*task*/, std::uint64_t /*done*/,
                           std::uint64_t /*total*/) {}
  /// Reporting each update confines training to one thread, so it must be asked for.
  [[nodiscard]] virtual bool wants_updates() const { return false; }
  virtual void on_update(const Update& /*update*/) {}
};

}  // namespace rosenblatt
