// The hard-margin support vector machine as a model.
//
//   minimise |w|^2 subject to y (w . x + b) >= 1 for every row
#include "separability/max_margin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "rosenblatt/text_table.hpp"
#include "separability/multiclass.hpp"

namespace rosenblatt {
namespace {

/// The hyperplane is fixed by the data, so an option that would change it is a mistake.
void refuse_other_options(const Options& options) {
  const auto refuse = [](std::string_view name) {
    throw OptionError(
        fmt::format("{} has no meaning for max-margin, whose hyperplane depends on the rows alone",
                    option_name(name)));
  };
  if (!options.class_weights.empty()) refuse("class_weights");
  if (options.balanced) refuse("balanced");
  if (const auto name = options.first_tuned()) refuse(*name);
}

std::string sides(std::span<const std::string> classes, ClassId positive) {
  if (classes.size() == 2) return fmt::format("'{}' from '{}'", classes[1], classes[0]);
  return fmt::format("'{}' from the other classes", classes[static_cast<std::size_t>(positive)]);
}

std::string why_inseparable(std::span<const std::string> classes, ClassId positive,
                            const Separability& evidence,
                            std::span<const std::size_t> row_numbers) {
  std::vector<std::string> rows;
  rows.reserve(evidence.witness.size());
  for (std::size_t at = 0; at < evidence.witness.size(); ++at) {
    rows.push_back(
        std::to_string(at < row_numbers.size() ? row_numbers[at] : evidence.witness[at].row));
  }
  const std::string reason =
      evidence.identical_rows
          ? fmt::format("rows {} and {} are identical but for their labels", rows[0], rows[1])
          : fmt::format("the convex hulls share a point, a weighted mean of rows {}",
                        listed(rows, 12));
  return fmt::format(
      "the data is not separable: no hyperplane splits {}, as {}. max-margin needs separable "
      "data; the averaged perceptron does not",
      sides(classes, positive), reason);
}

}  // namespace

NotSeparable::NotSeparable(std::vector<std::string> classes, ClassId positive,
                           Separability evidence)
    : DataError(why_inseparable(classes, positive, evidence, {})),
      positive_(positive),
      details_(std::make_shared<Details>(Details{std::move(classes), std::move(evidence)})) {}

std::string NotSeparable::describe(std::span<const std::size_t> row_numbers) const {
  return why_inseparable(details_->classes, positive_, details_->evidence, row_numbers);
}

Trained train_max_margin(const Examples& examples, std::vector<std::string> classes,
                         const Options& options, Observer* observer) {
  refuse_other_options(options);
  const hulls::Budget budget({.threads = options.threads}, observer);
  const hulls::PointSet points(examples, classes.size(), budget);

  const std::size_t planes = hyperplane_count(classes.size());
  std::vector<Separability> results(planes);
  if (planes == 1) {
    results[0] = judge({.points = points}, hulls::Detail::margin, budget);
  } else {
    results = judge_against_rest(points, planes, hulls::Detail::margin, budget);
  }

  LinearRule rule;
  std::vector<WidestMargin> margins;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    Separability& result = results[plane];
    if (result.verdict == Verdict::not_separable) {
      throw NotSeparable(std::move(classes), positive_class(plane, planes), std::move(result));
    }
    if (result.limit != Limit::none) {
      throw DataError(fmt::format(
          "the search for the widest margin that splits {} reached its limit of {}; the margin is "
          "at most {:.6g}. The averaged perceptron has no such limit",
          sides(classes, positive_class(plane, planes)), name_of(result.limit),
          result.margin_upper_bound));
    }
    rule.weights.insert(rule.weights.end(), result.weights.begin(), result.weights.end());
    rule.bias.push_back(result.bias);
    margins.push_back({result.margin, std::move(result.support_rows)});
  }
  return {.model = {.options = options,
                    .classes = std::move(classes),
                    .features = points.columns(),
                    .rule = std::move(rule),
                    .margins = std::move(margins)},
          .report = {.stop_reason = StopReason::converged}};
}

}  // namespace rosenblatt
