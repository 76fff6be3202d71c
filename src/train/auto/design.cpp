// The recipe of `auto`.
//
// 1. The rows are dealt into folds. Each fold is held out from one copy of all that follows.
// 2. Four perceptrons learn in turn: over the features, over units that test one variable, over
//    units drawn from the mistakes, and over units drawn at random. Each raises its rate from
//    epoch to epoch, and stops when the held-out log loss no longer falls.
// 3. Their held-out scores are blended, unless the first alone is as good.
// 4. The copies are averaged, which leaves one hyperplane over the features and all the units.
#include "train/auto/design.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/elementary.hpp"
#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "model/association/rule.hpp"
#include "train/auto/blend.hpp"
#include "train/auto/groups.hpp"
#include "train/auto/perceptron.hpp"

namespace rosenblatt::association {
namespace {

/// One copy of the training, and the rows that it never learns from.
struct Fold {
  Random random;
  std::vector<RowIndex> training;
  std::vector<RowIndex> held_out;
  HeldOut answers;
  std::vector<std::uint32_t> binnings;
  std::optional<GroupMaker> maker;
  std::vector<Perceptron> parts;
  // What the fold's thread last worked out.
  Perceptron::Counts counts;
  std::vector<double> scores;
  double loss = 0;
  std::vector<Group> groups;
};

/// How a part's rate grows.
struct Rates {
  double first;
  double highest;
};

class Designer {
 public:
  Designer(TrainingRows& sample, const DesignOptions& options)
      : sample_(sample), options_(options), threads_(thread_limit(options.threads)) {
    sample.measure(threads_);
    sample.standardise(threads_);
    deal_folds();
    find_prior();
    bin_variables();
  }

  Design run() {
    add_part([](Fold& /*fold*/) { return Scope{.linear = true}; }, {0.2, 8});
    sample_.numbers = Buffer<double>();
    if (!binnings_.empty()) add_units();
    return finish();
  }

 private:
  template <class Work>
  void for_each_fold(Work work) {
    parallel_for(folds_.size(), threads_,
                 [&](std::size_t f, unsigned /*worker*/) { work(folds_[f]); });
  }

  /// Which of so many equal parts each row falls in. A class's only row falls in none.
  [[nodiscard]] std::vector<std::size_t> deal_rows(std::size_t parts) const {
    std::vector<std::size_t> class_rows(sample_.classes);
    for (const ClassId label : sample_.labels) ++class_rows[label];
    // Each class takes turns on its own, so every part gets its share.
    std::vector<std::size_t> turns(sample_.classes);
    std::iota(turns.begin(), turns.end(), 0);
    std::unordered_map<std::uint64_t, std::size_t> part_of_hash;
    std::vector<std::size_t> part_of_row;
    for (RowIndex i = 0; i < sample_.size(); ++i) {
      const ClassId label = sample_.labels[i];
      std::size_t part = class_rows[label] == 1 ? parts : turns[label]++ % parts;
      if (options_.repeats) part = part_of_hash.try_emplace(sample_.hash(i), part).first->second;
      part_of_row.push_back(part);
    }
    return part_of_row;
  }

  void deal_folds() {
    // Few rows need most of them held out in turn, for the figures to be steady.
    const bool few = sample_.size() < 3000;
    const std::vector<std::size_t> parts = deal_rows(few ? 6 : 10);
    for (std::size_t f = 0; f < (few ? 4U : 2U); ++f) {
      Fold& fold = folds_.emplace_back(Fold{Random(options_.seed, f + 1)});
      for (RowIndex i = 0; i < parts.size(); ++i)
        (parts[i] == f ? fold.held_out : fold.training).push_back(i);
    }
    constexpr std::size_t fewest_rows = 20;
    spares_rows_ =
        sample_.size() >= fewest_rows && std::ranges::none_of(folds_, [](const Fold& fold) {
          return fold.held_out.empty() || fold.training.empty();
        });
    for (Fold& fold : std::span(folds_).first(spares_rows_ ? 0 : folds_.size())) {
      fold.training.resize(sample_.size());
      std::iota(fold.training.begin(), fold.training.end(), 0);
      fold.held_out = fold.training;
    }
    for (Fold& fold : folds_) {
      for (const RowIndex i : fold.held_out) {
        for (HeldOut* rows : {&fold.answers, &held_out_}) {
          rows->labels.push_back(sample_.labels[i]);
          rows->weights.push_back(sample_.weights[i]);
        }
      }
    }
  }

