// Reads a NumPy array (.npy) as a table without a header: the first axis counts the rows.
//
// The file is a magic string, a version, a length, a Python dict with `descr`, `fortran_order` and
// `shape`, and then the cells. A message's line is the row, from 1.

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "read/csv/errors.hpp"
#include "read/csv/records.hpp"
#include "read/formats.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using Role = ColumnPlan::Role;
constexpr std::string_view magic = "\x93NUMPY";

DataError damaged(std::string_view how) {
  return DataError(fmt::format("the NumPy array {}; save it again with numpy.save", how));
}

/// IEEE binary16.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 31  ? (fraction == 0 ? HUGE_VAL : blank_cell)
                        : exponent == 0 ? std::ldexp(fraction, -24)
                                        : std::ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 == 0 ? size : -size;
  }
};

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

struct NumberType {
  std::string_view code;
  void (*convert)(const char* cells, std::span<double> numbers);
  /// Exact also for integers that a double would round.
  std::string (*spell)(const char* cell);
};

template <class T>
constexpr NumberType number_type(std::string_view code) {
  return {code,
          [](const char* cells, std::span<double> numbers) {
            for (std::size_t i = 0; i < numbers.size(); ++i) {
              numbers[i] = static_cast<double>(load<T>(cells + (i * sizeof(T))));
            }
          },
          [](const char* cell) {
            if constexpr (std::is_integral_v<T>) {
              return std::to_string(load<T>(cell));
            } else {
              const auto number = static_cast<double>(load<T>(cell));
              return std::isnan(number) ? std::string() : exact_number(number);
            }
          }};
}

constexpr std::array number_types{
    number_type<std::uint8_t>("b1"),  number_type<std::int8_t>("i1"),
    number_type<std::int16_t>("i2"),  number_type<std::int32_t>("i4"),
    number_type<std::int64_t>("i8"),  number_type<std::uint8_t>("u1"),
    number_type<std::uint16_t>("u2"), number_type<std::uint32_t>("u4"),
    number_type<std::uint64_t>("u8"), number_type<Half>("f2"),
    number_type<float>("f4"),         number_type<double>("f8")};

/// Removes the whole number that `text` starts with, if any.
std::optional<std::size_t> take_count(std::string_view& text) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc()) return std::nullopt;
  text = {end, text.end()};
  return count;
}

/// The array's cells, a few rows at a time, in this machine's byte order and row by row.
class Array {
 public:
  explicit Array(Input& input) : input_(input) {
    const auto major = static_cast<unsigned char>(read(magic.size() + 2)[magic.size()]);
    std::size_t length = 0;
    const std::string digits = read(major == 1 ? 2 : 4);
    for (auto c = digits.rbegin(); c != digits.rend(); ++c) {
      length = (length << 8U) | static_cast<unsigned char>(*c);
    }
    if (major < 1 || major > 3 || length > limits::line_bytes) throw damaged("has no sound header");
    const std::string header = read(length);
    read_type(value_of(header, "'descr':"));
    by_column_ = value_of(header, "'fortran_order':").starts_with("True");
    read_shape(value_of(header, "'shape':"));
  }

  /// Empty at the end.
  std::string next_rows(std::size_t most) {
    if (by_column_ && done_ == 0) all_ = read(rows_ * row_bytes());
    const std::size_t count = std::min(most, rows_ - done_);
    std::string cells = by_column_ ? transposed(count) : read(count * row_bytes());
    for (auto at = cells.begin(); swapped_bytes_ > 1 && at != cells.end(); at += swapped_bytes_) {
      std::reverse(at, at + swapped_bytes_);
    }
    done_ += count;
    if (char more = 0; count == 0 && input_.bytes().read({&more, 1}) != 0) {
      throw damaged("is followed by more, such as a second array");
    }
    return cells;
  }

  [[nodiscard]] std::size_t row_bytes() const { return width * cell_bytes; }

