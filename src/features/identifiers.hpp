// The rules that recognise a column which only names or numbers the rows.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "features/column_kind.hpp"

namespace rosenblatt {

/// Whether so few cells repeat that the words identify rows.
[[nodiscard]] bool are_nearly_unique(std::uint64_t distinct, std::uint64_t cells);

/// Such as `id`, `PassengerId` or `name`.
[[nodiscard]] bool names_an_identifier(std::string_view header);

/// Watches the first values of a numeric column, for as long as it may be an identifier.
class RowNumbers {
 public:
  /// What the header says, weakest first.
  enum class Name : std::uint8_t { measure, other, doubtful, identifier, empty };
  enum class Verdict : std::uint8_t { feature, by_values, by_name };

  RowNumbers() = default;
  /// `header` is empty if the input has none.
  RowNumbers(std::string_view header, bool is_first_column);

  void add(const Cells& cells);
  /// Row numbers start afresh in each file, so they are judged a file at a time.
  void end_file();
  /// The strongest that the files so far allow.
  [[nodiscard]] Verdict verdict() const { return verdict_; }

 private:
  [[nodiscard]] Verdict judge() const;

  Name name_ = Name::measure;
  bool is_first_ = false;
  Verdict verdict_ = Verdict::feature;
  std::vector<double> values_;
};

}  // namespace rosenblatt
