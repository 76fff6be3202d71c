// Chooses the RowSource for a file.

#include "read/row_source.hpp"
#include "read/text_input.hpp"

namespace rosenblatt {

std::unique_ptr<RowSource> open_source(const std::string& path, const ReadOptions& options,
                                       const SnifferHints& hints, Observer* observer) {
  return std::make_unique<TextInput>(path, options, hints, observer);
}

}  // namespace rosenblatt
