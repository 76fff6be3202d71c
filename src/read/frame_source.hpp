// The RowSource for columns that are already in memory.

#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "read/row_source.hpp"
#include "rosenblatt/frame.hpp"

namespace rosenblatt {

/// Where a frame came from, for messages and the report.
struct FrameOrigin {
  std::string name = "frame";
  std::string description = "data frame";
  /// The number by which messages call the first row.
  std::size_t first_line = 1;
  /// Keeps the frame and its values alive, unless the caller does.
  std::shared_ptr<const void> owner{};
};

/// The frame and the options must outlive the source.
[[nodiscard]] std::unique_ptr<RowSource> frame_source(const Frame& frame,
                                                      const ReadOptions& options,
                                                      Observer* observer, FrameOrigin origin = {});

}  // namespace rosenblatt
