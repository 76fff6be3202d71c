#pragma once

#include <cstddef>
#include <span>

#include "rosenblatt/predict.hpp"

namespace rosenblatt {

/// Values that the caller owns, one array for each column, as data frames keep them.
template <class T>
struct ColumnsView {
  std::span<const T* const> columns;
  std::size_t rows = 0;
};

/// `apply` with the results that the same values give as rows, but without a copy of them all.
/// Defined for float and double.
template <class T>
void apply(const LinearView& rule, const ColumnsView<T>& data, Outputs out, unsigned threads = 0);

}  // namespace rosenblatt
