// Escapes text for terminals, CSV and JSON, measures its width, and formats numbers.
#include "rosenblatt/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "text/format_double.hpp"

namespace rosenblatt {
namespace {

constexpr std::int32_t not_utf8 = -1;

/// Calls `visit(code, bytes)` for each character, and for each stray byte.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    std::int32_t code = not_utf8;
    const auto length = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()),
                                         static_cast<utf8proc_ssize_t>(text.size()), &code);
    const std::size_t taken = length > 0 ? static_cast<std::size_t>(length) : 1;
    visit(length > 0 ? code : not_utf8, text.substr(0, taken));
    text.remove_prefix(taken);
  }
}

/// Controls, line separators, direction overrides, and the two codes that XML forbids.
bool acts_on_display(std::int32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

/// `kept` lists the controls that pass unchanged.
std::string spell_out_controls(std::string_view text, std::string_view kept) {
  std::string safe;
  for_each_character(text, [&](std::int32_t code, std::string_view bytes) {
    if (!acts_on_display(code) || kept.find(bytes) != std::string_view::npos) {
      safe += bytes;
    } else if (code == '\n') {
      safe += "\\n";
    } else if (code == '\t') {
      safe += "\\t";
    } else if (bytes.size() == 1) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    } else {
      safe += fmt::format("\\u{:04x}", code);
    }
  });
  return safe;
}

bool is_signed_number(std::string_view text) {
  if (!text.starts_with('+') && !text.starts_with('-')) return false;
  text.remove_prefix(1);
  double value = 0;
  return text.find_first_not_of("0123456789.eE+-") == std::string_view::npos &&
         fast_float::from_chars(text.data(), text.data() + text.size(), value).ptr ==
             text.data() + text.size();
}

bool looks_like_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  constexpr std::array<std::string_view, 8> openers{"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  return text.size() > 1 && !is_signed_number(text) &&
         std::ranges::any_of(openers, [&](auto opener) { return text.starts_with(opener); });
}

}  // namespace

std::string terminal_safe(std::string_view text) { return spell_out_controls(text, ""); }

std::string csv_cell(std::string_view text) {
  const auto is_plain = [](char c) {
    return c >= ' ' && c <= '~' && c != ',' && c != ';' && c != '"';
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain) &&
      (text[0] > '@' || (text[0] >= '0' && text[0] <= '9') || is_signed_number(text))) {
    return std::string(text);
  }
  std::string cell = spell_out_controls(text, "\n\t");
  if (looks_like_formula(cell)) cell.insert(0, 1, '\'');
  if (!cell.empty() && cell.find_first_of(",;\"\n\t") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<';
  };
  const auto plain =
      static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
  out += '"';
  out += text.substr(0, plain);
  for_each_character(text.substr(plain), [&](std::int32_t code, std::string_view bytes) {
    if (code == not_utf8) {
      out += "\\ufffd";
    } else if (acts_on_display(code) || code == '<') {
      out += fmt::format("\\u{:04x}", code);
    } else {
      if (code == '"' || code == '\\') out += '\\';
      out += bytes;
    }
  });
  out += '"';
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for_each_character(text, [&](std::int32_t code, std::string_view) {
    width += code == not_utf8 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(code));
  });
  return width;
}

std::string shorten(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string kept;
  std::size_t used = 0;
  for_each_character(text, [&](std::int32_t, std::string_view bytes) {
    used += display_width(bytes);
    if (used < width) kept += bytes;
  });
  return kept + "…";
}

void append_exact(std::string& out, double value) {
  std::array<char, exact_room> digits;
  out.append(digits.data(),
             static_cast<std::size_t>(write_exact(digits.data(), value) - digits.data()));
}

std::string exact_number(double value) {
  std::string text;
  append_exact(text, value);
  return text;
}

std::string short_number(double value, int digits) {
  if (value == 0) return "0";
  if (value == std::trunc(value) && std::abs(value) < 1e15) return exact_number(value);
  return fmt::format("{:.{}g}", value, digits);
}

std::string grouped(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural) {
  const std::string number = grouped(count) + ' ';
  if (count == 1) return number + std::string(noun);
  return number + (plural.empty() ? std::string(noun) + 's' : std::string(plural));
}

std::string percent(double fraction) {
  if (fraction == 0 || fraction == 1) return fraction == 0 ? "0%" : "100%";
  return fmt::format("{:.2f}%", std::clamp(100 * fraction, 0.01, 99.99));
}

}  // namespace rosenblatt
