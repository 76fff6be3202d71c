#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "rosenblatt/separability.hpp"

namespace rosenblatt::geometry {

/// The time, memory and threads that a search may use, and its line to the observer.
class Budget {
 public:
  /// Throws OptionError for a limit that is not positive.
  Budget(const SeparabilityOptions& options, Observer* observer);

  [[nodiscard]] unsigned threads() const { return threads_; }
  [[nodiscard]] bool allows_bytes(std::size_t bytes) const { return bytes >> 20U < memory_mb_; }
  [[nodiscard]] bool out_of_time() const;

  /// The same, but for so many `seconds` from now if the caller set no time limit.
  [[nodiscard]] Budget by_default_for(double seconds) const;

  [[nodiscard]] bool cancelled() const { return observer_ != nullptr && observer_->cancelled(); }
  /// Throws Interrupted if `cancelled`.
  void poll() const;
  void progress(std::string_view task, std::uint64_t done, std::uint64_t total = 0) const;

  /// Runs `body(task, share)` for each task, side by side if `work` multiply-adds pay for it.
  void for_each(std::size_t tasks, std::size_t work,
                const std::function<void(std::size_t, const Budget&)>& body) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<double> seconds_;
  std::uint64_t memory_mb_;
  unsigned threads_;
  Observer* observer_;
};

}  // namespace rosenblatt::geometry
