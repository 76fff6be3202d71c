// Writes a model as JSON.
#include <bit>
#include <cmath>

#include "base/buffer.hpp"
#include "data/checks.hpp"
#include "data/rows.hpp"
#include "model/association/rule.hpp"
#include "model/schema_json.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace {

void write_options(JsonWriter& json, const Options& options) {
  json.key("options").begin_object();
  for_each_recorded_option(options, [&](std::string_view name, const auto& member,
                                        const char* /*help*/) { json.member(name, member); });
  json.member("class_weights", options.class_weights).end_object();
}

void require_finite(std::span<const double> values) {
  if (!all_finite(values)) throw DataError("a model with a NaN or an infinity cannot be saved");
}

bool is_kept(double value) { return std::bit_cast<std::uint64_t>(value) != 0; }

/// An index takes about as much text as four zeros do.
bool is_shorter_in_full(std::size_t kept, std::size_t length) {
  constexpr std::size_t always_in_full = 16;
  return length <= always_in_full || 4 * kept >= length;
}

/// The entries of a vector that are not zero.
struct Entries {
  std::vector<std::size_t> indices;
  std::vector<double> values;

  void add(std::size_t index, double value) {
    if (!is_kept(value)) return;
    indices.push_back(index);
    values.push_back(value);
  }

  void write(JsonWriter& json) const {
    require_finite(values);
    json.begin_object().member("indices", indices).member("values", values).end_object();
  }
};

/// In full or as its entries, whichever is shorter.
void write_vector(JsonWriter& json, std::span<const double> values) {
  // Counted in whole numbers that the compiler can add a vector at a time.
  std::uint64_t kept = 0;
  for (const double value : values) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    kept += (bits | (0 - bits)) >> 63U;
  }
  if (is_shorter_in_full(kept, values.size())) {
    require_finite(values);
    json.value(values);
    return;
  }
  Entries entries;
  entries.indices.reserve(kept);
  entries.values.reserve(kept);
  for (std::size_t j = 0; j < values.size(); ++j) entries.add(j, values[j]);
  entries.write(json);
}

/// The form follows the values alone, so dense and sparse storage give the same text.
void write_vector(JsonWriter& json, const DataView& data, std::size_t row) {
  const std::size_t length = column_count(data);
  if (const auto* dense = std::get_if<DenseView<double>>(&data)) {
    return write_vector(json, {dense->values + (row * dense->stride), length});
  }
  Entries entries;
  for_each_value(data, row, [&](std::size_t index, double value) { entries.add(index, value); });
  if (!is_shorter_in_full(entries.values.size(), length)) return entries.write(json);
  std::vector<double> values(length);
  copy_row(data, row, values);
  write_vector(json, values);
}

void write_rows(JsonWriter& json, std::string_view name, const DataView& data) {
  json.key(name).begin_array();
  for (std::size_t row = 0; row < row_count(data); ++row) write_vector(json, data, row);
  json.end_array();
}

DataView as_rows(const std::vector<double>& values, std::size_t rows) {
  return DenseView<double>{values.data(), rows, rows == 0 ? 0 : values.size() / rows};
}

void write_bias(JsonWriter& json, const std::vector<double>& bias) {
  require_finite(bias);
  json.member("bias", bias);
}

void write_scaling(JsonWriter& json, const Scaling& scaling) {
  if (scaling.empty()) return;
  write_vector(json.key("shift"), scaling.shift);
  write_vector(json.key("factor"), scaling.factor);
}

void write_rule(JsonWriter& json, const LinearRule& rule) {
  if (rule.weights.size() > limits::model_weights) {
    throw DataError("a model file holds at most " + counted(limits::model_weights, "weight"));
  }
  json.member("kind", "linear");
  write_bias(json, rule.bias);
  write_rows(json, "weights", as_rows(rule.weights, rule.bias.size()));
}

/// Feature by feature: how many weights it has, and then each one's hyperplane and value.
void write_rule(JsonWriter& json, const SparseRule& rule) {
  std::vector<std::uint32_t> counts(rule.features());
  std::vector<std::uint32_t> hyperplanes;
  std::vector<double> weights;
  reserve_in_huge_pages(hyperplanes, rule.weights().size());
  reserve_in_huge_pages(weights, rule.weights().size());
  for (std::size_t j = 0; j < rule.features(); ++j) {
    rule.for_each(j, [&](std::uint32_t k, double weight) {
      ++counts[j];
      hyperplanes.push_back(k);
      weights.push_back(weight);
    });
  }
  require_finite(weights);
  json.member("kind", "sparse");
  write_bias(json, rule.bias);
  json.member("counts", counts).member("hyperplanes", hyperplanes).member("weights", weights);
}

void write_rule(JsonWriter& json, const AssociationRule& rule) {
  json.member("kind", "association");
  write_bias(json, rule.bias);
  write_rows(json, "weights", as_rows(rule.weights, rule.bias.size()));
  association::write_units(json, rule);
}

