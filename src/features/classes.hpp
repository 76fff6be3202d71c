// Turns the labels of training data into classes.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "read/chunk.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/read_options.hpp"
#include "rosenblatt/schema.hpp"

namespace rosenblatt {

struct Classes {
  std::vector<std::string> names;
  std::vector<ClassId> of_spelling;
  LabelType type = LabelType::text;
  /// As in Schema.
  std::optional<std::string> positive;

  [[nodiscard]] std::vector<ClassId> ids(std::span<const std::int32_t> spellings) const;
};

/// Whether the first cells of a column would pass for labels.
[[nodiscard]] bool could_be_classes(std::span<const std::string_view> cells);

/// Gathers the labels of training data as they are written.
class LabelCounts {
 public:
  /// Turns the chunk's own codes into positions in `spellings`. `column` is the label's, from 1.
  void absorb(Chunk& chunk, std::size_t column);

  [[nodiscard]] std::span<const std::string> spellings() const { return spellings_; }
  [[nodiscard]] std::uint64_t rows_of(std::size_t spelling) const { return counts_[spelling].rows; }

  /// Throws DataError unless the labels make two or more classes, and look meant as classes.
  [[nodiscard]] Classes classes(const ReadOptions& options) const;

 private:
  struct Count {
    std::uint64_t rows = 0;
    Place first;
  };

  Dictionary codes_;
  std::vector<std::string> spellings_;
  std::vector<Count> counts_;
};

}  // namespace rosenblatt
