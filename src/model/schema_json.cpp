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
  visit("missing", schema.missing, usual.missing);
  visit("decimal_comma", schema.dialect.decimal_comma, usual.dialect.decimal_comma);
  visit("thousands", schema.dialect.thousands, usual.dialect.thousands);
  visit("separator", schema.dialect.separator, usual.dialect.separator);
  visit("header", schema.dialect.header, usual.dialect.header);
  visit("skip_lines", schema.dialect.skip_lines, usual.dialect.skip_lines);
  visit("first_index", schema.first_index, usual.first_index);
  visit("indices", schema.indices, usual.indices);
}

Column read_column(const JsonField& field) {
  Column column{field["name"].as<std::string>()};
  if (field.has("fill")) field["fill"].read(column.fill);
  if (field.has("categories")) {
    column.kind = Column::Kind::category;
    field["categories"].read(column.categories);
  }
  return column;
}

}  // namespace

void write_schema(JsonWriter& json, const Schema& schema) {
  json.begin_object();
  for_each_member(schema, [&json](const char* key, const auto& value, const auto& usual) {
    if (value != usual) json.member(key, value);
  });
  if (!schema.columns.empty()) {
    json.key("columns").begin_array();
    for (const Column& column : schema.columns) {
      json.begin_object().member("name", column.name);
      if (column.fill) json.member("fill", column.fill);
      if (column.kind == Column::Kind::category) json.member("categories", column.categories);
      json.end_object();
    }
    json.end_array();
  }
  json.end_object();
}

Schema read_schema(const JsonField& field, std::size_t features) {
  field.require(field.json.is_object(), "is not an object");
  Schema schema;
  for_each_member(schema, [&field](const char* key, auto& value, const auto& /*usual*/) {
    if (field.has(key)) field[key].read(value);
  });
  if (field.has("columns")) {
    for (const JsonField& item : field["columns"].items())
      schema.columns.push_back(read_column(item));
  }
  check_schema(schema, features);
  return schema;
}

}  // namespace rosenblatt
