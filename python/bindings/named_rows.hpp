#pragma once

#include <vector>

#include "rosenblatt/plot.hpp"

namespace rosenblatt::python {

/// NamedRows with the storage that they point into.
struct OwnedRows {
  Matrix matrix;
  std::vector<ClassId> labels;
  std::vector<std::string> classes;
  std::vector<std::string> features;

  [[nodiscard]] NamedRows named() const { return {matrix.view(), labels, classes, features}; }
};

}  // namespace rosenblatt::python
