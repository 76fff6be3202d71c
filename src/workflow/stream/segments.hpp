// The cached rows in segments that fit in memory, for each epoch to go through.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "workflow/stream/spool.hpp"

namespace rosenblatt {

/// The rows in portions that fit in memory, ready for the trainer.
///
/// Unmixed, the segments follow the input. Mixed, each one takes pieces from all over the input at
/// even distances, so that it is a fair sample even of a file that is sorted by label.
class Segments {
 public:
  /// Returns whether to go on.
  using Visit = std::function<bool(const Examples&)>;

  Segments(std::unique_ptr<Spool> spool, std::size_t segment_bytes, bool mixed, unsigned threads);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Whether `store` has nothing left to do.
  [[nodiscard]] bool stored() const { return size_ == 1 || !spool_; }
  /// The numbers of all segments, rising.
  [[nodiscard]] std::vector<std::size_t> all() const;

  /// Visits the given segments. Returns false if `visit` did.
  bool sweep(std::span<const std::size_t> order, const Visit& visit);
  /// Visits all in order, and stores them so that later sweeps use them in place, with no copy.
  void store(const std::function<void(const Examples&)>& visit);

 private:
  [[nodiscard]] std::vector<std::size_t> pieces_of(std::size_t segment) const;
  void assemble(std::size_t segment, ParsedRows& rows) const;
  bool assemble_each(std::span<const std::size_t> order, const Visit& visit);

  std::unique_ptr<Spool> spool_;
  std::size_t size_;
  bool mixed_;
  unsigned threads_;
  ScratchFile stored_{ScratchFile::Use::mapping};
  std::vector<std::uint64_t> starts_{0};
  /// The one in use and the next. If there is just one segment, it stays in the first.
  std::array<ParsedRows, 2> assembled_;
};

}  // namespace rosenblatt
