// Encoding data that is already in memory for a model.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <variant>

#include "features/model_columns.hpp"
#include "rosenblatt/table.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

std::size_t length_of(const FrameColumn& column) {
  return std::max(column.numbers.size(), column.codes.size());
}

/// The cells that one column of a frame makes for one of the schema.
class Cells {
 public:
  Cells(const FrameColumn& from, const Column& to, const std::optional<Vocabulary>& categories)
      : from_(from), to_(to), categories_(categories), of_word_(from.words.size()) {}

  double at(std::size_t row) {
    const double cell =
        from_.codes.empty() ? of_number(from_.numbers[row]) : of_code(from_.codes[row]);
    if (categories_ || std::isfinite(cell) || (to_.fill && std::isnan(cell))) return cell;
    throw DataError(fmt::format("column {} is {} in row {}; give a finite number",
                                in_quotes(to_.name), std::isnan(cell) ? "NaN or blank" : "infinite",
                                row));
  }

 private:
  double of_number(double number) {
    if (std::isnan(number)) return blank_cell;
    if (!categories_) return number;
    const auto [known, is_new] = of_number_.try_emplace(number);
    if (is_new) known->second = of_word(exact_number(number));
    return known->second;
  }

  double of_code(std::int32_t code) {
    if (code < 0) return blank_cell;
    const auto at = static_cast<std::size_t>(code);
    if (at >= of_word_.size()) throw DataError("a code of " + in_quotes(to_.name) + " has no word");
    if (!of_word_[at]) of_word_[at] = of_word(trim(from_.words[at]));
    return *of_word_[at];
  }

  [[nodiscard]] double of_word(std::string_view word) const {
    if (categories_) return word_cell(static_cast<std::uint32_t>(categories_->find(word).position));
    if (is_blank_number(word, {})) return blank_cell;
    const Number number = read_number(word);
    if (number.finite()) return number.value;
    throw DataError(fmt::format("{} is not a number, but column {} is numeric; correct it",
                                in_quotes(word), in_quotes(to_.name)));
  }

  const FrameColumn& from_;
  const Column& to_;
  const std::optional<Vocabulary>& categories_;
  std::vector<std::optional<double>> of_word_;
  std::unordered_map<double, double> of_number_;
};

/// A frame's names and first rows, as those of a file would be.
FileSample sample_of(std::span<const FrameColumn> frame, std::size_t rows) {
  constexpr std::size_t telling_rows = 8;
  FileSample sample;
  sample.rows.resize(std::min(rows, telling_rows));
  for (const FrameColumn& column : frame) {
    if (length_of(column) != rows) throw DataError("the frame's columns differ in length");
    sample.header = sample.header || !column.name.empty();
    sample.names.emplace_back(trim(column.name));
    for (std::size_t row = 0; row < sample.rows.size(); ++row) {
      std::string& cell = sample.rows[row].cells.emplace_back();
      if (column.codes.empty()) {
        cell = exact_number(column.numbers[row]);
      } else if (const auto code = static_cast<std::size_t>(column.codes[row]);
                 code < column.words.size()) {
        cell = column.words[code];
      }
    }
  }
  return sample;
}

template <class T>
void add_row(const DenseView<T>& data, std::size_t row, ParsedRows& rows) {
  for (std::size_t j = 0; j < data.columns; ++j) {
    const T value = data.values[(row * data.stride) + j];
    if (value == 0) continue;
    rows.values.push_back(value);
    rows.indices.push_back(static_cast<std::uint32_t>(j));
  }
}

template <class T, class Index>
void add_row(const CsrView<T, Index>& data, std::size_t row, ParsedRows& rows) {
  for (Index entry = data.starts[row]; entry < data.starts[row + 1]; ++entry) {
    if (static_cast<std::uint64_t>(data.indices[entry]) >= limits::feature_index) break;
    rows.values.push_back(data.values[entry]);
    rows.indices.push_back(static_cast<std::uint32_t>(data.indices[entry]));
  }
}

}  // namespace

Matrix encode_frame(const Model& model, std::span<const FrameColumn> frame) {
  if (frame.empty()) throw DataError("the frame has no columns");
  ModelColumns columns(model);
  columns.expect_table();
  auto rows = std::make_shared<ParsedRows>();
  rows->count = length_of(frame[0]);
  const ParsePlan plan = columns.plan(sample_of(frame, rows->count), {}, LabelUse::ignore);
  rows->width = plan.slots;
  rows->plain = false;
  rows->values.resize(rows->count * rows->width);

  std::vector<std::pair<std::size_t, Cells>> sources;
  for (std::size_t c = 0; c < frame.size(); ++c) {
    if (!plan.fields[c].has_slot()) continue;
    const std::size_t slot = plan.fields[c].slot;
    sources.emplace_back(
        slot, Cells(frame[c], columns.encoder.schema.columns[slot], columns.categories[slot]));
  }
  // Enough rows at a time to read each column in whole cache lines.
  constexpr std::size_t band = 64;
  for (std::size_t first = 0; first < rows->count; first += band) {
    for (auto& [slot, cells] : sources) {
      for (std::size_t row = first; row < std::min(first + band, rows->count); ++row) {
        rows->values[(row * rows->width) + slot] = cells.at(row);
      }
    }
  }
  return columns.encoder.encode(std::move(rows));
}

Matrix encode_indices(const Model& model, const DataView& data) {
  check_values(data);
  auto rows = std::make_shared<ParsedRows>();
  static_cast<RowShape&>(*rows) = {row_count(data), column_count(data), true};
  rows->starts.push_back(0);
  for (std::size_t i = 0; i < rows->count; ++i) {
    std::visit([&](const auto& view) { add_row(view, i, *rows); }, data);
    rows->starts.push_back(entry_count(rows->indices.size()));
  }
  return ModelColumns(model).encoder.encode(std::move(rows));
}

}  // namespace rosenblatt
