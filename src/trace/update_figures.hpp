// Pictures of single updates: the corrected row, and the line before and after.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "plot/view.hpp"
#include "rosenblatt/trace.hpp"

namespace rosenblatt::plot {

/// Pictures of the updates of one trace.
class UpdateFigures {
 public:
  /// Shows at most `most_rows` of the rows, the same ones in every picture.
  UpdateFigures(const NamedRows& rows, std::size_t most_rows);

  /// With more than two features, each update is seen on the plane through w before it and w after
  /// it, where both boundaries are true. The rows then move, and the axes change.
  [[nodiscard]] bool rows_move() const { return !fixed_; }

  /// Has no title. Every picture has the same layers in the same order, though some may be empty.
  [[nodiscard]] Figure figure(const TraceStep& before, const TraceStep& after) const;

 private:
  struct Scene {
    /// With the shown rows, and then the corrected one.
    View view;
    AffineScore before;
    AffineScore after;
  };

  [[nodiscard]] Scene fixed_scene(const TraceStep& before, const TraceStep& after) const;
  [[nodiscard]] Scene turning_scene(const TraceStep& before, const TraceStep& after) const;
  /// `w·x + b` of the shown rows, and then of row `also`.
  [[nodiscard]] std::vector<double> scores(std::span<const double> weights, double bias,
                                           std::size_t also) const;

  const NamedRows& rows_;
  std::optional<FeatureAxes> axes_;
  std::optional<View> fixed_;
  std::vector<std::size_t> shown_;
  Matrix shown_data_;
};

}  // namespace rosenblatt::plot
