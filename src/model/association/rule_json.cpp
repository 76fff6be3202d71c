// Writes and reads the variables, binnings and groups of an association rule.

#include <limits>

#include "model/association/cells.hpp"
#include "model/association/rule.hpp"
#include "model/json_field.hpp"
#include "rosenblatt/json_writer.hpp"

namespace rosenblatt::association {
namespace {

template <class Integer>
std::vector<Integer> whole_numbers(const JsonField& field) {
  const auto numbers = field.as<std::vector<double>>();
  std::vector<Integer> integers(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    using Limits = std::numeric_limits<Integer>;
    field.require(numbers[i] >= Limits::min() && numbers[i] <= Limits::max(), "is out of range");
    integers[i] = static_cast<Integer>(numbers[i]);
    field.require(integers[i] == numbers[i], "holds a fraction");
  }
  return integers;
}

void write_variable(JsonWriter& json, const Variable& variable) {
  json.begin_object().member("kind", variable.kind);
  if (variable.kind == Kind::number) {
    json.member("mean", variable.mean).member("spread", variable.spread);
  } else {
    json.member("features", variable.count);
  }
  if (variable.low > -Variable::unbounded) json.member("low", variable.low);
  if (variable.high < Variable::unbounded) json.member("high", variable.high);
  json.end_object();
}

Variable read_variable(const JsonField& field, std::uint32_t first) {
  Variable variable{{field["kind"].as<Kind>(), first}};
  if (variable.kind == Kind::number) {
    field["mean"].read(variable.mean);
    field["spread"].read(variable.spread);
  } else {
    field["features"].read(variable.count);
  }
  if (field.has("low")) field["low"].read(variable.low);
  if (field.has("high")) field["high"].read(variable.high);
  return variable;
}

}  // namespace

void write_units(JsonWriter& json, const AssociationRule& rule) {
  check(rule);
  json.member("rows", rule.rows).key("variables").begin_array();
  for (const Variable& variable : rule.variables) write_variable(json, variable);
  json.end_array().member("effect_means", rule.effect_means);
  json.member("effect_variances", rule.effect_variances).key("binnings").begin_array();
  for (const Binning& binning : rule.binnings) {
    json.begin_object().member("variable", binning.variable).member("blank", binning.blank);
    (binning.levels.empty() ? json.member("cuts", binning.cuts)
                            : json.member("levels", binning.levels))
        .end_object();
  }
  json.end_array().key("groups").begin_array();
  for (const Group& group : rule.groups) {
    std::vector<std::uint32_t> binnings;
    std::vector<std::uint8_t> levels;
    for (const Test test : group.tests) {
      binnings.push_back(test.binning);
      levels.push_back(test.level);
    }
    json.begin_object().member("binnings", binnings).member("above", levels);
    json.member("weights", group.weights).member("rows", group.rows).end_object();
  }
  json.end_array();
}

void read_units(const JsonField& field, AssociationRule& rule) {
  field["rows"].read(rule.rows);
  std::uint32_t first = 0;
  for (const JsonField& item : field["variables"].items()) {
    first += rule.variables.emplace_back(read_variable(item, first)).count;
  }
  field["effect_means"].read(rule.effect_means);
  field["effect_variances"].read(rule.effect_variances);
  for (const JsonField& item : field["binnings"].items()) {
    Binning& binning = rule.binnings.emplace_back(Binning{item["variable"].as<std::uint32_t>()});
    item["blank"].read(binning.blank);
    if (item.has("levels")) {
      binning.levels = whole_numbers<std::uint8_t>(item["levels"]);
    } else {
      item["cuts"].read(binning.cuts);
    }
  }
  for (const JsonField& item : field["groups"].items()) {
    const auto binnings = whole_numbers<std::uint32_t>(item["binnings"]);
    const auto levels = whole_numbers<std::uint8_t>(item["above"]);
    item["above"].require(levels.size() == binnings.size(), "should be as long as 'binnings'");
    Group& group = rule.groups.emplace_back();
    for (std::size_t t = 0; t < levels.size(); ++t) group.tests.push_back({binnings[t], levels[t]});
    group.weights = whole_numbers<std::int32_t>(item["weights"]);
    group.rows = whole_numbers<std::uint32_t>(item["rows"]);
  }
  check(rule);
}

}  // namespace rosenblatt::association
