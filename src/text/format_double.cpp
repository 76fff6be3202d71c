// Prints one double with fmt, and rows of them with the vector kernel.
#include "text/format_double.hpp"

#include <fmt/compile.h>

#include <cmath>

#include "rosenblatt/text.hpp"

namespace rosenblatt {

char* write_exact(char* out, double value) {
  // Small whole numbers, common among plain weights and pixels, print several times faster so.
  const int whole = std::abs(value) < 1e9 ? static_cast<int>(value) : 0;
  return whole == value && (whole != 0 || !std::signbit(value))
             ? fmt::format_to(out, FMT_COMPILE("{}"), whole)
             : fmt::format_to(out, FMT_COMPILE("{}"), value);
}

void NumberCells::assign(std::span<const double> values, std::size_t width) {
  text_.resize(std::max(text_.size(), values.size() * (1 + exact_room)));
  starts_.resize(1 + (values.size() / width));
  ExactPrinter printer(values);
  char* const start = text_.data();
  char* end = start;
  for (std::size_t& next_start : std::span(starts_).subspan(1)) {
    for (std::size_t k = 0; k < width; ++k) {
      *end = ',';
      end = printer.write_next(end + 1);
    }
    next_start = static_cast<std::size_t>(end - start);
  }
}

}  // namespace rosenblatt
