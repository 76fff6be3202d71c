// Collects the faults of a table's columns, so that one run can report them all.

#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "rosenblatt/table.hpp"

namespace rosenblatt {

class Refusals {
 public:
  /// Keeps the first fault of each column.
  void add(const DataError& fault) {
    constexpr std::size_t most = 50;
    const auto repeats = [&fault](const DataError& known) {
      return known.place().column == fault.place().column || known.cause() == fault.cause();
    };
    if (faults_.size() < most && std::ranges::none_of(faults_, repeats)) faults_.push_back(fault);
  }

  [[nodiscard]] bool empty() const { return faults_.empty(); }

  /// Throws one DataError, at the place of the first fault, with a further line for each other.
  void throw_if_any() const {
    if (faults_.empty()) return;
    std::vector<DataError> faults = faults_;
    std::ranges::stable_sort(faults, {}, [](const DataError& fault) {
      return std::pair(fault.place().line - 1, fault.place().column);
    });
    std::string cause = faults[0].cause();
    for (std::size_t i = 1; i < faults.size(); ++i) {
      const Place& place = faults[i].place();
      cause += fmt::format("{}{}column {}: {}", further_fault,
                           place.line == 0 ? "" : fmt::format("line {}, ", place.line),
                           place.column, faults[i].cause());
    }
    throw DataError(cause, faults[0].place());
  }

 private:
  std::vector<DataError> faults_;
};

}  // namespace rosenblatt
