// Scores sparse rows whose indices are not sorted.
//
// Under a linear rule, a sum in the stored order settles a row's class unless the scores are close.
// Other rows, and all rows whose scores are wanted, are sorted first.
#include "model/unsorted_scoring.hpp"

#include <cmath>
#include <limits>
#include <type_traits>
#include <variant>

#include "data/checks.hpp"
#include "data/rows.hpp"
#include "data/unsorted_rows.hpp"
#include "linalg/top_two.hpp"
#include "rosenblatt/sorted_copy.hpp"

namespace rosenblatt {

void UnsortedScorer::score(const DataView& rows, double* out, Buffer<double>& scratch) {
  if (!only_classes_) return score_sorted(rows, out, scratch);
  std::call_once(measured_, [&] { largest_weight_ = simd::largest_magnitude(scorer_.weights); });
  const double largest = bounds_of(rows).largest;
  scorer_.score(rows, out, scratch);
  const auto settle = [&]<class View>(const View& view) {
    if constexpr (Sparse<View>) {
      // The values of a repeated index would be added up in their own precision.
      using Limits = std::numeric_limits<std::remove_cvref_t<decltype(*view.values)>>;
      for (std::size_t i = 0; i < view.rows; ++i) {
        const RowBounds bounds{largest, indices_of(view, i).size()};
        double* scores = out + (i * scorer_.stride);
        if (largest * static_cast<double>(bounds.longest) < Limits::max() &&
            is_settled(scores, bounds.tolerance(largest_weight_, 0, Limits::epsilon())))
          continue;
        score_sorted(slice_rows(rows, i, 1), scores, scratch);
      }
    }
  };
  std::visit(settle, rows);
}

void UnsortedScorer::score_sorted(const DataView& rows, double* out,
                                  Buffer<double>& scratch) const {
  const std::optional<Matrix> sorted = sorted_copy(rows, 1);
  scorer_.score(sorted ? sorted->view() : rows, out, scratch);
}

bool UnsortedScorer::is_settled(const double* scores, double tolerance) const {
  if (scorer_.hyperplanes == 1) return std::abs(scores[0]) > tolerance;
  const TopTwo leaders({scores, scorer_.hyperplanes});
  const double rounding_of_bias = std::abs(leaders.first_score) * 0x1p-50;
  return leaders.first_score - leaders.second_score > (2 * tolerance) + rounding_of_bias;
}

}  // namespace rosenblatt
