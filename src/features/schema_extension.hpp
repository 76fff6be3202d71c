// Takes the new categories, dates, terms and indices of later rows into a fitted schema.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "features/column_kind.hpp"
#include "features/encode.hpp"
#include "features/index_set.hpp"
#include "features/vocabulary.hpp"

namespace rosenblatt {

/// The position of `Column::pooled` among the column's categories, or `no_word`.
[[nodiscard]] std::uint32_t pool_position(const Column& column);

/// The schema must outlive it. Slot i of the rows is the schema's column i.
class SchemaExtension {
 public:
  explicit SchemaExtension(const Schema& schema);

  /// A position for a word that the column lacks, after those of its categories. It is
  /// `Vocabulary::absent` past the limit on categories.
  [[nodiscard]] std::int32_t add_category(std::size_t slot, std::string_view word);
  /// The words of the rows are coded by their positions.
  void add(const ParsedRows& rows, unsigned threads);

  /// Extends the encoder's schema. New categories that proved very rare get no feature, so the
  /// positions in `rows` are corrected.
  void extend(Encoder& encoder, ParsedRows& rows, Notes& notes);

 private:
  struct NewCategories {
    Vocabulary positions;
    std::vector<std::string> words{};
    std::vector<std::uint64_t> rows{};
  };

  void extend_indices(Encoder& encoder) const;

  const Schema& schema_;
  /// By slot.
  std::map<std::size_t, NewCategories> categories_;
  Fitters fitters_;
  IndexSet indices_;
};

}  // namespace rosenblatt
