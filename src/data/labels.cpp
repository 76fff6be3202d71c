// Numbers the distinct labels in order, and makes stratified splits and folds.
#include "rosenblatt/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/random.hpp"
#include "rosenblatt/error.hpp"
#include "text/parse_number.hpp"

namespace rosenblatt {
namespace {

/// Renumbers `ids` so that `order[0]` becomes 0, and returns `distinct` in that order.
template <class T>
std::vector<T> renumber(const std::vector<T>& distinct, std::span<const std::size_t> order,
                        std::span<ClassId> ids) {
  std::vector<ClassId> rank(order.size());
  std::vector<T> sorted;
  for (const std::size_t position : order) {
    rank[position] = static_cast<ClassId>(sorted.size());
    sorted.push_back(distinct[position]);
  }
  if (!std::ranges::is_sorted(order)) {
    for (ClassId& id : ids) id = rank[id];
  }
  return sorted;
}

/// Numbers the values in order of first appearance.
template <class T>
class FirstSeen {
 public:
  ClassId operator()(const T& value) {
    const auto [entry, added] = ids_.try_emplace(value, static_cast<ClassId>(distinct.size()));
    if (added) distinct.push_back(value);
    return entry->second;
  }

  std::vector<T> distinct;

 private:
  std::unordered_map<T, ClassId> ids_;
};

/// The rows of each class, shuffled.
std::vector<std::vector<RowIndex>> shuffled_classes(std::span<const ClassId> labels,
                                                    std::uint64_t seed) {
  std::vector<std::vector<RowIndex>> members;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (labels[row] < 0) throw DataError("class ids must not be negative");
    const auto id = static_cast<std::size_t>(labels[row]);
    if (id >= members.size()) members.resize(id + 1);
    members[id].push_back(static_cast<RowIndex>(row));
  }
  Random random(seed);
  for (auto& rows : members) random.shuffle(std::span(rows));
  return members;
}

}  // namespace

std::vector<std::size_t> class_order(std::span<const std::string> names) {
  std::vector<double> numbers;
  for (const std::string& name : names) {
    if (const Number number = read_number(name); number.finite()) numbers.push_back(number.value);
  }
  if (numbers.size() != names.size()) numbers.assign(names.size(), 0);
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t at) { return std::tie(numbers[at], names[at]); });
  return order;
}

template <class T>
std::vector<T> rank_labels(std::span<const T> values, std::span<ClassId> ids) {
  // A small direct-mapped cache answers nearly every row without a mispredicted branch.
  struct Entry {
    T value{};
    ClassId id = -1;
  };
  constexpr unsigned cache_bits = 8;
  std::array<Entry, 1U << cache_bits> cache;
  FirstSeen<T> first_seen;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const T value = values[row];
    auto slot = static_cast<std::uint64_t>(0);
    if constexpr (std::is_floating_point_v<T>) {
      const auto bits = std::bit_cast<std::uint64_t>(value);
      slot = ((bits ^ (bits >> 40U)) * 0x9e3779b97f4a7c15) >> (64 - cache_bits);
    } else {
      slot = static_cast<std::uint64_t>(value) % cache.size();
    }
    Entry& entry = cache[slot];
    if (entry.value != value || entry.id < 0) [[unlikely]] {
      if (std::isnan(value)) throw DataError(fmt::format("the label of row {} is NaN", row));
      entry = {value, first_seen(value)};
    }
    ids[row] = entry.id;
  }
  std::vector<std::size_t> order(first_seen.distinct.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t at) { return first_seen.distinct[at]; });
  return renumber(first_seen.distinct, order, ids);
}

template std::vector<std::uint8_t> rank_labels(std::span<const std::uint8_t>, std::span<ClassId>);
template std::vector<int> rank_labels(std::span<const int>, std::span<ClassId>);
template std::vector<std::int64_t> rank_labels(std::span<const std::int64_t>, std::span<ClassId>);
template std::vector<double> rank_labels(std::span<const double>, std::span<ClassId>);

Labels Labels::from(std::span<const int> values) {
  Labels labels;
  labels.ids.resize(values.size());
  for (const int value : rank_labels(values, labels.ids)) {
    labels.classes.push_back(std::to_string(value));
  }
  return labels;
}

Labels Labels::from(std::initializer_list<int> values) {
  return from(std::span(values.begin(), values.size()));
}

Labels Labels::from(std::span<const std::string> values) {
  Labels labels;
  FirstSeen<std::string> first_seen;
  for (const std::string& value : values) labels.ids.push_back(first_seen(value));
  labels.classes = renumber(first_seen.distinct, class_order(first_seen.distinct), labels.ids);
  return labels;
}

Split stratified_split(std::span<const ClassId> labels, double fraction, std::uint64_t seed) {
  if (!(fraction > 0 && fraction < 1)) {
    throw OptionError(
        fmt::format("the share to hold out must lie between 0 and 1, not {}", fraction));
  }
  std::vector<bool> held(labels.size());
  // What rounding takes from one class goes to the next, so that the total comes out right.
  double owed = 0.5;
  for (const auto& rows : shuffled_classes(labels, seed)) {
    if (rows.empty()) continue;
    owed += fraction * static_cast<double>(rows.size());
    const std::size_t count = std::min(static_cast<std::size_t>(owed), rows.size() - 1);
    owed -= static_cast<double>(count);
    for (std::size_t i = 0; i < count; ++i) held[rows[i]] = true;
  }
  Split split;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    (held[row] ? split.held_out : split.training).push_back(static_cast<RowIndex>(row));
  }
  if (split.held_out.empty()) {
    throw DataError(
        fmt::format("a share of {} holds out none of the {} rows; use more rows or a "
                    "larger share",
                    fraction, labels.size()));
  }
  return split;
}

std::vector<std::uint32_t> stratified_folds(std::span<const ClassId> labels, std::size_t folds,
                                            std::uint64_t seed) {
  if (folds < 2) throw OptionError("cross-validation needs at least 2 folds");
  if (folds > labels.size()) {
    throw DataError(fmt::format("{} rows cannot fill {} folds; use fewer", labels.size(), folds));
  }
  std::vector<std::uint32_t> fold_of(labels.size());
  std::size_t dealt = 0;
  for (const auto& rows : shuffled_classes(labels, seed)) {
    for (const RowIndex row : rows) fold_of[row] = static_cast<std::uint32_t>(dealt++ % folds);
  }
  return fold_of;
}

}  // namespace rosenblatt
