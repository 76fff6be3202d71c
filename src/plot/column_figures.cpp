// Draws what a model goes by: the importance of each column, and one column's effect on the score.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plot/axes.hpp"
#include "plot/style.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t most_columns = 12;
constexpr std::size_t most_categories = 10;
constexpr std::size_t most_effect_classes = 4;

/// One line for each name, from the top down, at 0, -1, -2 and so on.
Axis list_axis(std::span<const std::string> names, std::size_t width) {
  Axis axis{.low = 0.4 - static_cast<double>(names.size()), .high = 0.6, .grid = false};
  for (const std::string& name : names) {
    axis.ticks.push_back(
        {-static_cast<double>(axis.ticks.size()), shorten(terminal_safe(name), width)});
  }
  return axis;
}

struct ClassEffect {
  ClassId id = 0;
  Effect effect;
  plot::Range range;
};

/// The positive class's effect, or those of the classes that the column moves most.
std::vector<ClassEffect> strongest_effects(const Model& model, const Explainer& explainer,
                                           std::size_t column) {
  std::vector<ClassEffect> effects;
  const std::size_t planes = hyperplane_count(model.classes.size());
  for (std::size_t k = 0; k < planes; ++k) {
    const ClassId id = positive_class(k, planes);
    effects.push_back({id, explainer.effect(column, id), {0, 0}});
    for (const double value : effects.back().effect.contributions) {
      effects.back().range.include(value);
    }
    if (effects.size() > most_effect_classes) {
      effects.erase(std::ranges::min_element(
          effects, {}, [](const ClassEffect& of_class) { return of_class.range.span(); }));
    }
  }
  return effects;
}

void add_effect_curves(Figure& figure, std::span<const ClassEffect> effects, Axis contribution,
                       std::span<const std::string> labels) {
  std::vector<double> values = effects[0].effect.points;
  std::string label = figure.title;
  // An axis needs room beyond its values, which the largest doubles do not leave.
  if (constexpr double unit = 1e300; std::max(-values.front(), values.back()) > unit) {
    for (double& value : values) value /= unit;
    label += ", in units of 1e300";
  }
  figure.x = plot::make_axis(label, plot::padded({values.front(), values.back()}), 4);
  figure.y = std::move(contribution);
  figure.layers.push_back(
      plot::dashed_lines("zero", "", {{{figure.x.low, 0}, {figure.x.high, 0}}}));
  for (std::size_t k = 0; k < effects.size(); ++k) {
    Path points;
    for (std::size_t at = 0; at < values.size(); ++at) {
      points.push_back({values[at], effects[k].effect.contributions[at]});
    }
    figure.layers.push_back(plot::curve(k, "effect", labels[k], std::move(points)));
    figure.layers.back().paint.dashed = k % 2 == 1;
  }
}

void add_effect_bars(Figure& figure, std::span<const ClassEffect> effects, Axis contribution,
                     std::span<const std::string> labels) {
  const std::vector<std::string>& categories = effects[0].effect.categories;
  std::vector<double> sizes(categories.size());
  for (const ClassEffect& of_class : effects) {
    for (std::size_t at = 0; at < sizes.size(); ++at) {
      sizes[at] = std::max(sizes[at], std::abs(of_class.effect.contributions[at]));
    }
  }
  std::vector<std::size_t> shown(categories.size());
  std::iota(shown.begin(), shown.end(), 0);
  if (shown.size() > most_categories) {
    std::ranges::stable_sort(shown, {}, [&](std::size_t at) { return -sizes[at]; });
    shown.resize(most_categories);
    figure.notes.push_back(
        fmt::format("The {} strongest of {} values.", shown.size(), grouped(categories.size())));
  }
  std::ranges::stable_sort(shown, {},
                           [&](std::size_t at) { return -effects[0].effect.contributions[at]; });
  std::vector<std::string> names(shown.size());
  std::ranges::transform(shown, names.begin(), [&](std::size_t at) { return categories[at]; });
  figure.x = std::move(contribution);
  figure.y = list_axis(names, 16);

  const double extent = std::min(0.7, 0.16 * static_cast<double>(shown.size() * effects.size()));
  const double thickness = extent / static_cast<double>(effects.size());
  for (std::size_t k = 0; k < effects.size(); ++k) {
    std::vector<Path> bars;
    for (const std::size_t at : shown) {
      const double top =
          (extent / 2) - static_cast<double>(bars.size()) - (static_cast<double>(k) * thickness);
      bars.push_back(
          plot::rectangle({0, top - thickness}, {effects[k].effect.contributions[at], top}));
    }
    figure.layers.push_back(plot::areas("effect", k, 1, std::move(bars)));
    figure.layers.back().label = labels[k];
  }
  figure.layers.push_back(
      plot::dashed_lines("zero", "", {{{0, figure.y.low}, {0, figure.y.high}}}));
}

}  // namespace

