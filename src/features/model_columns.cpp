// Finds a model's columns in new data, by name or by position.

#include "features/model_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "features/column_kind.hpp"
#include "read/csv/dialect_detection.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

std::string without(std::string layout, char use) {
  std::erase(layout, use);
  return layout;
}

/// For a pipe's few rows, in which a feature could stand in the label's place.
void refuse_unless_labels(const FileSample& sample, std::size_t column) {
  constexpr std::size_t telling_rows = 25;
  const auto is_word = [column](const Record& row) {
    return !looks_numeric(row.cells[column]) && !is_blank_number(row.cells[column], {});
  };
  if (sample.rows.size() >= telling_rows || std::ranges::any_of(sample.rows, is_word)) return;
  throw DataError(fmt::format(
      "the first rows do not show whether column {} is the label or a feature; start with a "
      "header, give the features alone, or pass {}",
      column + 1, option_with("label", column + 1)));
}

}  // namespace

ModelColumns::ModelColumns(const Model& model)
    : encoder{model.schema, model.features},
      classes(model.classes, model.schema.verbatim),
      model_(model) {
  check_schema(model.schema, model.features);
  encoder.stored_first_index = model.schema.first_index.value_or(1);
  for (const Column& column : model.schema.columns) {
    auto& words = categories.emplace_back();
    if (column.kind == Column::Kind::category)
      words.emplace(column.categories, model.schema.verbatim);
  }
}

void ModelColumns::expect_table() {
  Schema& schema = encoder.schema;
  if (!schema.indices.empty() || (schema.columns.empty() && model_.features > limits::columns)) {
    throw DataError("the model is for sparse data, and this is a table; give a LIBSVM file");
  }
  if (schema.columns.empty()) {
    schema.columns = Schema::of_numbers(feature_names({}, model_.features)).columns;
    schema.named = false;
    categories.resize(model_.features);
  }
  encoder.slots.resize(schema.columns.size());
  std::iota(encoder.slots.begin(), encoder.slots.end(), 0);
}

SnifferHints ModelColumns::hints() const {
  const Schema& schema = model_.schema;
  const auto is_plain_number = [](const Column& column) {
    return column.kind == Column::Kind::number && !column.unit;
  };
  const bool bare = schema.columns.empty();
  const std::size_t count = bare ? model_.features : schema.columns.size();
  std::vector<std::size_t> widths{count, count + 1};
  if (!schema.layout.empty())
    widths.insert(widths.end(), {schema.layout.size(), without(schema.layout, 'l').size()});
  return {
      .is_header = [this](std::span<const std::string> cells) { return is_header(cells); },
      .least_width = count,
      .format = schema.first_index ? Format::libsvm : Format::table,
      .dialect = schema.dialect,
      .by_position = bare || !schema.named,
      .holds_values = [this](std::span<const std::string> cells) { return holds_values(cells); },
      .is_class = [this](std::string_view cell) { return classes.has(cell); },
      .column_holds = std::bind_front(&ModelColumns::column_holds, this),
      .numeric_columns =
          bare ? model_.features
               : static_cast<std::size_t>(std::ranges::count_if(schema.columns, is_plain_number)),
      .lone_text = schema.columns.size() == 1 && schema.columns[0].kind == Column::Kind::text,
      .widths = std::move(widths)};
}

bool ModelColumns::column_holds(std::string_view name, std::string_view cell) const {
  const std::vector<Column>& columns = model_.schema.columns;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const std::optional<Vocabulary>& words = categories[c];
    if (columns[c].name == name) return words && words->has(cell);
  }
  return name == model_.schema.label && classes.has(cell);
}

bool ModelColumns::holds_values(std::span<const std::string> cells) const {
  const Vocabulary here(cells, false);
  const auto is_named = [&here](const Column& column) { return here.has(column.name); };
  const auto is_value = [this](const std::string& cell) {
    const auto has_cell = [&cell](const auto& words) { return words && words->has(cell); };
    return cell.size() > 1 && !looks_numeric(cell) &&
           (classes.has(cell) || std::ranges::any_of(categories, has_cell));
  };
  return std::ranges::none_of(model_.schema.columns, is_named) &&
         std::ranges::any_of(cells, is_value);
}

