// What is behind the public Scan, with what streaming needs to start training during the reading.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "features/fit_schema.hpp"
#include "features/packing.hpp"

namespace rosenblatt {

/// A batch as it was parsed, for training before the scan has ended. Nothing is owned.
struct Provisional {
  /// Sparse rows are as wide as their own largest index.
  DataView view;
  /// Positions in `spellings`.
  std::span<const ClassId> labels;
  std::span<const double> weights;
  /// The labels so far, as written, in the order of their first rows. Several may be one class.
  std::span<const std::string> spellings;
};

struct ParsedBatch {
  std::shared_ptr<ParsedRows> parsed;
  /// Valid only inside the scanner's `take`.
  std::span<const std::string> spellings;

  [[nodiscard]] std::size_t rows() const { return parsed->count; }
  [[nodiscard]] std::size_t bytes() const { return RowArrays::of(*parsed).bytes(); }
  /// Empty unless the rows hold only numbers.
  [[nodiscard]] std::optional<Provisional> provisional() const;
};

class Scanner {
 public:
  /// As in Scan. Each thread calls `after_take` after its `take`, while others go on taking.
  /// With a model `from`, its schema and classes are extended, and none are fitted.
  Scanner(const Files& files, const ReadOptions& options,
          const std::function<void(ParsedBatch)>& take, Observer* observer = nullptr,
          const std::function<void()>& after_take = {}, const Model* from = nullptr);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_.names; }
  [[nodiscard]] const Notes& notes() const { return fitted_.notes; }
  /// Whether each batch has a provisional view that equals its encoding, but for the width.
  [[nodiscard]] bool encodes_as_parsed() const { return encodes_as_parsed_; }
  /// The class of each of the provisional `spellings`.
  [[nodiscard]] std::span<const ClassId> class_of_spelling() const { return classes_.of_spelling; }
  /// The category of each word's code in the batches.
  [[nodiscard]] std::span<const std::int32_t> category_of_code() const {
    return fitted_.encoder.category_of_code;
  }

  [[nodiscard]] Encoded encode(std::shared_ptr<ParsedRows> rows) const;

 private:
  Fitted fitted_;
  Schema schema_;
  Classes classes_;
  bool encodes_as_parsed_ = true;
};

}  // namespace rosenblatt
