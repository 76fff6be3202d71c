// The training options: their defaults, names and help.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace rosenblatt {

enum class Algorithm : std::uint8_t {
  averaged,
  plain,
  pocket,
  voted,
  kernel,
  max_margin,
  automatic
};
enum class Order : std::uint8_t { shuffle, cyclic, restart, random };
enum class Multiclass : std::uint8_t { ovr, joint };
enum class Penalty : std::uint8_t { none, l2, l1, elasticnet };
enum class Kernel : std::uint8_t { linear, poly, rbf, precomputed };
enum class StopReason : std::uint8_t {
  converged,
  plateau,
  cycle,
  validation,
  max_epochs,
  max_updates,
  max_steps,
  interrupted
};

/// Whether the algorithm can learn in batches, be mixed, and go on from a model.
[[nodiscard]] constexpr bool is_online(Algorithm algorithm) {
  return algorithm == Algorithm::plain || algorithm == Algorithm::averaged ||
         algorithm == Algorithm::automatic;
}

/// The names that users see, in the order of the enumerators. The argument only picks the type.
std::span<const std::string_view> names(Algorithm);
std::span<const std::string_view> names(Order);
std::span<const std::string_view> names(Multiclass);
std::span<const std::string_view> names(Penalty);
std::span<const std::string_view> names(Kernel);
std::span<const std::string_view> names(StopReason);

template <class Enum>
[[nodiscard]] std::string_view name_of(Enum value) {
  return names(value)[static_cast<std::size_t>(value)];
}

/// The position of `name` in `choices`, or an OptionError that lists them.
std::size_t choose(std::string_view option, std::string_view name,
                   std::span<const std::string_view> choices);

template <class Enum>
[[nodiscard]] Enum from_name(std::string_view option, std::string_view name) {
  return static_cast<Enum>(choose(option, name, names(Enum{})));
}

/// Neighbouring features that stand for one thing.
struct FeatureGroup {
  enum class Kind : std::uint8_t {
    number,
    /// At most one of them is not 0.
    category,
    /// The terms of a text. No unit tests them.
    text
  };

  Kind kind = Kind::number;
  std::uint32_t first = 0;
  std::uint32_t count = 1;

  bool operator==(const FeatureGroup&) const = default;
};

std::span<const std::string_view> names(FeatureGroup::Kind);

/// How to train. `for_each_option` below describes each member. The initial values are those of
/// the averaged perceptron; start from `Options::defaults` for another algorithm.
struct Options {
  Algorithm algorithm = Algorithm::averaged;

  Order order = Order::shuffle;
  std::uint64_t seed = 0;
  double eta = 1;
  bool intercept = true;
  double intercept_rate = 1;
  std::optional<double> margin;
  bool average = true;
  bool scale = true;
  Multiclass multiclass = Multiclass::joint;
  bool balanced = false;
  /// One for each class, or none.
  std::vector<double> class_weights;
  /// The features that are not plain numbers, rising. A Recipe takes them from the schema.
  std::vector<FeatureGroup> feature_groups;

  Penalty penalty = Penalty::none;
  double alpha = 1e-4;
  double l1_ratio = 0.15;

  std::optional<std::uint64_t> epochs;
  std::optional<std::uint64_t> max_epochs;
  std::optional<std::uint64_t> max_updates;
  std::optional<std::uint64_t> max_steps;
  std::optional<double> tol;
  std::uint64_t patience = 5;
  double validation = 0;

  Kernel kernel = Kernel::rbf;
  std::optional<double> gamma;
  std::uint64_t degree = 3;
  double coef0 = 1;

  std::uint64_t cache_mb = 512;
  bool working_copy = true;
  unsigned threads = 0;

  [[nodiscard]] static Options defaults(Algorithm algorithm);

  /// Throws OptionError for a value out of range or a combination that has no meaning.
  void check() const;

