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
    for (std::size_t k = 0; k < weights.lines.size(); ++k) {
      visit(k, first, std::min(run, weights.features - first));
    }
  }
}

/// Adding 0 turns -0 into 0.
template <class Weight>
std::vector<double> collect(const Weights& weights, Weight weight) {
  std::vector<double> out;
  reserve_in_huge_pages(out, weights.lines.size() * weights.features);
  out.resize(weights.lines.size() * weights.features);
  for_each_run(weights, [&](std::size_t k, std::size_t first, std::size_t count) {
    const Hyperplane line = weights.lines[k];
    const std::size_t from = weights.banks.at(k, first);
    double* to = &out[(k * weights.features) + first];
    for (std::size_t j = 0; j < count; ++j)
      to[j] = weight(line, from + (j * weights.banks.width)) + 0.0;
  });
  return out;
}

}  // namespace

Banks::Banks(std::size_t features, std::size_t width)
    : width(width), size(round_up(features, simd::max_lanes) * width) {}

std::size_t Banks::room_for(std::size_t lines) const {
  return (divide_up(lines, width) * size) + simd::max_lanes;
}

Weights::Weights(std::size_t features, std::size_t line_count, bool averaged)
    : features(features), banks(features, 1), lines(line_count) {
  stored.assign(banks.room_for(line_count), 0.0);
  if (averaged) average_offset.assign(stored.size(), 0.0);
}

void Weights::lay_out(std::size_t bank_width, std::size_t new_features) {
  if (bank_width == banks.width && new_features == features) return;
  const Banks wanted(new_features, bank_width);
  const std::size_t size = wanted.room_for(lines.size());
  const auto rearrange = [&]<class T>(Buffer<T>& array) {
    if (array.empty()) return;
    if (std::ranges::all_of(array, [](T value) { return value == 0; })) {
      return array.resize(size, T{});
    }
    Buffer<T> moved(size, T{});
    for_each_run(*this, [&](std::size_t k, std::size_t first, std::size_t count) {
      const T* from = &array[banks.at(k, first)];
      T* to = &moved[wanted.at(k, first)];
      for (std::size_t j = 0; j < count; ++j) to[j * wanted.width] = from[j * banks.width];
    });
    array = std::move(moved);
  };
  rearrange(stored);
  rearrange(average_offset);
  rearrange(paid);
  rearrange(clipped_until);
  features = new_features;
  banks = wanted;
}

void Weights::prepare(Regularizer& regularizer, bool lazy) {
  if (regularizer.l1_step == 0) return;
  if (lazy) regularizer.tabulate();
  if (paid.empty()) paid.assign(stored.size(), 0.0);
  if (lazy != clipped_until.empty()) return;
  settle(regularizer);
  clipped_until.assign(lazy ? stored.size() : 0, 0);
}

void Weights::fold(std::size_t k, Hyperplane& line, const Regularizer& regularizer) {
  const std::size_t first = banks.at(k, 0);
  for (std::size_t j = 0; j < features; ++j) {
    const std::size_t position = first + (j * banks.width);
    if (!clipped_until.empty()) {
      catch_up(position, line.age, regularizer);
      clipped_until[position] = 0;
    }
    if (!average_offset.empty()) average_offset[position] -= line.clock * stored[position];
    stored[position] *= line.scale;
  }
  line.clock = 0;
  line.scale = 1;
  line.age = 0;
}

void Weights::forgive_debt() {
  paid.clear();
  clipped_until.clear();
  for (Hyperplane& line : lines) line.debt = 0;
}

void Weights::settle(Regularizer& regularizer) {
  if (!clipped_until.empty()) regularizer.tabulate();
  for (std::size_t k = 0; k < lines.size(); ++k) fold(k, lines[k], regularizer);
}

LinearRule Weights::last() const {
  LinearRule rule;
  rule.weights = collect(*this, [this](const Hyperplane& line, std::size_t position) {
    return stored[position] * line.scale;
  });
  for (const Hyperplane& line : lines) rule.bias.push_back(line.bias);
  return rule;
}

LinearRule Weights::mean() const {
  if (average_offset.empty() || lines.front().visits == 0) return last();
  LinearRule rule;
  rule.weights = collect(*this, [this](const Hyperplane& line, std::size_t position) {
    return ((line.clock * stored[position]) - average_offset[position]) / line.visits;
  });
  for (const Hyperplane& line : lines) {
    rule.bias.push_back(((line.visits * line.bias) - line.bias_offset) / line.visits);
  }
  return rule;
}

void Weights::assign(const LinearRule& rule) {
  *this = Weights(features, lines.size(), !average_offset.empty());
  for (std::size_t k = 0; k < lines.size(); ++k) {
    lines[k].bias = rule.bias[k];
    std::copy_n(&rule.weights[k * features], features, &stored[banks.at(k, 0)]);
  }
}

void Weights::assign_history(const LinearRule& sum, double visits) {
  for (std::size_t k = 0; k < lines.size(); ++k) {
    lines[k].visits = lines[k].clock = visits;
    lines[k].bias_offset = (visits * lines[k].bias) - sum.bias[k];
    const std::size_t first = banks.at(k, 0);
    for (std::size_t j = 0; j < features && !average_offset.empty(); ++j) {
      average_offset[first + j] = (visits * stored[first + j]) - sum.weights[(k * features) + j];
    }
  }
}

}  // namespace rosenblatt