Figure importance_figure(const Model& model) {
  const std::vector<Importance> all = importances(model);
  if (all.empty()) {
    throw DataError("this model does not tell its columns' importances; a linear or auto one does");
  }
  double total = 0;
  for (const Importance& column : all) total += column.importance;
  const auto share = [&](const Importance& column) {
    return total > 0 ? 100 * column.importance / total : 0;
  };

  std::vector<std::string> names;
  std::vector<Path> bars;
  Layer values = plot::texts("values", {});
  values.anchor = Layer::Anchor::right;
  for (const Importance& column : std::span(all).first(std::min(all.size(), most_columns))) {
    const double line = -static_cast<double>(names.size());
    names.push_back(column.column);
    bars.push_back(plot::rectangle({0, line - 0.33}, {share(column), line + 0.33}));
    values.paths[0].push_back({share(column), line});
    values.texts.push_back(fmt::format("{:.1f}%", share(column)));
  }
  Figure figure{.title = "Importance",
                .notes = {"How far each column moves the score, over the training rows."},
                .x = plot::make_axis("share of all columns' effect, %",
                                     {0, std::max(share(all[0]), 1e-3) * 1.22}, 5),
                .y = list_axis(names, 24),
                .layers = {plot::areas("importance", 0, 1, std::move(bars)), std::move(values)},
                .width = 320,
                .height = 24 * (static_cast<double>(names.size()) + 0.2)};
  if (all.size() > names.size()) {
    figure.notes.push_back(fmt::format("The first {} of {}.", names.size(), grouped(all.size())));
  }
  return figure;
}

std::vector<Figure> effect_figures(const Model& model, std::span<const std::size_t> columns) {
  const Explainer explainer(model);
  std::vector<std::vector<ClassEffect>> of_columns;
  plot::Range range;
  for (const std::size_t column : columns) {
    for (const ClassEffect& of_class :
         of_columns.emplace_back(strongest_effects(model, explainer, column))) {
      range.include(of_class.range.low);
      range.include(of_class.range.high);
    }
  }
  const bool one_score = model.classes.size() == 2;
  const Axis contribution = plot::make_axis(
      one_score ? "towards " + shorten(terminal_safe(model.classes[1]), 16) : "effect on the score",
      plot::padded(range), 4);

  std::vector<Figure> figures;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const std::vector<ClassEffect>& effects = of_columns[at];
    if (effects[0].effect.contributions.empty()) continue;
    std::vector<std::string> labels(effects.size());
    for (std::size_t k = 0; !one_score && k < effects.size(); ++k) {
      labels[k] = plot::caption(model.classes[effects[k].id]);
    }
    Figure figure{
        .title = plot::caption(explainer.columns()[columns[at]]), .width = 360, .height = 260};
    if (model.classes.size() > most_effect_classes) {
      figure.notes.push_back(fmt::format("The {} classes that it moves most.", effects.size()));
    }
    const auto add = effects[0].effect.points.empty() ? add_effect_bars : add_effect_curves;
    add(figure, effects, contribution, labels);
    figures.push_back(std::move(figure));
  }
  return figures;
}

}  // namespace rosenblatt