  /// The first option of updates, stopping or kernels that is not at its default, if any.
  [[nodiscard]] std::optional<std::string_view> first_tuned() const;

  bool operator==(const Options&) const = default;
};

// Each option that takes one value is declared once, in one of the groups below, which calls
// `visit(name, member, help)` for it. The command line, its help, the model file and Python all
// take their options from there. `algorithm` is in none, because it chooses the others' defaults.

/// What bears on the result of any training.
template <class MaybeConstOptions, class Visit>
void for_each_general_option(MaybeConstOptions& o, Visit visit) {
  visit("seed", o.seed, "Seed of the shuffle and of any split");
  visit("balanced", o.balanced, "Weigh each class by the inverse of its frequency");
}

template <class MaybeConstOptions, class Visit>
void for_each_update_option(MaybeConstOptions& o, Visit visit) {
  visit("order", o.order, "Order in which rows are taken");
  visit("eta", o.eta, "Learning rate");
  visit("intercept", o.intercept, "Learn the bias b");
  visit("intercept_rate", o.intercept_rate, "The bias learns at eta times this");
  visit("margin", o.margin,
        "Update where y*score is at most this; unset, it is eta times the rows' mean |x|^2 + 1");
  visit("average", o.average, "Use the mean of the weights over all steps, not the last ones");
  visit("scale", o.scale, "Bring the features to a common scale while training");
  visit("multiclass", o.multiclass, "Each class against the rest, or all classes jointly");
  visit("penalty", o.penalty, "Shrink the weights at every step");
  visit("alpha", o.alpha, "Strength of the penalty");
  visit("l1_ratio", o.l1_ratio, "Share of L1 in the elastic net");
}

/// A step looks at one row, and an epoch at every row once.
template <class MaybeConstOptions, class Visit>
void for_each_stopping_option(MaybeConstOptions& o, Visit visit) {
  visit("epochs", o.epochs, "Run this many epochs, fewer only on convergence");
  visit("max_epochs", o.max_epochs, "Keep the stopping rules, but run at most this many epochs");
  visit("max_updates", o.max_updates, "Stop after this many updates");
  visit("max_steps", o.max_steps, "Stop after this many steps, of one row each");
  visit("tol", o.tol, "Stop when the mean loss no longer falls by this much");
  visit("patience", o.patience, "Epochs in a row without progress that end a run");
  visit("validation", o.validation,
        "Set this share of the rows aside, and stop when their accuracy no longer rises");
}

template <class MaybeConstOptions, class Visit>
void for_each_kernel_option(MaybeConstOptions& o, Visit visit) {
  visit("kernel", o.kernel, "Kernel of the dual form");
  visit("gamma", o.gamma,
        "Factor of the poly and rbf kernels; unset, it follows the data's spread");
  visit("degree", o.degree, "Degree of the poly kernel");
  visit("coef0", o.coef0, "Constant term of the poly kernel");
}

inline constexpr const char* threads_help = "Most threads to use; 0 means one for each core";

/// These never change a result.
template <class MaybeConstOptions, class Visit>
void for_each_resource_option(MaybeConstOptions& o, Visit visit) {
  visit("cache_mb", o.cache_mb, "Megabytes of kernel rows to keep");
  visit("working_copy", o.working_copy,
        "Train on a copy of the rows, a quarter of their size, where that is faster");
  visit("threads", o.threads, threads_help);
}

/// Those that can change a result, which a model therefore records.
template <class MaybeConstOptions, class Visit>
void for_each_recorded_option(MaybeConstOptions& o, Visit visit) {
  for_each_general_option(o, visit);
  for_each_update_option(o, visit);
  for_each_stopping_option(o, visit);
  for_each_kernel_option(o, visit);
}

template <class MaybeConstOptions, class Visit>
void for_each_option(MaybeConstOptions& o, Visit visit) {
  for_each_recorded_option(o, visit);
  for_each_resource_option(o, visit);
}

}  // namespace rosenblatt
