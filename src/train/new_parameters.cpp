// A few new rows barely move an average over many old ones. That is right for old weights, but a
// new category or class has no old rows. So its weights are trained first, on a sample of the new
// rows, by an averaged perceptron in which the old weights stand still:
//
//   where score[y] - score[rival] <= margin,  the new weights of y gain eta x, and the rival's lose
//   it.
//
// A new class must also learn where it does not belong, and the old rows are gone. Synthetic rows
// stand in for them, drawn feature by feature from the statistics of each old class
// (pseudo-rehearsal: Robins, 1995).
#include "train/new_parameters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/random.hpp"
#include "data/rows.hpp"
#include "linalg/scaled_rows.hpp"
#include "linalg/top_two.hpp"
#include "train/scaling.hpp"

namespace rosenblatt {
namespace {

using Entries = std::vector<std::pair<std::size_t, double>>;

/// Draws rows like the old ones, with independent features.
class SyntheticRows {
 public:
  SyntheticRows(const ColumnStatistics& old, std::uint64_t seed) : old_(old), random_(seed) {}

  /// Appends rows like those of class k, or of all classes if their means are not known.
  void draw(std::size_t k, std::size_t count) {
    const std::size_t features = old_.nonzeros.size();
    std::vector<Entries> rows(count);
    for (std::size_t j = 0; j < features && count > 0; ++j) {
      if (old_.nonzeros[j] == 0) continue;
      const double mean =
          old_.class_means.empty() ? old_.mean_of(j) : old_.class_means[(k * features) + j];
      if (old_.spread[j] > 0 && old_.density(j) > 0.5) {
        const double spread = spread_within_classes(j);
        for (Entries& row : rows) row.emplace_back(j, mean + (spread * normal()));
      } else {
        scatter(rows, j,
                old_.mean[j] == 0 ? old_.density(j) : std::clamp(mean / old_.mean[j], 0.0, 1.0));
      }
    }
    for (const Entries& row : rows) {
      for (const auto& [j, value] : row) {
        indices_.push_back(static_cast<std::int32_t>(j));
        values_.push_back(value);
      }
      starts_.push_back(static_cast<std::int32_t>(values_.size()));
    }
  }

  [[nodiscard]] DataView view() const {
    return CsrView<double, std::int32_t>{values_.data(), indices_.data(), starts_.data(),
                                         starts_.size() - 1, old_.nonzeros.size()};
  }

 private:
  /// Near enough to a standard normal value, from arithmetic alone.
  double normal() {
    double sum = 0;
    for (int draw = 0; draw < 3; ++draw) sum += random_.uniform();
    return (2 * sum) - 3;
  }

  [[nodiscard]] double spread_within_classes(std::size_t j) const {
    const double total = old_.variance_of(j);
    double between = 0;
    for (std::size_t k = 0; k < old_.class_rows.size() && !old_.class_means.empty(); ++k) {
      const double gap = old_.class_means[(k * old_.nonzeros.size()) + j] - old_.mean_of(j);
      between += gap * gap * old_.class_rows[k] / static_cast<double>(old_.rows);
    }
    return std::sqrt(std::max(total - between, total / 50));
  }

  /// Gives this share of the rows a value of feature j, at a cost in proportion.
  void scatter(std::span<Entries> rows, std::size_t j, double share) {
    if (share == 0) return;
    for (double at = random_.uniform() / share, stretch = 0;
         stretch < static_cast<double>(rows.size());) {
      if (at < static_cast<double>(rows.size())) {
        Entries& row = rows[static_cast<std::size_t>(at)];
        if (row.empty() || row.back().first != j)
          row.emplace_back(j, old_.mean[j] + (old_.spread[j] * normal()));
      }
      stretch += 1 / share;
      at = stretch + (random_.uniform() / share);
    }
  }

  const ColumnStatistics& old_;
  Random random_;
  std::vector<double> values_;
  std::vector<std::int32_t> indices_;
  std::vector<std::int32_t> starts_{0};
};

class NewParameters {
 public:
  NewParameters(const Setup& setup, const ColumnStatistics& earlier, const Statistics& latest)
      : setup_(setup), earlier_(earlier), is_new_(setup.hyperplanes()) {
    for (std::size_t k = 0; k < latest.class_rows.size() && setup.classes > 2; ++k) {
      is_new_[k] = latest.class_rows[k] > 0 && earlier.class_rows[k] == 0;
    }
    // One hyperplane between two classes may leave no room for a third, so theirs give way a
    // little.
    const auto old_classes =
        std::ranges::count_if(earlier.class_rows, [](double rows) { return rows > 0; });
    if (has_class() && old_classes == 2 && !earlier.class_means.empty()) old_rate_ = 0.3;
    // A large model goes on from its mean, and a rare word would hardly ever move that.
    if (!has_class() && setup.features * setup.hyperplanes() > most_last_weights)
      most_nonzeros_ = std::min(20.0, static_cast<double>(earlier.rows) / 100);
  }

