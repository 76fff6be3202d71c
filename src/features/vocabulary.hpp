// Decides when two spellings are one class, category or column name.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/dictionary.hpp"

namespace rosenblatt {

/// Equal for two ways of writing one value: `1`, `+1` and `1.0`; `TRUE` and `true`; composed and
/// decomposed accents. With `verbatim`, only the last of these.
[[nodiscard]] std::string value_key(std::string_view word, bool verbatim);
/// Also equal where they differ only in case or punctuation, unless `verbatim`.
[[nodiscard]] std::string likeness_key(std::string_view word, bool verbatim);

/// Whether spellings with one likeness key may yet mean different things, as `3.1` and `3.10`, `7`
/// and `007`, or `Aa` and `AA` may. `1` and `1.0`, or `Male` and `male`, do not.
[[nodiscard]] bool may_be_different_codes(std::span<const std::string_view> spellings);

/// Given the rows of each category of a column, how many one needs for a feature of its own.
[[nodiscard]] std::uint64_t least_category_rows(std::span<const std::uint64_t> rows);

/// Finds words in a list of classes, categories or column names.
class Vocabulary {
 public:
  static constexpr std::int32_t absent = -1;

  struct Match {
    std::int32_t position = absent;
    /// It is not the same value, but like this one and no other.
    bool respelt = false;
  };

  Vocabulary(std::span<const std::string> words, bool verbatim);

  [[nodiscard]] Match find(std::string_view word) const;
  /// The position of each word that is spelt just as a known one, or else `absent`.
  [[nodiscard]] std::vector<std::int32_t> find_exact(std::span<const std::string_view> words) const;
  [[nodiscard]] bool has(std::string_view word) const { return find(word).position != absent; }
  void add(std::string_view word);

 private:
  bool verbatim_;
  std::int32_t size_ = 0;
  /// Value keys in one column, and likeness keys in another.
  Dictionary keys_;
  std::vector<std::int32_t> position_of_key_;
};

/// The position of the column that an option names, by name or by number from 1.
/// Throws DataError, without a place, if there is none.
[[nodiscard]] std::size_t find_column(std::span<const std::string> names, std::string_view wanted,
                                      std::string_view option);

/// The same, but `3-7` stands for those five columns unless one has that name.
[[nodiscard]] std::vector<std::size_t> find_columns(std::span<const std::string> names,
                                                    std::string_view wanted,
                                                    std::string_view option);

/// `'a', 'b' and 5 more`.
[[nodiscard]] std::string quoted_list(std::span<const std::string> words);

}  // namespace rosenblatt
