// Scores and updates weights that are held as a list or a full row for each feature.
#include "train/learners/weight_bank.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <new>

#include "data/checks.hpp"

namespace rosenblatt {

WeightBank::WeightBank(std::size_t features, std::size_t hyperplanes, bool averaged)
    : hyperplanes_(hyperplanes),
      parts_(averaged ? 2 : 1),
      row_size_(round_up(hyperplanes, simd::row_unit)),
      longest_list_(std::bit_ceil(std::max<std::size_t>(4, row_size_ / 8))),
      heads_(features, Head{}),
      vacant_(std::bit_width(longest_list_)) {
  if (row_size_ > short_row) return;
  row_of_feature_.assign(features, 0);
  Head zeros{};
  fill_row(zeros);
}

void WeightBank::widen(std::size_t features) {
  heads_.resize(features, Head{});
  if (!row_of_feature_.empty()) row_of_feature_.resize(features, 0);
}

/// Returns the sum of the row's magnitudes.
double WeightBank::add_rows_and_lists(SparseRow row, double* out) const {
  const std::size_t size = row.indices.size();
  with_rows_.resize(std::max(with_rows_.size(), size));
  with_lists_.resize(with_rows_.size());
  const Head* heads = heads_.data();
  const Entry* entries = list_entries_.data();
  simd::ScaledRow* next_row = with_rows_.data();
  ScaledList* next_list = with_lists_.data();
  double total = 0;
  // Which form a feature has cannot be predicted, so both are written and one is kept.
  for (std::size_t i = 0; i < size; ++i) {
    const Head head = heads[row.indices[i]];
    const double x = row.values[i];
    *next_row = {head.start, static_cast<float>(x)};
    *next_list = {head, x};
    next_row += static_cast<int>(head.size == full);
    next_list += static_cast<int>(head.size - 1 < full - 1);
    total += std::abs(x);
  }
  const std::span<const ScaledList> lists(with_lists_.data(), next_list);
  for (const ScaledList& list : lists) __builtin_prefetch(entries + list.head.start);
  simd::add_rows(row_rounded_.data(), row_size_, {with_rows_.data(), next_row}, out);
  for (const auto& [head, x] : lists) {
    for (const Entry& entry : std::span(entries + head.start, head.size)) {
      out[entry.k] += entry.rounded * x;
    }
  }
  return total;
}

double WeightBank::estimate(SparseRow row, SparseRow next, double* out) const {
  for (std::size_t i = 0; i < next.indices.size(); i += cache_line / sizeof(double)) {
    __builtin_prefetch(&next.indices[i], 0, 2);
    __builtin_prefetch(&next.values[i], 0, 2);
  }
  const std::size_t size = row.indices.size();
  const double total = row_of_feature_.empty() ? add_rows_and_lists(row, out)
                                               : simd::add_rows(row_rounded_.data(), row_size_,
                                                                row_of_feature_.data(), row, out);
  // A term is rounded three times, and once more for each later term of its single-precision sum.
  // Underflow adds at most a tiny amount for each term, so long as nothing is near overflow.
  const double reach = (total + 1) * (largest_ + 1);
  if (reach < 1e30) {
    const auto terms = static_cast<double>(size);
    const double relative = ((simd::rows_per_sum + 8) * 0x1p-24) + (terms * 0x1p-51);
    return (relative * total * largest_) + (terms * 1e-37 * reach);
  }
  if (!all_finite({row.values, size})) throw NotFinite{};
  return HUGE_VAL;
}

double WeightBank::dot(SparseRow row, std::size_t k) const {
  double sum = 0;
  const double* value = row.values;
  for (const std::int32_t j : row.indices) {
    const Head head = heads_[j];
    const double x = *value++;
    if (head.size == full) {
      sum += row_weights_[in_row(head, k) * parts_] * x;
      continue;
    }
    for (std::size_t at = head.start; at < head.start + head.size; ++at) {
      if (list_entries_[at].k == k) sum += list_weights_[at * parts_] * x;
    }
  }
  return sum;
}

template <class Edit>
void WeightBank::change(std::size_t feature, std::size_t k, Edit apply) {
  Head& head = heads_[feature];
  std::size_t at = 0;
  if (head.size != full) {
    while (at < head.size && list_entries_[head.start + at].k < k) ++at;
    if (at == head.size || list_entries_[head.start + at].k != k) {
      // The features that come first are mostly the frequent ones, so they get short rows for as
      // long as those take little memory.
      constexpr std::size_t most_without_lists = std::size_t{1} << 21U;
      if (row_rounded_.size() >= most_without_lists) row_of_feature_ = Buffer<std::uint32_t>();
      const bool has_lists = row_of_feature_.empty();
      if (has_lists && head.size < longest_list_) {
        insert(head, at, k);
      } else {
        fill_row(head);
      }
      if (!has_lists) row_of_feature_[feature] = head.start;
    }
  }
  const bool listed = head.size != full;
  at = listed ? head.start + at : in_row(head, k);
  const Array<double>& weights = listed ? list_weights_ : row_weights_;
  Weight weight = read(weights, at);
  apply(weight);
  write(weights, at, weight);
  (listed ? list_entries_[at].rounded : row_rounded_[at]) = static_cast<float>(weight.stored);
  largest_ = std::max(largest_, std::abs(weight.stored));
}

void WeightBank::add(SparseRow row, std::size_t k, double amount, double offset_amount) {
  // Infinity times 0 would make a weight NaN, which `largest_` does not notice.
  if (!std::isfinite(amount)) throw NotFinite{};
  const double* value = row.values;
  for (const std::int32_t j : row.indices) {
    change(j, k, [=, x = *value++](Weight& weight) {
      weight.stored += amount * x;
      weight.average_offset += offset_amount * x;
    });
  }
}

void WeightBank::set(std::size_t feature, std::size_t k, double stored, double average_offset) {
  change(feature, k, [=](Weight& weight) { weight = {stored, average_offset}; });
}

void WeightBank::clear_offsets() {
  for (const Array<double>* weights : {&list_weights_, &row_weights_}) {
    for (std::size_t at = 1; parts_ > 1 && at < weights->size(); at += parts_) (*weights)[at] = 0;
  }
}

void WeightBank::insert(Head& head, std::size_t at, std::size_t k) {
  if (head.size == 0 || std::has_single_bit(head.size)) {
    const std::size_t order = std::bit_width(head.size);
    std::size_t start = list_entries_.size();
    if (vacant_[order].empty()) {
      if (start + longest_list_ >= full) throw std::bad_alloc();
      list_entries_.resize(start + (std::size_t{1} << order));
      list_weights_.resize(list_entries_.size() * parts_);
    } else {
      start = vacant_[order].back();
      vacant_[order].pop_back();
    }
    for (std::size_t i = 0; i < head.size; ++i) {
      list_entries_[start + i] = list_entries_[head.start + i];
      write(list_weights_, start + i, read(list_weights_, head.start + i));
    }
    if (head.size > 0) vacant_[order - 1].push_back(head.start);
    head.start = static_cast<std::uint32_t>(start);
  }
  for (std::size_t to = head.start + head.size++; to > head.start + at; --to) {
    list_entries_[to] = list_entries_[to - 1];
    write(list_weights_, to, read(list_weights_, to - 1));
  }
  list_entries_[head.start + at] = {static_cast<std::uint32_t>(k), 0};
  write(list_weights_, head.start + at, {});
}

void WeightBank::fill_row(Head& head) {
  const std::size_t first = row_rounded_.size();
  row_rounded_.resize(first + row_size_);
  row_weights_.resize(row_rounded_.size() * parts_);
  std::fill_n(&row_rounded_[first], row_size_, 0.0F);
  std::fill_n(&row_weights_[first * parts_], row_size_ * parts_, 0.0);
  for (std::size_t at = head.start; at < head.start + head.size; ++at) {
    row_rounded_[first + list_entries_[at].k] = list_entries_[at].rounded;
    write(row_weights_, first + list_entries_[at].k, read(list_weights_, at));
  }
  if (head.size > 0) vacant_[std::bit_width(head.size - 1)].push_back(head.start);
  head = {static_cast<std::uint32_t>(first / row_size_), full};
}

}  // namespace rosenblatt
