// The verdict of `separable` as JSON.
#include "rosenblatt/json_writer.hpp"
#include "separable_report.hpp"

namespace rosenblatt::cli {
namespace {

void write_input(JsonWriter& json, const Dataset& data) {
  const DataView& rows = data.features.view();
  json.member("rows", row_count(rows))
      .member("classes", data.labels.classes)
      .member("features", feature_names(data.schema, column_count(rows)))
      .member("notes", caveats(data.notes));
}

void write_verdict(JsonWriter& json, Verdict verdict, Limit limit) {
  json.member("verdict", name_of(verdict));
  json.member("limit", limit == Limit::none ? std::nullopt : std::optional(name_of(limit)));
}

void write_witness(JsonWriter& json, const Dataset& data, std::span<const WitnessRow> witness,
                   bool with_rivals) {
  const auto& classes = data.labels.classes;
  json.key("witness").begin_array();
  for (const WitnessRow& term : witness) {
    json.begin_object()
        .member("row", data.input_row(term.row) + 1)
        .member("weight", term.weight)
        .member("class", classes[data.labels.ids[term.row]]);
    if (with_rivals) json.member("rival", classes[term.rival]);
    json.end_object();
  }
  json.end_array();
}

void write_two_sides(JsonWriter& json, const Dataset& data, const Separability& result) {
  write_verdict(json, result.verdict, result.limit);
  json.member("margin_upper_bound", result.margin_upper_bound);
  if (result.verdict == Verdict::not_separable) {
    write_witness(json, data, result.witness, false);
    json.member("common_point", result.common_point)
        .member("identical_rows", result.identical_rows);
  }
  if (result.verdict != Verdict::separable) return;
  std::vector<std::uint64_t> support;
  support.reserve(result.support_rows.size());
  for (const RowIndex row : result.support_rows) support.push_back(data.input_row(row) + 1);
  json.member("weights", result.weights)
      .member("bias", result.bias)
      .member("margin", result.margin)
      .member("support_rows", support)
      .member("radius", result.radius)
      .member("gamma", result.gamma)
      .member("novikoff_bound", result.novikoff_bound)
      .member("unit_weights", result.unit_weights)
      .member("unit_bias", result.unit_bias);
}

}  // namespace

void write_verdict_json(const Dataset& data, const Separability& result, Output& output) {
  JsonWriter json(&output);
  json.begin_object();
  write_two_sides(json, data, result);
  json.member("positive", data.labels.classes[1]);
  write_input(json, data);
  json.end_object().finish();
}

void write_verdict_json(const Dataset& data, const ClassSeparability& result, Output& output) {
  const auto& classes = data.labels.classes;
  JsonWriter json(&output, 2);
  json.begin_object();
  write_input(json, data);
  json.key("against_rest").begin_array();
  for (std::size_t id = 0; id < classes.size(); ++id) {
    json.begin_object().member("positive", classes[id]);
    write_two_sides(json, data, result.against_rest[id]);
    json.end_object();
  }
  json.end_array().key("pairs").begin_array();
  for (const PairSeparability& pair : result.pairs) {
    json.begin_object()
        .member("negative", classes[pair.negative])
        .member("positive", classes[pair.positive]);
    write_two_sides(json, data, pair.result);
    json.end_object();
  }
  json.end_array().key("joint").begin_object();
  const JointSeparability& joint = result.joint;
  write_verdict(json, joint.verdict, joint.limit);
  if (joint.verdict == Verdict::separable) {
    json.key("weights").matrix(joint.rule.weights, classes.size()).member("bias", joint.rule.bias);
  }
  if (joint.verdict == Verdict::not_separable) write_witness(json, data, joint.witness, true);
  json.end_object().end_object().finish();
}

}  // namespace rosenblatt::cli
