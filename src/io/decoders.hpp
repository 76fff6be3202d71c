#pragma once

#include <memory>
#include <string>

#include "io/byte_source.hpp"

namespace rosenblatt {

// A stream that is damaged or cut off is a DataError that names the file.
[[nodiscard]] std::unique_ptr<ByteSource> decode_gzip(std::unique_ptr<ByteSource> bytes,
                                                      std::string file);
[[nodiscard]] std::unique_ptr<ByteSource> decode_zstd(std::unique_ptr<ByteSource> bytes,
                                                      std::string file);

/// To UTF-8. An encoding that iconv does not know is an OptionError.
[[nodiscard]] std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> bytes,
                                                      const std::string& encoding);

}  // namespace rosenblatt
