#pragma once

#include <memory>
#include <string>

#include "io/source.hpp"

namespace rosenblatt {

// A stream that is damaged or cut off is a DataError that names the file.
[[nodiscard]] std::unique_ptr<Source> decode_gzip(std::unique_ptr<Source> bytes, std::string file);
[[nodiscard]] std::unique_ptr<Source> decode_zstd(std::unique_ptr<Source> bytes, std::string file);

/// To UTF-8. An encoding that iconv does not know is an OptionError.
[[nodiscard]] std::unique_ptr<Source> decode_text(std::unique_ptr<Source> bytes,
                                                  const std::string& encoding);

}  // namespace rosenblatt
