#include "text/format_double.hpp"

#include <fmt/compile.h>

#include <cmath>

namespace rosenblatt {

char* write_exact(char* out, double value) {
  // Small whole numbers, common among plain weights and pixels, print several times faster so.
  const int whole = std::abs(value) < 1e9 ? static_cast<int>(value) : 0;
  return whole == value && (whole != 0 || !std::signbit(value))
             ? fmt::format_to(out, FMT_COMPILE("{}"), whole)
             : fmt::format_to(out, FMT_COMPILE("{}"), value);
}

}  // namespace rosenblatt
