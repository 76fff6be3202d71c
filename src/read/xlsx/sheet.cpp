// Reads a sheet of an Excel workbook (.xlsx).
//
// Its cells are written out as CSV, a line for each row, with dates in ISO 8601. So titles, headers
// and types are found as in any table, and a message's line is the sheet's row.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "read/csv/records.hpp"
#include "read/formats.hpp"
#include "read/xlsx/package.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// Rows times columns, empty cells included.
constexpr std::uint64_t most_cells = 50'000'000;
constexpr std::uint64_t most_text_bytes = std::uint64_t{512} << 20U;
// Excel's own limits.
constexpr std::size_t most_rows = 1'048'576;
constexpr std::size_t most_columns = 16'384;
constexpr std::size_t most_listed = 100'000;

std::size_t index_below(std::string_view digits, std::size_t bound) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
  if (error != std::errc() || end != digits.end() || index >= bound) {
    throw damaged_workbook("an index is out of range");
  }
  return index;
}

struct Sheet {
  std::string name;
  std::string part;
  bool hidden = false;
};

/// What `xl/workbook.xml` and its relationships say.
struct Workbook {
  std::vector<Sheet> sheets;
  std::string strings_part;
  std::string styles_part;
  bool counts_from_1904 = false;

  explicit Workbook(const Package& package) {
    std::map<std::string, std::string, std::less<>> parts;
    std::uint64_t bytes = 0;
    const auto relate = [&](const Element& element) {
      const std::string_view target = element["Target"];
      std::string& part = parts[std::string(element["Id"])];
      part = target.starts_with('/') ? std::string(target.substr(1)) : fmt::format("xl/{}", target);
      if (element["Type"].ends_with("/sharedStrings")) strings_part = part;
      if (element["Type"].ends_with("/styles")) styles_part = part;
      package.check_size(bytes += part.size(), most_text_bytes);
      if (parts.size() > most_listed) throw damaged_workbook("it has too many parts");
    };
    const auto list = [&](const Element& element) {
      if (element["date1904"] == "1" || element["date1904"] == "true") counts_from_1904 = true;
      const auto part = parts.find(element["id"]);
      if (element.name != "sheet" || part == parts.end()) return;
      if (part->second.find("chartsheets/") != std::string::npos) return;
      sheets.push_back({std::string(element["name"]), std::move(part->second),
                        element["state"] == "hidden" || element["state"] == "veryHidden"});
      parts.erase(part);
    };
    package.parse("xl/_rels/workbook.xml.rels", {relate});
    if (!package.parse("xl/workbook.xml", {list}) || sheets.empty()) {
      throw DataError(
          "this is an Office file but no .xlsx workbook; save its table as xlsx or CSV");
    }
  }

  /// By name, or else the first that is shown.
  [[nodiscard]] const Sheet& choose(const std::optional<std::string>& wanted) const {
    auto found = wanted ? std::ranges::find(sheets, folded(*wanted),
                                            [](const Sheet& sheet) { return folded(sheet.name); })
                        : std::ranges::find(sheets, false, &Sheet::hidden);
    if (const auto exact = std::ranges::find(sheets, wanted.value_or(""), &Sheet::name);
        wanted && exact != sheets.end()) {
      found = exact;
    }
    if (found != sheets.end()) return *found;
    throw DataError(fmt::format("there is no such sheet; {}", how_to_choose()));
  }

  [[nodiscard]] std::string how_to_choose() const {
    std::vector<std::string> names;
    names.reserve(sheets.size());
    for (const Sheet& sheet : sheets) names.push_back(in_quotes(sheet.name));
    return fmt::format("give {} one of {}", option_name("sheet"), listed(names));
  }
};

/// What a number format shows.
struct Shown {
  bool date = false;
  bool time = false;
};

Shown shown_by_code(std::string_view code) {
  std::string letters;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    if (c == '"' || c == '[') {
      // `[h]:mm` is a duration, and so a number.
      if (code.substr(at).starts_with("[h") || code.substr(at).starts_with("[m")) return {};
      at = std::min(code.find(c == '[' ? ']' : '"', at + 1), code.size());
    } else if (c == '\\' || c == '_' || c == '*') {
      ++at;
    } else if (is_letter(c)) {
      letters += static_cast<char>(c | ' ');
    }
  }
  const auto has = [&letters](const char* any) {
    return letters.find_first_of(any) != letters.npos;
  };
  return {has("yd") || (has("m") && !has("hs")), has("hs")};
}

/// The formats that ECMA-376 numbers and does not spell out.
Shown shown_by_number(std::size_t id) {
  const auto within = [id](std::size_t first, std::size_t last) {
    return id >= first && id <= last;
  };
  const bool time = within(18, 22) || within(32, 35) || id == 45 || id == 47;
  return {within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58), time};
}

