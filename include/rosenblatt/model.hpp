// A trained model: its decision rule, and what it needs to read rows and to go on learning.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "rosenblatt/association.hpp"
#include "rosenblatt/data.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/options.hpp"
#include "rosenblatt/schema.hpp"
#include "rosenblatt/sparse_rule.hpp"

namespace rosenblatt {

/// Two classes share one hyperplane; more have one each.
[[nodiscard]] constexpr std::size_t hyperplane_count(std::size_t classes) {
  return classes == 2 ? 1 : classes;
}

/// The class on the positive side of hyperplane `k` of `hyperplanes`.
[[nodiscard]] constexpr ClassId positive_class(std::size_t k, std::size_t hyperplanes) {
  return hyperplanes == 1 ? 1 : static_cast<ClassId>(k);
}

/// Score k is `w_k . x + b_k`, in the input's own units.
struct LinearRule {
  /// One row of weights for each hyperplane, end to end.
  std::vector<double> weights;
  std::vector<double> bias;

  bool operator==(const LinearRule&) const = default;
};

/// Score k is the sum over the support rows s of `coefficient[k][s] * K(s, x)`, plus `b_k`.
struct KernelRule {
  Kernel kernel = Kernel::rbf;
  double gamma = 1;
  std::uint64_t degree = 3;
  double coef0 = 1;
  /// Applied to x; the support rows are already scaled.
  Scaling scaling;
  /// Float64, dense or with 32-bit indices. No rows if the kernel is precomputed.
  Matrix support;
  /// Where each support row stood in the training data.
  std::vector<RowIndex> support_rows;
  /// One row of alpha times y for each hyperplane, end to end.
  std::vector<double> coefficients;
  std::vector<double> bias;
};

/// Score k is the mean of `sign(w . x + b)` over all the weights that hyperplane k passed
/// through, each counted by how many steps it lasted. Updates are kept, not the weights.
struct VotedRule {
  struct Vote {
    /// Position in `support` of the row that was added.
    RowIndex row = 0;
    double change = 0;
    std::uint64_t visits = 0;

    bool operator==(const Vote&) const = default;
  };

  bool intercept = true;
  /// An update adds this times its `change` to the bias.
  double intercept_rate = 1;
  /// Applied to x; the support rows are already scaled.
  Scaling scaling;
  /// Float64, dense or with 32-bit indices.
  Matrix support;
  /// The updates of each hyperplane, in order, from a zero start.
  std::vector<std::vector<Vote>> votes;
};

using Rule = std::variant<LinearRule, KernelRule, VotedRule, SparseRule, AssociationRule>;

/// What `max-margin` knows about one of its hyperplanes.
struct WidestMargin {
  double margin = 0;
  std::vector<RowIndex> support_rows;

  bool operator==(const WidestMargin&) const = default;
};

/// Turns scores into probabilities. With z_k = slope * score_k + offsets[k], they are softmax(z),
/// or 1 / (1 + exp(-z)) for the positive one of two classes.
struct Calibration {
  double slope = 1;
  /// One for each hyperplane.
  std::vector<double> offsets;

  bool operator==(const Calibration&) const = default;
};

/// What a model remembers of the rows that it has learned from, so that it can go on learning.
struct ColumnStatistics {
  /// Also the weight of an averaged model against new rows.
  std::uint64_t rows = 0;
  /// These are empty if the options called for no statistics.
  std::vector<double> class_rows;
  /// For each feature: how many of its values were not 0, and their mean and standard deviation,
  /// with any far outliers pulled in.
  std::vector<double> nonzeros;
  std::vector<double> mean;
  std::vector<double> spread;
  /// The mean row of each class, end to end. Only small models have them.
  std::vector<double> class_means;

  [[nodiscard]] bool empty() const { return nonzeros.empty(); }
  /// The share of the rows in which feature j was not 0.
  [[nodiscard]] double density(std::size_t j) const {
    return nonzeros[j] / static_cast<double>(rows);
  }
  /// With the zeros counted in.
  [[nodiscard]] double mean_of(std::size_t j) const { return density(j) * mean[j]; }
  [[nodiscard]] double variance_of(std::size_t j) const {
    return density(j) * ((spread[j] * spread[j]) + ((1 - density(j)) * mean[j] * mean[j]));
  }

  bool operator==(const ColumnStatistics&) const = default;
};

struct Model {
  Options options;
  std::vector<std::string> classes;
  std::size_t features = 0;
  Rule rule;
  Schema schema;
  /// One for each hyperplane of a `max-margin` model, and otherwise empty.
  std::vector<WidestMargin> margins;
  /// A model has probabilities if this is set, and then predicts the most probable class.
  std::optional<Calibration> calibration;
  /// Of two classes, the positive one is predicted from this probability up. See `set_threshold`.
  std::optional<double> threshold;
  /// Kept by the plain and averaged perceptrons.
  ColumnStatistics statistics;
  /// The last weights of an averaged model, from which learning goes on. A large model leaves them
  /// out, and goes on from its mean.
  std::optional<LinearRule> last;
};

}  // namespace rosenblatt