  [[nodiscard]] bool is_new_feature(std::size_t j) const {
    return earlier_.nonzeros[j] <= most_nonzeros_;
  }

  [[nodiscard]] bool has_class() const { return std::ranges::count(is_new_, true) > 0; }

  /// A row without a label belongs to the old class that the model gives it.
  void add_rows(const DataView& data, std::span<const ClassId> labels, const LinearRule& rule) {
    const Matrix scaled = scaled_rows(data, setup_.transform);
    for (std::size_t i = 0; i < row_count(data); ++i) {
      Row row{.scores = rule.bias};
      double largest = scaled_value_limit;
      for_each_value(scaled.view(), i, [&](std::size_t j, double value) {
        row.entries.emplace_back(j, value);
        if (is_new_feature(j)) row.new_entries.emplace_back(j, value);
        largest = std::max(largest, std::abs(value));
        for (std::size_t k = 0; k < row.scores.size(); ++k)
          row.scores[k] += rule.weights[(k * setup_.features) + j] * value;
      });
      row.label = labels.empty() ? best_old_class(row) : labels[i];
      row.amount =
          setup_.step_size().joint(row.label, setup_.scales() ? scaled_value_limit / largest : 1);
      rows_.push_back(std::move(row));
    }
  }

  /// A new class starts level with the old classes that its rows are now given to.
  void start_classes(LinearRule& rule) {
    const std::size_t features = setup_.features;
    for (std::size_t k = 0; k < is_new_.size(); ++k) {
      if (!is_new_[k]) continue;
      std::vector<double> shares(is_new_.size());
      for (const Row& row : rows_)
        shares[best_old_class(row)] += std::cmp_equal(row.label, k) ? 1 : 0;
      const double count = std::max(1.0, std::accumulate(shares.begin(), shares.end(), 0.0));
      const auto blend = [&](const double* values, std::size_t stride) {
        double sum = 0;
        for (std::size_t old = 0; old < shares.size(); ++old)
          sum += shares[old] * values[old * stride];
        return sum / count;
      };
      for (std::size_t j = 0; j < features; ++j)
        rule.weights[(k * features) + j] = blend(&rule.weights[j], features);
      rule.bias[k] = blend(rule.bias.data(), 1);
      for (Row& row : rows_) row.scores[k] = blend(row.scores.data(), 1);
    }
  }

  /// Returns the mean change to the weights.
  LinearRule train() {
    change_ = {std::vector<double>(is_new_.size() * setup_.features),
               std::vector<double>(is_new_.size())};
    mean_ = change_;
    constexpr std::size_t epochs = 20;
    steps_ = steps_left_ = static_cast<double>(epochs * rows_.size());
    Random random(setup_.options.seed);
    for (std::size_t epoch = 0; epoch < epochs; ++epoch) {
      random.shuffle(std::span(rows_));
      for (const Row& row : rows_) step(row);
    }
    return std::move(mean_);
  }

  /// Takes the new classes and the changes of `train` into a rule.
  void apply(const LinearRule& start, const LinearRule& change, LinearRule& rule) const {
    for (std::size_t k = 0; k < is_new_.size(); ++k) {
      const LinearRule& base = is_new_[k] ? start : rule;
      rule.bias[k] = base.bias[k] + change.bias[k];
      for (std::size_t at = k * setup_.features; at < (k + 1) * setup_.features; ++at)
        rule.weights[at] = base.weights[at] + change.weights[at];
    }
  }

 private:
  struct Row {
    /// Before any change.
    std::vector<double> scores;
    Entries entries;
    Entries new_entries;
    ClassId label = 0;
    double amount = 0;
  };

  [[nodiscard]] ClassId best_old_class(const Row& row) const {
    std::size_t best = 0;
    for (std::size_t k = 1; k < is_new_.size(); ++k) {
      if (!is_new_[k] && (is_new_[best] || row.scores[k] > row.scores[best])) best = k;
    }
    return static_cast<ClassId>(best);
  }

  [[nodiscard]] const Entries& trained_entries(const Row& row, std::size_t k) const {
    return is_new_[k] || old_rate_ > 0 ? row.entries : row.new_entries;
  }

