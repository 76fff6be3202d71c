// Fuzzes the sniffer and the parser of delimited text.

#include <cstdint>

#include "harness.hpp"

/// The first byte picks options; a space picks none.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  if (size == 0) return 0;
  const auto chosen = [first = bytes[0]](unsigned bit) { return (first >> bit & 1U) != 0; };
  rosenblatt::ReadOptions options{.input_format = rosenblatt::Format::table, .verbatim = chosen(0)};
  if (chosen(1)) options.label = "1";
  if (chosen(2)) options.header = chosen(7);
  if (chosen(3)) options.missing = {"-9", "none"};
  if (chosen(4)) options.encoding = "gbk";
  if (chosen(2) && chosen(3)) options.skip_lines = 1;
  if (chosen(6)) options.decimal = rosenblatt::Decimal::comma;
  rosenblatt::fuzz::check_reading({reinterpret_cast<const char*>(bytes) + 1, size - 1}, options);
  return 0;
}
