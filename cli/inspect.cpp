// `inspect`: what a model has learnt.
#include <algorithm>
#include <cmath>
#include <memory>

#include "command.hpp"
#include "model_words.hpp"
#include "paths.hpp"
#include "rosenblatt/explain.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt::cli {
namespace {

struct InspectSettings {
  std::string model;
  std::uint64_t top = 10;
  bool json = false;
};

/// The positions of the `most` values of largest magnitude, largest first, zeros left out.
std::vector<std::size_t> heaviest(std::span<const double> values, std::size_t most) {
  std::vector<std::size_t> order;
  for (std::size_t j = 0; j < values.size(); ++j) {
    if (values[j] != 0) order.push_back(j);
  }
  const std::size_t kept = std::min(most, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(kept), {},
                            [&](std::size_t j) { return std::pair(-std::abs(values[j]), j); });
  order.resize(kept);
  return order;
}

/// For each hyperplane, its heaviest `values` by name.
std::string heaviest_tables(const Model& model, std::span<const double> values,
                            std::span<const double> bias, const std::vector<std::string>& names,
                            const std::vector<std::string>& header, std::size_t most) {
  std::string text;
  for (std::size_t k = 0; k < bias.size(); ++k) {
    const auto row = values.subspan(k * names.size(), names.size());
    const std::string& favoured = model.classes[bias.size() == 1 ? 1 : k];
    text += "\nFor " + terminal_safe(favoured) + " (b = " + short_number(bias[k]);
    if (!model.margins.empty()) text += ", margin " + short_number(model.margins[k].margin);
    text += "), largest weights first:\n";
    TextTable table("lr", 2);
    table.add(header);
    for (const std::size_t j : heaviest(row, most))
      table.add({shorten(names[j], 60), short_number(row[j])});
    text += table.take_text();
  }
  return text;
}

std::vector<std::uint64_t> counted_from_one(std::span<const RowIndex> rows) {
  std::vector<std::uint64_t> numbers(rows.begin(), rows.end());
  for (std::uint64_t& number : numbers) ++number;
  return numbers;
}

std::string importance_table(const Model& model, std::size_t most) {
  const std::vector<Column>& columns = model.schema.columns;
  if (!can_explain(model) || (columns.size() == 1 && columns[0].kind == Column::Kind::text))
    return {};
  const std::vector<Importance> ranked = importances(model);
  if (ranked.empty()) {
    return "\nThis file does not record how much each column varies, so the columns cannot be "
           "ranked;\n"
           "training it again records that. A weight per unit says little about importance.\n";
  }
  constexpr double longest_bar = 30;
  TextTable table("lrl", 2);
  table.add({"column", "importance"});
  for (const Importance& item : std::span(ranked).first(std::min(most, ranked.size()))) {
    const double share = item.importance > 0 ? item.importance / ranked[0].importance : 0;
    table.add({shorten(item.column, 60), short_number(item.importance, 3),
               std::string(static_cast<std::size_t>(std::lround(longest_bar * share)), '#')});
  }
  return "\nColumns by how much they move the score (its standard deviation from each):\n" +
         table.take_text() +
         (ranked.size() > most
              ? "  and " + grouped(ranked.size() - most) + " more; --top N lists N\n"
              : "");
}

std::string word_table(const Model& model, std::size_t most) {
  const auto words = class_words(model, most);
  const bool several =
      std::ranges::count(model.schema.columns, Column::Kind::text, &Column::kind) > 1;
  std::string text = words.empty() ? "" : "\nWords that speak for each class, strongest first:\n";
  for (std::size_t k = 0; k < words.size(); ++k) {
    text += "  " + terminal_safe(model.classes[k]) + ':';
    for (const ClassWord& word : words[k]) {
      text += &word == words[k].data() ? " " : ", ";
      text += terminal_safe(several ? word.word + " (" + word.column + ')' : word.word);
    }
    text += '\n';
  }
  return text;
}

void write_words(JsonWriter& json, const Model& model, std::size_t most) {
  const auto words = class_words(model, most);
  if (words.empty()) return;
  json.key("words").begin_object();
  for (std::size_t k = 0; k < words.size(); ++k) {
    json.key(model.classes[k]).begin_array();
    for (const ClassWord& word : words[k]) {
      json.begin_object().member("column", word.column).member("word", word.word);
      json.member("weight", word.weight).end_object();
    }
    json.end_array();
  }
  json.end_object();
}

std::string as_text(const Model& model, const std::optional<LinearRule>& linear, std::size_t most) {
  TextTable table;
  table.add({"Algorithm", describe_algorithm(model)});
  table.add({"Classes", listed(model.classes, 20)});
  if (!model.schema.label.empty()) table.add({"Label", model.schema.label});
  const std::size_t columns = model.schema.columns.size();
  table.add({"Features", grouped(model.features) +
                             (columns == 0 ? "" : " from " + counted(columns, "column"))});
  table.add({"Model", describe_rule(model)});
  if (model.threshold) table.add({"Threshold", describe_threshold(model)});
  std::string text = table.take_text() + importance_table(model, most) + word_table(model, most);
  if (linear) {
    text += heaviest_tables(model, linear->weights, linear->bias,
                            feature_names(model.schema, model.features),
                            {"feature", "weight per unit"}, most);
  } else if (const auto* dual = std::get_if<KernelRule>(&model.rule)) {
    std::vector<std::string> rows;
    for (const std::uint64_t number : counted_from_one(dual->support_rows))
      rows.push_back(std::to_string(number));
    text += heaviest_tables(model, dual->coefficients, dual->bias, rows,
                            {"training row", "alpha * y"}, most);
  }
  return text;
}

void write_json(const Model& model, const std::optional<LinearRule>& linear, std::size_t most,
                Output& output) {
  JsonWriter json(&output);
  json.begin_object().member("algorithm", name_of(model.options.algorithm));
  json.member("classes", model.classes).member("label", model.schema.label);
  json.member("features", feature_names(model.schema, model.features));
  json.key("importances").begin_array();
  for (const Importance& item : importances(model)) {
    json.begin_object().member("column", item.column).member("importance", item.importance);
    json.end_object();
  }
  json.end_array();
  write_words(json, model, most);
  if (model.threshold) json.member("threshold", model.threshold);
  const auto* dual = std::get_if<KernelRule>(&model.rule);
  if (linear) {
    json.key("weights").matrix(linear->weights, linear->bias.size()).member("bias", linear->bias);
  } else if (const auto* sparse = std::get_if<SparseRule>(&model.rule)) {
    json.key("weights").null().member("bias", sparse->bias);
  } else {
    json.key("weights").null().key("bias");
    dual != nullptr ? json.value(dual->bias) : json.null();
  }
  if (dual != nullptr) {
    json.member("kernel", name_of(dual->kernel))
        .member("support_rows", counted_from_one(dual->support_rows));
    json.key("coefficients").matrix(dual->coefficients, dual->bias.size());
  }
  if (!model.margins.empty()) {
    json.key("margins").begin_array();
    for (const WidestMargin& widest : model.margins) {
      json.begin_object().member("margin", widest.margin);
      json.member("support_rows", counted_from_one(widest.support_rows)).end_object();
    }
    json.end_array();
  }
  json.end_object().finish();
}

void run(const InspectSettings& settings) {
  check_paths({"-"}, {settings.model});
  const Model model = load_model(settings.model);
  // The full matrix of a sparse rule would be mostly zeros, and too large to read.
  const std::optional<LinearRule> linear =
      std::holds_alternative<SparseRule>(model.rule) ? std::nullopt : linear_form(model);
  Output output;
  if (settings.json) {
    write_json(model, linear, settings.top, output);
  } else {
    output.write(as_text(model, linear, settings.top));
  }
  output.commit();
}

}  // namespace

Command inspect_command() {
  auto settings = std::make_shared<InspectSettings>();
  Command command{
      .name = "inspect",
      .summary = "Show what a model has learnt",
      .description =
          "Ranks the columns by their effect on the score. A linear model's weights follow, in the "
          "input's own units, or for text the words that speak for each class.",
      .examples = {"rosenblatt inspect model.json --top 5"},
      .run = [settings] { run(*settings); }};
  command.positional("MODEL", settings->model, "A file that 'train' wrote");
  command.option("top", settings->top,
                 "Columns, and weights or words of each class, to list; 10 by default");
  command.json(settings->json);
  return command;
}

}  // namespace rosenblatt::cli