  /// Of a cell of an array of strings.
  [[nodiscard]] std::string string_at(const char* cell) const {
    if (!is_unicode_) return {cell, strnlen(cell, cell_bytes)};
    std::string text;
    for (const char* at = cell; at < cell + cell_bytes && load<std::int32_t>(at) != 0; at += 4) {
      std::array<utf8proc_uint8_t, 4> bytes{};
      const auto point = load<std::int32_t>(at);
      if (!utf8proc_codepoint_valid(point)) throw damaged("holds text that is not Unicode");
      text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(point, bytes.data()));
    }
    return text;
  }

  std::size_t width = 1;
  std::size_t cell_bytes = 0;
  /// Null for strings.
  const NumberType* type = nullptr;

 private:
  /// Memory grows with the bytes that come, and not with what the header claims.
  std::string read(std::size_t size) {
    constexpr std::size_t step = std::size_t{4} << 20U;
    std::string bytes;
    while (bytes.size() < size) {
      const std::size_t have = bytes.size();
      bytes.resize(std::min(size, have + step));
      const std::span<char> room = std::span(bytes).subspan(have);
      if (input_.bytes().read(room) < room.size()) throw damaged("is cut off");
      input_.report_progress(input_.position());
    }
    return bytes;
  }

  [[nodiscard]] std::string transposed(std::size_t count) const {
    std::string cells(count * row_bytes(), '\0');
    for (std::size_t c = 0; c < width; ++c) {
      for (std::size_t row = 0; row < count; ++row) {
        std::memcpy(&cells[((row * width) + c) * cell_bytes],
                    &all_[((c * rows_) + done_ + row) * cell_bytes], cell_bytes);
      }
    }
    return cells;
  }

  static std::string_view value_of(std::string_view header, std::string_view key) {
    const std::size_t at = header.find(key);
    if (at == header.npos) throw damaged("has no sound header");
    return trim(header.substr(at + key.size()));
  }

  /// As in `'<f8'`: the byte order, the kind and the size.
  void read_type(std::string_view text) {
    const bool is_simple = text.size() > 3 && text[0] == '\'';
    const std::string_view code = is_simple ? text.substr(2, text.find('\'', 2) - 2) : "";
    const auto* found = std::ranges::find(number_types, code, &NumberType::code);
    if (found != number_types.end()) type = found;
    is_unicode_ = code.starts_with('U');
    if (type == nullptr && !is_unicode_ && !code.starts_with('S')) {
      throw DataError(
          "the NumPy array holds objects, records or other values that are neither "
          "real numbers nor strings; save it after .astype(float) or .astype(str)");
    }
    std::string_view digits = code.substr(1);
    const std::size_t size = take_count(digits).value_or(0);
    if (size == 0 || size > limits::line_bytes) throw damaged("has no sound header");
    cell_bytes = is_unicode_ ? 4 * size : size;
    if (text[1] == (std::endian::native == std::endian::little ? '>' : '<')) {
      swapped_bytes_ = static_cast<std::ptrdiff_t>(is_unicode_ ? 4 : type != nullptr ? size : 1);
    }
  }

  /// Further axes, such as an image's, are laid out as columns.
  void read_shape(std::string_view text) {
    text = text.substr(0, text.find(')'));
    std::size_t axes = 0;
    for (; text.find_first_of("0123456789") != text.npos; ++axes) {
      text.remove_prefix(text.find_first_of("0123456789"));
      const std::optional<std::size_t> length = take_count(text);
      if (!length) throw damaged("has no sound header");
      if (axes == 0) rows_ = *length;
      if (axes > 0) width *= std::min(*length, limits::columns + 1);
      if (width > limits::columns || row_bytes() > limits::line_bytes) {
        throw DataError(
            fmt::format("a row of the NumPy array is past the limit of {} columns or "
                        "{} MB; save one row for each example",
                        grouped(limits::columns), limits::line_bytes >> 20U));
      }
    }
    if (rows_ == 0 || width == 0) throw DataError("the NumPy array has no rows, or no columns");
    if (rows_ > ~std::size_t{0} / row_bytes()) throw damaged("is cut off");
    if (by_column_ && axes > 2)
      throw DataError(
          "the NumPy array has three or more axes, in Fortran order; save it after "
          ".reshape(len(X), -1)");
  }

  Input& input_;
  std::size_t rows_ = 0;
  std::size_t done_ = 0;
  std::ptrdiff_t swapped_bytes_ = 1;
  bool is_unicode_ = false;
  /// In Fortran order, a row is spread over the whole file, which is then held in `all_`.
  bool by_column_ = false;
  std::string all_;
};

class NumberSource final : public RowSource {
 public:
  NumberSource(std::unique_ptr<Input> input, Array array)
      : input_(std::move(input)), array_(std::move(array)) {
    constexpr std::size_t sample_cells = 50'000;
    constexpr std::size_t sample_rows = 1000;
    cells_ = array_.next_rows(std::clamp<std::size_t>(sample_cells / array_.width, 2, sample_rows));
    sample_.description = "NumPy array";
    for (std::size_t c = 0; c < array_.width; ++c)
      sample_.names.push_back(fmt::format("x{}", c + 1));
    for (std::size_t row = 0; row < cells_.size() / array_.row_bytes(); ++row) {
      Record& record = sample_.rows.emplace_back(Record{.line = row + 1});
      for (std::size_t c = 0; c < array_.width; ++c) record.cells.push_back(spelt(row, c));
    }
    for (const std::string& word : input_->options.missing) {
      if (const Number code = read_number(word); code.finite()) codes_.push_back(code.value);
    }
  }

  [[nodiscard]] const std::string& name() const override { return input_->name(); }
  [[nodiscard]] const FileSample& sample() const override { return sample_; }

