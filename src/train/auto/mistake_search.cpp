// The search for tests on a sample of the mistakes. Its header has the criterion.
#include "train/auto/mistake_search.hpp"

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

float error_of(std::int64_t slope) {
  return static_cast<float>(static_cast<std::int32_t>(slope >> 32U));
}
float curvature_of(std::int64_t slope) {
  return static_cast<float>(static_cast<std::int32_t>(slope));
}

}  // namespace

MistakeSearch::MistakeSearch(const TrainingRows& sample, const Levels& levels,
                             std::span<const RowIndex> rows, std::span<const double> prior)
    : levels_(levels),
      size_(round_up(sample.size(), row_padding)),
      labels_(sample.labels),
      odds_(sample.classes * size_, 1),
      weights_(size_),
      errors_(size_),
      sizes_(size_),
      fired_(size_) {
  labels_.resize(size_);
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
  const std::uint64_t total = find_errors(class_odds(), labels_.data(), positive, weights_.data(),
                                          errors_.data(), sizes_.data());
  const auto gap =
      static_cast<std::int32_t>(std::clamp<std::uint64_t>(total / count, 256, 1U << 30U));
  drawn_.resize(size_ + row_padding);
  drawn_.resize(draw_by_size(sizes_.data(), size_, gap, static_cast<std::uint32_t>(random.next()),
                             drawn_.data()));
  outcomes_.assign(drawn_.size(), 0);

  // A drawn row with a small error stands for those that were not drawn.
  std::uint64_t drawn_total = 1;
  for (const RowIndex i : drawn_)
    drawn_total += static_cast<std::uint32_t>(std::max(sizes_[i], gap));
  const float scale = 0x1p29F / static_cast<float>(drawn_total);
  slope_unit_ = error_unit / scale;
  slopes_.resize(drawn_.size());
  for (std::size_t at = 0; at < drawn_.size(); ++at) {
    const float error = errors_[drawn_[at]];
    const float size = static_cast<float>(std::max(sizes_[drawn_[at]], gap)) * scale;
    slopes_[at] = (static_cast<Slope>(std::copysign(size, error)) << 32U) +
                  static_cast<Slope>(size * (1 - std::abs(error)));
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
  const std::span<const RowIndex> drawn = drawn_;
  const std::uint8_t* outcomes = outcomes_.data();
  const Slope* slopes = slopes_.data();
  for (std::size_t at = 0; at < drawn.size(); ++at) {
    sums[(((levels[drawn[at]] + offset) >> shift) * width) + outcomes[at]] += slopes[at];
  }
  for (std::size_t at = width; at < bins * width; ++at) sums[at] += sums[at - width];

  const auto gain_of = [least = smoothing / slope_unit_](Slope slope) {
    return error_of(slope) * error_of(slope) / (curvature_of(slope) + least);
  };
  Split split;
  const Slope* all = sums + ((bins - 1) * width);
  for (unsigned bin = 0; bin + 1 < bins; ++bin) {
    const Slope* below = sums + (bin * width);
    std::array<float, lanes> gains{};
    for (std::size_t first = 0; first < width; first += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const Slope low = below[first + lane];
        gains[lane] += gain_of(low) + gain_of(all[first + lane] - low);
      }
    }
    const float gain = ((gains[0] + gains[1]) + (gains[2] + gains[3])) * slope_unit_;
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
    const double step =
        shrinkage * error_of(sums_[unit]) / (curvature_of(sums_[unit]) + (smoothing / slope_unit_));
    factors[unit] = step == 0 ? 1 : static_cast<float>(exponential(std::clamp(step, -1.0, 1.0)));
  }
  fire(tests, levels_, 0, size_, fired_.data());
  scale_odds(class_odds(), fired_.data(), factors.data());
}

}  // namespace rosenblatt::association
