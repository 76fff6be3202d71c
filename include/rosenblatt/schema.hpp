// Schema: how a model's input columns become its features.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/options.hpp"
#include "rosenblatt/terms.hpp"

namespace rosenblatt {

/// What an input may hold. Past one of these it is refused.
namespace limits {
inline constexpr std::size_t columns = 1'000'000;
inline constexpr std::uint64_t feature_index = 4'294'967'295;
inline constexpr std::size_t classes = 10'000;
/// In one column.
inline constexpr std::size_t categories = 200'000;
inline constexpr std::size_t line_bytes = std::size_t{64} << 20U;
}  // namespace limits

/// What every class name can be read as.
enum class LabelType : std::uint8_t { text, integer, real, boolean };
std::span<const std::string_view> names(LabelType);

/// How one column of a table becomes features.
struct Column {
  enum class Kind : std::uint8_t { number, category, date, text };
  enum class DateOrder : std::uint8_t { unknown, day_first, month_first, assumed_month_first };
  /// The entry of `categories` that stands for all that are very rare or unseen.
  static constexpr std::string_view pooled{};

  std::string name;
  Kind kind = Kind::number;
  /// Stands in for a blank in a numeric column; without it, a blank is an error. Of dates, the time
  /// at which the trend is 0, in seconds since 1970.
  std::optional<double> fill;
  /// One feature for each, in this order. A blank sets none of them. Of dates: `trend`, and then
  /// such as `month=3`, `weekday=Mon` and `hour=14`.
  std::vector<std::string> categories;

  /// Set if the numbers are amounts, such as `$1,200`. Empty for `(7.5)` or `1 200`.
  std::optional<std::string> unit{};
  /// Of the amounts.
  bool decimal_comma = false;
  /// Of dates such as 3/4/2020.
  DateOrder date_order = DateOrder::unknown;
  /// Of a text, in place of `categories`.
  Terms terms{};

  bool operator==(const Column&) const = default;
};

std::span<const std::string_view> names(Column::Kind);
std::span<const std::string_view> names(Column::DateOrder);

/// How the training file was written, where a later file's own text may fail to show it.
struct Dialect {
  bool decimal_comma = false;
  /// The decimal mark was named, so the other mark groups thousands.
  bool thousands = false;
  // These are set where an option overruled the guess.
  std::optional<std::string> separator;
  std::optional<bool> header;
  std::uint32_t skip_lines = 0;

  bool operator==(const Dialect&) const = default;
};

/// The options of these names that training was given, so that it can be repeated. Columns go by
/// name. Prediction does not use them.
struct ColumnOptions {
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  std::vector<std::string> numeric;
  std::vector<std::string> text;
  std::optional<bool> day_first;

  bool operator==(const ColumnOptions&) const = default;
};

/// The preprocessing that a model carries. With no columns, features are taken by position.
struct Schema {
  std::vector<Column> columns;
  /// The name of the label's column, if it had one.
  std::string label;
  LabelType label_type = LabelType::text;
  /// Set if this label was trained against all others, which make up class 0.
  std::optional<std::string> positive;

  /// False if the training file had no header, so that the columns' names are made up.
  bool named = true;
  /// The training file's columns in order, for matching a file that has no header:
  /// 'f' is the next of `columns`, 'l' the label and '-' a column left out. May be empty.
  std::string layout;
  /// Categories that differ only in case or punctuation are kept apart.
  bool verbatim = false;
  /// A blank number or date stays NaN, and is not filled.
  bool keep_blanks = false;
  /// What stood for a blank in the training data, if not the usual words.
  std::vector<std::string> missing;
  Dialect dialect;
  ColumnOptions given;

  /// The LIBSVM index of the first feature, if the model was trained on such a file.
  std::optional<std::uint32_t> first_index;
  /// Where the indices in use are few and huge: the LIBSVM index of each feature, rising.
  std::vector<std::uint32_t> indices;

  /// Numeric columns of these names, as in a data frame.
  [[nodiscard]] static Schema of_numbers(std::span<const std::string> names);

  bool operator==(const Schema&) const = default;
};

[[nodiscard]] std::size_t feature_count(const Column& column);
/// 0 for a schema without columns.
[[nodiscard]] std::size_t feature_count(const Schema& schema);

/// For `Options::feature_groups`.
[[nodiscard]] std::vector<FeatureGroup> feature_groups(const Schema& schema);

/// `age`, `colour=red`, `sold:month=3`, `review:not_good`, a LIBSVM index, or `x1`, `x2`, ... where
/// nothing more is known.
[[nodiscard]] std::vector<std::string> feature_names(const Schema& schema, std::size_t features);

/// Throws DataError unless the schema is sound and yields this many features.
void check_schema(const Schema& schema, std::size_t features);

}  // namespace rosenblatt
