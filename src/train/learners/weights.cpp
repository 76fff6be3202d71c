// Lays out, rescales and reads the weights in training and their average.
#include "train/learners/weights.hpp"

#include <algorithm>
#include <utility>

#include "data/checks.hpp"
#include "linalg/panel.hpp"
#include "model/weight_memory.hpp"

namespace rosenblatt {

namespace {

/// Calls `visit(k, first, count)` for runs of features that cover all hyperplanes. The runs are
/// short enough for the other hyperplanes of a strip to find theirs still in cache.
template <class Visit>
void for_each_run(const Weights& weights, Visit visit) {
  constexpr std::size_t run = 256;
  for (std::size_t first = 0; first < weights.features; first += run) {
    for (std::size_t k = 0; k < weights.hyperplanes.size(); ++k) {
      visit(k, first, std::min(run, weights.features - first));
    }
  }
}

/// Adding 0 turns -0 into 0.
template <class Weight>
std::vector<double> collect(const Weights& weights, Weight weight) {
  check_room_for_matrix(weights.features, weights.hyperplanes.size());
  std::vector<double> out;
  reserve_in_huge_pages(out, weights.hyperplanes.size() * weights.features);
  out.resize(weights.hyperplanes.size() * weights.features);
  if (weights.sparse) {
    for (std::size_t j = 0; j < weights.features; ++j) {
      weights.sparse->for_each(j, [&](std::size_t k, double stored, double offset) {
        out[(k * weights.features) + j] = weight(weights.hyperplanes[k], stored, offset) + 0.0;
      });
    }
    return out;
  }
  // Without an average, the offsets count for nothing.
  const Buffer<double>& offsets = weights.averaged ? weights.average_offset : weights.stored;
  for_each_run(weights, [&](std::size_t k, std::size_t first, std::size_t count) {
    const Hyperplane plane = weights.hyperplanes[k];
    const std::size_t from = weights.layout.at(k, first);
    double* to = &out[(k * weights.features) + first];
    for (std::size_t j = 0; j < count; ++j) {
      const std::size_t position = from + (j * weights.layout.width);
      to[j] = weight(plane, weights.stored[position], offsets[position]) + 0.0;
    }
  });
  return out;
}

bool has_average(const Weights& weights) {
  return weights.averaged && weights.hyperplanes.front().steps > 0;
}

constexpr auto mean_weight = [](const Hyperplane& plane, double stored, double offset) {
  return ((plane.scale_sum * stored) - offset) / plane.steps;
};

}  // namespace

WeightLayout::WeightLayout(std::size_t features, std::size_t width)
    : width(width), size(round_up(features, simd::max_lanes) * width) {}

std::size_t WeightLayout::room_for(std::size_t hyperplanes) const {
  return (divide_up(hyperplanes, width) * size) + simd::max_lanes;
}

Weights::Weights(std::size_t features, std::size_t hyperplane_count, bool averaged,
                 std::size_t sparse_banks)
    : features(features), averaged(averaged), layout(features, 1), hyperplanes(hyperplane_count) {
  if (sparse_banks > 0) {
    sparse.emplace(features, hyperplane_count, averaged, sparse_banks);
  } else {
    densify();
  }
}

void Weights::densify() {
  if (!stored.empty()) return;
  stored.assign(layout.room_for(hyperplanes.size()), 0.0);
  if (averaged) average_offset.assign(stored.size(), 0.0);
  for (std::size_t j = 0; j < features && sparse; ++j) {
    sparse->for_each(j, [&](std::size_t k, double weight, double offset) {
      stored[layout.at(k, j)] = weight;
      if (averaged) average_offset[layout.at(k, j)] = offset;
    });
  }
  sparse.reset();
}

void Weights::lay_out(std::size_t interleaving, std::size_t new_features) {
  if (interleaving == layout.width && new_features == features) return;
  const WeightLayout wanted(new_features, interleaving);
  const std::size_t size = wanted.room_for(hyperplanes.size());
  const auto rearrange = [&]<class T>(Buffer<T>& array) {
    if (array.empty()) return;
    if (std::ranges::all_of(array, [](T value) { return value == 0; })) {
      return array.resize(size, T{});
    }
    Buffer<T> moved(size, T{});
    for_each_run(*this, [&](std::size_t k, std::size_t first, std::size_t count) {
      const T* from = &array[layout.at(k, first)];
      T* to = &moved[wanted.at(k, first)];
      for (std::size_t j = 0; j < count; ++j) to[j * wanted.width] = from[j * layout.width];
    });
    array = std::move(moved);
  };
  if (sparse) sparse->widen(new_features);
  rearrange(stored);
  rearrange(average_offset);
  rearrange(l1_applied);
  rearrange(clipped_until);
  features = new_features;
  layout = wanted;
}

void Weights::prepare(Regularizer& regularizer, bool lazy) {
  if (regularizer.l1_step == 0) return;
  if (lazy) regularizer.tabulate();
  if (l1_applied.empty()) l1_applied.assign(stored.size(), 0.0);
  if (lazy != clipped_until.empty()) return;
  flush(regularizer);
  clipped_until.assign(lazy ? stored.size() : 0, 0);
}

void Weights::bound_weights() {
  const double largest = sparse ? sparse->largest() : simd::largest_magnitude(stored);
  for (Hyperplane& plane : hyperplanes) plane.length = largest;
}

void Weights::rescale(std::size_t k, Hyperplane& plane, const Regularizer& regularizer) {
  const std::size_t first = layout.at(k, 0);
  for (std::size_t j = 0; j < features && !sparse; ++j) {
    const std::size_t position = first + (j * layout.width);
    if (!clipped_until.empty()) {
      catch_up(position, plane.age, regularizer);
      clipped_until[position] = 0;
    }
    if (!average_offset.empty()) average_offset[position] -= plane.scale_sum * stored[position];
    stored[position] *= plane.scale;
  }
  plane.scale_sum = 0;
  plane.scale = 1;
  plane.age = 0;
}

void Weights::reset_l1() {
  l1_applied.clear();
  clipped_until.clear();
  for (Hyperplane& plane : hyperplanes) plane.l1_total = 0;
}

void Weights::flush(Regularizer& regularizer) {
  for (std::size_t j = 0; j < features && sparse; ++j) {
    sparse->for_each(j, [&](std::size_t k, double weight, double offset) {
      const Hyperplane& plane = hyperplanes[k];
      sparse->set(j, k, weight * plane.scale, offset - (plane.scale_sum * weight));
    });
  }
  if (!clipped_until.empty()) regularizer.tabulate();
  for (std::size_t k = 0; k < hyperplanes.size(); ++k) rescale(k, hyperplanes[k], regularizer);
}

LinearRule Weights::last() const {
  LinearRule rule{collect(*this, [](const Hyperplane& plane, double weight, double /*offset*/) {
    return weight * plane.scale;
  })};
  for (const Hyperplane& plane : hyperplanes) rule.bias.push_back(plane.bias);
  return rule;
}

LinearRule Weights::mean() const {
  if (!has_average(*this)) return last();
  return {collect(*this, mean_weight), mean_bias()};
}

std::vector<double> Weights::mean_bias() const {
  std::vector<double> bias;
  bias.reserve(hyperplanes.size());
  for (const Hyperplane& plane : hyperplanes) {
    bias.push_back(has_average(*this)
                       ? ((plane.steps * plane.bias) - plane.bias_offset) / plane.steps
                       : plane.bias);
  }
  return bias;
}

void Weights::mean_of_feature(std::size_t feature, std::vector<SparseRule::Entry>& entries) const {
  entries.clear();
  const bool averages = has_average(*this);
  const auto add = [&](std::size_t k, double weight, double offset) {
    const Hyperplane& plane = hyperplanes[k];
    const double mean = averages ? mean_weight(plane, weight, offset) : weight * plane.scale;
    if (mean != 0) entries.push_back({static_cast<std::uint32_t>(k), mean});
  };
  for_each(feature, add);
}

bool Weights::are_mostly_zero() const {
  const std::size_t limit = features * hyperplanes.size() / 8;
  if (sparse && sparse->capacity() < limit) return true;
  std::size_t nonzeros = stored.size() - static_cast<std::size_t>(std::ranges::count(stored, 0.0));
  for (std::size_t j = 0; j < features && sparse; ++j) {
    sparse->for_each(j, [&](std::size_t /*k*/, double weight, double /*offset*/) {
      nonzeros += weight != 0 ? 1 : 0;
    });
  }
  return nonzeros < limit;
}

void Weights::restart_average() {
  // L1 penalties that are still pending would bring the forgotten steps back.
  if (!averaged || !clipped_until.empty()) return;
  if (sparse) sparse->clear_offsets();
  std::ranges::fill(average_offset, 0.0);
  for (Hyperplane& plane : hyperplanes) plane.steps = plane.scale_sum = plane.bias_offset = 0;
}

void Weights::assign(const LinearRule& rule) {
  *this = Weights(features, hyperplanes.size(), averaged, sparse ? sparse->banks().size() : 0);
  for (std::size_t k = 0; k < hyperplanes.size(); ++k) {
    hyperplanes[k].bias = rule.bias[k];
    const double* given = &rule.weights[k * features];
    if (!sparse) std::copy_n(given, features, &stored[layout.at(k, 0)]);
    for (std::size_t j = 0; j < features && sparse; ++j) {
      if (given[j] != 0) sparse->set(j, k, given[j], 0);
    }
  }
}

void Weights::assign_history(const LinearRule& sum, double steps) {
  densify();
  for (std::size_t k = 0; k < hyperplanes.size(); ++k) {
    hyperplanes[k].steps = hyperplanes[k].scale_sum = steps;
    hyperplanes[k].bias_offset = (steps * hyperplanes[k].bias) - sum.bias[k];
    const std::size_t first = layout.at(k, 0);
    for (std::size_t j = 0; j < features && !average_offset.empty(); ++j) {
      average_offset[first + j] = (steps * stored[first + j]) - sum.weights[(k * features) + j];
    }
  }
}

}  // namespace rosenblatt
