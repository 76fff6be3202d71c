#include "train/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/checks.hpp"
#include "train/moments.hpp"
#include "train/schedule/block_scheduler.hpp"

namespace rosenblatt {
namespace {

struct Spread {
  double mean = 0;
  double variance = 0;
};

/// Of feature j times `factor`, with the zeros counted in.
Spread spread_of(const Statistics& s, std::size_t j, double factor = 1) {
  const Statistics::Feature& f = s.features[j];
  const double nonzeros = f.nonzeros;
  if (nonzeros == 0) return {};
  const auto rows = static_cast<double>(s.rows);
  const double share = nonzeros / rows;
  const double offset = f.sum / nonzeros;
  const double mean = (f.pivot + offset) * factor;
  const double within = (f.sum_of_squares - (f.sum * offset)) * factor * factor / rows;
  // Squares of values past 1e154 overflow; the largest magnitude then bounds the variance.
  const double bound = (f.largest * factor) * (f.largest * factor);
  const double variance = std::max(within, 0.0) + (share * (1 - share) * mean * mean);
  return {share * mean, std::isfinite(variance) ? variance : bound};
}

}  // namespace

void Statistics::add(const Examples& examples, unsigned threads) {
  if (examples.size() == 0) return;
  check_examples(examples, std::numeric_limits<ClassId>::max(), threads);
  add_checked(*this, examples, threads);
}

void add_checked(Statistics& statistics, const Examples& examples, unsigned threads) {
  std::vector<std::uint64_t>& class_rows = statistics.class_rows;
  std::vector<Statistics::Feature>& features = statistics.features;
  const auto last_class = static_cast<std::size_t>(std::ranges::max(examples.labels));
  class_rows.resize(std::max(class_rows.size(), last_class + 1));
  if (features.empty()) reserve_in_huge_pages(features, column_count(examples.data));
  features.resize(std::max(features.size(), column_count(examples.data)));
  const RowOrder row_order(examples, Order::cyclic, 0, 0, 0);
  const simd::Transform as_they_are;
  constexpr std::size_t sums = sizeof(Statistics::Feature) / sizeof(double);
  const BlockLoader loader{
      examples,
      row_order,
      as_they_are,
      is_sparse(examples.data) ? simd::Form::sparse : simd::Form::rows,
      0,
      sums * features.size(),
      {reinterpret_cast<const double*>(features.data()), sums, features.size()}};
  const auto count = [&](const simd::Block& block, std::size_t /*group*/) {
    simd::add_moments(block, features);
    for (std::size_t i = 0; i < block.size; ++i) ++class_rows[block.labels[i]];
  };
  CancelPoller unwatched(nullptr);
  statistics.rows += BlockScheduler().run(
      loader, {.work_per_step = loader.work_per_step(), .threads = threads, .consume = count},
      unwatched);
  // A bad value shows in its feature's sum, but a small batch of wide rows is sooner read again.
  if (value_count(examples.data) < features.size()) {
    check_values(examples.data);
  } else if (!std::ranges::all_of(features, [](const auto& f) { return std::isfinite(f.sum); })) {
    explain_not_finite(examples.data);
  }
}

void Statistics::merge(const Statistics& other) {
  rows += other.rows;
  class_rows.resize(std::max(class_rows.size(), other.class_rows.size()));
  for (std::size_t k = 0; k < other.class_rows.size(); ++k) class_rows[k] += other.class_rows[k];
  features.resize(std::max(features.size(), other.features.size()));
  for (std::size_t j = 0; j < other.features.size(); ++j) {
    Feature& ours = features[j];
    const Feature& theirs = other.features[j];
    if (theirs.nonzeros == 0) continue;
    if (ours.nonzeros == 0) ours.pivot = theirs.pivot;
    const double gap = theirs.pivot - ours.pivot;
    ours.nonzeros += theirs.nonzeros;
    ours.sum += theirs.sum + (theirs.nonzeros * gap);
    ours.sum_of_squares +=
        theirs.sum_of_squares + (gap * ((2 * theirs.sum) + (theirs.nonzeros * gap)));
    ours.largest = std::max(ours.largest, theirs.largest);
  }
}

Scaling Statistics::scaling(bool centre) const {
  Scaling result;
  reserve_in_huge_pages(result.shift, features.size());
  reserve_in_huge_pages(result.factor, features.size());
  result.shift.assign(features.size(), 0.0);
  result.factor.assign(features.size(), 1.0);
  for (std::size_t j = 0; j < features.size(); ++j) {
    double unit = features[j].largest;
    if (2 * features[j].nonzeros > static_cast<double>(rows)) {
      const auto [mean, variance] = spread_of(*this, j);
      if (centre) result.shift[j] = mean;
      const double spread = std::sqrt(centre ? variance : variance + (mean * mean));
      if (spread > 0 && std::isfinite(spread)) unit = spread;
    }
    if (std::isnormal(unit) && std::isnormal(1 / unit)) result.factor[j] = 1 / unit;
  }
  return result;
}

double Statistics::mean_square_norm(const Scaling& scaling) const {
  double total = 0;
  for (std::size_t j = 0; j < features.size(); ++j) {
    const double factor = scaling.empty() ? 1 : scaling.factor[j];
    const auto [mean, variance] = spread_of(*this, j, factor);
    const double offset = mean - (scaling.empty() ? 0 : scaling.shift[j] * factor);
    total += variance + (offset * offset);
  }
  return total;
}

double Statistics::total_variance(const Scaling& scaling) const {
  double total = 0;
  for (std::size_t j = 0; j < features.size(); ++j) {
    total += spread_of(*this, j, scaling.empty() ? 1 : scaling.factor[j]).variance;
  }
  return total;
}

}  // namespace rosenblatt
