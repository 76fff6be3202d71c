// A data frame from Python, as the library's Frame.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "rosenblatt/frame.hpp"

namespace rosenblatt::python {

/// A Frame with the storage that it points into. It must be destroyed with the GIL held.
struct OwnedFrame {
  Frame frame;
  std::size_t rows = 0;
  std::vector<std::shared_ptr<const void>> owners;

  /// Keeps `storage` for as long as the frame lives.
  template <class Storage>
  Storage& keep(Storage storage) {
    auto kept = std::make_shared<Storage>(std::move(storage));
    owners.push_back(kept);
    return *kept;
  }

  void add(FrameColumn column, std::size_t length) {
    if (!frame.columns.empty() && length != rows) {
      throw nb::value_error("the frame's columns differ in length");
    }
    rows = length;
    frame.columns.push_back(std::move(column));
  }
};

/// Adds the columns of a table, or one column, from the result of `__arrow_c_stream__()`.
void add_arrow(OwnedFrame& to, const nb::capsule& stream, const std::string& name);

/// Raises TypeError for a column of a type that no encoder takes.
[[noreturn]] void refuse_column(const std::string& name, const std::string& what);

}  // namespace rosenblatt::python
