#include "rosenblatt/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "simd/moments.hpp"
#include "train/relay.hpp"

namespace rosenblatt {
namespace {

void resize_features(Statistics& s, std::size_t features) {
  for (auto* sums : {&s.nonzeros, &s.pivot, &s.sum, &s.sum_of_squares, &s.largest}) {
    sums->resize(features);
  }
}

struct Spread {
  double mean = 0;
  double variance = 0;
};

/// Of feature j times `factor`, with the zeros counted in.
Spread spread_of(const Statistics& s, std::size_t j, double factor = 1) {
  const double nonzeros = s.nonzeros[j];
  if (nonzeros == 0) return {};
  const auto rows = static_cast<double>(s.rows);
  const double share = nonzeros / rows;
  const double offset = s.sum[j] / nonzeros;
  const double mean = (s.pivot[j] + offset) * factor;
  const double within = (s.sum_of_squares[j] - (s.sum[j] * offset)) * factor * factor / rows;
  // Squares of values past 1e154 overflow; the largest magnitude then bounds the variance.
  const double bound = (s.largest[j] * factor) * (s.largest[j] * factor);
  const double variance = std::max(within, 0.0) + (share * (1 - share) * mean * mean);
  return {share * mean, std::isfinite(variance) ? variance : bound};
}

}  // namespace

void Statistics::add(const Examples& examples, unsigned threads) {
  if (examples.size() == 0) return;
  ClassId last_class = 0;
  for (const ClassId label : examples.labels) last_class = std::max(last_class, label);
  class_rows.resize(std::max(class_rows.size(), static_cast<std::size_t>(last_class) + 1));
  check_examples(examples, class_rows.size(), threads);

  const std::size_t features = std::max(nonzeros.size(), column_count(examples.data));
  resize_features(*this, round_up(features, simd::max_lanes));
  const Route route(examples, Order::cyclic, 0, 0, 0);
  const simd::Transform as_they_are;
  const Course course{examples, route, as_they_are,
                      is_sparse(examples.data) ? simd::Form::sparse : simd::Form::rows};
  const auto count = [this](const simd::Block& block, std::size_t /*lane*/) {
    if (block.size > 0) simd::add_moments(block, *this);
    for (std::size_t i = 0; i < block.size; ++i) ++class_rows[block.labels[i]];
  };
  Watch unwatched(nullptr);
  rows += Relay().run(course, {1, course.work_per_visit(), threads, count}, unwatched);
  resize_features(*this, features);
  if (!all_finite(sum)) {
    explain_not_finite(examples.data);
  }
}

void Statistics::merge(const Statistics& other) {
  rows += other.rows;
  class_rows.resize(std::max(class_rows.size(), other.class_rows.size()));
  for (std::size_t k = 0; k < other.class_rows.size(); ++k) class_rows[k] += other.class_rows[k];
  resize_features(*this, std::max(nonzeros.size(), other.nonzeros.size()));
  for (std::size_t j = 0; j < other.nonzeros.size(); ++j) {
    if (other.nonzeros[j] == 0) continue;
    if (nonzeros[j] == 0) pivot[j] = other.pivot[j];
    const double gap = other.pivot[j] - pivot[j];
    nonzeros[j] += other.nonzeros[j];
    sum[j] += other.sum[j] + (other.nonzeros[j] * gap);
    sum_of_squares[j] +=
        other.sum_of_squares[j] + (gap * ((2 * other.sum[j]) + (other.nonzeros[j] * gap)));
    largest[j] = std::max(largest[j], other.largest[j]);
  }
}

Scaling Statistics::scaling(bool centre) const {
  Scaling result{std::vector<double>(nonzeros.size()), std::vector<double>(nonzeros.size(), 1.0)};
  for (std::size_t j = 0; j < nonzeros.size(); ++j) {
    double unit = largest[j];
    if (2 * nonzeros[j] > static_cast<double>(rows)) {
      const auto [mean, variance] = spread_of(*this, j);
      if (centre) result.shift[j] = mean;
      const double spread = std::sqrt(centre ? variance : variance + (mean * mean));
      if (spread > 0 && std::isfinite(spread)) unit = spread;
    }
    if (std::isnormal(unit) && std::isnormal(1 / unit)) result.factor[j] = 1 / unit;
  }
  return result;
}

double Statistics::mean_square_norm(const Scaling& scaling) const {
  double total = 0;
  for (std::size_t j = 0; j < nonzeros.size(); ++j) {
    const double factor = scaling.empty() ? 1 : scaling.factor[j];
    const auto [mean, variance] = spread_of(*this, j, factor);
    const double offset = mean - (scaling.empty() ? 0 : scaling.shift[j] * factor);
    total += variance + (offset * offset);
  }
  return total;
}

double Statistics::total_variance(const Scaling& scaling) const {
  double total = 0;
  for (std::size_t j = 0; j < nonzeros.size(); ++j) {
    total += spread_of(*this, j, scaling.empty() ? 1 : scaling.factor[j]).variance;
  }
  return total;
}

}  // namespace rosenblatt
