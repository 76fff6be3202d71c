#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rosenblatt {

/// How one column of a table becomes features.
struct Column {
  enum class Kind : std::uint8_t { number, category };

  std::string name;
  Kind kind = Kind::number;
  /// Stands in for a blank in a numeric column.
  double fill = 0;
  /// One feature for each, in this order.
  std::vector<std::string> categories;

  bool operator==(const Column&) const = default;
};

/// The preprocessing that a model carries. With no columns, features are taken by position.
struct Schema {
  std::vector<Column> columns;
  std::string label;

  bool operator==(const Schema&) const = default;
};

}  // namespace rosenblatt
