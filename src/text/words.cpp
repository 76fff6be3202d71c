// Unicode normalisation through utf8proc, and the words that mean a blank or a total.
#include "text/words.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <vector>

#include "rosenblatt/error.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<signed char>(c) >= 0; });
}

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// The steps of `utf8proc_map`, whose own ordering of accents takes quadratic time. Text that is
/// not UTF-8 comes back as it is.
std::string normalised(std::string_view text, int flags) {
  const auto options = static_cast<utf8proc_option_t>(flags | UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  std::vector<utf8proc_int32_t> codes;
  for (std::string_view rest = text; !rest.empty();) {
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(bytes_of(rest), std::ssize(rest), &code);
    // Unicode's longest decomposition, that of U+FDFA, has 18 parts.
    std::array<utf8proc_int32_t, 32> parts;
    const auto count =
        size < 0 ? size
                 : utf8proc_decompose_char(code, parts.data(), parts.size(), options, nullptr);
    if (count < 0) return std::string(text);
    codes.insert(codes.end(), parts.begin(), parts.begin() + count);
    rest.remove_prefix(static_cast<std::size_t>(size));
  }
  const auto combining_class = [](utf8proc_int32_t code) {
    return utf8proc_get_property(code)->combining_class;
  };
  for (auto run = codes.begin(); run != codes.end();) {
    const auto end = std::ranges::find(run, codes.end(), 0, combining_class);
    if (end - run > 1) std::ranges::stable_sort(run, end, {}, combining_class);
    run = end == codes.end() ? end : end + 1;
  }
  // This composes, and writes UTF-8 and a NUL over the codes.
  codes.push_back(0);
  const auto size = utf8proc_reencode(codes.data(), std::ssize(codes) - 1, options);
  return {reinterpret_cast<const char*>(codes.data()), static_cast<std::size_t>(size)};
}

/// The length of the joining mark that `text` starts with, or 0.
std::size_t joiner_length(std::string_view text) {
  if (" \t_-.'"sv.find(text.front()) != std::string_view::npos) return 1;
  constexpr std::array typographic{"\u2019"sv, "\u2013"sv, "\u2014"sv, "\u2010"sv};
  const auto starts = [text](std::string_view mark) { return text.starts_with(mark); };
  return std::ranges::any_of(typographic, starts) ? typographic[0].size() : 0;
}

template <class Words>
bool is_one_of(std::string_view text, const Words& words) {
  return std::ranges::find(words, text) != words.end();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::array spaces{" "sv, "\t"sv, "\u00A0"sv, "\u3000"sv, "\uFEFF"sv};
  const auto is_plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  std::size_t before = 0;
  while (!text.empty() && text.size() != before &&
         !(is_plain(text.front()) && is_plain(text.back()))) {
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

void check_text(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    if (static_cast<signed char>(text[at]) > 0) {
      ++at;
      continue;
    }
    if (text[at] == '\0') {
      throw DataError(
          "a NUL byte: this is a binary file, or UTF-16 text without a byte-order mark; save it as "
          "UTF-8 CSV, or pass " +
          option_with("encoding", "utf-16le"));
    }
    utf8proc_int32_t point = 0;
    const auto size = utf8proc_iterate(bytes_of(text) + at,
                                       static_cast<utf8proc_ssize_t>(text.size() - at), &point);
    if (size < 0) {
      throw DataError(
          "these bytes are not UTF-8, or not in the encoding given; name the file's encoding "
          "with " +
          option_name("encoding") + " (such as gbk or cp1252), or save it as UTF-8");
    }
    at += static_cast<std::size_t>(size);
  }
}

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : normalised(text, 0);
}

std::string folded(std::string_view text) {
  std::string plain =
      is_ascii(text) ? std::string(text) : normalised(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
  std::ranges::transform(plain, plain.begin(),
                         [](char c) { return is_letter(c) ? static_cast<char>(c | ' ') : c; });
  std::string_view rest = plain;
  rest.remove_suffix(rest.size() - (rest.find_last_not_of(" .,;!?'\"") + 1));
  if (rest.empty()) return plain;
  rest.remove_prefix(rest.find_first_not_of(" '\""));

  std::string key;
  while (!rest.empty()) {
    const bool after_word = !key.empty() && (is_letter(key.back()) || !is_ascii({&key.back(), 1}));
    const std::size_t joiner = after_word ? joiner_length(rest) : 0;
    const bool dropped = joiner != 0 && joiner < rest.size();
    if (!dropped) key += rest.front();
    rest.remove_prefix(dropped ? joiner : 1);
  }
  return key;
}

bool is_blank(std::string_view text, std::span<const std::string> missing) {
  constexpr std::array usual{"NA"sv,   "?"sv,   "N/A"sv, "n/a"sv, "#N/A"sv,
                             "<NA>"sv, "NaN"sv, "nan"sv, "NULL"sv};
  return text.empty() || (missing.empty() ? is_one_of(text, usual) : is_one_of(text, missing));
}

bool is_blank_number(std::string_view text, std::span<const std::string> missing) {
  constexpr std::array usual{"None"sv, "null"sv,       "na"sv,
                             "NAN"sv,  "-nan"sv,       "\\N"sv,
                             "NaT"sv,  "0000-00-00"sv, "0000-00-00 00:00:00"sv};
  return is_blank(text, missing) || (missing.empty() && is_one_of(text, usual));
}

bool means_total(std::string_view text) {
  constexpr std::array words{"total"sv, "totals"sv, "total:"sv, "grandtotal"sv, "subtotal"sv,
                             "sum"sv,   "summe"sv,  "gesamt"sv, "合计"sv,       "总计"sv};
  return is_one_of(folded(text), words);
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t columns = 48;
  return fmt::format("'{}'", shorten(terminal_safe(text.substr(0, 4 * columns)), columns));
}

}  // namespace rosenblatt
