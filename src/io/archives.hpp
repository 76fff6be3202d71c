// bzip2, xz and zip through libarchive, and the errors that all compressed input shares.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/byte_source.hpp"

namespace rosenblatt {

/// `packed` reads `file` from its start, and `format` names it in errors.
[[nodiscard]] std::unique_ptr<ByteSource> open_bzip2_or_xz(std::unique_ptr<ByteSource> packed,
                                                           std::string format, FileSource& file);

/// The one table in a zip file, which must be seekable. None or several are a DataError. For a
/// workbook or NumPy's npz it returns null, with `file` back at its start.
[[nodiscard]] std::unique_ptr<ByteSource> open_zipped_table(FileSource& file);

[[noreturn]] void throw_broken(std::string_view format, std::string_view fault,
                               const std::string& file);
[[noreturn]] void throw_window_too_large(std::string_view format, const std::string& file);

}  // namespace rosenblatt
