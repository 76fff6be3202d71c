// Applies a linear rule to data that is kept column by column.
#pragma once

#include <cstddef>
#include <span>

#include "rosenblatt/predict.hpp"

namespace rosenblatt {

/// `apply` with the results that the same values give as rows, but without a copy of them all.
/// Defined for float and double.
template <class T>
void apply(const LinearView& rule, const ColumnsView<T>& data, Outputs out, unsigned threads = 0);

}  // namespace rosenblatt
