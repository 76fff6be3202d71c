// Decides, epoch by epoch, whether dense rows are learnt from in a compact form.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "linalg/compact_rows.hpp"
#include "train/setup.hpp"

namespace rosenblatt {

/// It is made only for a run with several epochs to go. A copy takes a quarter of the rows' size or
/// less, plus 8 bytes a row. Floats and bytes need none: they are read where they lie.
class WorkingCopy {
 public:
  WorkingCopy() = default;
  /// It belongs to the rows of one run, so a copy of the learner starts without.
  WorkingCopy(const WorkingCopy& /*other*/) {}
  WorkingCopy& operator=(const WorkingCopy&) = delete;

  /// Forgets the last rows. The next ones will be read at most this often.
  void reset(std::uint64_t epochs = 0);

  /// Null where the compact form would not pay, does not fit in memory or is forbidden.
  [[nodiscard]] simd::CompactRows* for_epoch(const Setup& setup, const Examples& examples);
  /// `decisions` is the steps times the hyperplanes.
  void after_epoch(std::uint64_t steps, std::uint64_t decisions, std::uint64_t updates);
  /// In the order `restart`, an epoch is many scans, each as far as the next mistake.
  void after_scan(std::uint64_t steps, std::uint64_t rows);

 private:
  void choose(const Setup& setup, const Examples& examples);
  template <class Element>
  void make(const Setup& setup, const Examples& examples, bool copied);

  std::unique_ptr<simd::CompactRows> rows_;
  std::uint64_t epochs_left_ = 0;
  /// In the last epoch.
  std::optional<double> updates_per_step_;
  /// Since the last epoch.
  std::uint64_t scans_ = 0;
  std::uint64_t scanned_steps_ = 0;
};

}  // namespace rosenblatt
