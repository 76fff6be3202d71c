// The RowSource for text: a table's delimited rows, or LIBSVM lines.
#pragma once

#include <memory>

#include "read/input.hpp"

namespace rosenblatt {

/// `sample` says how the input's text is written, and where its rows begin.
[[nodiscard]] std::unique_ptr<RowSource> text_source(std::unique_ptr<Input> input,
                                                     FileSample sample, Dialect dialect = {});

}  // namespace rosenblatt
