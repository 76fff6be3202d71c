// Puts sparse rows whose indices come in any order, or repeat, into the form that CsrView asks for.
#pragma once

#include <optional>

#include "rosenblatt/data.hpp"

namespace rosenblatt {

/// The rows with their indices rising, or nothing if they rise already or are dense. The values of
/// a repeated index are added up in the order stored. Throws DataError at an index out of range.
///
/// `train`, `Trainer::fit` and the calls that predict need no such copy: they take any order, and
/// give the bits that the copy would.
[[nodiscard]] std::optional<Matrix> sorted_copy(const DataView& data, unsigned threads = 0);

}  // namespace rosenblatt
