// How to train on files: options, class weights by name, and where to start from.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "rosenblatt/table.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {

/// How to train on files, as far as it can be said before their classes and features are known.
struct Recipe {
  Options options;
  /// By class name. The other classes weigh 1.
  std::vector<std::pair<std::string, double>> class_weights;
  /// Initial weights, in the input's own units. Either part may be empty, for zeros.
  std::optional<LinearRule> start;
  /// A linear model to go on from, in place of `start`. The data is read by its schema, which may
  /// gain features, and its classes come first among the data's. It is not owned.
  const Model* from = nullptr;

  /// Throws OptionError for what is wrong whatever the data.
  void check() const;
  /// `schema` is the data's. It is needed only where the data has features that `from` lacks.
  [[nodiscard]] Trainer trainer(std::size_t features, std::span<const std::string> classes,
                                const Schema& schema = {}) const;
  /// Trains on the `rows` of `data` (empty means all). The model carries the data's schema.
  [[nodiscard]] Trained train(const Dataset& data, std::span<const RowIndex> rows = {},
                              Observer* observer = nullptr) const;
};

/// Where each feature of a schema stands, by name, in another that has gained some.
[[nodiscard]] std::vector<std::size_t> feature_positions(const Schema& old,
                                                         std::size_t old_features,
                                                         const Schema& extended,
                                                         std::size_t features);

}  // namespace rosenblatt
