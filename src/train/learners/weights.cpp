#include "train/learners/weights.hpp"

#include <algorithm>
#include <utility>

#include "linalg/panel.hpp"

namespace rosenblatt {

namespace {

/// Calls `visit(k, first, count)` for runs of features that cover all hyperplanes. The runs are
/// short enough for the other hyperplanes of a bank to find theirs still in cache.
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
  std::vector<double> out;
  reserve_in_huge_pages(out, weights.hyperplanes.size() * weights.features);
  out.resize(weights.hyperplanes.size() * weights.features);
  for_each_run(weights, [&](std::size_t k, std::size_t first, std::size_t count) {
    const Hyperplane plane = weights.hyperplanes[k];
    const std::size_t from = weights.layout.at(k, first);
    double* to = &out[(k * weights.features) + first];
    for (std::size_t j = 0; j < count; ++j)
      to[j] = weight(plane, from + (j * weights.layout.width)) + 0.0;
  });
  return out;
}

}  // namespace

WeightLayout::WeightLayout(std::size_t features, std::size_t width)
    : width(width), size(round_up(features, simd::max_lanes) * width) {}

std::size_t WeightLayout::room_for(std::size_t hyperplanes) const {
  return (divide_up(hyperplanes, width) * size) + simd::max_lanes;
}

Weights::Weights(std::size_t features, std::size_t hyperplane_count, bool averaged)
    : features(features), layout(features, 1), hyperplanes(hyperplane_count) {
  stored.assign(layout.room_for(hyperplane_count), 0.0);
  if (averaged) average_offset.assign(stored.size(), 0.0);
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

void Weights::rescale(std::size_t k, Hyperplane& plane, const Regularizer& regularizer) {
  const std::size_t first = layout.at(k, 0);
  for (std::size_t j = 0; j < features; ++j) {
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
  if (!clipped_until.empty()) regularizer.tabulate();
  for (std::size_t k = 0; k < hyperplanes.size(); ++k) rescale(k, hyperplanes[k], regularizer);
}

LinearRule Weights::last() const {
  LinearRule rule;
  rule.weights = collect(*this, [this](const Hyperplane& plane, std::size_t position) {
    return stored[position] * plane.scale;
  });
  for (const Hyperplane& plane : hyperplanes) rule.bias.push_back(plane.bias);
  return rule;
}

LinearRule Weights::mean() const {
  if (average_offset.empty() || hyperplanes.front().steps == 0) return last();
  LinearRule rule;
  rule.weights = collect(*this, [this](const Hyperplane& plane, std::size_t position) {
    return ((plane.scale_sum * stored[position]) - average_offset[position]) / plane.steps;
  });
  for (const Hyperplane& plane : hyperplanes) {
    rule.bias.push_back(((plane.steps * plane.bias) - plane.bias_offset) / plane.steps);
  }
  return rule;
}

void Weights::assign(const LinearRule& rule) {
  *this = Weights(features, hyperplanes.size(), !average_offset.empty());
  for (std::size_t k = 0; k < hyperplanes.size(); ++k) {
    hyperplanes[k].bias = rule.bias[k];
    std::copy_n(&rule.weights[k * features], features, &stored[layout.at(k, 0)]);
  }
}

void Weights::assign_history(const LinearRule& sum, double steps) {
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
