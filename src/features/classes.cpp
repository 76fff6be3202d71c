#include "features/classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/buffer.hpp"
#include "features/vocabulary.hpp"
#include "read/csv/errors.hpp"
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
};

constexpr std::string_view other_label =
    "name the label's column with --label, turn the values into classes, or pass --verbatim to "
    "take each as a class";

void refuse_lookalikes(std::span<const Class> classes) {
  std::unordered_map<std::string, const Class*> seen;
  for (const Class& next : classes) {
    const auto [like, is_new] = seen.try_emplace(likeness_key(next.name, false), &next);
    if (is_new) continue;
    const auto [rare, usual] = like->second->rows < next.rows ? std::pair(like->second, &next)
                                                              : std::pair(&next, like->second);
    throw DataError(
        fmt::format("the labels {} and {} differ only in case or punctuation; spell them alike, or "
                    "pass --verbatim if they are different classes",
                    in_quotes(rare->name), in_quotes(usual->name)),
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
                                  "--verbatim if it is a word",
                                  in_quotes(one.name), size),
                      one.first);
    }
    if (one.rows > 1) continue;
    if (classes.size() > 2 && means_total(one.name))
      throw DataError(totals_row(one.name), one.first);
    if (numbers < 2) continue;
    throw DataError(fmt::format("the label {} is a stray word among numbers; correct it, or pass "
                                "--verbatim if it is a class",
                                in_quotes(one.name)),
                    one.first);
  }
}

void refuse_measurements(std::span<const Class> classes) {
  const std::size_t count = classes.size();
  const auto lone = static_cast<std::size_t>(std::ranges::count(classes, 1U, &Class::rows));
  const bool numeric = std::ranges::all_of(classes, [](auto& c) { return c.number.finite(); });
  const auto fraction = std::ranges::find_if(
      classes, [](const Class& c) { return c.number.value != std::floor(c.number.value); });
  const bool has_fractions = numeric && fraction != classes.end();
  // Ratings in half stars, ages in years and a hundred rare species are all classes.
  const bool continuous = has_fractions && count > 2 && (count > 12 || 2 * lone > count);
  const bool scattered =
      (count >= 10 && 4 * lone > 3 * count) || (numeric && count > 30 && 5 * lone > count);
  std::uint64_t rows = 0;
  for (const Class& one : classes) rows += one.rows;
  const bool thin = numeric && count > 12 && 2 * count > rows;
  if (!continuous && !scattered && !thin) return;
  const Class& example = has_fractions ? *fraction : classes.front();
  throw DataError(
      fmt::format(
          "the label has {} different values, such as {}, and looks like {}, not classes; {}",
          grouped(count), in_quotes(example.name),
          numeric ? "a regression target" : "an identifier or free text", other_label),
      example.first);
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
    throw DataError(fmt::format("--positive {}: no row has that label; the classes are {}",
                                in_quotes(wanted), quoted_list(classes.names)),
                    place);
  }
  for (ClassId& id : classes.of_spelling) id = static_cast<ClassId>(id == positive);
  if (classes.names.size() > 2) {
    classes.positive = classes.names[static_cast<std::size_t>(positive)];
    classes.names = {"not " + *classes.positive, *classes.positive};
  } else if (positive == 0) {
    std::swap(classes.names[0], classes.names[1]);
  }
}

}  // namespace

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
                                    "label's column with --label, or group its values",
                                    grouped(limits::classes)),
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
    std::string name = spellings_[s];
    if (name.starts_with(typographic_minus) && read_number(name).finite()) {
      name.replace(0, typographic_minus.size(), 1, '-');
    }
    name = composed(name);
    const auto [group, is_new] =
        groups.try_emplace(value_key(name, options.verbatim), found.size());
    if (is_new) found.push_back({name, read_number(name), counts_[s].first});
    Class& merged = found[group_of.emplace_back(group->second)];
    merged.rows += counts_[s].rows;
    // Whichever spelling comes first, `1` names the class that is also written `+1` and `1.0`.
    if (name.size() < merged.name.size()) merged.name = name;
  }
  const Place column{found[0].first.file, 0, found[0].first.column};
  if (found.size() < 2) {
    throw DataError(
        fmt::format("every row has the label {}, and training needs at least two "
                    "classes; add rows of another, or name the right column with --label",
                    in_quotes(found[0].name)),
        column);
  }
  if (!options.verbatim) {
    refuse_measurements(found);
    refuse_lookalikes(found);
    refuse_stray_words(found);
  }

  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), &Class::name);
  Classes classes;
  std::vector<ClassId> rank(found.size());
  for (const std::size_t group : class_order(names)) {
    rank[group] = static_cast<ClassId>(classes.names.size());
    classes.names.push_back(names[group]);
  }
  for (const std::size_t group : group_of) classes.of_spelling.push_back(rank[group]);
  if (options.positive) make_positive(classes, *options.positive, options.verbatim, column);
  classes.type = type_of(classes.names);
  return classes;
}

}  // namespace rosenblatt
