// Evaluation on files, and stratified k-fold cross-validation.
#include <algorithm>
#include <utility>

#include "rosenblatt/error.hpp"
#include "rosenblatt/evaluate.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt {

ReadOptions batched_for(const Model& model, ReadOptions options) {
  // Support rows are laid out anew for each call.
  constexpr std::size_t with_support_rows = std::size_t{2} << 20U;
  if (std::holds_alternative<KernelRule>(model.rule) ||
      std::holds_alternative<VotedRule>(model.rule)) {
    options.chunk_bytes = std::max(options.chunk_bytes, with_support_rows);
  }
  return options;
}

Evaluation evaluate(const Model& model, const Files& files, const ReadOptions& options,
                    Observer* observer) {
  Metrics metrics;
  const auto count = [&](const Encoded& batch) {
    metrics.add(model, {batch.features.view(), batch.labels}, options.threads);
  };
  Applied applied =
      read_for_model(model, files, batched_for(model, options), LabelUse::require, count, observer);
  if (metrics.confusion.rows() == 0) {
    throw DataError("there is no row with a label to evaluate on", {files.front()});
  }
  std::vector<std::string> lines = remarks(applied.notes);
  const auto unknown = std::span(applied.classes).subspan(model.classes.size());
  if (!unknown.empty()) {
    lines.push_back("rows of classes that the model lacks count as mistakes: " +
                    terminal_safe(listed(unknown)));
  }
  return {std::move(metrics), std::move(applied.classes), std::move(lines)};
}

CrossValidation cross_validate(
    const Table& table, std::size_t folds, std::uint64_t seed,
    const std::function<Model(const Dataset&, std::span<const RowIndex>)>& fit, unsigned threads) {
  const std::vector<ClassId>& labels = table.labels().ids;
  const std::vector<std::uint32_t> fold_of = stratified_folds(labels, folds, seed);
  CrossValidation result;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    Split split;
    for (RowIndex row = 0; row < labels.size(); ++row) {
      (fold_of[row] == fold ? split.held_out : split.training).push_back(row);
    }
    const Dataset data = table.encode(split.training);
    const std::uint64_t correct_before = result.confusion.correct();
    result.add(fit(data, split.training),
               {.data = data.features.view(), .labels = labels, .subset = split.held_out}, threads);
    result.fold_accuracies.push_back(
        static_cast<double>(result.confusion.correct() - correct_before) /
        static_cast<double>(split.held_out.size()));
  }
  return result;
}

}  // namespace rosenblatt
