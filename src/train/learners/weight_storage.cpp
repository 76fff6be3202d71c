// Estimates the memory of a run, and converts weights feature by feature.
#include "train/learners/weight_storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "model/weight_memory.hpp"
#include "rosenblatt/error.hpp"
#include "train/learners/sparse_steps.hpp"

namespace rosenblatt {
namespace {

/// In training and in the result.
double bytes_per_dense_weight(const Options& options) {
  double bytes = options.average ? 24 : 16;
  if (options.algorithm == Algorithm::pocket) bytes += 16;
  // What L1 has taken, and a copy of everything to which the rest is applied.
  if (options.penalty == Penalty::l1 || options.penalty == Penalty::elasticnet)
    bytes = 2 * (bytes + 8);
  return bytes;
}

/// Why every weight is held, and what to do about it.
std::string remedy(const Setup& setup, bool dense_weights) {
  const Options& options = setup.options;
  if (!dense_weights || setup.hyperplanes() < 8)
    return "number the features from 0 without gaps, or hash them to fewer";
  if (Regularizer(options, setup.features).l1_step > 0)
    return "an L1 penalty holds every weight, so choose " + option_with("penalty", "l2");
  if (!is_online(options.algorithm) && options.algorithm != Algorithm::voted) {
    return fmt::format(
        "this algorithm holds every weight; {} holds only those that sparse rows touch",
        option_with("algorithm", "averaged"));
  }
  return "dense rows, a trace, and a cap on updates under a penalty hold every weight; do without "
         "them, or use fewer features or classes";
}

}  // namespace

void check_room_to_train(const Setup& setup, bool dense_weights) {
  constexpr double bytes_of_statistics = 100;
  constexpr double bytes_of_index = 16;
  const double per_feature = (setup.uses_statistics() ? bytes_of_statistics : 0) +
                             (dense_weights ? bytes_per_dense_weight(setup.options) *
                                                  static_cast<double>(setup.hyperplanes())
                                            : bytes_of_index);
  if (const auto lack = lack_of_memory(per_feature * static_cast<double>(setup.features))) {
    throw DataError(fmt::format("training on {} {}; {}",
                                shape_in_words(setup.features, setup.classes), *lack,
                                remedy(setup, dense_weights)));
  }
}

Weights new_weights(const Setup& setup) {
  const std::size_t banks = sparse_banks(setup);
  check_room_to_train(setup, banks == 0);
  return {setup.features, setup.hyperplanes(), setup.options.average, banks};
}

bool must_stay_sparse(const Weights& weights, const Setup& setup) {
  return weights.features * weights.hyperplanes.size() > 4 * SparseRule::largest_dense &&
         weights.hyperplanes.size() > 1 && sparse_banks(setup) > 0 && weights.l1_applied.empty() &&
         weights.are_mostly_zero();
}

Weights moved_weights(const Weights& weights, const Setup& setup, const WeightMove& move) {
  const auto position = [](std::span<const std::size_t> positions, std::size_t at) {
    return positions.empty() ? at : positions[at];
  };
  Weights moved(setup.features, setup.hyperplanes(), weights.averaged,
                std::max<std::size_t>(sparse_banks(setup), 1));
  // The mean is the weight less its offset for each step, so offsets go with the steps.
  const double steps = weights.hyperplanes.front().steps;
  const double share = steps > 0 ? move.steps / steps : 1;
  std::ranges::fill(moved.hyperplanes, Hyperplane{.steps = move.steps, .scale_sum = move.steps});
  for (std::size_t k = 0; k < weights.hyperplanes.size(); ++k) {
    Hyperplane& plane = moved.hyperplanes[position(move.classes, k)] = weights.hyperplanes[k];
    plane.bias_offset *= share;
    plane.scale_sum = plane.scale_sum == steps ? move.steps : plane.scale_sum * share;
    // A hyperplane that has stopped early has made fewer steps than the first, or more.
    plane.steps = plane.steps == steps ? move.steps : plane.steps * share;
  }
  const Scaling& to = setup.scaling;
  for (std::size_t j = 0; j < weights.features && moved.sparse; ++j) {
    const std::size_t feature = position(move.features, j);
    const double factor = move.from.empty() ? 1 : move.from.factor[j];
    const double ratio = factor / (to.empty() ? 1 : to.factor[feature]);
    const double to_bias = factor * ((to.empty() ? 0 : to.shift[feature]) -
                                     (move.from.empty() ? 0 : move.from.shift[j]));
    weights.for_each(j, [&](std::size_t k, double stored, double offset) {
      if (stored == 0 && offset == 0) return;
      const std::size_t plane = position(move.classes, k);
      moved.sparse->set(feature, plane, stored * ratio, offset * share * ratio);
      const Hyperplane& old = weights.hyperplanes[k];
      const double last = stored * old.scale;
      const double sum_over_steps = (old.scale_sum * stored) - offset;
      moved.hyperplanes[plane].bias += last * to_bias;
      moved.hyperplanes[plane].bias_offset +=
          ((old.steps * last) - sum_over_steps) * share * to_bias;
    });
  }
  return moved;
}

}  // namespace rosenblatt
