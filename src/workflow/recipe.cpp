#include "rosenblatt/recipe.hpp"

#include <algorithm>

#include "rosenblatt/error.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt {
namespace {

Options options_for(const Recipe& recipe, std::span<const std::string> classes) {
  Options options = recipe.options;
  if (!recipe.class_weights.empty()) options.class_weights.assign(classes.size(), 1);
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

}  // namespace

void Recipe::check() const {
  options.check();
  if (from != nullptr && !std::holds_alternative<LinearRule>(from->rule)) {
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

Trainer Recipe::trainer(std::size_t features, std::span<const std::string> classes) const {
  check();
  if (from != nullptr && classes.size() > from->classes.size()) {
    throw DataError("the model has no class '" + classes[from->classes.size()] + "', only " +
                    listed(from->classes) + "; train anew on the old and new files together");
  }
  Trainer made(features, classes.size(), options_for(*this, classes));
  const std::size_t hyperplanes = hyperplane_count(classes.size());
  if (from != nullptr) made.start_from(std::get<LinearRule>(from->rule));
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
    Trainer started = trainer(column_count(examples.data), classes);
    trained.report = started.fit(examples, observer);
    trained.model = started.model(classes);
  } else {
    Options grouped = options_for(*this, classes);
    grouped.feature_groups = feature_groups(data.schema);
    trained = rosenblatt::train(examples, classes, grouped, observer);
  }
  trained.model.schema = data.schema;
  return trained;
}

}  // namespace rosenblatt
