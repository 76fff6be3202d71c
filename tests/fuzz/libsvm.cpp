// Fuzzes the LIBSVM parser.

#include <cstdint>

#include "harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  rosenblatt::ReadOptions options;
  if (size % 4 != 0) options.input_format = rosenblatt::Format::libsvm;
  rosenblatt::fuzz::check_reading({reinterpret_cast<const char*>(bytes), size}, options);
  return 0;
}
