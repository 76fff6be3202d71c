// From files or a frame to features. Several files act as one, and "-" is standard input.
// Faults are a DataError or an IoError, and cancellation is Interrupted.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/error.hpp"
#include "rosenblatt/frame.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/observer.hpp"
#include "rosenblatt/read_options.hpp"
#include "rosenblatt/schema.hpp"

namespace rosenblatt {

using Files = std::vector<std::string>;

/// One error may list the faults of several columns. Each but the first begins with this.
inline constexpr std::string_view further_fault = "\nalso at ";

/// What was read, and how. Names are the input's own text.
struct Notes {
  struct Count {
    std::string column;
    std::uint64_t cells = 0;
  };
  struct Outlier {
    std::string column;
    double value = 0;
    Place place;
  };

  // Of the first file.
  Format format = Format::table;
  /// Such as `ARFF`. Empty for delimited text.
  std::string description;
  /// A space stands for any run of spaces and tabs.
  char separator = ',';
  Decimal decimal = Decimal::point;
  bool header = false;
  std::uint64_t skipped_lines = 0;
  /// The label's column, counted from 1; 0 if there is none, or the file is LIBSVM.
  std::size_t label_column = 0;
  std::string label_name;
  /// Set if the labels came from this other file.
  std::string label_file;
  /// The first row was taken for a header, although the model knows its columns by position.
  bool header_unused = false;

  std::uint64_t rows = 0;
  /// Rows that were skipped for want of a label. They are not among `rows`.
  std::uint64_t unlabelled_rows = 0;
  /// The first word, such as `NA`, that stood for a missing label.
  std::string blank_label;
  std::size_t features = 0;
  std::size_t numeric_columns = 0;
  std::size_t categorical_columns = 0;
  std::size_t date_columns = 0;
  std::size_t text_columns = 0;

  // Columns left out.
  std::vector<std::string> identifiers;
  std::vector<std::string> empty_columns;
  std::vector<std::string> ignored_columns;

  std::vector<Count> blanks;
  /// As in Schema.
  bool keep_blanks = false;
  /// Cells that were taken for a category that is spelt a little differently.
  std::vector<Count> respelt;
  std::vector<Count> unseen_categories;
  /// Cells whose category is very rare or unseen, and shares a feature with the others that are.
  std::vector<Count> pooled;
  /// For a model that goes on learning: not cells, but the categories that were taken in.
  std::vector<Count> new_categories;
  /// Columns of dates in which nothing shows whether the day or the month comes first.
  std::vector<std::string> ambiguous_dates;
  /// Cells that are many times as large as the rest of their column.
  std::vector<Outlier> outliers;
  /// LIBSVM entries for which the model has no feature.
  std::uint64_t unseen_indices = 0;
};

/// One line on the input's form, such as "comma-separated, with a header; label: species
/// (column 1); 5 numeric and 2 categorical columns". Like `remarks`, it is safe for a terminal.
[[nodiscard]] std::string summary(const Notes& notes);
/// A line for each thing that was left out, filled in or skipped. See `spell_options`.
[[nodiscard]] std::vector<std::string> remarks(const Notes& notes);

/// The name of the class that all others make up, where `positive` is set against the rest.
[[nodiscard]] std::string rest_class_name(const std::string& positive);

/// Rows that a trainer or a model can take.
struct Encoded {
  Matrix features;
  /// Empty if labels were not asked for.
  std::vector<ClassId> labels;
  /// Empty without a `weight` column.
  std::vector<double> weights;
};

/// A whole input, ready for `train(features.view(), labels)`.
struct Dataset {
  Matrix features;
  Labels labels;
  /// Empty without a `weight` column.
  std::vector<double> weights;
  Schema schema;
  Notes notes;
  /// Positions, among the input's data rows, of those without a label. Rising, counted from 0.
  std::vector<std::uint64_t> skipped_rows;

  /// The position among the input's data rows of a row of `features`, both counted from 0.
  [[nodiscard]] std::uint64_t input_row(std::size_t row) const;
};

/// Reads labelled rows, and fits a schema on all of them. Fewer than two classes are an error.
[[nodiscard]] Dataset read_dataset(const Files& files, const ReadOptions& options = {},
                                   Observer* observer = nullptr);
[[nodiscard]] Dataset read_dataset(const Frame& frame, const ReadOptions& options = {},
                                   Observer* observer = nullptr);

/// Labelled rows that are parsed but not encoded, for fitting schemas on parts of them.
class Table {
 public:
  Table(const Files& files, const ReadOptions& options, Observer* observer = nullptr);
  Table(const Frame& frame, const ReadOptions& options, Observer* observer = nullptr);
  Table(Table&& other) noexcept;
  Table& operator=(Table&& other) noexcept;
  ~Table();

  [[nodiscard]] const Labels& labels() const;
  /// Encodes every row, with fills and categories from the `training` rows alone (rising; empty
  /// means all). Where encoding changes nothing, the matrix shares the table's storage.
  [[nodiscard]] Dataset encode(std::span<const RowIndex> training = {}) const&;
  /// The same, but uses up the table, and so spares a copy.
  [[nodiscard]] Dataset encode(std::span<const RowIndex> training = {}) &&;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

enum class LabelUse : std::uint8_t {
  /// Every data row is kept, whether or not the label's column is there.
  ignore,
  /// The label's column must be there, and rows without a label are skipped.
  require,
  /// As `require` if the column is there, and otherwise as `ignore`.
  if_present
};

/// What `read_for_model` found.
struct Applied {
  Notes notes;
  /// The model's classes, then any others in the order of their first rows. Labels index this.
  std::vector<std::string> classes;
};

/// Encodes new rows as the model's training rows were, in bounded memory. `take` gets the batches
/// in order, one at a time but on any thread, while later ones are parsed. Of the model, only
/// `schema`, `classes` and `features` are used.
Applied read_for_model(const Model& model, const Files& files, const ReadOptions& options,
                       LabelUse labels, const std::function<void(const Encoded&)>& take,
                       Observer* observer = nullptr);
Applied read_for_model(const Model& model, const Frame& frame, const ReadOptions& options,
                       LabelUse labels, const std::function<void(const Encoded&)>& take,
                       Observer* observer = nullptr);

/// The same, all in memory. The classes are those of `Applied`.
[[nodiscard]] Dataset read_dataset_for_model(const Model& model, const Files& files,
                                             const ReadOptions& options, LabelUse labels,
                                             Observer* observer = nullptr);
[[nodiscard]] Dataset read_dataset_for_model(const Model& model, const Frame& frame,
                                             const ReadOptions& options, LabelUse labels,
                                             Observer* observer = nullptr);

/// The same for a model that goes on learning. The result's schema is the model's, in which each
/// column keeps its features and gains any new ones after them. New LIBSVM indices are taken in
/// too.
[[nodiscard]] Dataset read_dataset_extending(const Model& model, const Files& files,
                                             const ReadOptions& options, LabelUse labels,
                                             Observer* observer = nullptr);
[[nodiscard]] Dataset read_dataset_extending(const Model& model, const Frame& frame,
                                             const ReadOptions& options, LabelUse labels,
                                             Observer* observer = nullptr);

/// Brings sparse rows to the model's features as if they came from its LIBSVM file: column j is
/// index `j + first_index`, and entries that the model lacks are dropped.
[[nodiscard]] Matrix encode_indices(const Model& model, const DataView& data);

}  // namespace rosenblatt
