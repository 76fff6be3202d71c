// Describes each algorithm and kind of rule in a few words.
#include "model_words.hpp"

#include <algorithm>

#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt::cli {
namespace {

std::string describe(const LinearRule& rule) {
  constexpr std::size_t most_shown = 6;
  if (rule.bias.size() == 1 && rule.weights.size() <= most_shown) {
    std::vector<std::string> weights;
    weights.reserve(rule.weights.size());
    for (const double weight : rule.weights) weights.push_back(short_number(weight));
    return "w = (" + listed(weights) + "), b = " + short_number(rule.bias[0]);
  }
  const auto zeros = static_cast<std::size_t>(std::ranges::count(rule.weights, 0.0));
  return counted(rule.bias.size(), "hyperplane") + " with " +
         counted(rule.weights.size() - zeros, "non-zero weight");
}

std::string describe(const SparseRule& rule) {
  const auto zeros = static_cast<std::size_t>(std::ranges::count(rule.weights(), 0.0));
  return counted(rule.bias.size(), "hyperplane") + " with " +
         counted(rule.weights().size() - zeros, "non-zero weight");
}

std::string describe(const AssociationRule& rule) {
  if (rule.groups.empty()) return "linear, since association units were no better on held-out rows";
  return counted(rule.bias.size(), "hyperplane") + " over the features and " +
         counted(rule.groups.size(), "group") + " of association units";
}

std::string describe(const KernelRule& rule) {
  return counted(rule.support_rows.size(), "support row");
}

std::string describe(const VotedRule& rule) {
  std::size_t voters = 0;
  for (const auto& votes : rule.votes) voters += votes.size();
  return counted(voters, "voting hyperplane") + " from " +
         counted(row_count(rule.support.view()), "support row");
}

}  // namespace

std::string describe_algorithm(const Model& model) {
  const Algorithm algorithm = model.options.algorithm;
  std::string text(name_of(algorithm));
  text += algorithm == Algorithm::max_margin ? " classifier" : " perceptron";
  std::vector<std::string> details;
  if (const auto* dual = std::get_if<KernelRule>(&model.rule)) {
    const bool poly = dual->kernel == Kernel::poly;
    details.emplace_back(name_of(dual->kernel));
    if (poly) details.push_back("degree " + std::to_string(dual->degree));
    if (poly || dual->kernel == Kernel::rbf)
      details.push_back("gamma " + short_number(dual->gamma));
  }
  if (model.classes.size() > 2) {
    details.emplace_back(model.options.multiclass == Multiclass::joint
                             ? "all classes jointly"
                             : "each class against the rest");
  }
  if (model.options.penalty != Penalty::none) {
    details.push_back(std::string(name_of(model.options.penalty)) + " penalty");
  }
  return details.empty() ? text : text + " (" + listed(details) + ')';
}

std::string describe_threshold(const Model& model) {
  return "'" + shorten(model.classes[1], 40) + "' is predicted from a probability of " +
         short_number(model.threshold.value_or(0.5)) + " up";
}

std::string describe_rule(const Model& model) {
  std::string text = std::visit([](const auto& rule) { return describe(rule); }, model.rule);
  if (model.margins.size() == 1) {
    text += "; margin " + short_number(model.margins[0].margin) + ", " +
            counted(model.margins[0].support_rows.size(), "support row");
  }
  return text;
}

}  // namespace rosenblatt::cli
