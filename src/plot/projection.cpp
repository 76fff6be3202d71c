// The first principal component, by the power method on a sample: v <- X'X v / |X'X v|.
#include "plot/projection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "data/checks.hpp"
#include "data/rows.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/statistics.hpp"

namespace rosenblatt::plot {
namespace {

constexpr std::size_t most_sampled_rows = 1000;
constexpr int power_steps = 24;

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void center(std::span<double> values) {
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
}

void normalize(std::span<double> values) {
  const double norm = std::sqrt(dot(values, values));
  for (double& value : values) value = norm > 0 ? value / norm : 0;
}

/// Each row's product with `weights`, less its mean and what `across` explains of it.
std::vector<double> residuals(const DataView& data, std::span<const double> weights,
                              std::vector<double> across) {
  std::vector<double> places(row_count(data));
  const double no_bias = 0;
  apply(LinearView{weights, {&no_bias, 1}}, data, {.scores = places});
  center(places);
  if (across.empty()) return places;
  center(across);
  normalize(across);
  const double explained = dot(places, across);
  for (std::size_t i = 0; i < places.size(); ++i) places[i] -= explained * across[i];
  return places;
}

std::vector<double> scale_factors(const DataView& data) {
  const std::vector<ClassId> one_class(row_count(data));
  Statistics statistics;
  statistics.add({data, one_class});
  return statistics.scaling().factor;
}

}  // namespace

std::vector<double> feature_means(const DataView& data) {
  const std::size_t rows = row_count(data);
  std::vector<double> means(column_count(data));
  std::vector<double> counts(means.size(), static_cast<double>(rows));
  for (std::size_t row = 0; row < rows; ++row) {
    for_each_value(data, row, [&](std::size_t j, double value) {
      if (std::isnan(value)) {
        --counts[j];
      } else {
        means[j] += value;
      }
    });
  }
  for (std::size_t j = 0; j < means.size(); ++j) means[j] /= std::max(counts[j], 1.0);
  return means;
}

std::optional<Matrix> with_blanks_filled(const DataView& data) {
  const std::size_t rows = row_count(data);
  check_structure(data, 1);
  bool blanks = false;
  for (std::size_t row = 0; row < rows && !blanks; ++row) {
    for_each_value(data, row,
                   [&](std::size_t /*j*/, double value) { blanks |= std::isnan(value); });
  }
  if (!blanks) return std::nullopt;
  const std::vector<double> means = feature_means(data);
  const bool sparse = is_sparse(data);
  std::vector<double> values;
  std::vector<std::int32_t> indices;
  std::vector<std::int32_t> starts{0};
  values.reserve(value_count(data));
  for (std::size_t row = 0; row < rows; ++row) {
    for_each_value(data, row, [&](std::size_t j, double value) {
      values.push_back(std::isnan(value) ? means[j] : value);
      if (sparse) indices.push_back(static_cast<std::int32_t>(j));
    });
    if (sparse) starts.push_back(static_cast<std::int32_t>(values.size()));
  }
  if (!sparse) return Matrix::dense(std::move(values), rows, means.size());
  return Matrix::csr(std::move(values), std::move(indices), std::move(starts), means.size());
}

std::vector<double> principal_component(const DataView& data, std::span<const double> across) {
  const std::size_t rows = row_count(data);
  std::vector<RowIndex> sampled(std::min(rows, most_sampled_rows));
  std::vector<double> sampled_across;
  for (std::size_t i = 0; i < sampled.size(); ++i) {
    sampled[i] = static_cast<RowIndex>(i * rows / sampled.size());
    if (!across.empty()) sampled_across.push_back(across[sampled[i]]);
  }
  const Matrix sample = take_rows(data, sampled);
  const std::vector<double> factors = scale_factors(sample.view());

  // The power method. `weights` is the unit direction in standardised units, times the factors.
  Random random(0);
  std::vector<double> weights = factors;
  for (double& weight : weights) weight *= random.uniform();
  for (int step = 0; step < power_steps; ++step) {
    const std::vector<double> places = residuals(sample.view(), weights, sampled_across);
    std::ranges::fill(weights, 0.0);
    for (std::size_t i = 0; i < places.size(); ++i) {
      for_each_value(sample.view(), i, [&](std::size_t j, double value) {
        weights[j] += places[i] * (value * factors[j]);
      });
    }
    normalize(weights);
    for (std::size_t j = 0; j < weights.size(); ++j) weights[j] *= factors[j];
  }

  std::vector<double> places = residuals(data, weights, {across.begin(), across.end()});
  // If nothing else varies, what is left is rounding, which the axis would magnify.
  for (double& place : places) place = std::abs(place) < 1e-9 ? 0 : place;
  return places;
}

}  // namespace rosenblatt::plot
