// Fuzzes the joining of rows to a file of labels. A form feed divides the two.

#include <cstdint>

#include "harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view both(reinterpret_cast<const char*>(bytes), size);
  const std::size_t cut = both.find('\f');
  if (cut == both.npos) return 0;
  static const rosenblatt::fuzz::MemoryFile labels;
  rosenblatt::fuzz::check_reading(both.substr(0, cut),
                                  {.labels = labels.with(both.substr(cut + 1))});
  return 0;
}
