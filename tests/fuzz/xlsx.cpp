// Fuzzes the workbook reader. The input is its XML parts, since a mutated zip fails its checksums.

#include <zlib.h>

#include <array>
#include <cstdint>
#include <string>

#include "harness.hpp"

namespace {

void append_number(std::string& out, std::uint64_t number, int bytes) {
  for (; bytes > 0; --bytes, number >>= 8U) out += static_cast<char>(number & 0xFFU);
}

/// A zip that stores the pieces of `text` between form feeds.
std::string zipped(std::string_view text) {
  constexpr std::array<std::string_view, 6> names{"xl/s.xml",
                                                  "xl/strings.xml",
                                                  "xl/styles.xml",
                                                  "xl/workbook.xml",
                                                  "xl/_rels/workbook.xml.rels",
                                                  "[Content_Types].xml"};
  std::string zip;
  std::string directory;
  for (const std::string_view name : names) {
    const std::string_view part = text.substr(0, text.find('\f'));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    std::string fields("\x14\0\0\0\0\0\0\0\0\0", 10);
    append_number(fields, crc32_z(0, reinterpret_cast<const Bytef*>(part.data()), part.size()), 4);
    append_number(fields, part.size(), 4);
    append_number(fields, part.size(), 4);
    append_number(fields, name.size(), 4);
    directory.append("PK\1\2\x14\0", 6).append(fields).append(10, '\0');
    append_number(directory, zip.size(), 4);
    directory += name;
    zip.append("PK\3\4").append(fields).append(name).append(part);
  }
  const std::size_t start = zip.size();
  zip.append(directory).append("PK\5\6\0\0\0\0\6\0\6\0", 12);
  append_number(zip, directory.size(), 4);
  append_number(zip, start, 6);
  return zip;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  rosenblatt::fuzz::check_reading(zipped({reinterpret_cast<const char*>(bytes), size}), {});
  return 0;
}
