// Numbers as text, and users' text made safe for terminals, CSV and JSON.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

/// Spells out control characters, direction overrides and bytes that are not UTF-8, as `\x1b`.
[[nodiscard]] std::string terminal_safe(std::string_view text);
/// One CSV cell, quoted if need be. What a spreadsheet would take for a formula gets a leading
/// apostrophe; numbers such as `-1` and `+1` stay as they are.
[[nodiscard]] std::string csv_cell(std::string_view text);
/// Appends a quoted JSON string, which is also safe on a terminal and inside a `<script>`.
void append_json_string(std::string& out, std::string_view text);

/// Terminal columns: 2 for a CJK character, 0 for a combining accent.
[[nodiscard]] std::size_t display_width(std::string_view text);
/// At most `width` columns, ending in an ellipsis if cut.
[[nodiscard]] std::string shorten(std::string_view text, std::size_t width);

/// The shortest text that reads back as the same double.
void append_exact(std::string& out, double value);
[[nodiscard]] std::string exact_number(double value);

/// The same texts for many values, several times faster, as cells to append to lines of CSV.
class NumberCells {
 public:
  /// `values` are rows of `width`, which is not 0.
  void assign(std::span<const double> values, std::size_t width);
  /// With a comma before each cell.
  [[nodiscard]] std::string_view row(std::size_t row) const {
    return {text_.data() + starts_[row], starts_[row + 1] - starts_[row]};
  }

 private:
  std::vector<char> text_;
  std::vector<std::size_t> starts_;
};

/// Rounded to significant digits, with no trailing zeros and no `-0`. Whole numbers stay whole.
[[nodiscard]] std::string short_number(double value, int digits = 6);
/// `12,345`.
[[nodiscard]] std::string grouped(std::uint64_t count);
/// `1 row`, `12,345 rows`; `plural` where adding an s will not do.
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun,
                                  std::string_view plural = {});
/// `93.25%`. Only exactly none or all come out as 0% or 100%.
[[nodiscard]] std::string percent(double fraction);

}  // namespace rosenblatt
