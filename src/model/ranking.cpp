// The ROC and precision-recall curves of one class, from scores that arrive in batches.
//
//   AUC = P(a positive row outranks a negative one) + P(they tie) / 2
//   average precision = sum over thresholds of (the rise in recall) * precision
//
// The histogram's bins are the leading bits of a float, so it needs no range in advance. It holds a
// probability as odds, which are as fine near 1 as near 0, and a score less a typical score.
#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "rosenblatt/metrics.hpp"

namespace rosenblatt {
namespace {

constexpr unsigned fraction_bits = std::numeric_limits<float>::digits - 1;
constexpr std::size_t page_count = std::size_t{1} << (32 - fraction_bits);
constexpr std::uint32_t sign_bit = 1U << 31U;

/// A whole number that rises with the float.
std::uint32_t ordered_bits(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return bits ^ ((0U - (bits >> 31U)) | sign_bit);
}

float from_ordered_bits(std::uint32_t bits) {
  return std::bit_cast<float>((bits & sign_bit) != 0 ? bits ^ sign_bit : ~bits);
}

}  // namespace

// Together, the rankings keep at most 32 MB of values, or about as much of bins.
Ranking::Ranking(bool of_probabilities, std::size_t rankings)
    : of_probabilities_(of_probabilities),
      most_exact_rows_((std::size_t{1} << 22U) / std::max<std::size_t>(rankings, 32)),
      bin_bits_(std::clamp(14 - static_cast<int>(std::bit_width(rankings)), 3, 10)) {}

inline void Ranking::count(double value, bool positive) {
  constexpr double largest = std::numeric_limits<float>::max();
  const double spread = of_probabilities_ ? value / (1 - value) : value - centre_;
  const std::uint32_t bits =
      ordered_bits(static_cast<float>(std::clamp(spread, -largest, largest)));
  std::vector<Counts>& page = pages_[bits >> fraction_bits];
  if (page.empty()) page.resize(std::size_t{1} << bin_bits_);
  ++page[(bits >> (fraction_bits - bin_bits_)) & ((1U << bin_bits_) - 1)][positive ? 1 : 0];
}

double Ranking::lowest_of(std::size_t page, std::size_t bin) const {
  const double spread = from_ordered_bits(
      static_cast<std::uint32_t>((page << fraction_bits) | (bin << (fraction_bits - bin_bits_))));
  return of_probabilities_ ? spread / (1 + spread) : spread + centre_;
}

void Ranking::start_histogram() {
  std::vector<double>& most = values_[values_[1].size() > values_[0].size() ? 1 : 0];
  if (!most.empty()) {
    const auto middle = most.begin() + std::min<std::ptrdiff_t>(std::ssize(most), 1024) / 2;
    std::nth_element(most.begin(), middle, most.begin() + (2 * (middle - most.begin())));
    centre_ = *middle;
  }
  pages_.resize(page_count);
  for (const bool positive : {false, true}) {
    for (const double value : std::exchange(values_[positive ? 1 : 0], {})) count(value, positive);
  }
}

void Ranking::add(const double* values, std::size_t stride, std::span<const ClassId> actual,
                  ClassId positive, ClassId classes) {
  std::size_t i = 0;
  for (; i < actual.size() && exact(); ++i) {
    if (actual[i] >= classes) continue;
    values_[actual[i] == positive ? 1 : 0].push_back(values[i * stride]);
    if (values_[0].size() + values_[1].size() > most_exact_rows_) start_histogram();
  }
  for (; i < actual.size(); ++i) {
    if (actual[i] < classes) count(values[i * stride], actual[i] == positive);
  }
}

std::vector<OperatingPoint> Ranking::curve() const {
  std::vector<OperatingPoint> points;
  Counts above{};
  const auto lower_to = [&](double threshold, Counts rows) {
    above = {above[0] + rows[0], above[1] + rows[1]};
    if (points.empty() || points.back().threshold != threshold) points.emplace_back();
    points.back() = {
        .threshold = threshold, .true_positives = above[1], .false_positives = above[0]};
  };

  auto [others, own] = values_;
  std::ranges::sort(others);
  std::ranges::sort(own);
  points.reserve(others.size() + own.size());
  while (!others.empty() || !own.empty()) {
    const bool positive = others.empty() || (!own.empty() && own.back() > others.back());
    std::vector<double>& next = positive ? own : others;
    lower_to(next.back(), positive ? Counts{0, 1} : Counts{1, 0});
    next.pop_back();
  }
  for (std::size_t page = pages_.size(); page-- > 0;) {
    for (std::size_t bin = pages_[page].size(); bin-- > 0;) {
      if (pages_[page][bin] != Counts{}) lower_to(lowest_of(page, bin), pages_[page][bin]);
    }
  }

  for (OperatingPoint& point : points) {
    point.false_negatives = above[1] - point.true_positives;
    point.true_negatives = above[0] - point.false_positives;
  }
  return points;
}

std::optional<double> area_under_roc(std::span<const OperatingPoint> curve) {
  if (curve.empty() || curve.back().true_positives == 0 || curve.back().false_positives == 0) {
    return std::nullopt;
  }
  double twice_the_pairs = 0;
  OperatingPoint before;
  for (const OperatingPoint& point : curve) {
    twice_the_pairs += static_cast<double>(point.false_positives - before.false_positives) *
                       static_cast<double>(point.true_positives + before.true_positives);
    before = point;
  }
  return twice_the_pairs / (2 * static_cast<double>(before.true_positives) *
                            static_cast<double>(before.false_positives));
}

double average_precision(std::span<const OperatingPoint> curve) {
  double sum = 0;
  double recall = 0;
  for (const OperatingPoint& point : curve) {
    sum += (point.recall() - recall) * point.precision();
    recall = point.recall();
  }
  return sum;
}

}  // namespace rosenblatt
