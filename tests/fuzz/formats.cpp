// Fuzzes the choice of a format, and the readers of ARFF, NumPy arrays and lines of text.

#include <cstdint>

#include "harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  rosenblatt::fuzz::check_reading({reinterpret_cast<const char*>(bytes), size}, {});
  return 0;
}
