// Pads ranges, and puts ticks at round values.
#include "plot/axes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "rosenblatt/error.hpp"

namespace rosenblatt::plot {
namespace {

/// 1, 2 or 5 times a power of ten.
double round_step(double rough) {
  const double power = std::pow(10.0, std::floor(std::log10(rough)));
  const double digit = rough / power;
  if (digit < 1.5) return power;
  if (digit < 3.5) return 2 * power;
  return digit < 7.5 ? 5 * power : 10 * power;
}

Range with_span(Range range, double span) {
  return {range.middle() - (span / 2), range.middle() + (span / 2)};
}

}  // namespace

Box box_around(std::span<const Point> points) {
  Box box;
  for (const Point point : points) box.include(point);
  return box;
}

Range padded(Range range) {
  if (range.low > range.high) range = {0, 0};
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  const bool single = range.span() <= std::max(size * 1e-13, 1e-290);
  const Range wider = with_span(range, single ? std::max(2.0, size / 5) : range.span() * 1.16);
  if (!std::isfinite(wider.span() * 1e4)) {
    throw DataError("the values are too large to draw; divide the features by a common factor");
  }
  return wider;
}

Box with_equal_units(Box box, const Figure& figure) {
  const double stretch = (box.x.span() / figure.width) / (box.y.span() / figure.height);
  if (stretch > 2.5 || stretch < 1 / 2.5) return box;
  if (stretch > 1) return {box.x, with_span(box.y, box.y.span() * stretch)};
  return {with_span(box.x, box.x.span() / stretch), box.y};
}

Axis make_axis(std::string label, Range range, double ticks, double least_step) {
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  // Values such as timestamps need many digits, and so leave room for fewer ticks.
  if (size > 1e6 * range.span()) ticks = std::min(ticks, 4.0);
  const double step = std::max(round_step(range.span() / ticks), least_step);
  const int digits = std::max(7, static_cast<int>(std::log10(size / step)) + 2);

  Axis axis{.label = std::move(label), .low = range.low, .high = range.high};
  const auto last = static_cast<std::int64_t>(std::floor(range.high / step));
  for (auto at = static_cast<std::int64_t>(std::ceil(range.low / step)); at <= last; ++at) {
    const double value = static_cast<double>(at) * step;
    axis.ticks.push_back(
        {value, fmt::format("{}{:.{}g}", at < 0 ? "−" : "", std::abs(value), digits)});
  }
  return axis;
}

}  // namespace rosenblatt::plot
