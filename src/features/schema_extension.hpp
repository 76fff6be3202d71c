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

/// What reading for a model found.
struct Extended {
  Encoder encoder;
  Schema schema;
  Applied applied;
};

/// `read_dataset_extending` in bounded memory. `take` gets each chunk, which the result can encode.
[[nodiscard]] Extended read_extending(const Model& model, const Files& files,
                                      const ReadOptions& options, Observer* observer,
                                      const std::function<void(const Chunk&)>& take,
                                      const std::function<void()>& after_take);

/// The schema must outlive it. Slot i of the rows is the schema's column i.
class SchemaExtension {
 public:
  explicit SchemaExtension(const Schema& schema);

  // Words get codes that hold for all columns, since a category's place is not yet known.
  /// The code of one of the column's own categories.
  [[nodiscard]] std::uint32_t code_of(std::size_t slot, std::uint32_t category) const {
    return first_codes_[slot] + category;
  }
  /// The code of a word that the column lacks, or `no_word` past the limit on categories.
  [[nodiscard]] std::uint32_t add_category(std::size_t slot, std::string_view word);
  void add(const ParsedRows& rows, unsigned threads);

  /// Extends the encoder's schema, and gives it the category of each code.
  void extend(Encoder& encoder, Notes& notes);

 private:
  struct NewCategories {
    Vocabulary positions;
    std::vector<std::string> words{};
    std::vector<std::uint32_t> codes{};
  };

  void extend_indices(Encoder& encoder) const;

  const Schema& schema_;
  // By slot.
  std::vector<std::uint32_t> first_codes_;
  std::map<std::size_t, NewCategories> categories_;
  // By code.
  std::vector<std::int32_t> category_of_code_;
  std::vector<std::uint64_t> rows_;
  Fitters fitters_;
  IndexSet indices_;
};

}  // namespace rosenblatt
