// Scores of a linear rule: score_k = w_k . x + b_k.
#include <algorithm>
#include <memory>

#include "linalg/dot_products.hpp"
#include "linalg/panel.hpp"
#include "model/scorer.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {

std::size_t feature_count(const LinearView& rule) {
  if (rule.bias.empty() || rule.weights.size() % rule.bias.size() != 0) {
    throw DataError("a linear rule needs one row of weights for each bias");
  }
  return rule.weights.size() / rule.bias.size();
}

Scorer linear_scorer(const LinearView& rule, const DataView& data) {
  const std::size_t count = rule.bias.size();
  const std::size_t features = column_count(data);
  const std::size_t values = value_count(data);

  // Interleaving copies all the weights, which a few short rows would not repay.
  std::shared_ptr<const simd::Panel> panel;
  if (count > 1 && values > 4 * features) {
    panel = std::make_shared<simd::Panel>(DenseView<double>{rule.weights.data(), count, features});
  }
  Scorer scorer;
  scorer.hyperplanes = count;
  scorer.stride = panel ? panel->padded_size() : count;
  scorer.weights = rule.weights;
  scorer.work_per_value = (is_sparse(data) ? 2 : 1) + (count / 4);
  // A chunk is read again for each strip of the panel, so it should stay in cache.
  const std::size_t row_size = (values / row_count(data)) + scorer.stride;
  scorer.chunk_rows =
      round_up(divide_up(count == 1 && !is_sparse(data) ? 131'072 : 32'768, row_size), 8);
  scorer.score = [=, stride = scorer.stride](const DataView& rows, double* out,
                                             Buffer<double>& /*scratch*/) {
    if (panel) simd::dot_rows(rows, *panel, 0, count, out, stride);
    const std::size_t size = row_count(rows);
    for (std::size_t k = 0; k < count; ++k) {
      if (!panel) simd::dot_rows(rows, rule.weights.data() + (k * features), out + k, stride);
      const double bias = rule.bias[k];
      for (std::size_t i = 0; i < size; ++i) out[(i * stride) + k] += bias;
    }
  };
  return scorer;
}

}  // namespace rosenblatt
