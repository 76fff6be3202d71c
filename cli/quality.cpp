// Puts a model's metrics into words, tables and JSON.
#include "quality.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt::cli {
namespace {

std::string class_name(std::span<const std::string> classes, ClassId id) {
  return "'" + terminal_safe(shorten(classes[id], 40)) + "'";
}

/// Of two classes, the one whose precision and recall matter.
ClassId rarer_of_two(const Confusion& confusion) {
  return confusion.rows(0) < confusion.rows(1) && confusion.rows(0) > 0 ? 0 : 1;
}

/// Thresholds on the positive class's probability, the one in force among them, with the rarer
/// class's rows counted as the positives.
std::vector<OperatingPoint> operating_points(const Model& model, const Evaluation& result) {
  if (model.classes.size() != 2 || !result.has_probabilities()) return {};
  std::vector<OperatingPoint> points = result.other_thresholds(1);
  const double in_force = model.threshold.value_or(0.5);
  std::erase_if(points, [&](const OperatingPoint& point) { return point.threshold == in_force; });
  const Confusion& confusion = result.confusion;
  points.push_back({in_force, confusion.count(1, 1), confusion.count(0, 1), confusion.count(1, 0),
                    confusion.count(0, 0)});
  std::ranges::sort(points, {}, &OperatingPoint::threshold);
  if (rarer_of_two(confusion) == 1) return points;
  for (OperatingPoint& point : points) {
    std::swap(point.true_positives, point.true_negatives);
    std::swap(point.false_positives, point.false_negatives);
  }
  return points;
}

}  // namespace

std::optional<std::string> one_class_warning(const Model& model, const Confusion& confusion,
                                             std::span<const std::string> classes) {
  const std::optional<ClassId> only = confusion.only_prediction();
  if (!only) return std::nullopt;
  const bool has_threshold = model.calibration && model.classes.size() == 2;
  return fmt::format(
      "the model predicts only one class, {}, and so misses all {} of {}; {}",
      class_name(classes, *only), counted(confusion.rows() - confusion.rows(*only), "row"),
      classes.size() == 2 ? class_name(classes, 1 - *only) : "the others",
      has_threshold ? fmt::format("try a {} --threshold", *only == 0 ? "lower" : "higher")
      : model.options.balanced ? "its columns may not tell the classes apart"
                               : "try training with --balanced");
}

std::vector<std::string> quality_lines(const Evaluation& result) {
  const Confusion& confusion = result.confusion;
  std::string overall = "balanced accuracy " + percent(confusion.balanced_accuracy());
  if (const auto auc = result.auc()) overall += fmt::format(", AUC {:.4f}", *auc);
  if (const auto loss = result.log_loss()) overall += fmt::format(", log loss {:.4f}", *loss);
  const ClassId rare = confusion.minority();
  return {overall,
          fmt::format("{} class {} ({}): precision {}, recall {}",
                      result.classes.size() == 2 ? "rarer" : "rarest",
                      class_name(result.classes, rare), counted(confusion.rows(rare), "row"),
                      percent(confusion.precision(rare)), percent(confusion.recall(rare)))};
}

std::string threshold_table(const Model& model, const Evaluation& result) {
  const std::vector<OperatingPoint> points = operating_points(model, result);
  if (points.empty()) return {};
  TextTable table("lr", 2);
  table.add({"threshold", "found", "missed", "false alarms", "precision", "recall", "accuracy"});
  for (const OperatingPoint& point : points) {
    const bool in_force = point.threshold == model.threshold.value_or(0.5);
    const bool answered = point.true_positives + point.false_positives > 0;
    table.add({short_number(point.threshold) + (in_force ? " (in use)" : ""),
               grouped(point.true_positives), grouped(point.false_negatives),
               grouped(point.false_positives), answered ? percent(point.precision()) : "-",
               percent(point.recall()), percent(point.accuracy())});
  }
  return fmt::format(
      "Rows of {} by --threshold, the least probability at which {} is predicted:\n{}",
      class_name(result.classes, rarer_of_two(result.confusion)), class_name(result.classes, 1),
      table.take_text());
}

void write_quality(JsonWriter& json, const std::string& prefix, const Model& model,
                   const Evaluation& result) {
  const Confusion& confusion = result.confusion;
  json.member(prefix + "balanced_accuracy", confusion.balanced_accuracy());
  json.member(prefix + "auc", result.auc());
  if (result.has_probabilities()) json.member(prefix + "log_loss", result.log_loss());
  const ClassId rare = confusion.minority();
  json.member(prefix + "rare_class", result.classes[rare]);
  json.member(prefix + "rare_precision", confusion.precision(rare));
  json.member(prefix + "rare_recall", confusion.recall(rare));
  const std::vector<OperatingPoint> points = operating_points(model, result);
  if (points.empty()) return;
  json.key(prefix + "thresholds").begin_array();
  for (const OperatingPoint& point : points) {
    json.begin_object().member("threshold", point.threshold).member("precision", point.precision());
    json.member("recall", point.recall()).member("accuracy", point.accuracy()).end_object();
  }
  json.end_array();
}

}  // namespace rosenblatt::cli
