// Whether a hyperplane can split the classes, with evidence either way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/error.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/observer.hpp"

namespace rosenblatt {

enum class Verdict : std::uint8_t { separable, not_separable, undecided };
/// What kept a search from its end.
enum class Limit : std::uint8_t { none, time, size, precision };

std::span<const std::string_view> names(Verdict);
std::span<const std::string_view> names(Limit);

struct SeparabilityOptions {
  /// Seconds for the whole call. Unset, a verdict takes the time that it needs, and the optima of
  /// a separable one get a further minute.
  std::optional<double> time_limit;
  /// Megabytes for the factorisation, which grows with the square of the support rows.
  std::uint64_t memory_mb = 2048;
  unsigned threads = 0;
};

/// One row of the evidence that classes cannot be separated.
struct WitnessRow {
  RowIndex row = 0;
  double weight = 0;
  /// In a joint witness, the class that this row would have to outscore.
  ClassId rival = 0;

  bool operator==(const WitnessRow&) const = default;
};

/// Whether a hyperplane can split two sets of rows, with the evidence. Rows are positions in the
/// data, and all figures are in the input's own units.
struct Separability {
  Verdict verdict = Verdict::undecided;
  /// Why the verdict is `undecided`. With `separable`, anything but `none` means that the verdict
  /// stands, but `margin` and `gamma` are lower bounds and not the optima.
  Limit limit = Limit::none;
  /// No hyperplane has a wider margin. Given with every verdict.
  double margin_upper_bound = 0;

  // Separable:
  /// The hyperplane of widest margin, scaled so that `y * score` is 1 on the support rows.
  std::vector<double> weights;
  double bias = 0;
  /// The distance from the hyperplane to the nearest row.
  double margin = 0;
  /// All rows at that distance, rising.
  std::vector<RowIndex> support_rows;
  /// R, the largest |(x, 1)|.
  double radius = 0;
  /// The largest `min y * (w . x + b)` over unit vectors (w, b).
  double gamma = 0;
  /// (R / gamma)^2: from a zero start, the perceptron makes no more updates, in any order.
  double novikoff_bound = 0;
  /// The unit vector (w, b) that attains gamma.
  std::vector<double> unit_weights;
  double unit_bias = 0;

  // Not separable:
  /// At most d + 2 rows, rising. Each side's weights add up to 1 and give `common_point`.
  std::vector<WitnessRow> witness;
  std::vector<double> common_point;
  /// The witness is two equal rows with opposite labels. It always is, if there are such rows.
  bool identical_rows = false;
};

/// Judges class `positive` against all other rows of `examples`. Rows of sample weight 0 are left
/// out. Throws DataError if a side is empty or a value is not finite, and Interrupted on request.
[[nodiscard]] Separability separability(const Examples& examples, ClassId positive = 1,
                                        const SeparabilityOptions& options = {},
                                        Observer* observer = nullptr);

/// Whether one linear score for each class can put every row's own class strictly first.
struct JointSeparability {
  Verdict verdict = Verdict::undecided;
  Limit limit = Limit::none;
  /// Separable: such scores, one hyperplane for each class.
  LinearRule rule;
  /// Not separable: for every class, the weighted sum of (x, 1) over its own rows equals that over
  /// the rows that name it as rival. So the rows' leads over their rivals add up to 0.
  std::vector<WitnessRow> witness;
};

/// Two classes with the others left out. The later class is the positive one.
struct PairSeparability {
  ClassId negative = 0;
  ClassId positive = 0;
  Separability result;
};

/// The three questions that several classes raise.
struct ClassSeparability {
  /// One for each class.
  std::vector<Separability> against_rest;
  /// Empty unless asked for.
  std::vector<PairSeparability> pairs;
  JointSeparability joint;
};

[[nodiscard]] ClassSeparability class_separability(const Examples& examples, std::size_t classes,
                                                   bool pairs = false,
                                                   const SeparabilityOptions& options = {},
                                                   Observer* observer = nullptr);

/// `max-margin` met rows that no hyperplane separates.
class NotSeparable : public DataError {
 public:
  NotSeparable(std::vector<std::string> classes, ClassId positive, Separability evidence);

  /// The class that cannot be split from the rest.
  [[nodiscard]] ClassId positive() const noexcept { return positive_; }
  [[nodiscard]] const Separability& evidence() const noexcept { return details_->evidence; }
  /// The cause, with each witness row called by the given number. `what()` counts rows from 0.
  [[nodiscard]] std::string describe(std::span<const std::size_t> row_numbers) const;

 private:
  struct Details {
    std::vector<std::string> classes;
    Separability evidence;
  };

  ClassId positive_;
  std::shared_ptr<const Details> details_;
};

}  // namespace rosenblatt
