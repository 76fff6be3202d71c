// Turns a text into the TF-IDF features of a list of terms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "rosenblatt/terms.hpp"

namespace rosenblatt {

struct TextFeatures {
  /// Rising positions in the terms.
  std::span<const std::uint32_t> terms;
  std::span<const double> values;
};

/// Several threads may use one encoder. Only the first encoder of a list of terms takes any time
/// to make.
class TextEncoder {
 public:
  explicit TextEncoder(Terms terms);

  /// Terms that are not listed count for nothing. The result lasts until this thread's next call.
  [[nodiscard]] TextFeatures encode(std::string_view text) const;

 private:
  Terms terms_;
  const TermIndex* index_;
};

}  // namespace rosenblatt
