// Whether two classes overlap: the one question that the trainer asks of this folder.
#pragma once

#include <span>

#include "rosenblatt/labels.hpp"

namespace rosenblatt::hulls {

/// Quick, but with no certificate: true if the convex hulls of the classes 0 and 1 meet, to
/// within the rounding of doubles. The values must be finite. It is the same on every machine.
[[nodiscard]] bool hulls_meet(const DenseView<double>& rows, std::span<const ClassId> labels);

}  // namespace rosenblatt::hulls