  void find_prior() {
    std::vector<double> totals(sample_.classes, 0.5);
    for (std::size_t i = 0; i < sample_.size(); ++i)
      totals[sample_.labels[i]] += sample_.weights[i];
    if (sample_.hyperplanes == 1) {
      prior_ = {logarithm(totals[1] / totals[0])};
      return;
    }
    const double mean = static_cast<double>(sample_.size()) / static_cast<double>(sample_.classes);
    for (const double total : totals) prior_.push_back(logarithm(total / mean));
  }

  /// The folds share the binnings of numbers. Orders of categories depend on labels, so each fold
  /// has its own.
  void bin_variables() {
    const std::size_t count = sample_.variables.size();
    std::vector<std::vector<Binning>> shared(count);
    parallel_for(count, threads_, [&](std::size_t v, unsigned /*worker*/) {
      if (sample_.variables[v].kind == Kind::number)
        shared[v] = bin_numbers(sample_, static_cast<std::uint32_t>(v));
    });
    const auto add = [&](std::span<const Binning> more, std::span<Fold> users) {
      for (const Binning& binning : more) {
        for (Fold& fold : users)
          fold.binnings.push_back(static_cast<std::uint32_t>(binnings_.size()));
        binnings_.push_back(binning);
      }
    };
    for (std::uint32_t v = 0; v < count; ++v) {
      add(shared[v], folds_);
      if (sample_.variables[v].kind != Kind::category) continue;
      for (Fold& fold : folds_)
        add(order_categories(sample_, v, fold.training, fold.random), {&fold, 1});
    }
    if (std::ranges::any_of(folds_, [](const Fold& fold) { return fold.binnings.empty(); }))
      binnings_.clear();
    levels_.resize(binnings_.size(), sample_.size());
    parallel_for(binnings_.size(), threads_, [&](std::size_t b, unsigned /*worker*/) {
      levels_.fill(b, binnings_[b], sample_.cells);
    });
  }

  void add_units() {
    add_part(
        [&](Fold& fold) {
          fold.maker.emplace(sample_, binnings_, levels_, fold.binnings, fold.training,
                             fold.random);
          return Scope{.groups = fold.maker->additive()};
        },
        {0.3, 4});

    // A group should have fewer units than there are rows, and its weights should fit in a cache.
    const int by_rows = static_cast<int>(std::bit_width(sample_.size())) - 2;
    const int by_classes = 14 - static_cast<int>(std::bit_width(sample_.hyperplanes));
    const std::size_t deepest =
        std::clamp<int>(std::min(by_rows, by_classes), 2, AssociationRule::most_tests);
    const auto from = [deepest](std::size_t least) {
      return Depths{std::min(least, deepest), deepest};
    };
    // Several classes have more boundaries to draw.
    const std::size_t groups = (sample_.hyperplanes == 1 ? 320 : 800) / folds_.size();
    const bool few = folds_.size() > 2;
    add_part(
        [&](Fold& fold) {
          fold.maker->weigh_variables(fold.parts.back().groups(1));
          return Scope{.groups =
                           fold.maker->from_mistakes(groups * 7 / 10, from(few ? 4 : 6), prior_)};
        },
        {0.4, 6});
    if (least_loss_ < negligible_loss) return;
    add_part(
        [&](Fold& fold) {
          return Scope{.groups = fold.maker->at_random(groups * 3 / 10, from(few ? 5 : 7))};
        },
        {0.6, 12});
  }

