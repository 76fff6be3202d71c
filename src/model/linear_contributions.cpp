// A linear score by column: column c contributes the sum over its features j of w_j (x_j - mean_j),
// and the base score is b + w . mean.
#include <algorithm>
#include <cmath>

#include "data/rows.hpp"
#include "model/additive_rule.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt {
namespace {

class LinearContributions final : public AdditiveRule {
 public:
  explicit LinearContributions(const Model& model)
      : model_(model),
        statistics_(model.statistics),
        dense_(std::get_if<LinearRule>(&model.rule)),
        sparse_(std::get_if<SparseRule>(&model.rule)),
        starts_(column_starts(model)),
        column_of_(model.features) {
    if (dense_ == nullptr && sparse_ == nullptr) {
      summed_ = linear_form(model).value();
      dense_ = &summed_;
    }
    for (std::size_t c = 0; c < columns(); ++c) {
      for (std::size_t j = starts_[c]; j < starts_[c + 1]; ++j) column_of_[j] = c;
    }
    if (model.schema.columns.empty()) return;
    centres_.resize(hyperplanes() * columns());
    for (std::size_t j = 0; j < model.features && !statistics_.empty(); ++j) {
      for_each_weight(j, [&](std::size_t k, double w) {
        centres_[(k * columns()) + column_of_[j]] += w * statistics_.mean_of(j);
      });
    }
  }

  [[nodiscard]] double base_score(std::size_t k) const override {
    double base = sparse_ != nullptr ? sparse_->bias[k] : dense_->bias[k];
    for (std::size_t c = 0; c < columns(); ++c) base += centre(k, c);
    return base;
  }

  void contributions(const DataView& data, std::span<const std::size_t> hyperplanes,
                     std::span<double> out) const override {
    for (std::size_t row = 0; row < hyperplanes.size(); ++row) {
      const std::size_t k = hyperplanes[row];
      double* const parts = out.data() + (row * columns());
      for (std::size_t c = 0; c < columns(); ++c) parts[c] = 0 - centre(k, c);
      for_each_value(data, row, [&](std::size_t j, double x) {
        if (!std::isnan(x)) parts[column_of_[j]] += weight(k, j) * x;
      });
    }
  }

  /// The model has no covariances, so only those among the one-hot features of a category count.
  [[nodiscard]] std::vector<double> variances() const override {
    if (statistics_.empty()) return {};
    std::vector<double> found(columns());
    std::size_t j = 0;
    const auto add_uncorrelated = [&](std::size_t end) {
      for (; j < end; ++j) {
        const double variance = statistics_.variance_of(j);
        for_each_weight(
            j, [&](std::size_t /*k*/, double w) { found[column_of_[j]] += w * variance * w; });
      }
    };
    for (const FeatureGroup& group : feature_groups(model_.schema)) {
      if (group.kind != FeatureGroup::Kind::category || group.count == 0) continue;
      add_uncorrelated(group.first);
      for (std::size_t k = 0; k < hyperplanes(); ++k)
        found[column_of_[j]] += variance_by_category(k, j, j + group.count);
      j += group.count;
    }
    add_uncorrelated(model_.features);
    return found;
  }

  [[nodiscard]] Effect effect(std::size_t column, std::size_t k) const override {
    const std::vector<Column>& described = model_.schema.columns;
    const Column::Kind kind = described.empty() ? Column::Kind::number : described[column].kind;
    const std::size_t first = starts_[column];
    Effect found;
    if (kind == Column::Kind::category) {
      found.categories = described[column].categories;
      for (std::size_t j = first; j < starts_[column + 1]; ++j) {
        found.contributions.push_back(weight(k, j) - centre(k, column));
      }
    } else if (kind == Column::Kind::number && !statistics_.empty()) {
      const double deviation = std::sqrt(statistics_.variance_of(first));
      for (const double distance : {-2 * deviation, 2 * deviation}) {
        found.points.push_back(statistics_.mean_of(first) + distance);
        found.contributions.push_back(weight(k, first) * distance);
      }
    }
    return found;
  }

 private:
  [[nodiscard]] std::size_t columns() const { return starts_.size() - 1; }

  [[nodiscard]] std::size_t hyperplanes() const { return hyperplane_count(model_.classes.size()); }

  /// Calls `visit(k, weight)` for at least the weights of feature j that are not 0.
  template <class Visit>
  void for_each_weight(std::size_t j, Visit visit) const {
    if (sparse_ != nullptr) return sparse_->for_each(j, visit);
    for (std::size_t k = 0; k < hyperplanes(); ++k) visit(k, weight(k, j));
  }

  [[nodiscard]] double weight(std::size_t k, std::size_t j) const {
    return sparse_ != nullptr ? sparse_->weight(k, j) : dense_->weights[(k * model_.features) + j];
  }

  /// The mean of w . x over these features, or 0 if the model does not record it.
  [[nodiscard]] double mean_score(std::size_t k, std::size_t first, std::size_t end) const {
    double sum = 0;
    for (std::size_t j = first; j < end && !statistics_.empty(); ++j) {
      sum += weight(k, j) * statistics_.mean_of(j);
    }
    return sum;
  }

  [[nodiscard]] double centre(std::size_t k, std::size_t column) const {
    return centres_.empty() ? mean_score(k, column, column + 1)
                            : centres_[(k * columns()) + column];
  }

  /// The rows that have none of these categories are blank, which weighs 0.
  [[nodiscard]] double variance_by_category(std::size_t k, std::size_t first,
                                            std::size_t end) const {
    const double mean = mean_score(k, first, end);
    double variance = 0;
    double blank = 1;
    for (std::size_t j = first; j < end; ++j) {
      const double contribution = weight(k, j) - mean;
      variance += statistics_.density(j) * contribution * contribution;
      blank -= statistics_.density(j);
    }
    return variance + (std::max(blank, 0.0) * mean * mean);
  }

  const Model& model_;
  const ColumnStatistics& statistics_;
  const LinearRule* dense_;
  const SparseRule* sparse_;
  /// The weights of a model that keeps them as support rows.
  LinearRule summed_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> column_of_;
  /// Each column's `mean_score`, for each hyperplane. Empty where each feature is its own column.
  std::vector<double> centres_;
};

}  // namespace

std::unique_ptr<AdditiveRule> linear_contributions(const Model& model) {
  return std::make_unique<LinearContributions>(model);
}

}  // namespace rosenblatt
