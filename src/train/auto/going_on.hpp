// Changes to an association rule after its units are fixed: further rows, categories and classes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "train/auto/perceptron.hpp"

namespace rosenblatt::association {

/// What one epoch over some rows would do to a rule. Changes add up in any grouping.
struct Change {
  Change& operator+=(const Change& other);

  /// The rows, the updates, and then the rows times the move of each of the rule's weights.
  std::vector<double> sums;
};

/// The sample must have the rule's variables.
[[nodiscard]] Change find_change(const AssociationRule& rule, TrainingRows& sample, Random& random);

/// Makes as much of the change as its rows' share of all rows calls for, so that a few rows never
/// outweigh many. Throws DataError if it is a change to another rule.
void apply_change(const Change& change, AssociationRule& rule);

/// Gives a rule new features and classes, of weight 0. The places are where the present ones go.
void widen(AssociationRule& rule, std::span<const std::size_t> feature_places, std::size_t features,
           std::span<const std::size_t> class_places, std::size_t classes);

/// No earlier row had these features or classes, so the sample's rows fix their weights alone.
void learn_features(AssociationRule& rule, TrainingRows& sample,
                    std::span<const std::uint32_t> features, Random& random);
void learn_classes(AssociationRule& rule, TrainingRows sample, const std::vector<bool>& is_new,
                   Random& random);

/// The mean of two rules over the same variables, each counted by its rows.
[[nodiscard]] AssociationRule mean_of(AssociationRule first, const AssociationRule& second);

}  // namespace rosenblatt::association
