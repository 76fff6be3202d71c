// Writes and reads the schema of a model file.

#include "model/schema_json.hpp"

#include "model/json_field.hpp"
#include "rosenblatt/json_writer.hpp"

namespace rosenblatt {
namespace {

/// All but the columns.
template <class MaybeConstSchema, class Visit>
void for_each_member(MaybeConstSchema& schema, Visit visit) {
  const Schema usual;
  visit("label", schema.label, usual.label);
  visit("label_type", schema.label_type, usual.label_type);
  visit("positive", schema.positive, usual.positive);
  visit("named", schema.named, usual.named);
  visit("layout", schema.layout, usual.layout);
  visit("verbatim", schema.verbatim, usual.verbatim);
  visit("keep_blanks", schema.keep_blanks, usual.keep_blanks);
  visit("missing", schema.missing, usual.missing);
  visit("decimal_comma", schema.dialect.decimal_comma, usual.dialect.decimal_comma);
  visit("thousands", schema.dialect.thousands, usual.dialect.thousands);
  visit("separator", schema.dialect.separator, usual.dialect.separator);
  visit("header", schema.dialect.header, usual.dialect.header);
  visit("skip_lines", schema.dialect.skip_lines, usual.dialect.skip_lines);
  visit("ignore", schema.given.ignore, usual.given.ignore);
  visit("categorical", schema.given.categorical, usual.given.categorical);
  visit("numeric", schema.given.numeric, usual.given.numeric);
  visit("text", schema.given.text, usual.given.text);
  visit("day_first", schema.given.day_first, usual.given.day_first);
  visit("first_index", schema.first_index, usual.first_index);
  visit("indices", schema.indices, usual.indices);
}

/// All but the name and the categories.
template <class MaybeConstColumn, class Visit>
void for_each_column_member(MaybeConstColumn& column, bool has_categories, Visit visit) {
  visit("kind", column.kind, has_categories ? Column::Kind::category : Column::Kind::number);
  visit("fill", column.fill, std::nullopt);
  visit("unit", column.unit, std::nullopt);
  visit("decimal_comma", column.decimal_comma, false);
  visit("date_order", column.date_order, Column::DateOrder::unknown);
}

/// A member that has its usual value is left out.
auto writer_to(JsonWriter& json) {
  return [&json](const char* key, const auto& value, const auto& usual) {
    if (value != usual) json.member(key, value);
  };
}

auto reader_of(const JsonField& field) {
  return [&field](const char* key, auto& value, const auto& usual) {
    value = usual;
    if (field.has(key)) field[key].read(value);
  };
}

void write_column(JsonWriter& json, const Column& column) {
  const bool has_categories = column.kind == Column::Kind::category || !column.categories.empty();
  json.begin_object().member("name", column.name);
  for_each_column_member(column, has_categories, writer_to(json));
  if (has_categories) json.member("categories", column.categories);
  if (column.kind == Column::Kind::text) {
    json.member("texts", column.terms.texts()).member("terms", column.terms.spellings());
    json.member("term_counts", column.terms.counts());
  }
  json.end_object();
}

Column read_column(const JsonField& field) {
  Column column{field["name"].as<std::string>()};
  for_each_column_member(column, field.has("categories"), reader_of(field));
  if (field.has("categories")) field["categories"].read(column.categories);
  if (column.kind == Column::Kind::text) {
    column.terms = {field["terms"].as<std::string>(),
                    field["term_counts"].as<std::vector<std::uint32_t>>(),
                    field["texts"].as<std::uint64_t>()};
  }
  return column;
}

}  // namespace

void write_schema(JsonWriter& json, const Schema& schema) {
  json.begin_object();
  for_each_member(schema, writer_to(json));
  if (!schema.columns.empty()) {
    json.key("columns").begin_array();
    for (const Column& column : schema.columns) write_column(json, column);
    json.end_array();
  }
  json.end_object();
}

Schema read_schema(const JsonField& field, std::size_t features) {
  field.require(field.json.is_object(), "is not an object");
  Schema schema;
  for_each_member(schema, reader_of(field));
  if (field.has("columns")) {
    for (const JsonField& item : field["columns"].items())
      schema.columns.push_back(read_column(item));
  }
  check_schema(schema, features);
  return schema;
}

}  // namespace rosenblatt
