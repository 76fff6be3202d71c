// The state of `auto` on a table: decides which rows draw the units, and which only train them.
//
// Units are drawn from the first `most_design_rows`, or from a random sample of so many. Rows that
// come in batches are kept until then, and the units are drawn anew whenever they have grown by a
// quarter. All later rows get one epoch over the fixed units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "rosenblatt/options.hpp"
#include "train/auto/design.hpp"
#include "train/auto/going_on.hpp"

namespace rosenblatt::association {

/// False for sparse rows and for text, on which the averaged perceptron is as good, and far
/// quicker. It goes by the values, not by how they are stored.
[[nodiscard]] bool suits_units(const Examples& examples, const Options& options,
                               std::size_t classes);

/// Rows that are kept between batches, in compressed sparse form.
struct KeptRows {
  void add(const Examples& examples, std::span<const RowIndex> rows);
  [[nodiscard]] Examples examples(std::size_t features) const;

  std::vector<double> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> starts{0};
  std::vector<ClassId> labels;
  std::vector<double> weights;
};

struct UnitTrainer {
  /// What a call needs to know of the run.
  struct Run {
    const Options& options;
    std::size_t classes;
    /// Called after each epoch, or each part of one. It may throw.
    std::function<void(const Pass&)> on_epoch;
  };

  UnitTrainer() = default;
  UnitTrainer(const Options& options, std::size_t features);
  /// Goes on from a saved model.
  explicit UnitTrainer(const AssociationRule& rule) : design{rule}, earlier(rule) {}

  /// `last` says that no batch will follow, so that no row need be kept.
  void learn(const Examples& examples, const Run& run, bool last);
  /// Lets go of the kept rows. Any further ones go on from the rule as from a saved model.
  void finish();
  /// For parameter mixing: what these rows would change. There must be a rule.
  [[nodiscard]] Change change(const Examples& examples, const Run& run, std::uint64_t stream) const;
  /// Takes in new features and classes. The places are where the present ones go.
  void extend(const Run& run, std::size_t features, std::span<const std::size_t> feature_places,
              std::span<const std::size_t> class_places);

  /// Its rule is the present one, with any later changes. It has no bias before the first rows.
  Design design;
  /// The rule of a saved model, until enough rows have come to draw units of their own.
  std::optional<AssociationRule> earlier;
  KeptRows kept;
  /// How many of the kept rows the units were drawn from.
  std::uint64_t designed_rows = 0;
  /// Whether the units are final.
  bool fixed = false;
  /// Features and classes that `extend` has added, and no row has shown yet.
  std::vector<std::uint32_t> new_features;
  std::vector<ClassId> new_classes;

 private:
  void draw_units(const Examples& examples, std::span<const RowIndex> rows, const Run& run,
                  bool repeats);
  void learn_new(const Examples& examples, std::span<const RowIndex> rows, const Run& run);
  void go_on(const Examples& examples, std::span<const RowIndex> rows, const Run& run);
  [[nodiscard]] Change change(const Examples& examples, std::span<const RowIndex> rows,
                              const Run& run, std::uint64_t stream) const;
};

}  // namespace rosenblatt::association
