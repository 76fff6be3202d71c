// Gathers each feature's sums, and a sample of the rows.
#include "train/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/random.hpp"
#include "data/checks.hpp"
#include "data/rows.hpp"
#include "train/schedule/block_scheduler.hpp"

namespace rosenblatt {
namespace {

using Sample = Statistics::Sample;

constexpr std::size_t most_sampled_rows = 1024;
constexpr std::size_t most_sampled_values = std::size_t{1} << 16U;

void append_row(Sample& sample, const DataView& data, std::size_t row, ClassId label,
                std::uint8_t rank) {
  std::size_t end = sample.values.size();
  sample.values.resize(end + value_count(slice_rows(data, row, 1)));
  sample.indices.resize(sample.values.size());
  for_each_value(data, row,
                 [&end, values = sample.values.data(), indices = sample.indices.data()](
                     std::size_t j, double value) {
                   values[end] = value;
                   indices[end] = static_cast<std::int32_t>(j);
                   end += value != 0 ? 1 : 0;
                 });
  sample.values.resize(end);
  sample.indices.resize(end);
  sample.starts.push_back(static_cast<std::int32_t>(end));
  sample.labels.push_back(label);
  sample.ranks.push_back(rank);
}

void append_sample(Sample& sample, const Sample& other) {
  for (std::size_t i = 0; i < other.ranks.size(); ++i) {
    if (other.ranks[i] < sample.least_rank) continue;
    append_row(sample, other.view(0), i, other.labels[i], other.ranks[i]);
  }
}

/// Raises the least rank until a sample of so many rows is within bounds. The result is the same
/// whenever this is done, so batches do not change it.
void thin(Sample& sample, std::uint64_t rows) {
  while ((rows >> sample.least_rank) > most_sampled_rows ||
         sample.values.size() > most_sampled_values) {
    Sample thinner{sample.seed, static_cast<std::uint8_t>(sample.least_rank + 1)};
    append_sample(thinner, sample);
    sample = std::move(thinner);
  }
}

void add_to_sample(Sample& sample, const Examples& examples, std::uint64_t earlier_rows) {
  if (earlier_rows == 0) {
    // The first row is the seed, so that partitions do not all draw the same positions.
    for_each_value(examples.data, examples.row(0), [&sample](std::size_t j, double value) {
      if (value != 0) sample.seed += std::bit_cast<std::uint64_t>(value) + j;
    });
  }
  const std::size_t size = examples.size();
  thin(sample, earlier_rows + size);
  Random random(sample.seed);
  random.skip(earlier_rows);
  for (std::size_t i = 0; i < size; ++i) {
    constexpr std::uint64_t top_rank = std::uint64_t{1} << 62U;
    const auto rank = static_cast<std::uint8_t>(std::countr_zero(random.next() | top_rank));
    if (rank < sample.least_rank) continue;
    append_row(sample, examples.data, examples.row(i), examples.labels[examples.row(i)], rank);
    thin(sample, 0);
  }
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
  add_to_sample(statistics.sample, examples, statistics.rows);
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
  Sample both{sample.seed, std::max(sample.least_rank, other.sample.least_rank)};
  append_sample(both, sample);
  append_sample(both, other.sample);
  sample = std::move(both);
  thin(sample, rows);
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
    ours.lowest = std::min(ours.lowest, theirs.lowest + gap);
    ours.highest = std::max(ours.highest, theirs.highest + gap);
  }
}

void Statistics::renumber_classes(std::span<const ClassId> ids, std::size_t classes) {
  std::vector<std::uint64_t> renumbered(classes);
  for (std::size_t k = 0; k < class_rows.size(); ++k) renumbered[ids[k]] += class_rows[k];
  class_rows = std::move(renumbered);
  for (ClassId& label : sample.labels) label = ids[label];
}

}  // namespace rosenblatt
