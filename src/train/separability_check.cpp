// Two classes are separable exactly if their convex hulls do not meet. Without a bias, or for joint
// classes, each constraint is a point z that wants w.z > 0 (Kesler's construction), and a solution
// exists exactly if the hull of those points does not hold the origin.
#include "train/separability_check.hpp"

#include <algorithm>

#include "hulls/search.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t first_rows = 1000;

bool is_plain(const Options& options) {
  return options.algorithm == Algorithm::plain && !options.average;
}

/// The test takes time in proportion to rows * columns * min(rows, columns).
bool is_small(const Setup& setup, std::uint64_t steps) {
  const auto classes = static_cast<double>(setup.joint() ? setup.classes : 1);
  const double rows = static_cast<double>(steps) * std::max(1.0, classes - 1);
  const double columns = static_cast<double>(setup.features + 1) * classes;
  return rows <= 10'000 && rows * columns <= 1e6 && rows * columns * std::min(rows, columns) <= 3e7;
}

/// Overlap mostly shows in this many rows already, where it is much quicker to find.
std::size_t few_rows(std::size_t columns) { return 100 + (4 * columns); }

bool meet(const std::vector<double>& values, std::span<const ClassId> sides) {
  const std::size_t columns = values.size() / sides.size();
  const std::size_t few = few_rows(columns);
  return (2 * few < sides.size() &&
          hulls::hulls_meet({values.data(), few, columns}, sides.first(few))) ||
         hulls::hulls_meet({values.data(), sides.size(), columns}, sides);
}

/// The origin, followed by a point for each row and each class that it must beat. With one
/// hyperplane the point is y (x, 1); with more, it is (x, 1) at its own class and -(x, 1) at the
/// rival.
std::vector<double> constraints(const Setup& setup, const std::vector<double>& values,
                                std::span<const ClassId> labels, std::size_t classes) {
  const std::size_t width = setup.features + 1;
  const std::size_t columns = hyperplane_count(classes) * width;
  std::vector<double> points(columns);
  const auto place = [&](std::size_t i, std::size_t k, double sign) {
    double* to = &points[points.size() - columns + (k * width)];
    for (std::size_t j = 0; j < setup.features; ++j)
      to[j] = sign * values[(i * setup.features) + j];
    to[setup.features] = setup.intercept_rate() > 0 ? sign : 0;
  };
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const auto truth = static_cast<std::size_t>(labels[i]);
    for (std::size_t rival = 0; rival < classes; ++rival) {
      if (rival == truth) continue;
      points.resize(points.size() + columns);
      if (classes == 2) {
        place(i, 0, sign_of(truth == 1));
      } else {
        place(i, truth, 1);
        place(i, rival, -1);
      }
    }
  }
  return points;
}

bool has_solution(const Setup& setup, const std::vector<double>& values,
                  std::span<const ClassId> labels, std::size_t classes) {
  if (classes == 2 && setup.intercept_rate() > 0) return !meet(values, labels);
  std::vector<ClassId> sides(1 + (labels.size() * (classes - 1)), 1);
  sides[0] = 0;
  return !meet(constraints(setup, values, labels, classes), sides);
}

}  // namespace

bool SeparabilityCheck::suits_first_rows(const Setup& setup) {
  constexpr std::size_t most_features = 32;
  return is_plain(setup.options) && setup.classes == 2 && setup.features <= most_features;
}

void SeparabilityCheck::after_epoch(const Setup& setup, std::uint64_t steps, bool near) {
  if (phase == Phase::gathering) phase = Phase::gathered;
  if (phase != Phase::waiting || !near) return;
  phase = Phase::gathering;
  // A penalty may keep the weights from ever reaching a solution.
  complete =
      is_plain(setup.options) && setup.options.penalty == Penalty::none && is_small(setup, steps);
  most_rows = suits_first_rows(setup) ? first_rows : 0;
  if (complete) most_rows = 10'000;
}

void SeparabilityCheck::gather(const Setup& setup, const Examples& examples) {
  if (phase != Phase::gathering) return;
  const std::size_t few = few_rows(setup.features);
  values.reserve(std::min({few, examples.size(), std::size_t{most_rows}}) * setup.features);
  for (std::size_t i = 0; i < examples.size() && labels.size() < most_rows; ++i) {
    const RowIndex row = examples.row(i);
    if (setup.step_size().joint(examples.labels[row], examples.sample_weight(row)) == 0) continue;
    labels.push_back(examples.labels[row]);
    values.resize(labels.size() * setup.features);
    copy_row(examples.data, row, std::span(values).last(setup.features));
    // If the first rows overlap, the rest cannot change the answer.
    if (labels.size() == few && setup.classes == 2 && setup.intercept_rate() > 0 && complete &&
        meet(values, labels)) {
      complete = false;
      most_rows = labels.size();
    }
  }
}

bool SeparabilityCheck::first_rows_overlap(const Setup& setup) const {
  const std::size_t rows = std::min(labels.size(), first_rows);
  return hulls::hulls_meet({values.data(), rows, setup.features}, std::span(labels).first(rows));
}

bool SeparabilityCheck::separable(const Setup& setup, std::span<const EpochCounts> problems) const {
  if (!complete || labels.empty()) return false;
  if (setup.joint()) return has_solution(setup, values, labels, setup.classes);
  std::vector<ClassId> sides(labels.size());
  for (std::size_t k = 0; k < problems.size(); ++k) {
    if (problems[k].updates == 0) continue;
    const ClassId positive = positive_class(k, problems.size());
    std::ranges::transform(labels, sides.begin(),
                           [=](ClassId label) { return label == positive ? 1 : 0; });
    if (!has_solution(setup, values, sides, 2)) return false;
  }
  return true;
}

}  // namespace rosenblatt
