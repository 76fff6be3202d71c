// Lists the members of a trainer's state, for saving and loading it as bytes.
#include "base/sealed_bytes.hpp"
#include "rosenblatt/error.hpp"
#include "train/state.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view tag = "rosenblatt trainer " ROSENBLATT_VERSION "\n";

struct TrainerMembers {
  static void list(auto& archive, EpochCounts& counts) {
    archive(counts.updates, counts.loss, counts.active);
  }
  static void list(auto& archive, FeatureGroup& g) { archive(g.kind, g.first, g.count); }
  static void list(auto& archive, ColumnStatistics& s) {
    archive(s.rows, s.class_rows, s.nonzeros, s.mean, s.spread, s.class_means);
  }
  static void list(auto& archive, Statistics& s) {
    Statistics::Sample& sample = s.sample;
    archive(s.rows, s.class_rows, s.features, sample.seed, sample.least_rank, sample.ranks,
            sample.labels, sample.values, sample.indices, sample.starts);
  }
  static void list(auto& archive, Trainer::State::Readiness& c) {
    archive(c.done, c.has_weights, c.restored, c.due);
  }
  static void list(auto& archive, Pass& p) {
    archive(p.steps, p.updates, p.loss, p.validation_accuracy);
  }

  static void list(auto& archive, association::Variable& v) {
    archive(v.kind, v.first, v.count, v.low, v.high, v.mean, v.spread);
  }
  static void list(auto& archive, association::Binning& b) {
    archive(b.variable, b.cuts, b.levels, b.blank);
  }
  static void list(auto& archive, association::Test& t) { archive(t.binning, t.level); }
  static void list(auto& archive, association::Group& g) { archive(g.tests, g.weights, g.rows); }
  static void list(auto& archive, AssociationRule& r) {
    archive(r.variables, r.weights, r.bias, r.binnings, r.groups, r.effect_means,
            r.effect_variances, r.rows);
  }
  static void list(auto& archive, association::LinearCalibration& c) { archive(c.slope, c.shift); }
  static void list(auto& archive, association::Recalibration& r) {
    archive(r.rows, r.doubtful, r.due, r.hashes, r.unseen.labels, r.unseen.weights, r.scores);
  }
  static void list(auto& archive, association::UnitTrainer& u) {
    archive(u.design.rule, u.earlier, u.designed_rows, u.fixed, u.new_features, u.new_classes);
    archive(u.kept.values, u.kept.indices, u.kept.starts, u.kept.labels, u.kept.weights);
  }

  static void list(auto& archive, Options& options) {
    archive(options.algorithm, options.class_weights, options.feature_groups);
    for_each_option(options, [&](auto /*name*/, auto& value, auto /*help*/) { archive(value); });
  }

  /// All but the three values that construct a state.
  static void list(auto& archive, Trainer::State& state) {
    Setup& setup = state.setup;
    archive(setup.transform.limit, setup.margin_factor, setup.eta_share, setup.text_length,
            setup.has_chosen_text_length, setup.scaling.shift, setup.scaling.factor,
            setup.mean_square_norm, setup.total_variance, setup.balanced_weights);
    Weights& w = state.primal("be saved in training").weights;
    archive(w.layout, w.hyperplanes, w.stored, w.average_offset, w.l1_applied, w.clipped_until);
    std::vector<double> sparse = w.sparse ? w.sparse->to_numbers() : std::vector<double>();
    archive(sparse);
    // Only in loading can the saved weights differ from those at hand.
    if (w.sparse && !w.stored.empty()) w.sparse.reset();
    if (w.stored.empty() && !w.sparse)
      w.sparse.emplace(w.features, w.hyperplanes.size(), w.averaged, 1);
    if (w.sparse && w.sparse->capacity() == 0) w.sparse->set_numbers(sparse);
    Report& r = state.report;
    archive(state.units, state.odds, state.recalibration, r.held_out.labels, r.held_out.scores);
    archive(r.stop_reason, r.epochs, r.steps, r.updates, r.cycle_updates, r.margin, r.separable,
            r.history);
    Stopping& s = state.stopping;
    archive(s.mistakes, s.validation_error, s.losses, s.cycles.saved, s.cycles.updates_when_saved,
            s.cycles.notes_since_saved, s.cycles.interval, s.gave_up, s.overlap, s.separable,
            s.partitions, s.last_round, s.check.phase, s.check.most_rows, s.check.complete,
            s.check.values, s.check.labels);
    archive(state.position, state.epoch_counts, state.most_updates, state.readiness, state.earlier,
            state.recent);
  }
};

}  // namespace

std::string Trainer::save() const {
  return seal<TrainerMembers>(tag, [this](auto& archive) {
    archive(state_->setup.features, state_->setup.classes, state_->setup.options, *state_);
  });
}

Trainer Trainer::load(std::string_view bytes) {
  std::unique_ptr<State> state;
  const bool sound = unseal<TrainerMembers>(tag, bytes, [&state](auto& archive) {
    std::size_t features = 0;
    std::size_t classes = 0;
    Options options;
    archive(features, classes, options);
    state = std::make_unique<State>(Setup(features, classes, options));
    archive(*state);
  });
  if (!sound) throw DataError("the trainer's state is damaged, or was saved by another release");
  const double limit = state->setup.transform.limit;
  state->setup.transform = simd::Transform(state->setup.scaling);
  state->setup.transform.limit = limit;
  return Trainer(std::move(state));
}

}  // namespace rosenblatt