void write_rule(JsonWriter& json, const KernelRule& rule) {
  json.member("kind", "kernel").member("kernel", rule.kernel);
  json.member("gamma", rule.gamma).member("degree", rule.degree).member("coef0", rule.coef0);
  write_scaling(json, rule.scaling);
  write_bias(json, rule.bias);
  json.member("support_rows", rule.support_rows);
  write_rows(json, "coefficients", as_rows(rule.coefficients, rule.bias.size()));
  write_rows(json, "support", rule.support.view());
}

void write_rule(JsonWriter& json, const VotedRule& rule) {
  using Vote = VotedRule::Vote;
  json.member("kind", "voted").member("intercept", rule.intercept);
  json.member("intercept_rate", rule.intercept_rate);
  write_scaling(json, rule.scaling);
  json.key("votes").begin_array();
  for (const std::vector<Vote>& votes : rule.votes) {
    const auto write_field = [&](std::string_view name, auto field) {
      json.key(name).begin_array();
      for (const Vote& vote : votes) json.value(vote.*field);
      json.end_array();
    };
    json.begin_object();
    write_field("rows", &Vote::row);
    write_field("changes", &Vote::change);
    write_field("visits", &Vote::visits);
    json.end_object();
  }
  json.end_array();
  write_rows(json, "support", rule.support.view());
}

/// To two digits, which print short.
double rounded(double value) {
  if (!std::isnormal(value) || value == 1) return value;
  double power = 1;
  for (int step = 0; step < 22 && std::abs(value) * power < 10; ++step) power *= 10;
  return std::abs(value) * power < 10 ? value : std::round(value * power) / power;
}

/// In a wide model most features are rare, and scaling needs only the rough size of their values.
/// So that size stands for their mean, and a vector lists only the features that have occurred.
void write_statistics(JsonWriter& json, const ColumnStatistics& statistics) {
  constexpr std::size_t wide = 1000;
  if (statistics.rows == 0) return;
  json.key("statistics").begin_object().member("rows", statistics.rows);
  if (!statistics.empty()) {
    std::vector<double> mean;
    std::vector<double> spread;
    for (std::size_t j = 0; j < statistics.nonzeros.size(); ++j) {
      if (statistics.nonzeros[j] == 0) continue;
      mean.push_back(statistics.mean[j]);
      spread.push_back(statistics.spread[j]);
      const double size = std::sqrt((mean.back() * mean.back()) + (spread.back() * spread.back()));
      if (statistics.nonzeros.size() <= wide || statistics.density(j) > 0.1 || !std::isnormal(size))
        continue;
      mean.back() = rounded(std::copysign(size, mean.back()));
      spread.back() = 0;
    }
    json.member("class_rows", statistics.class_rows);
    write_vector(json.key("nonzeros"), statistics.nonzeros);
    write_vector(json.key("mean"), mean);
    write_vector(json.key("spread"), spread);
    if (!statistics.class_means.empty())
      write_rows(json, "class_means",
                 as_rows(statistics.class_means, statistics.class_rows.size()));
  }
  json.end_object();
}

std::string write_document(const Model& model, Output* output) {
  constexpr std::size_t line_depth = 3;
  JsonWriter json(output, line_depth, model.options.threads);
  json.begin_object().member("format", "rosenblatt").member("version", model_format_version);
  json.member("algorithm", model.options.algorithm);
  json.member("classes", model.classes).member("features", model.features);
  write_options(json, model.options);
  write_schema(json.key("schema"), model.schema);
  if (model.calibration) {
    require_finite(model.calibration->offsets);
    json.key("calibration").begin_object().member("slope", model.calibration->slope);
    json.member("offsets", model.calibration->offsets).end_object();
  }
  if (model.threshold) json.member("threshold", *model.threshold);
  json.key("rule").begin_object();
  std::visit([&](const auto& rule) { write_rule(json, rule); }, model.rule);
  if (model.last) {
    json.key("last").begin_object();
    write_bias(json, model.last->bias);
    write_rows(json, "weights", as_rows(model.last->weights, model.last->bias.size()));
    json.end_object();
  }
  write_statistics(json, model.statistics);
  if (!model.margins.empty()) {
    json.key("margins").begin_array();
    for (const WidestMargin& widest : model.margins) {
      json.begin_object().member("margin", widest.margin);
      json.member("support_rows", widest.support_rows).end_object();
    }
    json.end_array();
  }
  return json.end_object().end_object().finish();
}

}  // namespace

std::string model_to_text(const Model& model) { return write_document(model, nullptr); }

void write_model(const Model& model, Output& output) { write_document(model, &output); }

void check_model_path(const std::string& path) {
  check_replaces(path, "a model", [](std::string_view start) {
    // The keys may have been sorted or indented since, so this does not go by their place.
    std::string packed(start);
    std::erase_if(packed, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
    return packed.find(R"("format":"rosenblatt")") != std::string::npos &&
           (packed.starts_with('{') || packed.starts_with("\xEF\xBB\xBF{"));
  });
}

void save_model(const Model& model, const std::string& path) {
  check_model_path(path);
  Output output(path);
  write_model(model, output);
  output.commit();
}

}  // namespace rosenblatt
