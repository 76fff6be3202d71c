// Turns labels into classes, and refuses those that do not look meant as classes.

#include "features/classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/buffer.hpp"
#include "features/vocabulary.hpp"
#include "read/csv/errors.hpp"
#include "rosenblatt/table.hpp"
#include "rosenblatt/text.hpp"
#include "text/parse_number.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// The spellings of one value.
struct Class {
  std::string name;
  Number number;
  Place first;
  std::uint64_t rows = 0;
  std::vector<std::string_view> spellings{};

  [[nodiscard]] bool has_fraction() const { return number.value != std::floor(number.value); }
};

void refuse_lookalikes(std::span<const Class> classes) {
  std::unordered_map<std::string, const Class*> seen;
  for (const Class& next : classes) {
    const auto [like, is_new] = seen.try_emplace(likeness_key(next.name, false), &next);
    if (is_new) continue;
    const auto [rare, usual] = like->second->rows < next.rows ? std::pair(like->second, &next)
                                                              : std::pair(&next, like->second);
    throw DataError(
        fmt::format("the labels {} and {} differ only in case or punctuation; spell them alike, or "
                    "pass {} if they are different classes",
                    in_quotes(rare->name), in_quotes(usual->name), option_on("verbatim")),
        rare->first);
  }
}

void refuse_stray_words(std::span<const Class> classes) {
  const auto numbers = std::ranges::count_if(classes, [](auto& c) { return c.number.finite(); });
  for (const Class& one : classes) {
    if (one.number.finite()) continue;
    if (const std::string_view size(one.name.data(), one.name.size() - 1);
        one.name.ends_with('-') && read_number(size).finite() &&
        numbers + 1 == std::ssize(classes)) {
      throw DataError(fmt::format("the label {} may be the number -{}; write it so, or pass "
                                  "{} if it is a word",
                                  in_quotes(one.name), size, option_on("verbatim")),
                      one.first);
    }
    if (one.rows > 1) continue;
    if (classes.size() > 2 && means_total(one.name))
      throw DataError(totals_row(one.name), one.first);
    if (numbers < 2) continue;
    throw DataError(fmt::format("the label {} is a stray word among numbers; correct it, or pass "
                                "{} if it is a class",
                                in_quotes(one.name), option_on("verbatim")),
                    one.first);
  }
}

bool look_like_measurements(std::span<const Class> classes) {
  const std::size_t count = classes.size();
  const auto lone = static_cast<std::size_t>(std::ranges::count(classes, 1U, &Class::rows));
  const bool numeric = std::ranges::all_of(classes, [](auto& c) { return c.number.finite(); });
  const bool has_fractions = numeric && std::ranges::any_of(classes, &Class::has_fraction);
  // Ratings in half stars, ages in years and a hundred rare species are all classes.
  const bool continuous = has_fractions && count > 2 && (count > 12 || 2 * lone > count);
  const bool scattered =
      (count >= 10 && 4 * lone > 3 * count) || (numeric && count > 30 && 5 * lone > count);
  std::uint64_t rows = 0;
  for (const Class& one : classes) rows += one.rows;
  const bool thin = numeric && count > 12 && 2 * count > rows;
  return continuous || scattered || thin;
}

void refuse_measurements(std::span<const Class> classes) {
  if (!look_like_measurements(classes)) return;
  const bool numeric = std::ranges::all_of(classes, [](auto& c) { return c.number.finite(); });
  const auto fraction = std::ranges::find_if(classes, &Class::has_fraction);
  const Class& example = numeric && fraction != classes.end() ? *fraction : classes.front();
  const bool may_be_several_cells = example.name.find_first_of(",;|\t") != std::string::npos;
  throw DataError(
      fmt::format("the label has {} different values, such as {}, and looks like {}, not classes; "
                  "name the label's column with {}, turn the values into classes, or pass {} to "
                  "take each as a class{}",
                  grouped(classes.size()), in_quotes(example.name),
                  numeric ? "a regression target" : "an identifier or free text",
                  option_name("label"), option_on("verbatim"),
                  may_be_several_cells
                      ? ". If that is several cells, set " + option_name("separator")
                      : ""),
      example.first);
}

void refuse_merged_codes(std::span<const Class> classes) {
  for (const Class& one : classes) {
    if (!may_be_different_codes(one.spellings)) continue;
    throw DataError(fmt::format("the labels {} are one number, but may be different codes; spell "
                                "them alike, or pass {} if they are different classes",
                                quoted_list(std::vector<std::string>(one.spellings.begin(),
                                                                     one.spellings.end())),
                                option_on("verbatim")),
                    one.first);
  }
}

/// With a plain minus sign, and without the padding of `1.000000000000000000e+00`.
std::string class_name(std::string name, bool verbatim) {
  const Number number = read_number(name);
  if (!number.finite()) return composed(name);
  if (name.starts_with(typographic_minus)) name.replace(0, typographic_minus.size(), 1, '-');
  const bool padded = name.find('.') != name.npos && name.find_first_of("eE") != name.npos;
  return padded && !verbatim ? exact_number(number.value + 0.0) : name;
}

