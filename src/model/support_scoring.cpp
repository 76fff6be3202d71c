// Scores of the rules that keep training rows. The rows to score are the basis, one in each lane,
// and the support rows stream past them in order.
#include <algorithm>
#include <memory>

#include "data/checks.hpp"
#include "linalg/kernel_basis.hpp"
#include "linalg/scaled_rows.hpp"
#include "linalg/vectors.hpp"
#include "model/count_votes.hpp"
#include "model/scorer.hpp"

namespace rosenblatt {
namespace {

Scorer scorer_for(std::size_t hyperplanes, const DataView& support, const DataView& data) {
  // Each chunk looks every support value up, which a sparse basis repays only if it is long.
  return {.hyperplanes = hyperplanes,
          .stride = hyperplanes,
          .work_per_value = 1 + (row_count(support) / 4),
          .chunk_rows = (is_sparse(data) ? 20 : 2) * simd::Panel::strip_width};
}

Scorer precomputed_scorer(const KernelRule& rule, const DataView& data) {
  const std::size_t features = column_count(data);
  const auto weights = std::make_shared<std::vector<double>>(rule.bias.size() * features);
  for (std::size_t at = 0; at < rule.coefficients.size(); ++at) {
    const std::size_t k = at / rule.support_rows.size();
    (*weights)[(k * features) + rule.support_rows[at % rule.support_rows.size()]] =
        rule.coefficients[at];
  }
  Scorer scorer = linear_scorer({*weights, rule.bias}, data);
  scorer.score = [weights, score = scorer.score](auto&&... arguments) { score(arguments...); };
  return scorer;
}

}  // namespace

Scorer kernel_scorer(const KernelRule& rule, const DataView& data) {
  if (rule.kernel == Kernel::precomputed) return precomputed_scorer(rule, data);
  const DataView& support = rule.support.view();
  Scorer scorer = scorer_for(rule.bias.size(), support, data);
  scorer.score = [&rule, &support, transform = simd::Transform(rule.scaling),
                  squares = row_squares(support)](const DataView& rows, double* out,
                                                  Buffer<double>& scratch) {
    const KernelBasis basis(scaled_rows(rows, transform).view(),
                            {rule.kernel, rule.gamma, rule.degree, rule.coef0});
    constexpr std::size_t band = 32;
    const std::size_t width = basis.padded_size();
    const std::size_t hyperplanes = rule.bias.size();
    const std::size_t support_size = row_count(support);
    scratch.assign((hyperplanes + band) * width, 0.0);
    double* values = scratch.data() + (hyperplanes * width);
    for (std::size_t first = 0; first < support_size; first += band) {
      const std::size_t count = std::min(band, support_size - first);
      basis.evaluate(slice_rows(support, first, count), &squares[first], values);
      for (std::size_t k = 0; k < hyperplanes; ++k) {
        for (std::size_t s = 0; s < count; ++s) {
          const double coefficient = rule.coefficients[(k * support_size) + first + s];
          if (coefficient == 0) continue;
          simd::add_multiple(&scratch[k * width], coefficient, values + (s * width), width);
        }
      }
    }
    for (std::size_t i = 0; i < row_count(rows); ++i) {
      for (std::size_t k = 0; k < hyperplanes; ++k)
        *out++ = scratch[(k * width) + i] + rule.bias[k];
    }
  };
  return scorer;
}

Scorer voted_scorer(const VotedRule& rule, const DataView& data) {
  const DataView& support = rule.support.view();
  Scorer scorer = scorer_for(rule.votes.size(), support, data);
  // All of a chunk's products are kept at once, so a long support gets chunks of one strip.
  const std::size_t most_products = is_sparse(data) ? 1U << 22U : 1U << 17U;
  scorer.chunk_rows = std::min(
      scorer.chunk_rows,
      round_up(divide_up(most_products, row_count(support) + 1), simd::Panel::strip_width));
  std::vector<double> all_steps;
  for (const auto& votes : rule.votes) {
    double& steps = all_steps.emplace_back();
    for (const VotedRule::Vote& vote : votes) steps += static_cast<double>(vote.visits);
  }
  scorer.score = [&rule, &support, all_steps, transform = simd::Transform(rule.scaling),
                  squares = row_squares(support)](const DataView& rows, double* out,
                                                  Buffer<double>& scratch) {
    const KernelBasis basis(scaled_rows(rows, transform).view(), {});
    const std::size_t width = basis.padded_size();
    scratch.resize((1 + row_count(support)) * width);
    basis.evaluate(support, squares.data(), scratch.data() + width);
    for (std::size_t k = 0; k < rule.votes.size(); ++k) {
      simd::count_votes(rule, k, scratch.data() + width, {scratch.data(), width});
      for (std::size_t i = 0; i < row_count(rows); ++i) {
        out[(i * rule.votes.size()) + k] = scratch[i] / std::max(all_steps[k], 1.0);
      }
    }
  };
  return scorer;
}

}  // namespace rosenblatt
