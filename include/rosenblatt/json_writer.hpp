// Writes JSON as a stream, without building a document.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "rosenblatt/output.hpp"

namespace rosenblatt {

/// Writes JSON as it is made. Doubles read back to the same bits; one that is not finite is null.
///
///     json.begin_object().member("rows", 3).member("bias", bias).end_object().finish();
class JsonWriter {
 public:
  /// With an `output` the text goes there in pieces; without, `finish` returns it. The members of
  /// the outer `line_depth` levels each get a line. `threads` is a limit, as in Options.
  explicit JsonWriter(Output* output = nullptr, std::size_t line_depth = 1, unsigned threads = 1)
      : output_(output), line_depth_(line_depth), threads_(threads) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& null() { return raw("null"); }
  JsonWriter& value(double number);
  JsonWriter& value(std::string_view text);
  JsonWriter& value(std::same_as<bool> auto truth) { return raw(truth ? "true" : "false"); }
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  JsonWriter& value(Integer number) {
    std::array<char, 24> digits;
    return raw(
        {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
  }
  /// An enumerator, spelt by the `name_of` that is declared beside its type.
  template <class Enum>
    requires std::is_enum_v<Enum>
  JsonWriter& value(Enum choice) {
    return value(name_of(choice));
  }
  template <class T>
  JsonWriter& value(const std::optional<T>& maybe) {
    return maybe ? value(*maybe) : null();
  }
  /// An array on one line.
  template <std::ranges::range Range>
    requires(!std::convertible_to<const Range&, std::string_view>)
  JsonWriter& value(const Range& items) {
    const std::size_t outer_depth = line_depth_;
    start_value();
    line_depth_ = 0;
    after_key_ = true;
    begin_array();
    if constexpr (std::convertible_to<const Range&, std::span<const double>>) {
      add_numbers(items);
    } else {
      for (const auto& item : items) value(item);
    }
    end_array();
    line_depth_ = outer_depth;
    return *this;
  }
  /// Values that lie end to end, as an array of `rows` arrays.
  JsonWriter& matrix(std::span<const double> values, std::size_t rows);
  /// Text that is already JSON.
  JsonWriter& raw(std::string_view json);
  /// The same for text that has waited on disk. The writer must have an output.
  JsonWriter& raw(const DeferredText& json);

  template <class T>
  JsonWriter& member(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  /// The text so far, for a caller that hands it on in parts.
  [[nodiscard]] std::string take_text() { return std::exchange(text_, {}); }
  /// Ends the last line, and returns what has not gone to an output. It does not commit.
  std::string finish();

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void start_value();
  /// On several threads, if there are many.
  void add_numbers(std::span<const double> values);

  Output* output_;
  std::size_t line_depth_;
  unsigned threads_;
  std::string text_;
  std::size_t depth_ = 0;
  bool first_ = true;
  bool after_key_ = false;
};

}  // namespace rosenblatt
