// Fits a blend by Newton's method, with the factors kept at 0 or above.
#include "train/auto/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/elementary.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt::association {
namespace {

/// Writes the probability of each hyperplane's class, and returns the row's log loss.
double row_loss(const double* scores, ClassId label, std::span<double> chances) {
  const bool binary = chances.size() == 1;
  const double highest =
      binary ? std::max(scores[0], 0.0) : *std::max_element(scores, scores + chances.size());
  if (binary) {
    const double lesser = exponential(-std::abs(scores[0]));
    chances[0] = (scores[0] >= 0 ? 1 : lesser) / (1 + lesser);
    return logarithm(1 + lesser) + highest - (label == 1 ? scores[0] : 0);
  }
  for (std::size_t k = 0; k < chances.size(); ++k) chances[k] = exponential(scores[k] - highest);
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) chance /= total;
  return logarithm(total) + highest - scores[label];
}

/// The loss of a blend, with its first and second derivatives. Of the offsets' second derivatives
/// among themselves only the diagonal is kept, since there may be thousands.
struct Expansion {
  Expansion(const Blend& blend, std::span<const std::vector<double>> parts, const HeldOut& rows)
      : count(parts.size()),
        size(count + blend.prior.size()),
        gradient(size),
        hessian(count * size),
        diagonal(size) {
    const std::size_t hyperplanes = blend.prior.size();
    const std::vector<double> scores = blend.scores(parts);
    std::vector<double> chances(hyperplanes);
    std::vector<double> means(count);
    std::vector<double> own(count * hyperplanes);
    for (std::size_t i = 0; i < rows.labels.size(); ++i) {
      const double weight = rows.weights[i];
      loss += weight * row_loss(&scores[i * hyperplanes], rows.labels[i], chances);
      for (std::size_t q = 0; q < count; ++q) {
        means[q] = 0;
        for (std::size_t k = 0; k < hyperplanes; ++k) {
          own[(k * count) + q] = parts[q][(i * hyperplanes) + k] - blend.prior[k];
          means[q] += chances[k] * own[(k * count) + q];
        }
      }
      for (std::size_t k = 0; k < hyperplanes; ++k) {
        const double error =
            chances[k] - (rows.labels[i] == positive_class(k, hyperplanes) ? 1 : 0);
        add(k, weight * error, weight * chances[k], &own[k * count], means);
        diagonal[count + k] += weight * chances[k] * (1 - chances[k]);
      }
    }
    add_penalty(blend);
  }

  void add(std::size_t k, double error, double chance, const double* own,
           std::span<const double> means) {
    gradient[count + k] += error;
    for (std::size_t q = 0; q < count; ++q) {
      gradient[q] += error * own[q];
      const double spread = chance * (own[q] - means[q]);
      hessian[(q * size) + count + k] += spread;
      for (std::size_t r = 0; r < count; ++r) hessian[(q * size) + r] += spread * own[r];
    }
  }

  void add_penalty(const Blend& blend) {
    constexpr double evenness = 3;
    const double sum = std::accumulate(blend.factors.begin(), blend.factors.end(), 0.0);
    const double share = 1 / static_cast<double>(count);
    loss += (sum - 1) * (sum - 1) / 2;
    for (std::size_t q = 0; q < count; ++q) {
      const double excess = blend.factors[q] - (sum * share);
      loss += evenness * excess * excess / 2;
      gradient[q] += (evenness * excess) + (sum - 1);
      for (std::size_t r = 0; r < count; ++r)
        hessian[(q * size) + r] += (evenness * ((q == r ? 1 : 0) - share)) + 1;
      diagonal[q] = hessian[(q * size) + q];
    }
    for (std::size_t k = 0; k < blend.offsets.size() && blend.pull; ++k) {
      loss += *blend.pull * blend.offsets[k] * blend.offsets[k] / 2;
      gradient[count + k] += *blend.pull * blend.offsets[k];
      diagonal[count + k] += *blend.pull;
    }
  }

  /// The move to the minimum of the quadratic, found one coordinate at a time.
  [[nodiscard]] std::vector<double> step(const Blend& blend) const {
    std::vector<double> move(size);
    for (int round = 0; round < 100; ++round) {
      for (std::size_t q = 0; q < count; ++q) {
        const double slope =
            std::inner_product(move.begin(), move.end(), &hessian[q * size], gradient[q]);
        move[q] = std::max(move[q] - (slope / diagonal[q]), -blend.factors[q]);
      }
      for (std::size_t j = count; j < size && blend.pull; ++j) {
        double slope = gradient[j];
        for (std::size_t q = 0; q < count; ++q) slope += hessian[(q * size) + j] * move[q];
        // Half a step each, since the offsets of several classes work against each other.
        move[j] = -slope / (diagonal[j] * (size == count + 1 ? 1 : 2));
      }
    }
    return move;
  }

  std::size_t count;
  std::size_t size;
  double loss = 0;
  /// The factors, then the offsets.
  std::vector<double> gradient;
  /// A row for each factor.
  std::vector<double> hessian;
  std::vector<double> diagonal;
};

}  // namespace

double HeldOut::log_loss(std::span<const double> scores) const {
  std::vector<double> chances(scores.size() / std::max<std::size_t>(labels.size(), 1));
  double loss = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    loss += weights[i] * row_loss(&scores[i * chances.size()], labels[i], chances);
  }
  return loss;
}

Blend::Blend(std::span<const std::vector<double>> parts, const HeldOut& rows,
             std::vector<double> prior, std::optional<double> pull)
    : prior(std::move(prior)),
      factors(parts.size(), 1 / static_cast<double>(parts.size())),
      offsets(this->prior.size()),
      pull(pull) {
  Expansion here(*this, parts, rows);
  double length = 1;
  for (int round = 0; round < 50; ++round) {
    const std::vector<double> move = here.step(*this);
    const double promise =
        -length * std::inner_product(move.begin(), move.end(), here.gradient.begin(), 0.0);
    if (!(promise > 0.02 + (1e-4 * here.loss))) return;
    Blend next = *this;
    for (std::size_t q = 0; q < factors.size(); ++q) next.factors[q] += length * move[q];
    for (std::size_t k = 0; k < offsets.size(); ++k)
      next.offsets[k] += length * move[factors.size() + k];
    Expansion there(next, parts, rows);
    if (there.loss < here.loss) {
      *this = std::move(next);
      here = std::move(there);
      length = 1;
    } else {
      length /= 4;
    }
  }
}

std::vector<double> Blend::scores(std::span<const std::vector<double>> parts) const {
  std::vector<double> blended(parts[0].size());
  for (std::size_t first = 0; first < blended.size(); first += prior.size()) {
    for (std::size_t k = 0; k < prior.size(); ++k) {
      double score = bias(k);
      for (std::size_t q = 0; q < parts.size(); ++q)
        score += factors[q] * (parts[q][first + k] - prior[k]);
      blended[first + k] = score;
    }
  }
  return blended;
}

}  // namespace rosenblatt::association
