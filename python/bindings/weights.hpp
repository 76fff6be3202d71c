// Converts between `coef_` and `intercept_` and the library's linear rules.
#pragma once

#include <utility>

#include "arrays.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt::python {

using Grid = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

[[nodiscard]] inline LinearView view_of(const Grid& weights, const Vector<double>& bias) {
  if (bias.size() == 0 || weights.shape(0) != bias.size()) {
    throw DataError("intercept_ must have one entry for each row of coef_");
  }
  return {span_of(weights), span_of(bias)};
}

[[nodiscard]] inline LinearRule rule_of(const Grid& weights, const Vector<double>& bias) {
  const LinearView view = view_of(weights, bias);
  return {{view.weights.begin(), view.weights.end()}, {view.bias.begin(), view.bias.end()}};
}

/// Of a rule that is linear, however it is stored.
[[nodiscard]] inline LinearRule dense_rule(Rule rule) {
  if (const auto* sparse = std::get_if<SparseRule>(&rule)) return sparse->dense();
  return std::get<LinearRule>(std::move(rule));
}

[[nodiscard]] inline std::pair<Array<double>, Array<double>> arrays_of(LinearRule rule) {
  const std::size_t rows = rule.bias.size();
  const std::size_t columns = rule.weights.size() / rows;
  return {to_array(std::move(rule.weights), {rows, columns}), to_array(std::move(rule.bias))};
}

}  // namespace rosenblatt::python