std::optional<bool> ModelColumns::is_header(std::span<const std::string> cells) const {
  const Schema& schema = model_.schema;
  const Vocabulary here(cells, false);
  const auto named = std::ranges::count_if(schema.columns, [&here](const Column& column) {
    return !looks_numeric(column.name) && here.has(column.name);
  });
  if (2 * static_cast<std::size_t>(named) > schema.columns.size()) return true;
  const auto same_name = [](const Column& column, const std::string& cell) {
    return column.name == cell;
  };
  if (schema.named && schema.columns.size() >= 3 && cells.size() >= schema.columns.size() &&
      std::ranges::equal(schema.columns, cells.first(schema.columns.size()), same_name)) {
    return true;
  }
  // Names that are numbers, in any order, unless they are so short that a row may well hold them.
  const auto is_here = [&here](const Column& column) { return here.has(column.name); };
  const auto is_long = [](const Column& column) { return column.name.size() > 3; };
  const bool has_label_name =
      !schema.label.empty() && here.has(schema.label) && !classes.has(schema.label);
  if ((has_label_name || schema.dialect.header == true ||
       std::ranges::any_of(schema.columns, is_long)) &&
      std::ranges::all_of(schema.columns, is_here)) {
    return true;
  }
  // A lone row of words would pass for a header, but for the categories that it holds.
  constexpr std::size_t few = 16;
  const auto is_value = [&](const std::string& cell) {
    if (schema.dialect.header == false && (looks_numeric(cell) || classes.has(cell))) return true;
    return std::ranges::any_of(categories, [&](auto& words) { return words && words->has(cell); });
  };
  const auto first = cells.first(std::min(few, cells.size()));
  if (2 * static_cast<std::size_t>(std::ranges::count_if(first, is_value)) > first.size()) {
    return false;
  }
  return std::nullopt;
}

std::optional<ModelColumns::Uses> ModelColumns::match_names(const FileSample& sample,
                                                            bool must) const {
  const Vocabulary here(sample.names, false);
  const std::vector<Column>& columns = encoder.schema.columns;
  Uses uses(sample.names.size(), unused);
  std::vector<std::string> lacking;
  // Exact names first, so that `a` cannot take the column of `A`.
  for (const bool respelt : {false, true}) {
    for (std::size_t slot = 0; slot < columns.size(); ++slot) {
      const Vocabulary::Match match = here.find(columns[slot].name);
      if (match.respelt != respelt) continue;
      const auto found = static_cast<std::size_t>(match.position);
      if (match.position != Vocabulary::absent && uses[found] == unused) {
        uses[found] = slot;
      } else {
        lacking.push_back(columns[slot].name);
      }
    }
  }
  if (lacking.empty()) return uses;
  if (!must) return std::nullopt;
  const bool may_be_data = lacking.size() == columns.size() && sample.description.empty();
  throw DataError(fmt::format(
      "the model needs the missing {} {}; add or rename {} (there {} {}){}",
      lacking.size() == 1 ? "column" : "columns", quoted_list(lacking),
      lacking.size() == 1 ? "it" : "them", sample.names.size() == 1 ? "is" : "are",
      quoted_list(sample.names),
      may_be_data ? ", or pass " + option_off("header") + " if the first row is data" : ""));
}

void ModelColumns::find_label(const FileSample& sample, Uses& uses) const {
  const std::string& name = model_.schema.label;
  const auto named = static_cast<std::size_t>(Vocabulary(sample.names, false).find(name).position);
  if (named < uses.size() && uses[named] == unused) {
    uses[named] = holds_label;
  } else if (name.empty()) {
    for (std::size_t c = uses.size(); c-- > 0;) {
      if (uses[c] != unused || !holds_classes(sample, c)) continue;
      uses[c] = holds_label;
      return;
    }
  }
}

bool ModelColumns::holds_classes(const FileSample& sample, std::size_t column) const {
  std::size_t known = 0;
  std::size_t unknown = 0;
  for (const Record& row : sample.rows) {
    const std::string& cell = row.cells[column];
    if (is_blank(cell, {})) continue;
    const Number number = read_number(cell, sample.style);
    ++(classes.has(cell) || (number.finite() && classes.has(exact_number(number.value))) ? known
                                                                                         : unknown);
  }
  return known >= unknown || model_.schema.positive.has_value();
}

ModelColumns::Uses ModelColumns::match_positions(const FileSample& sample,
                                                 std::optional<std::size_t> label) const {
  const std::size_t count = encoder.schema.columns.size();
  const std::string bare(count, 'f');
  const std::string& trained = encoder.schema.layout;
  std::vector<std::string> layouts{trained, without(trained, '-'), bare + 'l',
                                   without(trained, 'l'), bare};
  if (sample.header && sample.names[0].starts_with(unnamed_prefix))
    layouts = {'-' + bare + 'l', '-' + bare, trained};
  for (std::string& layout : layouts) {
    if (label) {
      layout = without(layout, 'l');
      layout.insert(std::min(*label, layout.size()), 1, 'l');
    }
    const std::size_t at = layout.find('l');
    if (layout.size() != sample.names.size() || std::ranges::count(layout, 'f') == 0) continue;
    // A column that holds no classes may be a feature that an extra column has pushed along.
    const bool is_guess =
        !label && at != std::string::npos && (sample.header || sample.names[at] != "label");
    if (is_guess && !holds_classes(sample, at)) continue;
    const std::string unlabelled = without(trained, 'l');
    if (is_guess && sample.partial && unlabelled.size() == layout.size() &&
        unlabelled.find('f', at) == at) {
      refuse_unless_labels(sample, at);
    }
    Uses uses;
    std::size_t slot = 0;
    for (const char use : layout)
      uses.push_back(use == 'f' ? slot++ : use == 'l' ? holds_label : unused);
    return uses;
  }
  throw DataError(fmt::format(
      "there {} {}, but the model takes {} by position, with or without a column of its classes "
      "({}); give it those columns, or say where the label is with {}",
      sample.names.size() == 1 ? "is" : "are", counted(sample.names.size(), "column"),
      counted(count, "feature column"), quoted_list(model_.classes), option_name("label")));
}

