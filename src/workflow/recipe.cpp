// Turns a Recipe into a Trainer, once the data's classes and features are known.
#include "rosenblatt/recipe.hpp"

#include <algorithm>
#include <numeric>

#include "rosenblatt/error.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt {
namespace {

/// The recipe's options, with what depends on the data: class weights and groups of features.
Options options_for(const Recipe& recipe, std::span<const std::string> classes,
                    const Schema& schema) {
  Options options = recipe.options;
  if (!schema.columns.empty()) options.feature_groups = feature_groups(schema);
  if (!recipe.class_weights.empty()) options.class_weights.assign(classes.size(), 1);
  if (recipe.from != nullptr && options.class_weights.size() == recipe.from->classes.size())
    options.class_weights.resize(classes.size(), 1);
  for (const auto& [name, weight] : recipe.class_weights) {
    const auto found = std::ranges::find_if(classes, [&wanted = name](const std::string& known) {
      return known == wanted || '+' + known == wanted || known == '+' + wanted;
    });
    if (found == classes.end()) {
      throw OptionError("a weight is given for the class '" + name + "', but the classes are " +
                        listed(classes));
    }
    options.class_weights[static_cast<std::size_t>(found - classes.begin())] = weight;
  }
  return options;
}

std::vector<double> sized(std::vector<double> values, std::size_t count, const std::string& what) {
  if (!values.empty() && values.size() != count) {
    throw OptionError("the initial " + what + " has " + counted(values.size(), "value") +
                      ", but this data needs " + grouped(count));
  }
  values.resize(count);
  return values;
}

Trainer trainer_from(const Recipe& recipe, Options options, std::size_t features,
                     std::size_t classes, const Schema& schema) {
  const Model& model = *recipe.from;
  Options for_old_classes = recipe.options;
  for_old_classes.class_weights.clear();
  Trainer trainer(model, std::move(for_old_classes));
  if (features != model.features || classes != model.classes.size()) {
    std::vector<std::size_t> class_positions(model.classes.size());
    std::iota(class_positions.begin(), class_positions.end(), 0);
    trainer.extend(feature_positions(model.schema, model.features, schema, features), features,
                   class_positions, classes);
  }
  trainer.set_options(std::move(options));
  return trainer;
}

}  // namespace

std::vector<std::size_t> feature_positions(const Schema& old, std::size_t old_features,
                                           const Schema& extended, std::size_t features) {
  std::vector<std::size_t> positions(old_features);
  std::iota(positions.begin(), positions.end(), 0);
  if (features == old_features) return positions;
  // The old features keep their order, so one walk finds them even where two share a name.
  const std::vector<std::string> old_names = feature_names(old, old_features);
  const std::vector<std::string> names = feature_names(extended, features);
  auto next = names.begin();
  for (std::size_t j = 0; j < old_features; ++j, ++next) {
    next = std::find(next, names.end(), old_names[j]);
    if (next == names.end())
      throw DataError("the data lacks the model's feature '" + old_names[j] + "'");
    positions[j] = static_cast<std::size_t>(next - names.begin());
  }
  return positions;
}

void Recipe::check() const {
  options.check();
  if (from != nullptr && (std::holds_alternative<KernelRule>(from->rule) ||
                          std::holds_alternative<VotedRule>(from->rule))) {
    throw OptionError(
        "a " + std::string(name_of(from->options.algorithm)) +
        " model cannot go on learning; train it anew on the old and new files together");
  }
  if (from != nullptr && start)
    throw OptionError("give a model to go on from or initial weights, not both");
  if ((from != nullptr || start) && !is_online(options.algorithm)) {
    throw OptionError("only the plain and averaged perceptrons can start from given weights");
  }
}

Trainer Recipe::trainer(std::size_t features, std::span<const std::string> classes,
                        const Schema& schema) const {
  check();
  Options complete = options_for(*this, classes, schema);
  if (from != nullptr)
    return trainer_from(*this, std::move(complete), features, classes.size(), schema);
  Trainer made(features, classes.size(), std::move(complete));
  const std::size_t hyperplanes = hyperplane_count(classes.size());
  if (start) {
    made.start_from(
        {sized(start->weights, hyperplanes * features, "w"), sized(start->bias, hyperplanes, "b")});
  }
  return made;
}

Trained Recipe::train(const Dataset& data, std::span<const RowIndex> rows,
                      Observer* observer) const {
  const Examples examples{data.features.view(), data.labels.ids, data.weights, rows};
  const std::vector<std::string>& classes = data.labels.classes;
  Trained trained;
  if (from != nullptr || start) {
    Trainer started = trainer(column_count(examples.data), classes, data.schema);
    trained.report = started.fit(examples, observer);
    trained.model = started.model(classes);
  } else {
    trained =
        rosenblatt::train(examples, classes, options_for(*this, classes, data.schema), observer);
  }
  trained.model.schema = data.schema;
  if (lacks_statistics(trained.model) && trained.report.stop_reason != StopReason::interrupted) {
    Statistics statistics;
    statistics.add(examples, options.threads);
    record_statistics(trained.model, statistics);
  }
  return trained;
}

}  // namespace rosenblatt
