// Synthetic data sets for teaching and testing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/observer.hpp"

namespace rosenblatt {

enum class Pattern : std::uint8_t { blobs, separable, exclusive_or, circles };
enum class SyntheticFormat : std::uint8_t { csv, libsvm };

std::span<const std::string_view> names(Pattern);
std::span<const std::string_view> names(SyntheticFormat);

/// Synthetic data. The classes take turns, and are -1 and 1, or 1 to K for more than two blobs.
/// A row depends on the options and its position alone, so more rows extend fewer.
struct GenerateOptions {
  Pattern pattern = Pattern::blobs;
  std::uint64_t rows = 100;
  /// Unset, it is 2 or the width of the centres. Past the second, `xor` and `circles` add noise.
  std::optional<std::size_t> features;
  std::uint64_t seed = 0;
  /// `blobs`: one for each class. None means (-1, ..., -1) and (1, ..., 1).
  std::vector<std::vector<double>> centers;
  /// Standard deviations: one for all classes or one for each. None means the pattern's own.
  std::vector<double> spreads;
  /// `separable`: no row is nearer than this to a hidden hyperplane. Unset, it is 0.1.
  std::optional<double> margin;
  /// The chance that a row gets another class's label.
  double noise = 0;
  /// Values are rounded to this many decimals, so text and memory hold the same numbers.
  unsigned decimals = 6;
  unsigned threads = 0;
};

struct Synthetic {
  Matrix data;
  Labels labels;
};

/// Throws OptionError for options that are out of range or contradict each other.
[[nodiscard]] Synthetic generate(const GenerateOptions& options);

/// Writes the same rows as text, in bounded memory. CSV has the header `x1,...,label`.
/// `write` gets the pieces in order, one at a time but on any thread.
void generate(const GenerateOptions& options, SyntheticFormat format,
              const std::function<void(std::string_view)>& write, Observer* observer = nullptr);

}  // namespace rosenblatt
