// What the fuzzers share: files in memory, and the properties that any reading must have.
#pragma once

#include <string>
#include <string_view>

#include "rosenblatt/table.hpp"

namespace rosenblatt::fuzz {

/// Ends the run as a finding.
void require(bool holds, const char* what);

class MemoryFile {
 public:
  MemoryFile();
  /// A path that reads as these bytes, until the next call.
  [[nodiscard]] std::string with(std::string_view bytes) const;

 private:
  int descriptor_;
};

/// Reads the text for training, whole and in small pieces, and then for the model that it makes.
/// Each way must give the same rows or the same error.
void check_reading(std::string_view text, ReadOptions options);

}  // namespace rosenblatt::fuzz
