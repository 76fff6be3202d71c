#include "trace/losses.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "simd/losses.hpp"
#include "simd/scores.hpp"

namespace rosenblatt {
namespace {

/// Rows whose products with one strip of the panel stay in the nearest cache.
constexpr std::size_t tile_rows = 32;
constexpr std::size_t least_chunk_rows = 4 * tile_rows;
constexpr std::size_t most_chunks = 256;

/// The steps' hyperplanes, side by side.
struct Hyperplanes {
  simd::Panel panel;
  std::vector<double> biases;
};

Hyperplanes hyperplanes_of(std::span<const TraceStep> steps) {
  std::vector<double> weights;
  std::vector<double> biases;
  weights.reserve(steps.size() * steps.front().weights.size());
  for (const TraceStep& step : steps) {
    weights.insert(weights.end(), step.weights.begin(), step.weights.end());
    biases.push_back(step.bias);
  }
  simd::Panel panel(DenseView<double>{weights.data(), steps.size(), steps.front().weights.size()});
  biases.resize(panel.padded_size());
  return {std::move(panel), std::move(biases)};
}

void add_tile(const DataView& data, std::span<const ClassId> labels, const Hyperplanes& all,
              double* losses, double* mistakes) {
  alignas(cache_line) std::array<double, tile_rows * simd::Panel::strip_width> products;
  for (std::size_t k = 0; k < all.panel.size(); k += simd::Panel::strip_width) {
    const std::size_t width = all.panel.width_at(k);
    simd::dot_rows(data, all.panel, k, width, products.data(), width);
    simd::add_losses(products.data(), labels, &all.biases[k], width, losses + k, mistakes + k);
  }
}

}  // namespace

void measure_losses(const NamedRows& rows, std::span<TraceStep> steps, unsigned threads,
                    Observer& observer) {
  const Hyperplanes all = hyperplanes_of(steps);
  const std::size_t width = all.biases.size();
  const std::size_t count = rows.labels.size();
  const std::size_t chunk_rows = std::max(least_chunk_rows, divide_up(count, most_chunks));
  const std::size_t chunks = divide_up(count, chunk_rows);
  Buffer<double> sums(2 * chunks * width);
  std::ranges::fill(sums, 0.0);

  const std::size_t work = (value_count(rows.data) + (4 * count)) * (width / simd::max_lanes);
  parallel_for(chunks, threads_for(work, threads), [&](std::size_t chunk, unsigned worker) {
    if (worker == 0 && observer.cancelled()) throw Interrupted();
    double* losses = &sums[2 * chunk * width];
    const std::size_t end = std::min(count, (chunk + 1) * chunk_rows);
    for (std::size_t first = chunk * chunk_rows; first < end; first += tile_rows) {
      const std::size_t size = std::min(tile_rows, end - first);
      add_tile(slice_rows(rows.data, first, size), rows.labels.subspan(first, size), all, losses,
               losses + width);
    }
  });

  for (std::size_t k = 0; k < steps.size(); ++k) {
    steps[k].loss = 0;
    steps[k].mistakes = 0;
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      steps[k].loss += sums[(2 * chunk * width) + k];
      steps[k].mistakes += static_cast<std::size_t>(sums[(((2 * chunk) + 1) * width) + k]);
    }
    if (!std::isfinite(steps[k].loss)) explain_not_finite(rows.data);
  }
}

}  // namespace rosenblatt
