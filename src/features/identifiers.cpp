// The rules that recognise a column which only names or numbers the rows.

#include "features/identifiers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;
using Name = RowNumbers::Name;
using Verdict = RowNumbers::Verdict;

constexpr std::array identifier_names{
    "id"sv,           "index"sv, "idx"sv,  "row"sv,    "rownum"sv,   "rownumber"sv,
    "rownames"sv,     "#"sv,     "key"sv,  "serial"sv, "serialno"sv, "identifier"sv,
    "serialnumber"sv, "uid"sv,   "...1"sv, "编号"sv,   "序号"sv,     "samplenumber"sv};
/// With `id` after them, as in `customerid`.
constexpr std::array identified{
    "account"sv, "case"sv,   "client"sv, "cust"sv,      "customer"sv, "employee"sv,    "item"sv,
    "loan"sv,    "member"sv, "order"sv,  "passenger"sv, "patient"sv,  "person"sv,      "product"sv,
    "record"sv,  "row"sv,    "sample"sv, "student"sv,   "subject"sv,  "transaction"sv, "user"sv};
/// These may well go up by one from row to row.
constexpr std::array measure_names{"age"sv, "year"sv, "month"sv, "week"sv,
                                   "day"sv, "hour"sv, "time"sv,  "dose"sv};
/// Fewer values than this can look like row numbers by chance.
constexpr std::size_t telling_rows = 10;

Name meaning_of(std::string_view name) {
  if (name.starts_with(unnamed_prefix)) return Name::empty;
  const std::string key = folded(name);
  if (std::ranges::count(measure_names, key) > 0) return Name::measure;
  if (std::ranges::count(identifier_names, key) > 0) return Name::identifier;
  // `NO` may be nitric oxide.
  if (key == "no" || key == "nr") return Name::doubtful;
  if (name.ends_with('.')) name.remove_suffix(1);
  if (name.size() < 3) return Name::other;
  const std::string_view tail = name.substr(name.size() - 2);
  const char before = name[name.size() - 3];
  // `id` or `no` must be a word of its own, as it is not in `acid`, `HUMID` or `piano`.
  if (tail == "Id" || (tail == "ID" && before >= 'a') ||
      (!is_letter(before) && (key.ends_with("id") || key.ends_with("no"))) ||
      (key.starts_with("id") && (name[2] == '_' || name[2] == ' '))) {
    return Name::identifier;
  }
  if (!key.ends_with("id")) return Name::other;
  const std::string_view stem(key.data(), key.size() - 2);
  return std::ranges::count(identified, stem) > 0 ? Name::identifier : Name::other;
}

}  // namespace

bool are_nearly_unique(std::uint64_t distinct, std::uint64_t cells) {
  return 10 * distinct >= 9 * cells;
}

bool names_an_identifier(std::string_view header) {
  return meaning_of(header) >= Name::identifier || folded(header).ends_with("name");
}

RowNumbers::RowNumbers(std::string_view header, bool is_first_column)
    : name_(meaning_of(header)),
      is_first_(is_first_column),
      verdict_(name_ == Name::measure ? Verdict::feature : Verdict::by_name) {}

void RowNumbers::add(const Cells& cells) {
  const bool must_count = name_ == Name::other && !is_first_;
  for (std::size_t row = 0; row < cells.size && values_.size() < limits::categories; ++row) {
    const double cell = cells[row];
    if (std::isnan(cell) && name_ != Name::other) continue;
    const bool counts = values_.empty() ? cell == 0 || cell == 1 : cell == values_.back() + 1;
    // With fractions, even `index` is a measurement.
    if ((cell != std::floor(cell) && name_ != Name::empty) || (must_count && !counts)) {
      verdict_ = Verdict::feature;
      values_ = {};
      return;
    }
    values_.push_back(cell);
  }
}

void RowNumbers::end_file() {
  verdict_ = judge();
  values_ = {};
}

Verdict RowNumbers::judge() const {
  if (values_.empty() || verdict_ == Verdict::feature) return verdict_;
  const auto count = static_cast<double>(values_.size());
  const auto [low, high] = std::ranges::minmax(values_);
  const double span = high - low + 1;
  const bool rising = std::ranges::is_sorted(values_);
  const bool dense = span <= 2 * count;
  if ((name_ != Name::empty && 10 * span < 9 * count) || (name_ == Name::other && !dense)) {
    return Verdict::feature;
  }
  std::vector<double> sorted = values_;
  if (!rising) std::ranges::sort(sorted);
  const std::size_t distinct = values_.size() - std::ranges::unique(sorted).size();
  const bool counts = rising && distinct == values_.size() && span == count;
  const bool from_start = low >= 0 && low <= std::max(1.0, span / 10);
  const bool many = values_.size() >= telling_rows;
  if (name_ != Name::other) {
    const bool plausible = name_ != Name::doubtful || (counts && from_start) ||
                           (many && (rising || (dense && from_start)));
    return plausible && are_nearly_unique(distinct, values_.size()) ? verdict_ : Verdict::feature;
  }
  const bool years = low >= 1500 && high <= 2200;
  // Rows that were shuffled or filtered keep their numbers.
  const bool scattered =
      distinct == values_.size() && values_.size() >= 3 * telling_rows && from_start;
  const bool numbered = many && !years && ((counts && (from_start || low >= 100)) || scattered);
  return numbered ? Verdict::by_values : Verdict::feature;
}

}  // namespace rosenblatt
