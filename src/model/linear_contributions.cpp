// A linear score by column: column c contributes the sum over its features j of w_j (x_j - mean_j),
// and the base score is b + w . mean.
#include <algorithm>
#include <cmath>
#include <optional>

#include "data/rows.hpp"
#include "model/additive_rule.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt {
namespace {

class LinearContributions final : public AdditiveRule {
 public:
  explicit LinearContributions(const Model& model)
      : model_(model), starts_(column_starts(model)), column_of_(model.features) {
    const auto* linear = std::get_if<LinearRule>(&model.rule);
    if (linear == nullptr) summed_ = linear_form(model);
    rule_ = linear != nullptr ? linear : &*summed_;
    for (std::size_t c = 0; c < columns(); ++c) {
      for (std::size_t j = starts_[c]; j < starts_[c + 1]; ++j) column_of_[j] = c;
    }
    read_moments();
    centres_.resize(rule_->bias.size() * columns());
    for (std::size_t k = 0; k < rule_->bias.size(); ++k) {
      for (std::size_t j = 0; j < means_.size(); ++j) {
        centres_[(k * columns()) + column_of_[j]] += weights(k)[j] * means_[j];
      }
    }
  }

  [[nodiscard]] double base_score(std::size_t k) const override {
    double base = rule_->bias[k];
    for (const double centre : centres(k)) base += centre;
    return base;
  }

  void contributions(const DataView& data, std::span<const std::size_t> hyperplanes,
                     std::span<double> all) const override {
    std::ranges::fill(all, 0);
    for (std::size_t row = 0; row < hyperplanes.size(); ++row) {
      const std::size_t k = hyperplanes[row];
      const std::span<double> out = all.subspan(row * columns(), columns());
      const std::span<const double> w = weights(k);
      for_each_value(data, row, [&](std::size_t j, double x) { out[column_of_[j]] += w[j] * x; });
      std::ranges::transform(out, centres(k), out.begin(), std::minus{});
    }
  }

  [[nodiscard]] std::vector<double> variances(std::size_t k) const override {
    if (means_.empty()) return {};
    std::vector<double> found(columns());
    const std::span<const double> w = weights(k);
    for (std::size_t c = 0; c < columns(); ++c) {
      if (kind(c) == Column::Kind::category) {
        found[c] = variance_by_category(c, k);
        continue;
      }
      // The model has no covariances, so the features of one column count as uncorrelated.
      for (std::size_t j = starts_[c]; j < starts_[c + 1]; ++j) {
        found[c] += (w[j] * deviations_[j]) * (w[j] * deviations_[j]);
      }
    }
    return found;
  }

  [[nodiscard]] Effect effect(std::size_t column, std::size_t k) const override {
    Effect found;
    const std::size_t first = starts_[column];
    const double centre = centres(k)[column];
    if (kind(column) == Column::Kind::category) {
      found.categories = model_.schema.columns[column].categories;
      for (const double weight : weights(k).subspan(first, found.categories.size())) {
        found.contributions.push_back(weight - centre);
      }
    } else if (kind(column) == Column::Kind::number && !means_.empty()) {
      for (const double side : {-2.0, 2.0}) {
        found.points.push_back(means_[first] + (side * deviations_[first]));
        found.contributions.push_back((weights(k)[first] * found.points.back()) - centre);
      }
    }
    return found;
  }

 private:
  void read_moments() {}

  [[nodiscard]] std::size_t columns() const { return starts_.size() - 1; }
  [[nodiscard]] Column::Kind kind(std::size_t column) const {
    return model_.schema.columns.empty() ? Column::Kind::number
                                         : model_.schema.columns[column].kind;
  }
  [[nodiscard]] std::span<const double> weights(std::size_t k) const {
    return std::span(rule_->weights).subspan(k * model_.features, model_.features);
  }
  [[nodiscard]] std::span<const double> centres(std::size_t k) const {
    return std::span(centres_).subspan(k * columns(), columns());
  }

  /// A category's mean is its share of the rows. The rest of the rows are blank, and weigh 0.
  [[nodiscard]] double variance_by_category(std::size_t column, std::size_t k) const {
    const double centre = centres(k)[column];
    double variance = 0;
    double blank = 1;
    for (std::size_t j = starts_[column]; j < starts_[column + 1]; ++j) {
      const double contribution = weights(k)[j] - centre;
      variance += means_[j] * contribution * contribution;
      blank -= means_[j];
    }
    return variance + (std::max(blank, 0.0) * centre * centre);
  }

  const Model& model_;
  /// The weights of a model that keeps them as support rows.
  std::optional<LinearRule> summed_;
  const LinearRule* rule_ = nullptr;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> column_of_;
  /// Of each feature over the training rows. Empty if the model does not record them.
  std::vector<double> means_;
  std::vector<double> deviations_;
  /// Each column's mean of w . x, for each hyperplane.
  std::vector<double> centres_;
};

}  // namespace

std::unique_ptr<AdditiveRule> linear_contributions(const Model& model) {
  return std::make_unique<LinearContributions>(model);
}

}  // namespace rosenblatt
