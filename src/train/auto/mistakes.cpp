// The search for tests on a sample of the mistakes. Its header has the criterion.
#include "train/auto/mistakes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/elementary.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt::association {
namespace {

constexpr float smoothing = 2;
/// The share of a unit's Newton step that its rows are moved by.
constexpr double shrinkage = 0.25;
/// Errors are counted in whole multiples of this, so that their sum has no order to keep to.
constexpr float error_unit = 0x1p-16F;

}  // namespace

MistakeSearch::MistakeSearch(const Sample& sample, const Levels& levels,
                             std::span<const RowIndex> rows, std::span<const double> prior)
    : sample_(sample),
      levels_(levels),
      size_(sample.size()),
      odds_(sample.classes * size_, 1),
      weights_(size_),
      for_each_row_(size_),
      sizes_(size_),
      fired_(round_up(size_, row_padding)) {
  for (const RowIndex i : rows) weights_[i] = static_cast<float>(sample.weights[i]);
  for (std::size_t k = 0; k < prior.size(); ++k) {
    std::fill_n(&odds_[positive_class(k, prior.size()) * size_], size_,
                static_cast<float>(exponential(prior[k])));
  }
  float total = 0;
  for (std::size_t k = 0; k < sample.classes; ++k) total += odds_[k * size_];
  totals_.assign(size_, total);
}

void MistakeSearch::begin_group(ClassId positive, std::size_t count, Random& random) {
  positive_ = positive;
  depth_ = 0;
  // Plain pointers, which let the compiler vectorise.
  const std::size_t size = size_;
  const float* odds = &odds_[positive * size];
  const float* totals = totals_.data();
  const float* weights = weights_.data();
  const ClassId* labels = sample_.labels.data();
  float* errors = for_each_row_.data();
  std::int32_t* sizes = sizes_.data();
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < size; ++i) {
    errors[i] = static_cast<float>(labels[i] == positive) - (odds[i] / totals[i]);
    sizes[i] =
        static_cast<std::int32_t>(std::min(std::abs(errors[i]) * weights[i], 1000.0F) / error_unit);
    total += static_cast<std::uint32_t>(sizes[i]);
  }

  // Systematic sampling: the errors are laid end to end, and a row is drawn at every `gap`.
  const auto gap =
      static_cast<std::int32_t>(std::clamp<std::uint64_t>(total / count, 256, 1U << 30U));
  drawn_.resize(size + 1);
  RowIndex* drawn = drawn_.data();
  auto due = static_cast<std::int32_t>(random.below(gap));
  for (std::size_t i = 0; i < size; ++i) {
    due += std::min(sizes[i], gap);
    *drawn = static_cast<RowIndex>(i);
    drawn += static_cast<std::size_t>(due >= gap);
    due = due >= gap ? due - gap : due;
  }
  drawn_.resize(drawn - drawn_.data());
  outcomes_.assign(drawn_.size(), 0);
  slopes_.resize(drawn_.size());
  for (std::size_t at = 0; at < drawn_.size(); ++at) {
    const float error = errors[drawn_[at]];
    const float stands_for = static_cast<float>(std::max(sizes[drawn_[at]], gap)) * error_unit;
    slopes_[at] = {std::copysign(stands_for, error), stands_for * (1 - std::abs(error))};
  }
}

MistakeSearch::Split MistakeSearch::best_split(std::uint32_t binning, unsigned top,
                                               Random& random) {
  // Deeper tests have more units to add up, so they join levels into fewer bins, from a random
  // start.
  const int bits = std::max(7 - static_cast<int>(depth_), 4) + (drawn_.size() > 1000 ? 1 : 0);
  const auto shift =
      static_cast<unsigned>(std::max(static_cast<int>(std::bit_width(top)) - bits, 0));
  const auto offset = static_cast<unsigned>(random.below(1U << shift));
  const std::size_t bins = ((top + offset) >> shift) + 1;
  constexpr std::size_t lanes = 4;
  const std::size_t width = std::max(std::size_t{1} << depth_, lanes);
  sums_.assign(bins * width, {});
  Slope* sums = sums_.data();
  const std::uint8_t* levels = levels_.column(binning);
  for (std::size_t at = 0; at < drawn_.size(); ++at) {
    sums[(((levels[drawn_[at]] + offset) >> shift) * width) + outcomes_[at]] += slopes_[at];
  }
  for (std::size_t at = width; at < sums_.size(); ++at) sums[at] += sums[at - width];

  Split split;
  const Slope* all = sums + ((bins - 1) * width);
  for (unsigned bin = 0; bin + 1 < bins; ++bin) {
    const Slope* below = sums + (bin * width);
    std::array<float, lanes> gains{};
    for (std::size_t first = 0; first < width; first += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const Slope low = below[first + lane];
        const Slope high{all[first + lane].error - low.error,
                         all[first + lane].curvature - low.curvature};
        gains[lane] += (low.error * low.error / (low.curvature + smoothing)) +
                       (high.error * high.error / (high.curvature + smoothing));
      }
    }
    const float gain = (gains[0] + gains[1]) + (gains[2] + gains[3]);
    if (gain > split.gain) {
      split = {{binning, static_cast<std::uint8_t>(((bin + 1) << shift) - 1 - offset)}, gain};
    }
  }
  return split;
}

void MistakeSearch::add_test(Test test) {
  ++depth_;
  const std::uint8_t* levels = levels_.column(test.binning);
  const RowIndex* row = drawn_.data();
  for (std::uint8_t& outcome : outcomes_) {
    outcome = static_cast<std::uint8_t>((2 * outcome) + (levels[*row++] > test.level ? 1 : 0));
  }
}

void MistakeSearch::end_group(std::span<const Test> tests) {
  sums_.assign(std::size_t{1} << depth_, {});
  for (std::size_t at = 0; at < drawn_.size(); ++at) sums_[outcomes_[at]] += slopes_[at];
  std::array<float, std::size_t{1} << AssociationRule::most_tests> factors;
  for (std::size_t unit = 0; unit < sums_.size(); ++unit) {
    const double step = shrinkage * sums_[unit].error / (sums_[unit].curvature + smoothing);
    factors[unit] = step == 0 ? 1 : static_cast<float>(exponential(std::clamp(step, -1.0, 1.0)));
  }

  const std::size_t size = size_;
  const std::uint8_t* fired = fired_.data();
  float* changes = for_each_row_.data();
  float* odds = &odds_[positive_ * size];
  float* totals = totals_.data();
  fire(tests, levels_, 0, size, fired_.data());
  for (std::size_t i = 0; i < size; ++i) changes[i] = factors[fired[i]];
  for (std::size_t i = 0; i < size; ++i) {
    // The limits keep floats from overflowing, and the other classes' odds from cancelling to 0.
    const float changed = std::min(std::max(odds[i] * changes[i], 1e-9F), 1e9F);
    totals[i] = std::max(totals[i] - odds[i], totals[i] * 1e-6F) + changed;
    odds[i] = changed;
  }
}

}  // namespace rosenblatt::association
