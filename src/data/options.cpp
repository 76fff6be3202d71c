// The options' names, defaults and ranges.
#include "rosenblatt/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

using Names = std::span<const std::string_view>;

void require(bool holds, std::string_view message) {
  if (!holds) throw OptionError(std::string(message));
}

void require_value(bool holds, std::string_view option, std::string_view rule, double value) {
  if (holds && std::isfinite(value)) return;
  throw OptionError(fmt::format("{} must be {}, not {}", option_name(option), rule, value));
}

void require_positive(std::optional<std::uint64_t> count, std::string_view option) {
  if (count == 0U) throw OptionError(option_name(option) + " must be at least 1");
}

void check_ranges(const Options& o) {
  constexpr std::string_view positive = "a finite number above 0";
  constexpr std::string_view not_negative = "a finite number, 0 or more";
  require_value(o.eta > 0, "eta", positive, o.eta);
  require_value(o.intercept_rate >= 0, "intercept_rate", not_negative, o.intercept_rate);
  require_value(o.gamma.value_or(1) > 0, "gamma", positive, o.gamma.value_or(1));
  require_value(o.margin.value_or(0) >= 0, "margin", not_negative, o.margin.value_or(0));
  require_value(o.tol.value_or(0) >= 0, "tol", not_negative, o.tol.value_or(0));
  require_value(o.alpha >= 0, "alpha", not_negative, o.alpha);
  require_value(true, "coef0", "a finite number", o.coef0);
  require_value(o.l1_ratio >= 0 && o.l1_ratio <= 1, "l1_ratio", "between 0 and 1", o.l1_ratio);
  require_value(o.validation >= 0 && o.validation < 1, "validation", "at least 0 and below 1",
                o.validation);
  for (const double weight : o.class_weights) {
    if (weight >= 0 && std::isfinite(weight)) continue;
    throw OptionError(
        fmt::format("a class weight must be finite and not negative, not {}", weight));
  }
  require(o.class_weights.empty() || std::ranges::max(o.class_weights) > 0,
          "every class weight is 0, so there is nothing to learn from");
  require_positive(o.epochs, "epochs");
  require_positive(o.max_epochs, "max_epochs");
  require_positive(o.max_updates, "max_updates");
  require_positive(o.max_steps, "max_steps");
  require_positive(o.patience, "patience");
  require_value(o.degree >= 1 && o.degree <= 1000, "degree", "between 1 and 1000",
                static_cast<double>(o.degree));
}

void check_combinations(const Options& o) {
  if (const auto name = o.algorithm == Algorithm::automatic ? o.first_tuned() : std::nullopt) {
    throw OptionError(fmt::format("auto has nothing to tune, and takes no {}; to set it, choose {}",
                                  option_name(*name), option_with("algorithm", "averaged")));
  }
  require(!o.balanced || o.class_weights.empty(),
          "choose either balanced classes or class weights, not both");
  if (o.epochs && (o.max_epochs || o.tol || o.validation > 0)) {
    throw OptionError(
        fmt::format("{} fixes the number of epochs; use {} alone to cap a stopping rule",
                    option_name("epochs"), option_name("max_epochs")));
  }
  require(is_online(o.algorithm) || o.penalty == Penalty::none,
          "only the plain and averaged perceptrons take a penalty");
  if (o.algorithm == Algorithm::pocket || o.algorithm == Algorithm::voted) {
    require(!o.average, "the pocket and voted perceptrons take the place of averaging");
    require(o.multiclass == Multiclass::ovr,
            "the pocket and voted perceptrons train each class against the rest (ovr)");
  }
}

}  // namespace

Names names(Algorithm /*type*/) {
  static constexpr auto all = std::to_array<std::string_view>(
      {"averaged", "plain", "pocket", "voted", "kernel", "max-margin", "auto"});
  return all;
}

Names names(Order /*type*/) {
  static constexpr auto all =
      std::to_array<std::string_view>({"shuffle", "cyclic", "restart", "random"});
  return all;
}

Names names(Multiclass /*type*/) {
  static constexpr auto all = std::to_array<std::string_view>({"ovr", "joint"});
  return all;
}

Names names(Penalty /*type*/) {
  static constexpr auto all = std::to_array<std::string_view>({"none", "l2", "l1", "elasticnet"});
  return all;
}

Names names(Kernel /*type*/) {
  static constexpr auto all =
      std::to_array<std::string_view>({"linear", "poly", "rbf", "precomputed"});
  return all;
}

Names names(StopReason /*type*/) {
  static constexpr auto all =
      std::to_array<std::string_view>({"converged", "plateau", "cycle", "validation", "max_epochs",
                                       "max_updates", "max_steps", "interrupted"});
  return all;
}

Names names(FeatureGroup::Kind /*type*/) {
  static constexpr auto all = std::to_array<std::string_view>({"number", "category", "text"});
  return all;
}

std::size_t choose(std::string_view option, std::string_view name, Names choices) {
  const auto found = std::ranges::find(choices, name);
  if (found == choices.end()) {
    throw OptionError(
        fmt::format("{} must be one of {}, not {:?}", option, fmt::join(choices, ", "), name));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

Options Options::defaults(Algorithm algorithm) {
  Options options;
  options.algorithm = algorithm;
  if (algorithm == Algorithm::averaged || algorithm == Algorithm::kernel ||
      algorithm == Algorithm::automatic)
    return options;
  options.margin = 0;
  options.average = false;
  options.scale = false;
  options.multiclass = Multiclass::ovr;
  return options;
}

std::optional<std::string_view> Options::first_tuned() const {
  const auto for_each = [](const Options& options, auto visit) {
    for_each_update_option(options, visit);
    for_each_stopping_option(options, visit);
    for_each_kernel_option(options, visit);
  };
  const Options usual = defaults(algorithm);
  std::vector<const void*> usual_values;
  for_each(usual, [&](auto /*name*/, const auto& value, auto /*help*/) {
    usual_values.push_back(&value);
  });
  std::optional<std::string_view> found;
  auto usual_value = usual_values.begin();
  for_each(*this, [&]<class T>(std::string_view name, const T& value, auto /*help*/) {
    if (value != *static_cast<const T*>(*usual_value++) && !found) found = name;
  });
  return found;
}

void Options::check() const {
  check_ranges(*this);
  check_combinations(*this);
}

}  // namespace rosenblatt
