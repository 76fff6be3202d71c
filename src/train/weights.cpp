#include "train/weights.hpp"

#include <utility>

#include "simd/scores.hpp"

namespace rosenblatt {

Weights::Weights(std::size_t features, std::size_t line_count, bool averaged)
    : features(features), line_stride(round_up(features, simd::max_lanes)), lines(line_count) {
  stored.assign((line_stride * line_count) + simd::max_lanes, 0.0);
  if (averaged) lag.assign(stored.size(), 0.0);
}

void Weights::lay_out(bool interleave, std::size_t new_features) {
  interleave = interleave && lines.size() > 1;
  if (interleave == interleaved() && new_features == features) return;
  const std::size_t padded = round_up(new_features, simd::max_lanes);
  const std::size_t new_line_stride = interleave ? 1 : padded;
  const std::size_t new_feature_stride = interleave ? lines.size() : 1;
  const auto rearrange = [&]<class T>(Buffer<T>& array) {
    if (array.empty()) return;
    Buffer<T> moved((padded * lines.size()) + simd::max_lanes, T{});
    for (std::size_t j = 0; j < features; ++j) {
      for (std::size_t k = 0; k < lines.size(); ++k) {
        moved[(k * new_line_stride) + (j * new_feature_stride)] = array[at(k, j)];
      }
    }
    array = std::move(moved);
  };
  rearrange(stored);
  rearrange(lag);
  rearrange(paid);
  rearrange(clipped_until);
  features = new_features;
  line_stride = new_line_stride;
  feature_stride = new_feature_stride;
}

void Weights::prepare(Shrinkage& shrinkage, bool lazy) {
  if (shrinkage.toll == 0) return;
  if (lazy) shrinkage.tabulate();
  if (paid.empty()) paid.assign(stored.size(), 0.0);
  if (lazy != clipped_until.empty()) return;
  settle(shrinkage);
  clipped_until.assign(lazy ? stored.size() : 0, 0);
}

void Weights::fold(std::size_t k, Line& line, const Shrinkage& shrinkage) {
  for (std::size_t j = 0; j < features; ++j) {
    const std::size_t position = at(k, j);
    if (!clipped_until.empty()) {
      catch_up(position, line.age, shrinkage);
      clipped_until[position] = 0;
    }
    if (!lag.empty()) lag[position] -= line.clock * stored[position];
    stored[position] *= line.scale;
  }
  line.clock = 0;
  line.scale = 1;
  line.age = 0;
}

void Weights::forgive_debt() {
  paid.clear();
  clipped_until.clear();
  for (Line& line : lines) line.debt = 0;
}

void Weights::settle(Shrinkage& shrinkage) {
  if (!clipped_until.empty()) shrinkage.tabulate();
  for (std::size_t k = 0; k < lines.size(); ++k) fold(k, lines[k], shrinkage);
}

namespace {

/// Reads in the order of storage, whichever that is. Adding 0 turns -0 into 0.
template <class Weight>
std::vector<double> collect(const Weights& weights, Weight weight) {
  const std::size_t count = weights.lines.size();
  std::vector<double> out(count * weights.features);
  const std::size_t band = weights.interleaved() ? 64 : weights.features;
  for (std::size_t first = 0; first < weights.features; first += band) {
    const std::size_t last = std::min(first + band, weights.features);
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t j = first; j < last; ++j) {
        out[(k * weights.features) + j] = weight(weights.lines[k], weights.at(k, j)) + 0.0;
      }
    }
  }
  return out;
}

}  // namespace

LinearRule Weights::last() const {
  LinearRule rule;
  rule.weights = collect(*this, [this](const Line& line, std::size_t position) {
    return stored[position] * line.scale;
  });
  for (const Line& line : lines) rule.bias.push_back(line.bias);
  return rule;
}

LinearRule Weights::mean() const {
  if (lag.empty() || lines.front().visits == 0) return last();
  LinearRule rule;
  rule.weights = collect(*this, [this](const Line& line, std::size_t position) {
    return ((line.clock * stored[position]) - lag[position]) / line.visits;
  });
  for (const Line& line : lines) {
    rule.bias.push_back(((line.visits * line.bias) - line.bias_lag) / line.visits);
  }
  return rule;
}

void Weights::assign(const LinearRule& rule) {
  *this = Weights(features, lines.size(), !lag.empty());
  for (std::size_t k = 0; k < lines.size(); ++k) {
    lines[k].bias = rule.bias[k];
    for (std::size_t j = 0; j < features; ++j) stored[at(k, j)] = rule.weights[(k * features) + j];
  }
}

void Weights::assign_history(const LinearRule& sum, double visits) {
  for (std::size_t k = 0; k < lines.size(); ++k) {
    lines[k].visits = lines[k].clock = visits;
    lines[k].bias_lag = (visits * lines[k].bias) - sum.bias[k];
    for (std::size_t j = 0; j < features && !lag.empty(); ++j) {
      lag[at(k, j)] = (visits * stored[at(k, j)]) - sum.weights[(k * features) + j];
    }
  }
}

}  // namespace rosenblatt