LabelType type_of(std::span<const std::string> names) {
  const auto all = [names](auto test) { return std::ranges::all_of(names, test); };
  if (all([](auto& name) { return folded(name) == "true" || folded(name) == "false"; })) {
    return LabelType::boolean;
  }
  if (!all([](auto& name) { return read_number(name).finite(); })) return LabelType::text;
  const auto holds_only = [&all](const char* characters) {
    return all([=](auto& name) { return name.find_first_not_of(characters) == name.npos; });
  };
  if (holds_only("+-0123456789")) return LabelType::integer;
  return holds_only("+-0123456789.eE") ? LabelType::real : LabelType::text;
}

void make_positive(Classes& classes, const std::string& wanted, bool verbatim, const Place& place) {
  const ClassId positive = Vocabulary(classes.names, verbatim).find(trim(wanted)).position;
  if (positive == Vocabulary::absent) {
    throw DataError(
        fmt::format("{} {}: no row has that label; the classes are {}", option_name("positive"),
                    in_quotes(wanted), quoted_list(classes.names)),
        place);
  }
  for (ClassId& id : classes.of_spelling) id = static_cast<ClassId>(id == positive);
  if (classes.names.size() > 2) {
    classes.positive = classes.names[static_cast<std::size_t>(positive)];
    classes.names = {rest_class_name(*classes.positive), *classes.positive};
  } else if (positive == 0) {
    std::swap(classes.names[0], classes.names[1]);
  }
}

}  // namespace

std::string rest_class_name(const std::string& positive) { return "not " + positive; }

bool could_be_classes(std::span<const std::string_view> cells) {
  std::vector<Class> classes;
  Dictionary codes;
  for (const std::string_view cell : cells) {
    const std::uint32_t code = codes.code(0, cell);
    if (code == classes.size()) classes.push_back({std::string(cell), read_number(cell)});
    ++classes[code].rows;
  }
  return classes.size() > 1 && !look_like_measurements(classes);
}

std::vector<ClassId> Classes::ids(std::span<const std::int32_t> spellings) const {
  std::vector<ClassId> found;
  reserve_in_huge_pages(found, spellings.size());
  found.resize(spellings.size());
  std::ranges::transform(spellings, found.begin(), [this](std::int32_t spelling) {
    return of_spelling[static_cast<std::size_t>(spelling)];
  });
  return found;
}

void LabelCounts::absorb(Chunk& chunk, std::size_t column) {
  std::vector<std::uint32_t> known(chunk.labels.size(), no_word);
  for (std::size_t row = 0; row < chunk.rows.count; ++row) {
    const auto local = static_cast<std::size_t>(chunk.rows.labels[row]);
    std::uint32_t& code = known[local];
    if (code == no_word) code = codes_.code(0, chunk.labels.word(local));
    if (code == spellings_.size()) {
      if (code == limits::classes) {
        throw DataError(fmt::format("the label has more than {} different values, the limit on "
                                    "classes; is it a regression target or an identifier? Name the "
                                    "label's column with {}, or group its values",
                                    grouped(limits::classes), option_name("label")),
                        chunk.place(row, column));
      }
      spellings_.emplace_back(chunk.labels.word(local));
      counts_.push_back({0, chunk.place(row, column)});
    }
    ++counts_[code].rows;
    chunk.rows.labels[row] = static_cast<std::int32_t>(code);
  }
}

Classes LabelCounts::classes(const ReadOptions& options) const {
  std::vector<Class> found;
  std::vector<std::size_t> group_of;
  std::unordered_map<std::string, std::size_t> groups;
  for (std::size_t s = 0; s < spellings_.size(); ++s) {
    const std::string name = class_name(spellings_[s], options.verbatim);
    const auto [group, is_new] =
        groups.try_emplace(value_key(name, options.verbatim), found.size());
    if (is_new) found.push_back({name, read_number(name), counts_[s].first});
    Class& merged = found[group_of.emplace_back(group->second)];
    merged.spellings.emplace_back(spellings_[s]);
    merged.rows += counts_[s].rows;
    // Whichever spelling comes first, `1` names the class that is also written `+1` and `1.0`.
    if (name.size() < merged.name.size()) merged.name = name;
  }
  const Place column{found[0].first.file, 0, found[0].first.column};
  if (found.size() < 2) {
    throw DataError(fmt::format("every row has the label {}, and training needs at least two "
                                "classes; add rows of another, or name the right column with {}",
                                in_quotes(found[0].name), option_name("label")),
                    column);
  }
  if (!options.verbatim) {
    refuse_measurements(found);
    refuse_merged_codes(found);
    refuse_lookalikes(found);
    refuse_stray_words(found);
  }

  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), &Class::name);
  Classes classes;
  std::vector<ClassId> rank(found.size());
  std::vector<std::size_t> order = class_order(names);
  // By code point, the plus would come first and so be the negative class.
  if (names.size() == 2 && names[order[0]] == "+" && names[order[1]] == "-")
    std::ranges::reverse(order);
  for (const std::size_t group : order) {
    rank[group] = static_cast<ClassId>(classes.names.size());
    classes.names.push_back(names[group]);
  }
  for (const std::size_t group : group_of) classes.of_spelling.push_back(rank[group]);
  if (options.positive) make_positive(classes, *options.positive, options.verbatim, column);
  classes.type = type_of(classes.names);
  return classes;
}

}  // namespace rosenblatt