std::vector<std::size_t> ModelColumns::find_kept(const FileSample& sample, const ParsePlan& plan,
                                                 std::span<const std::string> keep,
                                                 std::vector<std::string>& names) const {
  const Schema& schema = encoder.schema;
  std::vector<std::string> known = sample.names;
  for (std::size_t c = 0; c < known.size() && !sample.header && schema.named; ++c) {
    const ColumnPlan& field = plan.fields[c];
    const std::string& name = field.has_slot() ? schema.columns[field.slot].name : schema.label;
    if (field.role != ColumnPlan::Role::skip && std::ranges::find(keep, name) != keep.end())
      known[c] = name;
  }
  std::vector<std::size_t> kept;
  std::vector<bool> is_kept(known.size());
  for (const std::string& wanted : keep) {
    for (const std::size_t column : find_columns(known, wanted, "keep")) {
      if (is_kept[column]) continue;
      is_kept[column] = true;
      kept.push_back(column);
      names.push_back(known[column]);
    }
  }
  return kept;
}

std::vector<std::string> ModelColumns::guess_kept(std::span<const std::string> keep) const {
  std::vector<std::string> names;
  const auto add = [&names](const std::string& name) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  };
  const std::size_t width =
      std::min<std::size_t>(std::ranges::max(hints().widths), limits::columns);
  const std::vector<std::string> known = feature_names({}, keep.empty() ? 0 : width);
  for (const std::string& wanted : keep) {
    try {
      for (const std::size_t column : find_columns(known, wanted, "keep")) add(known[column]);
    } catch (const Error&) {
      add(wanted);
    }
  }
  return names;
}

bool ModelColumns::was_left_out(const FileSample& sample, std::size_t column) const {
  const std::string& trained = encoder.schema.layout;
  const std::string layout =
      trained.size() == sample.names.size() ? trained : without(trained, 'l');
  return layout.size() == sample.names.size() && layout[column] == '-';
}

ParsePlan ModelColumns::plan(const FileSample& sample, const ReadOptions& options,
                             LabelUse use) const {
  const std::optional<std::string>& label = options.label;
  const Schema& schema = encoder.schema;
  std::optional<std::size_t> label_column;
  if (label) label_column = find_column(sample.names, *label, "label");
  if (!sample.label_file.empty()) label_column = sample.names.size() - 1;
  std::optional<Uses> uses = sample.header ? match_names(sample, schema.named) : std::nullopt;
  if (!uses) {
    uses = match_positions(sample, label_column);
  } else if (!label_column) {
    find_label(sample, *uses);
  } else if (std::exchange((*uses)[*label_column], holds_label) != unused) {
    throw DataError(fmt::format("{} {}: that column is a feature of the model; name another",
                                option_name("label"), in_quotes(sample.names[*label_column])));
  }
  const bool has_label = std::ranges::find(*uses, holds_label) != uses->end();
  if (use == LabelUse::require && !has_label) {
    throw DataError(
        fmt::format("the label's column{} is missing; add it, name it with {}, or give the labels' "
                    "file with {}",
                    schema.label.empty() ? "" : " " + in_quotes(schema.label), option_name("label"),
                    option_name("labels")));
  }
  ParsePlan plan{.slots = schema.columns.size(),
                 .reads_labels = has_label && use != LabelUse::ignore,
                 .typed_by_model = true};
  for (const std::size_t slot : *uses) {
    ColumnPlan& field = plan.fields.emplace_back();
    if (slot == holds_label) field.role = ColumnPlan::Role::label;
    if (slot >= holds_label) continue;
    const Column& column = schema.columns[slot];
    field = {kind_of(column).role(column), static_cast<std::uint32_t>(slot),
             column.fill || column.kind != Column::Kind::number, column.kind};
  }
  if (options.weight) {
    ColumnPlan& field = plan.fields[find_column(sample.names, *options.weight, "weight")];
    if (field.role != ColumnPlan::Role::skip) {
      throw DataError(fmt::format("{} {}: the model uses that column; name another",
                                  option_name("weight"), in_quotes(*options.weight)));
    }
    field = {.role = ColumnPlan::Role::weight, .may_be_blank = false};
  }
  return plan;
}

}  // namespace rosenblatt
