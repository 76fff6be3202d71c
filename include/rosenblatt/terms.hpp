// The terms of a text column: the words, pairs of words and runs of characters that are features.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

namespace limits {
/// In one cell of a text column.
inline constexpr std::size_t text_bytes = std::size_t{1} << 20U;
/// In one text column. Past this, the rarest terms are left out.
inline constexpr std::size_t terms = std::size_t{1} << 20U;
}  // namespace limits

class TermIndex;

/// One feature for each term, in this order. Copies share the storage.
///
/// `good` is a word and `not_good` a pair; `_good` and `good_` are pairs with the start and the end
/// of the text. `~goo` is a run of characters within a word, and `~_go` one at the start of a word.
class Terms {
 public:
  static constexpr char edge = '_';
  static constexpr char run_mark = '~';

  Terms() = default;
  /// Each of the `spellings` ends in a space. Throws DataError unless each has a count, between 1
  /// and `texts`.
  Terms(std::string spellings, std::vector<std::uint32_t> counts, std::uint64_t texts);

  [[nodiscard]] std::size_t size() const { return counts().size(); }
  [[nodiscard]] std::string_view operator[](std::size_t term) const;
  [[nodiscard]] std::string_view spellings() const {
    return data_ ? data_->spellings : std::string_view();
  }
  /// How many of the training texts held each term.
  [[nodiscard]] std::span<const std::uint32_t> counts() const {
    return data_ ? data_->counts : std::span<const std::uint32_t>();
  }
  [[nodiscard]] std::uint64_t texts() const { return data_ ? data_->texts : 0; }

  bool operator==(const Terms& other) const;

 private:
  friend TermIndex;

  struct Data {
    std::string spellings;
    std::vector<std::uint32_t> starts;
    std::vector<std::uint32_t> counts;
    std::uint64_t texts = 0;
    /// Built by the first encoder that needs it.
    std::once_flag indexed;
    std::shared_ptr<const TermIndex> index;
  };

  std::shared_ptr<Data> data_;
};

}  // namespace rosenblatt
