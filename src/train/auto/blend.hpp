// Calibration: the factors and offsets that turn several sets of held-out scores into log-odds.
//
//   score_k = prior_k + offset_k + sum over parts q of factor_q (score_qk - prior_k)
//
// with no factor below 0.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "rosenblatt/labels.hpp"

namespace rosenblatt::association {

/// Rows that the weights have not learnt from. Scores for them are laid out row by row.
struct HeldOut {
  /// The weighted sum of -ln(the true class's probability).
  [[nodiscard]] double log_loss(std::span<const double> scores) const;

  std::vector<ClassId> labels;
  std::vector<double> weights;
};

struct Blend {
  /// Minimises the log loss, with a pull towards equal factors that add up to 1. The offsets are
  /// pulled towards 0 this strongly, or stay there if there is no `pull`.
  Blend(std::span<const std::vector<double>> parts, const HeldOut& rows, std::vector<double> prior,
        std::optional<double> pull = 10);

  [[nodiscard]] std::vector<double> scores(std::span<const std::vector<double>> parts) const;
  /// What is added to the parts' scores, each less the prior and times its factor.
  [[nodiscard]] double bias(std::size_t k) const { return prior[k] + offsets[k]; }

  std::vector<double> prior;
  std::vector<double> factors;
  std::vector<double> offsets;
  std::optional<double> pull;
};

}  // namespace rosenblatt::association
