// Sums each hyperplane's mistakes, and their loss -y (w.x + b), over rows.
#include "model/mistakes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/mistakes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// Rows whose products with one strip of the panel stay in the nearest cache.
constexpr std::size_t tile_rows = 64;

struct Demand {
  double y;
  double least_margin;
  double cost;
};

/// Several vectors side by side hide the latency of their sums.
template <std::size_t Vectors>
HWY_INLINE void counts(const double* products, std::size_t width, std::span<const Demand> demands,
                       const double* biases, double* costs, double* losses) {
  Vector bias[Vectors];
  Vector cost[Vectors];
  Vector loss[Vectors];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    bias[v] = load(biases + (v * lanes));
    cost[v] = load(costs + (v * lanes));
    loss[v] = load(losses + (v * lanes));
  }
  for (const Demand& demand : demands) {
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      const Vector margin = hn::Set(f64, demand.y) * (load(products + (v * lanes)) + bias[v]);
      const Mask right = margin >= hn::Set(f64, demand.least_margin);
      cost[v] = hn::IfThenElse(right, cost[v], cost[v] + hn::Set(f64, demand.cost));
      loss[v] = hn::IfThenElse(right, loss[v], loss[v] - margin);
    }
    products += width;
  }
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    hn::StoreU(cost[v], f64, costs + (v * lanes));
    hn::StoreU(loss[v], f64, losses + (v * lanes));
  }
}

void sum_mistakes(const Hyperplanes& all, const DataView& rows,
                  std::span<const double> signed_costs, ZeroScore zero, double* costs,
                  double* losses) {
  constexpr double above_zero = std::numeric_limits<double>::denorm_min();
  const std::array least_margins{above_zero, zero == ZeroScore::positive ? 0 : above_zero};
  std::array<Demand, tile_rows> storage;
  alignas(cache_line) std::array<double, tile_rows * Panel::strip_width> products;
  for (std::size_t first = 0; first < signed_costs.size(); first += tile_rows) {
    const std::span demands(storage.data(), std::min(tile_rows, signed_costs.size() - first));
    for (std::size_t i = 0; i < demands.size(); ++i) {
      const double cost = signed_costs[first + i];
      demands[i] = {std::copysign(1.0, cost), least_margins[cost > 0 ? 1 : 0], std::abs(cost)};
    }
    const DataView tile = slice_rows(rows, first, demands.size());
    for (std::size_t start = 0; start < all.panel.size(); start += Panel::strip_width) {
      const std::size_t width = all.panel.width_at(start);
      dot_rows(tile, all.panel, start, width, products.data(), width);
      const bool whole = width == Panel::strip_width;
      for (std::size_t at = 0; at < width; at += (whole ? 3 : 1) * lanes) {
        const std::size_t k = start + at;
        if (whole) counts<3>(&products[at], width, demands, &all.biases[k], costs + k, losses + k);
        if (!whole) counts<1>(&products[at], width, demands, &all.biases[k], costs + k, losses + k);
      }
    }
  }
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(sum_mistakes);

void Hyperplanes::assign(const LinearView& rule) {
  const std::size_t count = rule.bias.size();
  panel.assign(DenseView<double>{rule.weights.data(), count, rule.weights.size() / count});
  biases.assign(panel.padded_size(), 0.0);
  std::ranges::copy(rule.bias, biases.begin());
}

void add_mistakes(const Hyperplanes& hyperplanes, const DataView& rows,
                  std::span<const double> signed_costs, ZeroScore zero, double* costs,
                  double* losses) {
  HWY_DYNAMIC_DISPATCH(sum_mistakes)(hyperplanes, rows, signed_costs, zero, costs, losses);
}

}  // namespace rosenblatt::simd
#endif
