// Turns constraints into points, and a nearest point back into a hyperplane.
//
//   two hulls:  a = y (x - shift) * scale, in the hull of its side
//   one hull:   a = y (x * scale, 1)
//   K classes:  a = (x, 1) at the row's own class and -(x, 1) at its rival (Kesler's construction)
#include "hulls/embedding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/rows.hpp"

namespace rosenblatt::hulls {
namespace {

/// The power of two that brings `size` to between a half and 1.
double normaliser(double size) {
  return size > 0 ? std::ldexp(1.0, -std::clamp(std::ilogb(size) + 1, -1020, 1020)) : 1;
}

/// The middle of a range whose ends are within a factor of two, where subtraction is exact
/// (Sterbenz's lemma). Any other range is already about as wide as it is far from 0.
double exact_centre(double low, double high) {
  const bool narrow = (low > 0 && high / 2 <= low) || (high < 0 && low / 2 >= high);
  return narrow ? low + ((high - low) / 2) : 0;
}

}  // namespace

Embedding::Embedding(const Problem& problem, Metric metric, double cap)
    : problem_(problem),
      groups_(problem.joint() || metric == Metric::novikoff ? 1 : 2),
      axis_of_column_(problem.points.columns(), unused) {
  const PointSet& points = problem.points;
  const bool novikoff = metric == Metric::novikoff;
  double widest = novikoff ? 1 : 0;
  double narrowest = std::numeric_limits<double>::infinity();
  axes_.reserve(points.columns());
  for (std::size_t j = 0; j < points.columns(); ++j) {
    const double shift = novikoff ? 0 : exact_centre(points.lowest(j), points.highest(j));
    const double range = std::max(shift - points.lowest(j), points.highest(j) - shift);
    if (range == 0) continue;
    axis_of_column_[j] = static_cast<std::uint32_t>(axes_.size());
    axes_.push_back({j, shift, range});
    widest = std::max(widest, range);
    narrowest = std::min(narrowest, range);
  }
  if (novikoff || metric == Metric::margin) {
    const auto scale = [&](double range) {
      return normaliser(range > cap ? range : std::min(widest, cap));
    };
    bias_scale_ = scale(1);
    const double common = scale(0);
    for (Axis& axis : axes_) axis.scale = axis.range > cap ? scale(axis.range) : common;
  } else {
    for (Axis& axis : axes_) {
      axis.scale = normaliser(metric == Metric::range ? axis.range : points.magnitude(axis.column));
    }
  }
  width_ = axes_.size() + (groups_ == 1 ? 1 : 0);
  range_ratio_ = widest / narrowest;
}

double Embedding::range_weighted_norm(const LinearRule& rule) const {
  double length = groups_ == 1 ? rule.bias[0] : 0;
  for (const Axis& axis : axes_)
    length = std::hypot(length, rule.weights[axis.column] * axis.range);
  return length;
}

Vertex Embedding::vertex(Constraint constraint) const {
  const PointSet& points = problem_.points;
  const bool second_hull = groups_ == 2 && !problem_.is_positive(constraint.row);
  Vertex vertex{constraint, static_cast<std::uint8_t>(second_hull)};

  // A shifted column has no zeros, so the stored values are all that need visiting. Where they are
  // zero is hard to predict, so no loop branches on it.
  std::size_t count = 1;
  for_each_value(points.data(), constraint.row,
                 [&](std::size_t /*j*/, double value) { count += value != 0 ? 1 : 0; });
  count *= problem_.joint() ? 2 : 1;
  const auto for_each_coordinate = [&](auto visit) {
    problem_.for_each_score(constraint, [&](std::size_t plane, double sign) {
      const std::size_t first = plane * width_;
      for_each_value(points.data(), constraint.row, [&, sign, first](std::size_t j, double value) {
        const std::uint32_t at = axis_of_column_[j];
        if (at != unused) visit(first + at, sign * (value - axes_[at].shift) * axes_[at].scale);
      });
      if (groups_ == 1) visit(first + axes_.size(), sign * bias_scale_);
    });
  };

  auto& [values, indices] = vertex.coordinates;
  if (count * 8 >= dimension()) {
    values.resize(dimension());
    for_each_coordinate(
        [to = values.data()](std::size_t at, double value) { to[at] = value + 0.0; });
    return vertex;
  }
  values.resize(count + 1);
  indices.resize(count + 1);
  std::size_t kept = 0;
  for_each_coordinate([&](std::size_t at, double value) {
    indices[kept] = static_cast<std::uint32_t>(at);
    values[kept] = value;
    kept += value != 0 ? 1 : 0;
  });
  values.resize(kept);
  indices.resize(kept);
  return vertex;
}

std::vector<Vertex> Embedding::vertices(std::span<const Constraint> constraints,
                                        unsigned threads) const {
  const DataView& data = problem_.points.data();
  const std::size_t work = constraints.size() * (64 + (4 * value_count(data) / row_count(data)));
  std::vector<Vertex> all(constraints.size());
  parallel_ranges(all.size(), threads_at_hand(work, threads),
                  [&](std::size_t first, std::size_t end) {
                    for (std::size_t at = first; at < end; ++at) all[at] = vertex(constraints[at]);
                  });
  return all;
}

template <class Real>
LinearRule Embedding::rule(const std::vector<Real>& direction,
                           const std::array<Real, 2>& levels) const {
  const std::size_t columns = problem_.points.columns();
  const Real half_gap = groups_ == 1 ? levels[0] : (levels[0] + levels[1]) * 0.5;
  LinearRule rule{std::vector<double>(columns * problem_.hyperplanes), {}};
  for (std::size_t plane = 0; plane < problem_.hyperplanes; ++plane) {
    const Real* const x = direction.data() + (plane * width_);
    BigFloat bias = groups_ == 1 ? x[axes_.size()] / half_gap * bias_scale_
                                 : (levels[1] - levels[0]) * 0.5 / half_gap;
    for (std::size_t at = 0; at < axes_.size(); ++at) {
      const auto weight = static_cast<double>(x[at] / half_gap * axes_[at].scale);
      rule.weights[(plane * columns) + axes_[at].column] = weight;
      // Taking the weight as rounded keeps its rounding from being multiplied by the offset.
      if (axes_[at].shift != 0) bias -= BigFloat(weight) * axes_[at].shift;
    }
    rule.bias.push_back(static_cast<double>(bias));
  }
  return rule;
}

template LinearRule Embedding::rule(const std::vector<double>&, const std::array<double, 2>&) const;
template LinearRule Embedding::rule(const std::vector<BigFloat>&,
                                    const std::array<BigFloat, 2>&) const;

}  // namespace rosenblatt::hulls
