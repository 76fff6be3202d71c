// Trains or gathers statistics on rows as they are parsed, and checks at the end that this was
// valid.
#include "workflow/stream/early_epoch.hpp"

#include <algorithm>
#include <utility>

#include "base/buffer.hpp"
#include "rosenblatt/error.hpp"
#include "train/statistics.hpp"

namespace rosenblatt {

namespace {

/// Larger indices may turn out to be few, and would have taken much memory for nothing.
constexpr std::size_t most_early_features = std::size_t{1} << 21U;

bool needs_statistics(Options options) {
  options.class_weights.clear();
  return Trainer(1, 2, options).needs_statistics();
}

}  // namespace

EarlyEpoch::EarlyEpoch(const Recipe& recipe)
    : options_(recipe.options),
      holds_(options_.order == Order::cyclic && options_.penalty == Penalty::none &&
             recipe.from == nullptr && !recipe.start && recipe.class_weights.empty() &&
             options_.class_weights.empty() && !needs_statistics(options_)) {}

void EarlyEpoch::take(const ParsedBatch& batch) {
  if (!holds_ || batch.rows() == 0) return;
  const std::optional<Provisional> rows = batch.provisional();
  try {
    holds_ = rows && learn(*rows);
  } catch (const DataError&) {
    // If the guess was not to blame, the real epoch meets the fault again.
    holds_ = false;
  }
  if (!holds_) trainer_.reset();
}

bool EarlyEpoch::learn(Provisional rows) {
  // Indices this large may turn out to be few, and then they are renumbered.
  constexpr std::size_t most_weights = std::size_t{1} << 26U;
  const std::size_t classes = rows.spellings.size();
  const std::size_t width = std::max(features_, column_count(rows.view));
  if (classes < 2 || width == 0 || width * hyperplane_count(classes) > most_weights) return false;
  if (!trainer_) {
    const std::vector<std::size_t> order = class_order(rows.spellings);
    class_of_spelling_.resize(classes);
    for (std::size_t k = 0; k < classes; ++k)
      class_of_spelling_[order[k]] = static_cast<ClassId>(k);
    trainer_.emplace(width, classes, options_);
  } else if (classes != class_of_spelling_.size()) {
    return false;
  } else if (width > features_) {
    trainer_->widen(width);
  }
  features_ = width;
  std::visit([width](auto& view) { view.columns = width; }, rows.view);
  labels_.resize(rows.labels.size());
  std::ranges::transform(rows.labels, labels_.begin(),
                         [this](ClassId id) { return class_of_spelling_[id]; });
  running_ = running_ && trainer_->learn({rows.view, labels_, rows.weights});
  return true;
}

std::optional<Trainer> EarlyEpoch::finish(const Scanner& scan) {
  const bool right = holds_ && trainer_ && scan.encodes_as_parsed() &&
                     scan.notes().features == features_ &&
                     std::ranges::equal(scan.class_of_spelling(), class_of_spelling_);
  if (!right) trainer_.reset();
  return std::move(trainer_);
}

EarlyStatistics::EarlyStatistics(const Options& options) {
  if (needs_statistics(options)) statistics_.emplace();
}

void EarlyStatistics::take(const ParsedBatch& batch) {
  if (!statistics_) return;
  const std::optional<Provisional> rows = batch.provisional();
  if (rows && column_count(rows->view) <= most_early_features) {
    // Later rows are seldom twice as wide, so the sums need not move.
    if (statistics_->features.empty())
      reserve_in_huge_pages(statistics_->features, 2 * column_count(rows->view));
    add_checked(*statistics_, {rows->view, rows->labels, rows->weights}, 1);
  } else {
    statistics_.reset();
  }
}

std::optional<Statistics> EarlyStatistics::finish(const Scanner& scan) {
  if (!statistics_ || !scan.encodes_as_parsed() ||
      statistics_->features.size() != scan.notes().features) {
    return std::nullopt;
  }
  statistics_->renumber_classes(scan.class_of_spelling(), scan.classes().size());
  return std::move(statistics_);
}

}  // namespace rosenblatt
