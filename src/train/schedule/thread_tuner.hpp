// Decides by timing whether an epoch should use threads.
#pragma once

#include <algorithm>
#include <cmath>

namespace rosenblatt {

/// Times slices of an epoch with and without threads, and uses the faster way. That depends on the
/// distance between the cores, the spare memory bandwidth and what else is running, none of which
/// can be known ahead. The model is the same either way.
class ThreadTuner {
 public:
  /// One that `starts_alone` tries threads only later, so that a brief run never pays for them.
  explicit ThreadTuner(bool starts_alone)
      : leader_(!starts_alone), slices_to_trial_(starts_alone ? 24 : 2) {}

  /// Whether the next slice should use threads: the faster way, but now and then the other.
  [[nodiscard]] bool threaded() const { return slices_to_trial_ == 0 ? !leader_ : leader_; }

  /// Takes the time of the slice that `threaded` chose for.
  void note(double seconds_per_step) {
    if (slices_to_trial_ > 0) {
      --slices_to_trial_;
      // A slice is often slowed by cold caches or by other programs, and never sped up.
      leading_time_ = std::min(seconds_per_step, last_time_);
      last_time_ = seconds_per_step;
      return;
    }
    const double ratio = seconds_per_step / leading_time_;
    // A lone thread leaves cores to others, so it wins a near tie.
    const bool overtakes = ratio < (leader_ ? 1.03 : 0.93);
    if (overtakes) leader_ = !leader_;
    // The more a trial lost, the longer until the next: they cost about 2% of the time.
    slices_to_trial_ =
        overtakes ? 6 : 6 + static_cast<unsigned>(std::clamp(50 * (ratio - 1), 0.0, 100.0));
  }

 private:
  bool leader_;
  double last_time_ = HUGE_VAL;
  double leading_time_ = 0;
  unsigned slices_to_trial_;
};

}  // namespace rosenblatt
