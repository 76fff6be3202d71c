// A column of numbers, or of amounts in one unit: one feature, in which a blank becomes the mean.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "features/column_kind.hpp"
#include "features/type_detection.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// Whether the amounts have a decimal comma, if any of them shows its mark.
std::optional<bool> shows_decimal_comma(const SampleColumn& sample) {
  if (sample.options.decimal) return sample.options.decimal == Decimal::comma;
  for (const std::string_view word : sample.words) {
    const std::optional<Amount> amount = split_amount(word);
    if (!amount) continue;
    const bool with_point = read_number(amount->digits, {'.', true}).finite();
    const bool with_comma = read_number(amount->digits, {',', true}).finite();
    if (with_point != with_comma) return with_comma;
  }
  return std::nullopt;
}

/// For amounts such as `1,200` or `1.200`. Money never has three decimals, but a weight may.
bool assumes_decimal_comma(const SampleColumn& sample, std::string_view unit) {
  const auto any_holds = [&sample](char mark) {
    return std::ranges::any_of(sample.words,
                               [=](auto word) { return word.find(mark) != word.npos; });
  };
  if (unit == "€" || unit == "EUR" || unit == "R$") return any_holds('.');
  return unit != "$" && unit != "£" && sample.style.point == ',';
}

double read_amount(std::string_view text, const Column& column, bool decimal_comma) {
  const std::string& unit = *column.unit;
  const std::optional<Amount> amount = split_amount(text);
  const bool bare = amount && amount->unit.empty();
  // A RowSource may already have turned a plain number's decimal comma into a point.
  Number number = bare && !unit.empty() ? read_number(text) : Number{};
  if (amount && !number.finite()) {
    number = read_number(amount->digits, {decimal_comma ? ',' : '.', true});
    if (bare && !number.finite()) number = read_number(amount->digits);
    if (amount->negative) number.value = -number.value;
  }
  // New data may leave out the model's unit, but 0.5 could be 0.5% or 50%.
  const bool unit_is_implied = number.value == 0 || (column.fill && unit != "%");
  if (number.finite() && (amount->unit == unit || (bare && unit_is_implied))) return number.value;
  throw DataError(fmt::format(
      "{} in {} is not {} like the rest of the column; correct it, or name it as a blank with {}",
      in_quotes(text), in_quotes(column.name),
      unit.empty() ? "a number" : "an amount in " + in_quotes(unit), option_name("missing")));
}

class NumberEncoder final : public ColumnEncoder {
 public:
  explicit NumberEncoder(double fill) : fill_(fill) {}

  void encode(const Cells& cells, FeatureWriter out) override {
    cells.for_each([out, fill = fill_](std::size_t row, double cell) {
      out.put(row, 0, std::isnan(cell) ? fill : cell);
    });
  }

 private:
  double fill_;
};

class NumberKind final : public ColumnKind {
 public:
  [[nodiscard]] bool detect(const SampleColumn& sample, Column& column) const override {
    const std::optional<std::string_view> unit = common_unit(sample);
    if (!unit) return is_numbers_with_strays(sample);
    column.unit = *unit;
    column.decimal_comma =
        shows_decimal_comma(sample).value_or(assumes_decimal_comma(sample, *unit));
    return true;
  }

  [[nodiscard]] ColumnPlan::Role role(const Column& column) const override {
    return column.unit ? ColumnPlan::Role::word : ColumnPlan::Role::number;
  }

  [[nodiscard]] CellReader reader(const Column& column, const SampleColumn& sample) const override {
    const bool comma = shows_decimal_comma(sample).value_or(column.decimal_comma);
    return [&column, comma](std::string_view text) { return read_amount(text, column, comma); };
  }

  void fit(Column& column, const ColumnFacts& facts, Notes& /*notes*/) const override {
    const double mean = facts.sum / static_cast<double>(facts.filled_rows);
    column.fill = std::isfinite(mean) ? mean : 0;
  }

  [[nodiscard]] std::unique_ptr<ColumnEncoder> encoder(const Column& column,
                                                       bool keep_blanks) const override {
    return std::make_unique<NumberEncoder>(keep_blanks ? blank_cell : column.fill.value_or(0));
  }
};

}  // namespace

const ColumnKind& number_kind() {
  static const NumberKind kind;
  return kind;
}

}  // namespace rosenblatt