  void step(const Row& row) {
    scores_ = row.scores;
    for (std::size_t k = 0; k < scores_.size(); ++k) {
      scores_[k] += change_.bias[k];
      for (const auto& [j, value] : trained_entries(row, k))
        scores_[k] += change_.weights[(k * setup_.features) + j] * value;
    }
    const auto truth = static_cast<std::size_t>(row.label);
    if (scores_.size() == 1) {
      const double y = sign_of(truth == 1);
      if (y * scores_[0] <= setup_.margin()) update(row, 0, y * row.amount);
    } else if (const TopTwo rivals(scores_, truth);
               scores_[truth] - rivals.first_score <= setup_.margin()) {
      const std::size_t rival = rivals.first;
      // Between two old classes, only ground that has been lost is won back.
      const bool as_before =
          old_rate_ > 0 && !is_new_[truth] && !is_new_[rival] &&
          scores_[truth] - scores_[rival] >= row.scores[truth] - row.scores[rival];
      if (!as_before) {
        update(row, truth, row.amount);
        update(row, rival, -row.amount);
      }
    }
    --steps_left_;
  }

  void update(const Row& row, std::size_t k, double amount) {
    if (!is_new_[k] && old_rate_ > 0) amount *= old_rate_;
    const double lasting = steps_left_ / steps_;
    for (const auto& [j, value] : trained_entries(row, k)) {
      change_.weights[(k * setup_.features) + j] += amount * value;
      mean_.weights[(k * setup_.features) + j] += lasting * amount * value;
    }
    if (!is_new_[k] && old_rate_ == 0) return;
    change_.bias[k] += amount * setup_.intercept_rate();
    mean_.bias[k] += lasting * amount * setup_.intercept_rate();
  }

  const Setup& setup_;
  const ColumnStatistics& earlier_;
  /// For each hyperplane.
  std::vector<bool> is_new_;
  /// The rate at which the old classes learn, if at all.
  double old_rate_ = 0;
  /// A feature is new if it has occurred no more often than this.
  double most_nonzeros_ = 0;
  std::vector<Row> rows_;
  std::vector<double> scores_;
  LinearRule change_;
  LinearRule mean_;
  double steps_ = 0;
  double steps_left_ = 0;
};

}  // namespace

bool learn_new_parameters(Primal::Snapshot& learned, const Setup& setup,
                          const ColumnStatistics& earlier, const Statistics& latest,
                          double steps_per_row) {
  const Statistics::Sample& sample = latest.sample;
  if (earlier.empty() || earlier.rows < least_rows_to_protect || sample.labels.empty())
    return false;
  NewParameters parameters(setup, earlier, latest);
  const auto is_new = [&](std::int32_t j) { return parameters.is_new_feature(j); };
  if (!parameters.has_class() && std::ranges::none_of(sample.indices, is_new)) return false;

  LinearRule start = setup.to_scaled_units(learned.mean);
  parameters.add_rows(sample.view(setup.features), sample.labels, start);
  if (parameters.has_class()) {
    // As many old rows for each new one as there really were, within bounds.
    constexpr double most_rows = 3000;
    const double rate =
        std::min(static_cast<double>(sample.labels.size()) / static_cast<double>(latest.rows),
                 most_rows / static_cast<double>(earlier.rows));
    SyntheticRows synthetic(earlier, setup.options.seed);
    for (std::size_t k = 0; k < setup.classes; ++k) {
      // Without class means, real rows of a class tell far more than synthetic ones.
      if (earlier.class_means.empty() && std::ranges::count(sample.labels, k) > 0) continue;
      synthetic.draw(k, static_cast<std::size_t>(std::ceil(rate * earlier.class_rows[k])));
    }
    parameters.add_rows(synthetic.view(), {}, start);
    parameters.start_classes(start);
    // The mean now speaks for the new rows too, and they may all be of one class.
    bool lacks_class = false;
    for (std::size_t k = 0; k < setup.classes; ++k)
      lacks_class |=
          earlier.class_rows[k] > 0 && (k >= latest.class_rows.size() || latest.class_rows[k] == 0);
    learned.steps = std::max(
        learned.steps, (lacks_class ? 100 : 2) * steps_per_row * static_cast<double>(latest.rows));
  }
  const LinearRule change = parameters.train();
  for (LinearRule* rule : {&learned.last, &learned.mean}) {
    LinearRule scaled = setup.to_scaled_units(std::move(*rule));
    parameters.apply(start, change, scaled);
    *rule = setup.to_input_units(std::move(scaled));
  }
  return true;
}

}  // namespace rosenblatt
