#include "model/linear_form.hpp"

#include "data/rows.hpp"

namespace rosenblatt {

std::optional<LinearRule> linear_form(const Model& model) {
  if (const auto* linear = std::get_if<LinearRule>(&model.rule)) return *linear;
  const auto* dual = std::get_if<KernelRule>(&model.rule);
  if (dual == nullptr || dual->kernel != Kernel::linear) return std::nullopt;
  LinearRule rule{std::vector<double>(dual->bias.size() * model.features), dual->bias};
  const std::size_t rows = dual->support_rows.size();
  for (std::size_t k = 0; k < rule.bias.size(); ++k) {
    double* const weights = rule.weights.data() + (k * model.features);
    for (std::size_t row = 0; row < rows; ++row) {
      const double coefficient = dual->coefficients[(k * rows) + row];
      for_each_value(dual->support.view(), row,
                     [&](std::size_t j, double x) { weights[j] += coefficient * x; });
    }
    for (std::size_t j = 0; j < dual->scaling.factor.size(); ++j) {
      weights[j] *= dual->scaling.factor[j];
      rule.bias[k] -= weights[j] * dual->scaling.shift[j];
    }
  }
  return rule;
}

}  // namespace rosenblatt