  void parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
             const std::function<void()>& after_take) override {
    const std::size_t step = 1 + (input_->options.chunk_bytes / array_.row_bytes());
    Chunk chunk;
    for (std::size_t line = 1; !cells_.empty(); line += chunk.lines) {
      chunk.clear();
      chunk.start = {name(), line};
      fill(chunk, plan);
      take(chunk);
      if (after_take) after_take();
      cells_ = in_file(name(), [&] { return array_.next_rows(step); });
    }
  }

 private:
  [[nodiscard]] std::string spelt(std::size_t row, std::size_t column) const {
    return array_.type->spell(&cells_[((row * array_.width) + column) * array_.cell_bytes]);
  }

  void fill(Chunk& chunk, const ParsePlan& plan) {
    ParsedRows& rows = chunk.rows;
    chunk.lines = cells_.size() / array_.row_bytes();
    numbers_.resize(chunk.lines * array_.width);
    array_.type->convert(cells_.data(), numbers_);
    for (const double code : codes_) std::ranges::replace(numbers_, code, blank_cell);
    rows.width = plan.slots;
    rows.values.resize(chunk.lines * rows.width);
    const auto label = static_cast<std::size_t>(
        std::ranges::find(plan.fields, Role::label, &ColumnPlan::role) - plan.fields.begin());
    for (std::size_t row = 0; row < chunk.lines; ++row) {
      if (plan.reads_labels && label < array_.width) {
        if (std::isnan(numbers_[(row * array_.width) + label])) {
          chunk.skipped.push_back(static_cast<std::uint32_t>(row));
          continue;
        }
        rows.labels.push_back(static_cast<std::int32_t>(chunk.labels.code(0, spelt(row, label))));
      }
      for (const std::size_t column : plan.kept) chunk.kept.add(spelt(row, column));
      chunk.row_lines.push_back(static_cast<std::uint32_t>(row));
      const std::size_t texts = rows.text_ends.size();
      try {
        fill_row(chunk, plan, row);
        ++rows.count;
      } catch (const DataError& error) {
        if (!plan.lists_bad_rows) throw;
        chunk.bad_rows.emplace_back(error.cause(), Place{"", row, error.place().column});
        chunk.row_lines.resize(rows.count);
        rows.keep_texts(texts);
      }
    }
    rows.values.resize(rows.count * rows.width);
  }

  void fill_row(Chunk& chunk, const ParsePlan& plan, std::size_t row) const {
    ParsedRows& rows = chunk.rows;
    double* out = rows.values.data() + (rows.count * rows.width);
    std::size_t texts = 0;
    for (std::size_t c = 0; c < array_.width; ++c) {
      const ColumnPlan& field = plan.fields[c];
      const double number = numbers_[(row * array_.width) + c];
      if (field.role == Role::number && std::isfinite(number)) {
        out[field.slot] = number;
        continue;
      }
      if (field.role == Role::skip || field.role == Role::label) continue;
      const bool is_missing = std::isnan(number);
      check(number, field, chunk, c);
      if (field.role == Role::weight) {
        rows.weights.push_back(number);
      } else if (field.role == Role::text) {
        out[field.slot] = rows.add_text(is_missing ? "" : spelt(row, c), texts++);
      } else if (is_missing || field.role == Role::word) {
        rows.plain = false;
        out[field.slot] =
            is_missing ? blank_cell : word_cell(chunk.words.code(field.slot, spelt(row, c)));
      } else {
        out[field.slot] = number;
      }
    }
  }

  static void check(double number, const ColumnPlan& field, const Chunk& chunk,
                    std::size_t column) {
    const auto refuse = [&](const std::string& cause) {
      throw DataError(cause, chunk.place(chunk.rows.count, column + 1));
    };
    const bool is_word = field.role == Role::word || field.role == Role::text;
    if (std::isinf(number))
      refuse("the value is infinite; give a finite number, or NaN for a blank");
    if (std::isnan(number) && !field.may_be_blank && !is_word) refuse(missing_number());
    if (number < 0 && field.role == Role::weight) refuse(negative_weight(exact_number(number)));
  }

  std::unique_ptr<Input> input_;
  Array array_;
  FileSample sample_;
  std::vector<double> codes_;
  /// The rows in hand, as stored and as numbers.
  std::string cells_;
  std::vector<double> numbers_;
};

}  // namespace

bool is_npy(const Input& /*input*/, std::string_view head) { return head.starts_with(magic); }

std::unique_ptr<RowSource> open_npy(std::unique_ptr<Input> input) {
  Array array(*input);
  if (array.type != nullptr)
    return std::make_unique<NumberSource>(std::move(input), std::move(array));

  // Strings may hold anything that the cells of a CSV file can, so they are read as such.
  input->options.separator.emplace(",");
  input->options.header = input->options.header.value_or(false);
  input->options.skip_lines = 0;
  input->make_text([array](std::string& out) mutable {
    const std::string cells = array.next_rows(1);
    for (std::size_t at = 0; at < cells.size(); at += array.cell_bytes) {
      append_quoted(out, array.string_at(&cells[at]));
      out += at + array.cell_bytes == cells.size() ? '\n' : ',';
    }
    return !cells.empty();
  });
  const SnifferHints& hints = input->hints;
  return open_table(std::move(input), hints, "NumPy array");
}

}  // namespace rosenblatt
