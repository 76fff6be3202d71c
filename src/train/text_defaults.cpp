// A text has so many features that it can fit any labels. If it is long beside the other columns,
// it fits their signal as noise; if it is short, their noise hides its signal. No one length suits
// both cases, so a few are tried.
#include "train/text_defaults.hpp"

#include <algorithm>
#include <array>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "model/scorer.hpp"
#include "train/state.hpp"

namespace rosenblatt {

std::size_t text_columns(const Options& options) {
  return static_cast<std::size_t>(
      std::ranges::count(options.feature_groups, FeatureGroup::Kind::text, &FeatureGroup::kind));
}

bool has_only_text(const Options& options, std::size_t features) {
  std::size_t terms = 0;
  for (const FeatureGroup& group : options.feature_groups) {
    if (group.kind == FeatureGroup::Kind::text) terms += group.count;
  }
  return terms >= features;
}

std::vector<bool> text_mask(const Options& options, std::size_t features) {
  std::vector<bool> mask(features);
  for (const FeatureGroup& group : options.feature_groups) {
    if (group.kind != FeatureGroup::Kind::text || group.first >= features) continue;
    std::fill_n(mask.begin() + group.first,
                std::min<std::size_t>(group.count, features - group.first), true);
  }
  return mask;
}

Scaling with_text_scaled(Scaling scaling, const Setup& setup) {
  if (text_columns(setup.options) == 0) return scaling;
  const std::vector<bool> is_text = text_mask(setup.options, setup.features);
  for (std::size_t j = 0; j < setup.features; ++j) {
    if (!is_text[j]) continue;
    scaling.shift[j] = 0;
    scaling.factor[j] = setup.text_length;
  }
  return scaling;
}

std::vector<FeatureGroup> moved_groups(std::vector<FeatureGroup> groups,
                                       std::span<const std::size_t> positions,
                                       std::size_t features) {
  const auto moved = [&](std::size_t j) {
    return static_cast<std::uint32_t>(j < positions.size() ? positions[j] : features);
  };
  for (FeatureGroup& group : groups) {
    // A column gains its new features at its end.
    const std::uint32_t first = moved(group.first);
    group = {group.kind, first, std::max(first, moved(group.first + group.count)) - first};
  }
  return groups;
}

double choose_text_length(const Setup& setup, const Examples& examples) {
  constexpr std::array lengths{usual_text_length, 16.0, 2.0, 0.5};
  constexpr std::size_t least_rows = 60;
  constexpr std::size_t most_rows = 6000;
  if (examples.size() < least_rows) return usual_text_length;
  Random random(setup.options.seed);
  Split split;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    if (random.below(examples.size()) >= most_rows) continue;
    const bool held_out = (split.training.size() + split.held_out.size()) % 3 == 2;
    (held_out ? split.held_out : split.training).push_back(examples.row(i));
  }
  const Matrix held_out = take_rows(examples.data, split.held_out);
  Options options = Options::defaults(Algorithm::averaged);
  options.feature_groups = setup.options.feature_groups;
  options.epochs = text_epochs;
  options.threads = 1;
  std::array<double, lengths.size()> right{};
  parallel_for(
      lengths.size(), thread_limit(setup.options.threads),
      [&](std::size_t trial, unsigned /*worker*/) {
        Trainer::State state(Setup(setup.features, setup.classes, options));
        state.setup.text_length = lengths.at(trial);
        state.setup.has_chosen_text_length = true;
        Examples some = examples;
        some.subset = split.training;
        state.begin(some);
        CancelPoller unwatched(nullptr);
        while (state.step_through(some,
                                  {some, options.order, options.seed, state.position.epochs, 0},
                                  unwatched, nullptr) &&
               state.close_epoch(nullptr)) {
        }
        std::vector<ClassId> predicted(split.held_out.size());
        apply(state.learner->rule(state.setup), held_out.view(), {.classes = predicted}, 1);
        for (std::size_t i = 0; i < predicted.size(); ++i) {
          const RowIndex row = split.held_out[i];
          if (predicted[i] == examples.labels[row]) right.at(trial) += examples.sample_weight(row);
        }
      });
  return lengths.at(static_cast<std::size_t>(std::ranges::max_element(right) - right.begin()));
}

}  // namespace rosenblatt