  /// Trains one more perceptron in each fold. The folds go in step, so that all their held-out
  /// rows decide when to stop.
  template <class MakeScope>
  void add_part(MakeScope make_scope, Rates rates) {
    for_each_fold(
        [&](Fold& fold) { fold.parts.emplace_back(sample_, levels_, make_scope(fold), prior_); });
    std::vector<double>& kept_scores = scores_.emplace_back();
    least_loss_ = std::numeric_limits<double>::infinity();
    constexpr int most_epochs = 10;
    constexpr double least_fall = 0.005;
    bool falling = true;
    for (int epoch = 0; epoch < most_epochs && falling; ++epoch) {
      const double rate = std::min(std::ldexp(rates.first, epoch), rates.highest);
      for_each_fold([&](Fold& fold) {
        fold.counts = fold.parts.back().epoch(fold.training, rate, fold.random);
        fold.scores = fold.parts.back().scores(fold.held_out);
        fold.loss = fold.answers.log_loss(fold.scores);
      });
      Pass total;
      for (const Fold& fold : folds_) {
        total.steps += fold.counts.steps;
        total.updates += fold.counts.updates;
        total.loss += fold.loss / static_cast<double>(held_out_.labels.size());
      }
      if (!std::isfinite(total.loss)) throw NotFinite{};
      options_.on_epoch(total);
      falling = total.loss < least_loss_ * (1 - least_fall) && total.loss > negligible_loss;
      if (total.loss >= least_loss_) break;
      least_loss_ = total.loss;
      kept_scores.clear();
      for (const Fold& fold : folds_)
        kept_scores.insert(kept_scores.end(), fold.scores.begin(), fold.scores.end());
      for_each_fold([](Fold& fold) { fold.parts.back().keep(); });
    }
    for (Fold& fold : folds_) fold.parts.back().finish();
  }

  Design finish() {
    Blend blend(scores_, held_out_, prior_);
    std::vector<double> scores = blend.scores(scores_);
    const auto linear_scores = std::span(scores_).first(1);
    Blend linear(linear_scores, held_out_, prior_);
    // Each further factor would win about this much log loss by chance alone.
    const double by_chance = spares_rows_ ? 0.7 * static_cast<double>(scores_.size() - 1) : 0.5;
    if (std::vector<double> alone = linear.scores(linear_scores);
        held_out_.log_loss(alone) <= held_out_.log_loss(scores) + by_chance) {
      blend = std::move(linear);
      scores = std::move(alone);
    }

    AssociationRule rule{
        .variables = sample_.variables, .binnings = std::move(binnings_), .rows = sample_.size()};
    rule.weights.resize(sample_.hyperplanes * sample_.features);
    for (std::size_t k = 0; k < sample_.hyperplanes; ++k) rule.bias.push_back(blend.bias(k));
    for (std::size_t q = 0; q < blend.factors.size(); ++q) {
      const double factor = blend.factors[q] / static_cast<double>(folds_.size());
      if (factor == 0) continue;
      for_each_fold([&](Fold& fold) { fold.groups = fold.parts[q].groups(factor); });
      for (Fold& fold : folds_) {
        fold.parts[q].add_linear_part(factor, rule);
        std::ranges::move(fold.groups, std::back_inserter(rule.groups));
      }
    }
    measure_effects(rule, sample_, levels_, 1, threads_);
    if (rule.groups.empty()) free_bounds(rule);
    prune(rule);
    if (!spares_rows_) return {std::move(rule)};
    return {std::move(rule), {std::move(held_out_.labels), std::move(scores)}};
  }

  /// Makes the rule a true hyperplane, but for the variables whose bounds held a row back.
  void free_bounds(AssociationRule& rule) const {
    for (std::size_t v = 0; v < rule.variables.size(); ++v) {
      Variable& variable = rule.variables[v];
      const auto held = [&](double x) { return x < variable.low || x > variable.high; };
      if (std::ranges::any_of(sample_.cells.column(v), held)) continue;
      variable.low = -Variable::unbounded;
      variable.high = Variable::unbounded;
    }
  }

  static constexpr double negligible_loss = 1e-3;

  TrainingRows& sample_;
  const DesignOptions& options_;
  unsigned threads_;
  std::vector<Fold> folds_;
  /// If not, every fold learns from all rows, and is judged on them too.
  bool spares_rows_ = true;
  /// The scores of a model that knows only how common each class is.
  std::vector<double> prior_;
  std::vector<Binning> binnings_;
  Levels levels_;
  /// The folds' held-out rows, end to end, and each part's scores for them.
  HeldOut held_out_;
  std::vector<std::vector<double>> scores_;
  /// The latest part's held-out log loss.
  double least_loss_ = 0;
};

}  // namespace

Design design(TrainingRows& sample, const DesignOptions& options) {
  return Designer(sample, options).run();
}

}  // namespace rosenblatt::association
