// Products of rows with many weight vectors at once, each summed left to right.
#pragma once

#include <cstddef>
#include <span>

#include "base/buffer.hpp"
#include "rosenblatt/data.hpp"

namespace rosenblatt::simd {

/// A table of more doubles than this is worth fetching from ahead, even if few of them are hot.
inline constexpr std::size_t values_in_own_cache = 300'000;

/// Several weight vectors, interleaved so that a vector instruction serves one feature of many.
/// Each lane then makes the plain loop's own sum, and no target can change a bit of it.
class Panel {
 public:
  /// Vectors are stored in strips this wide: feature by feature within each strip.
  static constexpr std::size_t strip_width = 3 * max_lanes;

  Panel() = default;
  explicit Panel(const DataView& vectors) { assign(vectors); }

  /// Takes a vector from each row, or from each `chosen` one if there are any. Memory is reused.
  void assign(const DataView& vectors, std::span<const RowIndex> chosen = {});

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t padded_size() const { return round_up(size_, max_lanes); }
  /// The padded width of the strip that starts at vector `first`.
  [[nodiscard]] std::size_t width_at(std::size_t first) const {
    return std::min(strip_width, padded_size() - first);
  }
  [[nodiscard]] const double* strip_at(std::size_t first) const {
    return values_.data() + (first * features_);
  }

 private:
  std::size_t size_ = 0;
  std::size_t features_ = 0;
  Buffer<double> values_;
};

/// `out[i * stride + k]` becomes row i times the panel's vector `first + k`, summed left to right,
/// for k below `count` rounded up to `max_lanes`. `first` is the start of a strip.
void dot_rows(const DataView& rows, const Panel& panel, std::size_t first, std::size_t count,
              double* out, std::size_t stride);

}  // namespace rosenblatt::simd
