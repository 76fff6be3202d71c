#include "table/schema_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "rosenblatt/error.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt {
namespace {

using Json = nlohmann::json;

[[noreturn]] void refuse(const std::string& key) {
  throw DataError("the schema's \"" + key + "\" is missing or malformed");
}

// Stricter than the library's conversions, which would take 1.5 or -1 for an index.
bool read(const Json& json, std::string& text) {
  if (json.is_string()) text = json.get<std::string>();
  return json.is_string();
}
bool read(const Json& json, bool& flag) {
  if (json.is_boolean()) flag = json.get<bool>();
  return json.is_boolean();
}
bool read(const Json& json, double& number) {
  if (json.is_number()) number = json.get<double>();
  return json.is_number();
}
bool read(const Json& json, std::uint32_t& index) {
  if (!json.is_number_unsigned() || json.get<std::uint64_t>() > limits::feature_index) return false;
  index = json.get<std::uint32_t>();
  return true;
}
bool read(const Json& json, LabelType& type) {
  std::string name;
  const auto choices = names(type);
  const auto found = read(json, name) ? std::ranges::find(choices, name) : choices.end();
  type = static_cast<LabelType>(found - choices.begin());
  return found != choices.end();
}
bool read(const Json& json, Column& column);

template <class T>
bool read(const Json& json, std::optional<T>& value) {
  return read(json, value.emplace());
}

template <class T>
bool read(const Json& json, std::vector<T>& values) {
  return json.is_array() && std::ranges::all_of(json, [&](const Json& item) {
           return read(item, values.emplace_back());
         });
}

/// Returns whether the key is there.
template <class T>
bool read_key(const Json& object, const char* key, T& value) {
  const auto found = object.find(key);
  if (found != object.end() && !read(*found, value)) refuse(key);
  return found != object.end();
}

bool read(const Json& json, Column& column) {
  if (!read_key(json, "name", column.name)) refuse("name");
  read_key(json, "fill", column.fill);
  if (read_key(json, "categories", column.categories)) column.kind = Column::Kind::category;
  return true;
}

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
  visit("decimal_comma", schema.habits.decimal_comma, usual.habits.decimal_comma);
  visit("thousands", schema.habits.thousands, usual.habits.thousands);
  visit("separator", schema.habits.separator, usual.habits.separator);
  visit("header", schema.habits.header, usual.habits.header);
  visit("skip_lines", schema.habits.skip_lines, usual.habits.skip_lines);
  visit("first_index", schema.first_index, usual.first_index);
  visit("indices", schema.indices, usual.indices);
}

template <class T>
T plain(const T& value) {
  return value;
}
template <class T>
T plain(const std::optional<T>& value) {
  return *value;
}
std::string_view plain(LabelType type) { return name_of(type); }

}  // namespace

nlohmann::ordered_json schema_to_json(const Schema& schema) {
  auto json = nlohmann::ordered_json::object();
  for_each_member(schema, [&json](const char* key, const auto& value, const auto& usual) {
    if (value != usual) json[key] = plain(value);
  });
  for (const Column& column : schema.columns) {
    auto& item = json["columns"].emplace_back();
    item["name"] = column.name;
    if (column.fill) item["fill"] = *column.fill;
    if (column.kind == Column::Kind::category) item["categories"] = column.categories;
  }
  return json;
}

Schema schema_from_json(const Json& json, std::size_t features) {
  if (!json.is_object()) throw DataError("the schema is not an object");
  Schema schema;
  for_each_member(
      schema, [&json](const char* key, auto& value, const auto&) { read_key(json, key, value); });
  read_key(json, "columns", schema.columns);
  check_schema(schema, features);
  return schema;
}

}  // namespace rosenblatt
