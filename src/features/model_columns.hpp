// Finds a model's columns in new data.

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "features/encode.hpp"
#include "features/vocabulary.hpp"
#include "read/row_source.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// A model's columns and classes, ready to be looked for in new data. The model must outlive it.
/// Faults are a DataError without the file's name.
class ModelColumns {
 public:
  explicit ModelColumns(const Model& model);

  /// Gives a model that has no columns a numeric one for each feature.
  void expect_table();

  [[nodiscard]] SnifferHints hints() const;
  /// Slot i of the plan is the schema's column i.
  [[nodiscard]] ParsePlan plan(const FileSample& sample, const ReadOptions& options,
                               LabelUse use) const;

  /// The columns that `keep` names. Without a header, the model's names serve too.
  [[nodiscard]] std::vector<std::size_t> find_kept(const FileSample& sample, const ParsePlan& plan,
                                                   std::span<const std::string> keep,
                                                   std::vector<std::string>& names) const;
  /// The names that they will have in a table without a header, before any row shows its form.
  [[nodiscard]] std::vector<std::string> guess_kept(std::span<const std::string> keep) const;

  /// Whether this column of the file is in the place of one that training left out.
  [[nodiscard]] bool was_left_out(const FileSample& sample, std::size_t column) const;

  /// Words are to be coded by their position in their column's `categories`.
  Encoder encoder;
  /// For each of the schema's columns; empty unless it holds categories.
  std::vector<std::optional<Vocabulary>> categories;
  Vocabulary classes;

 private:
  /// For each column of the file: its position in the schema, or one of these.
  using Uses = std::vector<std::size_t>;
  static constexpr std::size_t unused = ~std::size_t{0};
  static constexpr std::size_t holds_label = unused - 1;

  [[nodiscard]] std::optional<bool> is_header(std::span<const std::string> cells) const;
  [[nodiscard]] bool column_holds(std::string_view name, std::string_view cell) const;
  [[nodiscard]] bool holds_values(std::span<const std::string> cells) const;
  [[nodiscard]] std::optional<Uses> match_names(const FileSample& sample, bool must) const;
  void find_label(const FileSample& sample, Uses& uses) const;
  [[nodiscard]] Uses match_positions(const FileSample& sample,
                                     std::optional<std::size_t> label) const;
  [[nodiscard]] bool holds_classes(const FileSample& sample, std::size_t column) const;

  const Model& model_;
};

}  // namespace rosenblatt
