// Works out a penalty's decay and window, and what L1 takes over a run of steps.
#include "train/learners/regularizer.hpp"

namespace rosenblatt {

Regularizer::Regularizer(const Options& options, std::size_t features) {
  if (options.penalty == Penalty::none) return;
  double l1_share = options.l1_ratio;
  if (options.penalty != Penalty::elasticnet) l1_share = options.penalty == Penalty::l1 ? 1 : 0;
  decay = std::max(0.0, 1 - ((1 - l1_share) * options.eta * options.alpha));
  l1_step = l1_share * options.eta * options.alpha;
  // The scale stays above about exp(-4). Multiplying it in touches all weights, so wide models do
  // that seldom.
  const double longest = l1_step > 0 ? std::max(4096.0, static_cast<double>(features) / 16) : 1e9;
  window = static_cast<std::uint32_t>(decay < 1 ? std::clamp((4 / (1 - decay)) - 3, 1.0, longest)
                                                : longest);
}

void Regularizer::tabulate() {
  if (l1_step == 0 || !totals_.empty()) return;
  totals_.push_back({0, 0});
  double scale = 1;
  double scale_sum = 0;
  for (std::uint32_t age = 0; age < window; ++age) {
    const Total last = totals_.back();
    totals_.push_back(
        {last.stored + (l1_step / scale), last.average_offset + (scale_sum * l1_step / scale)});
    scale_sum += scale;
    scale *= decay;
  }
}

Regularizer::Sums Regularizer::until_zero(double magnitude, std::uint32_t from,
                                          std::uint32_t to) const {
  const auto reached = std::partition_point(
      totals_.begin() + from + 1, totals_.begin() + to,
      [&](const Total& total) { return total.stored - totals_[from].stored < magnitude; });
  const auto last = static_cast<std::uint32_t>(reached - totals_.begin()) - 1;
  const Sums whole = between(from, last);
  const Sums final_step = between(last, last + 1);
  const double part = (magnitude - whole.stored) / final_step.stored;
  return {magnitude, whole.l1_applied + (part * final_step.l1_applied),
          whole.average_offset + (part * final_step.average_offset)};
}

}  // namespace rosenblatt
