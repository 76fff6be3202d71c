// Counts the mistakes of many hyperplanes in one reading of the rows.
#pragma once

#include <cstdint>
#include <span>

#include "linalg/panel.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt::simd {

struct Hyperplanes {
  /// Replaces those held, and reuses their memory.
  void assign(const LinearView& rule);

  Panel panel;
  /// Padded like the panel.
  Buffer<double> biases;
};

/// Training takes a score of 0 for a mistake; prediction takes it for the positive class.
enum class ZeroScore : std::uint8_t { mistake, positive };

/// A row's signed cost is what a mistake on it costs, with the sign of its y. Over the rows
/// that hyperplane k gets wrong, this adds the costs to `costs[k]` and -y(w·x + b) to `losses[k]`.
/// Both are padded like the panel. Each sum runs in the order of the rows, on every target.
void add_mistakes(const Hyperplanes& hyperplanes, const DataView& rows,
                  std::span<const double> signed_costs, ZeroScore zero, double* costs,
                  double* losses);

}  // namespace rosenblatt::simd
