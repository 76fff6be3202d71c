// Poses a question about separability as a search for the point of a hull nearest the origin.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "hulls/coordinates.hpp"
#include "hulls/problem.hpp"

namespace rosenblatt::hulls {

/// A constraint as a point a. A direction x meets it to the extent a . x.
struct Vertex {
  Constraint constraint;
  /// Which hull it belongs to.
  std::uint8_t group = 0;
  Coordinates coordinates;
};

/// Turns a problem into the search for the point nearest the origin in a hull, or in the sum of
/// two. Every answer comes from such a search; they differ only in how distance is measured.
/// Shifts and scales are chosen so that they round nothing.
class Embedding {
 public:
  enum class Metric : std::uint8_t {
    /// Each column by its range, so that units and offsets make no difference.
    range,
    /// Each column by its magnitude, so that a gap is measured against the input's rounding.
    rounding,
    /// The input's units: the hulls' distance is twice the widest margin.
    margin,
    /// The input's units on y (x, 1), in one hull: its distance is gamma.
    novikoff
  };

  /// In the input's units, columns wider than `cap` are narrowed to it. That makes an easier
  /// problem with nearly the same answer, if their weights add little to the rule's length.
  Embedding(const Problem& problem, Metric metric,
            double cap = std::numeric_limits<double>::infinity());

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::size_t groups() const { return groups_; }
  [[nodiscard]] std::size_t dimension() const { return width_ * problem_.hyperplanes; }
  /// How many times the widest column's range is the narrowest's.
  [[nodiscard]] double range_ratio() const { return range_ratio_; }

  /// The length of a rule's weights when each is multiplied by its column's range.
  [[nodiscard]] double range_weighted_norm(const LinearRule& rule) const;

  [[nodiscard]] Vertex vertex(Constraint constraint) const;
  [[nodiscard]] std::vector<Vertex> vertices(std::span<const Constraint> constraints,
                                             unsigned threads) const;
  /// The rule of a direction, in the input's units. `levels` are a . x on each hull's nearest
  /// face, where leads become 1.
  template <class Real>
  [[nodiscard]] LinearRule rule(const std::vector<Real>& direction,
                                const std::array<Real, 2>& levels) const;

 private:
  struct Axis {
    std::size_t column = 0;
    double shift = 0;
    double range = 0;
    double scale = 1;
  };

  static constexpr std::uint32_t unused = UINT32_MAX;

  const Problem& problem_;
  std::size_t groups_;
  std::vector<Axis> axes_;
  std::vector<std::uint32_t> axis_of_column_;
  /// Coordinates for each hyperplane. With one hull the last stands for the bias.
  std::size_t width_ = 0;
  double bias_scale_ = 1;
  double range_ratio_ = 1;
};

}  // namespace rosenblatt::hulls
