// The names, counts and checks of a schema's features.

#include "rosenblatt/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <unordered_set>

#include "rosenblatt/error.hpp"
#include "rosenblatt/read_options.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw DataError(fmt::format("the schema {}", otherwise));
}

void check_column(const Column& column) {
  require(std::isfinite(column.fill.value_or(0)), "has a fill that is not finite");
  require(column.kind == Column::Kind::number ? column.categories.empty()
                                              : column.kind == Column::Kind::date || !column.fill,
          "has a column that is both numeric and categorical");
  require(column.kind != Column::Kind::date ||
              (!column.categories.empty() && column.categories[0] == "trend"),
          "has a column of dates without a trend");
  require(column.kind == Column::Kind::text ? column.categories.empty() : column.terms.size() == 0,
          "has terms and categories in one column, or terms outside a text");
  require(column.categories.size() <= limits::categories, "has too many categories");
  const std::unordered_set<std::string_view> distinct(column.categories.begin(),
                                                      column.categories.end());
  require(distinct.size() == column.categories.size(), "repeats a category");
}

}  // namespace

std::span<const std::string_view> names(LabelType /*type*/) {
  static constexpr std::array<std::string_view, 4> all{"text", "integer", "real", "boolean"};
  return all;
}

std::span<const std::string_view> names(Format /*format*/) {
  static constexpr std::array<std::string_view, 2> all{"table", "libsvm"};
  return all;
}

std::span<const std::string_view> names(Decimal /*mark*/) {
  static constexpr std::array<std::string_view, 2> all{"point", "comma"};
  return all;
}

std::span<const std::string_view> names(Column::Kind /*kind*/) {
  static constexpr std::array<std::string_view, 4> all{"number", "category", "date", "text"};
  return all;
}

std::span<const std::string_view> names(Column::DateOrder /*order*/) {
  static constexpr std::array<std::string_view, 4> all{"unknown", "day_first", "month_first",
                                                       "assumed_month_first"};
  return all;
}

std::size_t feature_count(const Column& column) {
  return column.kind == Column::Kind::number ? 1 : column.categories.size() + column.terms.size();
}

std::size_t feature_count(const Schema& schema) {
  std::size_t features = 0;
  for (const Column& column : schema.columns) features += feature_count(column);
  return features;
}

std::vector<FeatureGroup> feature_groups(const Schema& schema) {
  std::vector<FeatureGroup> groups;
  std::uint32_t first = 0;
  for (const Column& column : schema.columns) {
    const auto count = static_cast<std::uint32_t>(feature_count(column));
    if (count > 0 && column.kind == Column::Kind::text)
      groups.push_back({FeatureGroup::Kind::text, first, count});
    if (count > 0 && column.kind == Column::Kind::category)
      groups.push_back({FeatureGroup::Kind::category, first, count});
    // A date's trend is a number, and its month, weekday and hour are a category each.
    const auto part = [&column](std::size_t j) {
      return column.categories[j].substr(0, column.categories[j].find('='));
    };
    for (std::uint32_t j = 1; j < count && column.kind == Column::Kind::date; ++j) {
      if (j == 1 || part(j) != part(j - 1))
        groups.push_back({FeatureGroup::Kind::category, first + j, 0});
      ++groups.back().count;
    }
    first += count;
  }
  return groups;
}

Schema Schema::of_numbers(std::span<const std::string> names) {
  Schema schema;
  for (const std::string& name : names) schema.columns.push_back({name});
  return schema;
}

std::vector<std::string> feature_names(const Schema& schema, std::size_t features) {
  std::vector<std::string> names;
  names.reserve(features);
  for (const Column& column : schema.columns) {
    if (column.kind == Column::Kind::number) names.push_back(column.name);
    const std::string stem = column.name + (column.kind == Column::Kind::category ? '=' : ':');
    for (const std::string& category : column.categories) {
      names.push_back(stem + (category == Column::pooled ? "(rare)" : category));
    }
    for (std::size_t term = 0; term < column.terms.size(); ++term) {
      names.emplace_back(stem) += column.terms[term];
    }
  }
  for (const std::uint32_t index : schema.indices) names.push_back(std::to_string(index));
  for (std::size_t j = names.size(); j < features; ++j) {
    names.push_back(schema.first_index ? std::to_string(j + *schema.first_index)
                                       : fmt::format("x{}", j + 1));
  }
  return names;
}

void check_schema(const Schema& schema, std::size_t features) {
  require(schema.columns.size() <= limits::columns, "has too many columns");
  std::ranges::for_each(schema.columns, check_column);
  require(schema.columns.empty() || feature_count(schema) == features,
          "makes another number of features than the model has");
  const std::string& layout = schema.layout;
  require(layout.empty() ||
              (layout.find_first_not_of("fl-") == std::string::npos &&
               std::ranges::count(layout, 'l') <= 1 &&
               static_cast<std::size_t>(std::ranges::count(layout, 'f')) == schema.columns.size()),
          "has a layout that does not match its columns");
  const std::optional<std::string>& separator = schema.dialect.separator;
  require(!separator || (separator->size() == 1 && can_separate(separator->front())),
          "has a separator that cannot be one");
  require(schema.first_index.value_or(0) <= 1, "has a first index other than 0 or 1");
  require(!schema.first_index || schema.columns.empty(), "has both columns and indices");
  if (schema.indices.empty()) return;
  require(schema.first_index && schema.indices.size() == features,
          "lists another number of indices than the model has features");
  require(std::ranges::adjacent_find(schema.indices, std::greater_equal{}) == schema.indices.end(),
          "has indices that do not rise");
}

}  // namespace rosenblatt