/// For each cell style. A date is a number that its style shows as one.
std::vector<Shown> read_styles(const Package& package, const std::string& part) {
  std::map<std::size_t, Shown> custom;
  std::vector<Shown> styles;
  bool of_cells = false;
  const auto start = [&](const Element& element) {
    of_cells = of_cells || element.name == "cellXfs";
    if (element.name != "numFmt" && (!of_cells || element.name != "xf")) return;
    const std::string_view number = element["numFmtId"];
    const std::size_t id = number.empty() ? 0 : index_below(number, most_listed);
    if (element.name == "numFmt") {
      custom[id] = shown_by_code(element["formatCode"]);
    } else if (styles.size() < most_rows) {
      styles.push_back(custom.contains(id) ? custom[id] : shown_by_number(id));
    }
  };
  const auto end = [&](std::string_view name, std::string_view /*text*/) {
    of_cells = of_cells && name != "cellXfs";
  };
  package.parse(part, {start, end});
  return styles;
}

std::string iso_date(double days, Shown shown, bool counts_from_1904) {
  using namespace std::chrono;
  constexpr double year_10000 = 2'958'466;
  if (days < 0 || days >= year_10000) return exact_number(days);
  const seconds elapsed(std::llround(days * 86'400));
  const hh_mm_ss clock(elapsed % 24h);
  std::string time = fmt::format("{:02}:{:02}:{:02}", clock.hours().count(),
                                 clock.minutes().count(), clock.seconds().count());
  if (!shown.date && days < 1) return time;
  // Excel counts a 29 February 1900, which never was, as day 60.
  const sys_days origin = counts_from_1904 ? 1904y / 1 / 1 : 1899y / 12 / (days < 60 ? 31 : 30);
  const year_month_day date(floor<std::chrono::days>(origin + elapsed));
  return fmt::format("{:04}-{:02}-{:02}{}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()},
                     shown.time || elapsed % 24h != 0s ? fmt::format(" {}", time) : "");
}

/// Gathers a string from its runs, less the phonetic guides above Japanese words.
struct RichText {
  std::string text;
  bool in_guide = false;

  void start(std::string_view name) { in_guide = in_guide || name == "rPh"; }
  void end(std::string_view name, std::string_view run) {
    in_guide = in_guide && name != "rPh";
    if (name == "t" && !in_guide) text += run;
    if (text.size() > limits::line_bytes) throw line_too_long({});
  }
};

/// Strings end to end.
struct Strings {
  std::string bytes;
  std::vector<std::uint32_t> ends{0};

  [[nodiscard]] std::size_t size() const { return ends.size() - 1; }
  [[nodiscard]] std::string_view operator[](std::size_t i) const {
    return std::string_view(bytes).substr(ends[i], ends[i + 1] - ends[i]);
  }
  void end_one() { ends.push_back(static_cast<std::uint32_t>(bytes.size())); }
};

Strings read_strings(const Package& package, const std::string& part) {
  Strings strings;
  RichText rich;
  const auto end = [&](std::string_view name, std::string_view text) {
    rich.end(name, text);
    if (name != "si") return;
    package.check_size(strings.bytes.size() + rich.text.size() + (4 * strings.size()),
                       most_text_bytes);
    strings.bytes += std::exchange(rich.text, {});
    strings.end_one();
  };
  package.parse(part, {[&](const Element& element) { rich.start(element.name); }, end});
  return strings;
}

/// A sheet's rows as CSV. Each runs from column A to its last filled cell.
struct Rows {
  Strings lines;
  std::vector<std::uint16_t> widths;
  /// The first column that holds anything, and one past the last.
  std::size_t left = most_columns;
  std::size_t right = 0;
  std::size_t next = 0;

  /// As a TextMaker. Empty rows and columns above and to the left are no part of the table.
  bool operator()(std::string& out) {
    if (next == widths.size()) return false;
    const std::string_view line = lines[next];
    const std::size_t width = widths[next];
    if (width > 0) out += line.substr(left);
    if (lines.ends[++next] > 0) out.append(right - std::max(width, left + 1), ',');
    out += '\n';
    return true;
  }
};

class SheetReader {
 public:
  SheetReader(const Package& package, const Workbook& book)
      : package_(package),
        strings_(read_strings(package, book.strings_part)),
        styles_(read_styles(package, book.styles_part)),
        counts_from_1904_(book.counts_from_1904) {}

  Rows read(const Sheet& sheet) && {
    const bool found = package_.parse(
        sheet.part, {[this](const Element& element) { start(element); },
                     [this](std::string_view name, std::string_view text) { end(name, text); }});
    if (!found) throw damaged_workbook("a sheet is missing");
    if (!rows_.widths.empty()) rows_.lines.end_one();
    return std::move(rows_);
  }

 private:
  void start(const Element& element) {
    rich_.start(element.name);
    if (element.name == "row") {
      row_ = element["r"].empty() ? row_ + 1 : index_below(element["r"], most_rows + 1);
      column_ = 0;
    } else if (element.name == "c") {
      std::size_t column = 0;
      for (const char c : element["r"].substr(0, 4)) {
        if (is_letter(c)) column = (26 * column) + static_cast<std::size_t>((c | ' ') - 'a' + 1);
      }
      column_ = column == 0 ? column_ + 1 : column;
      type_ = element["t"];
      const std::size_t style = element["s"].empty() ? 0 : index_below(element["s"], most_rows);
      shown_ = style < styles_.size() ? styles_[style] : Shown{};
      rich_.text.clear();
      has_formula_ = false;
    }
  }

  void end(std::string_view name, std::string_view text) {
    rich_.end(name, text);
    if (name == "v") rich_.text = text;
    has_formula_ = has_formula_ || name == "f";
    if (name == "c") add(trim(cell_text()));
  }

  std::string_view cell_text() {
    std::string& value = rich_.text;
    if (value.empty() && has_formula_ && type_ != "str") {
      throw DataError(
          "a formula has no stored result; open the workbook in a spreadsheet program "
          "and save it again",
          {"", row_, column_});
    }
    if (value.empty()) return {};
    if (type_ == "s") return strings_[index_below(value, strings_.size())];
    if (type_ == "b") return value == "0" || value == "false" ? "FALSE" : "TRUE";
    if (!type_.empty() && type_ != "n") return value;
    // Excel writes 1.1 with 17 digits, which would show in a class's name.
    constexpr std::size_t short_digits = 15;
    const bool is_date = shown_.date || shown_.time;
    const bool is_long = value.size() > short_digits && value.find('.') != value.npos;
    const Number number = is_date || is_long ? read_number(value) : Number{};
    if (!number.finite()) return value;
    return value = is_date ? iso_date(number.value, shown_, counts_from_1904_)
                           : exact_number(number.value);
  }

  void add(std::string_view cell) {
    if (cell.empty()) return;
    std::vector<std::uint16_t>& widths = rows_.widths;
    if (row_ == 0 || row_ > most_rows || column_ == 0 || column_ > most_columns ||
        row_ < widths.size() || (row_ == widths.size() && column_ <= widths.back())) {
      throw damaged_workbook("its cells are out of order");
    }
    rows_.left = std::min(rows_.left, column_ - 1);
    rows_.right = std::max(rows_.right, column_);
    if (std::uint64_t{row_} * rows_.right > most_cells) {
      throw DataError(fmt::format("the sheet spans more than {} cells, which is the limit; clear "
                                  "any stray cell, or save the sheet as CSV",
                                  grouped(most_cells)),
                      {"", row_, column_});
    }
    for (; widths.size() < row_; widths.push_back(0)) {
      if (!widths.empty()) rows_.lines.end_one();
    }
    std::string& text = rows_.lines.bytes;
    package_.check_size(text.size() + cell.size(), most_text_bytes);
    text.append(column_ - std::max<std::size_t>(widths.back(), 1), ',');
    widths.back() = static_cast<std::uint16_t>(column_);
    if (cell.find_first_of(",\"'\r\n") == cell.npos) {
      text += cell;
    } else {
      const auto start = std::ssize(text);
      append_quoted(text, cell);
      std::replace_if(text.begin() + start, text.end(), is_line_end, ' ');
    }
  }

  const Package& package_;
  Strings strings_;
  std::vector<Shown> styles_;
  bool counts_from_1904_;
  Rows rows_;

  // The cell in hand. Its place counts from 1.
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  std::string type_;
  Shown shown_;
  RichText rich_;
  bool has_formula_ = false;
};

}  // namespace

bool is_xlsx(const Input& /*input*/, std::string_view head) { return head.starts_with("PK\3\4"); }

std::unique_ptr<RowSource> open_xlsx(std::unique_ptr<Input> input) {
  const Package package(*input);
  const Workbook book(package);
  const Sheet& sheet = book.choose(input->options.sheet);
  Rows rows = SheetReader(package, book).read(sheet);
  if (rows.widths.empty()) {
    throw DataError(
        fmt::format("the sheet {} is empty; {}", in_quotes(sheet.name), book.how_to_choose()));
  }
  input->make_text(std::move(rows));

  // How the training file wrote its numbers says nothing about a workbook's.
  SnifferHints hints = input->hints;
  hints.dialect = {.header = hints.dialect.header, .skip_lines = hints.dialect.skip_lines};
  input->options.separator.emplace(",");
  input->options.decimal.reset();
  const std::string others =
      book.sheets.size() > 1 ? fmt::format(" of {}", counted(book.sheets.size(), "sheet")) : "";
  return open_table(std::move(input), hints,
                    fmt::format("sheet {} of a workbook{}", in_quotes(sheet.name), others));
}

}  // namespace rosenblatt
