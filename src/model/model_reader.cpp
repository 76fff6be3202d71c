// Reads a model from JSON, whole or not at all.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "base/buffer.hpp"
#include "io/files.hpp"
#include "model/association/rule.hpp"
#include "model/json_field.hpp"
#include "model/schema_json.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace {

/// Doubles hold every whole number below this.
constexpr std::uint64_t exact_integers = std::uint64_t{1} << 53U;
constexpr std::size_t most_entries = std::numeric_limits<std::int32_t>::max();

/// Reads what stands under `rule`.
class RuleReader {
 public:
  RuleReader(const Model& model, std::size_t most_weights)
      : features_(model.features),
        hyperplanes_(hyperplane_count(model.classes.size())),
        most_weights_(most_weights) {}

  [[nodiscard]] LinearRule linear(const JsonField& rule) const {
    LinearRule linear{.bias = numbers(rule["bias"], hyperplanes_)};
    linear.weights = dense(rule["weights"].items(hyperplanes_), features_);
    return linear;
  }

  [[nodiscard]] SparseRule sparse(const JsonField& rule) const {
    const auto counts = whole<std::uint32_t>(rule["counts"], hyperplanes_ + 1);
    rule["counts"].require(counts.size() == features_, "should have a number for each feature");
    const auto hyperplanes = whole<std::uint32_t>(rule["hyperplanes"], hyperplanes_);
    rule["counts"].require(
        std::reduce(counts.begin(), counts.end(), std::size_t{0}) == hyperplanes.size(),
        "should add up to the length of 'hyperplanes'");
    const auto& weights = numbers(rule["weights"], hyperplanes.size());
    SparseRule result(numbers(rule["bias"], hyperplanes_));
    result.reserve(2 * weights.size());
    std::vector<SparseRule::Entry> entries;
    std::size_t at = 0;
    for (const std::uint32_t count : counts) {
      entries.resize(count);
      for (SparseRule::Entry& entry : entries) entry = {hyperplanes[at], weights[at++]};
      result.add_feature(entries);
    }
    return result;
  }

  [[nodiscard]] KernelRule kernel(const JsonField& rule) const {
    KernelRule dual;
    rule["kernel"].read(dual.kernel);
    rule["gamma"].read(dual.gamma);
    rule["degree"].read(dual.degree);
    rule["coef0"].read(dual.coef0);
    dual.scaling = scaling(rule);
    dual.bias = numbers(rule["bias"], hyperplanes_);
    const bool precomputed = dual.kernel == Kernel::precomputed;
    dual.support_rows = whole<RowIndex>(rule["support_rows"], precomputed ? features_ : max_rows);
    const std::size_t count = dual.support_rows.size();
    dual.coefficients = dense(rule["coefficients"].items(hyperplanes_), count);
    dual.support = support(rule["support"].items(precomputed ? 0 : count));
    return dual;
  }

  [[nodiscard]] VotedRule voted(const JsonField& rule) const {
    VotedRule result{.intercept = rule["intercept"].as<bool>(), .scaling = scaling(rule)};
    if (rule.has("intercept_rate")) rule["intercept_rate"].read(result.intercept_rate);
    result.support = support(rule["support"].items());
    for (const JsonField& hyperplane : rule["votes"].items(hyperplanes_)) {
      const auto rows = whole<RowIndex>(hyperplane["rows"], row_count(result.support.view()));
      const auto& changes = numbers(hyperplane["changes"], rows.size());
      const auto visits = whole<std::uint64_t>(hyperplane["visits"], exact_integers);
      hyperplane["visits"].require(visits.size() == rows.size(), "should be as long as 'rows'");
      auto& votes = result.votes.emplace_back(rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) votes[i] = {rows[i], changes[i], visits[i]};
    }
    return result;
  }

  [[nodiscard]] std::vector<WidestMargin> margins(const JsonField& rule) const {
    std::vector<WidestMargin> found;
    if (!rule.has("margins")) return found;
    for (const JsonField& item : rule["margins"].items(hyperplanes_)) {
      found.push_back(
          {item["margin"].as<double>(), whole<RowIndex>(item["support_rows"], max_rows)});
    }
    return found;
  }

  [[nodiscard]] ColumnStatistics statistics(const JsonField& rule, std::size_t classes) const {
    if (!rule.has("statistics")) return {};
    const JsonField field = rule["statistics"];
    ColumnStatistics found{field["rows"].as<std::uint64_t>()};
    field["rows"].require(found.rows > 0 && found.rows < exact_integers, "is out of range");
    if (!field.has("nonzeros")) return found;
    found.class_rows = numbers(field["class_rows"], classes);
    found.nonzeros = dense({field["nonzeros"]}, features_);
    const auto is_count = [&](double count) {
      return count >= 0 && count <= static_cast<double>(found.rows);
    };
    field["class_rows"].require(std::ranges::all_of(found.class_rows, is_count), "is out of range");
    field["nonzeros"].require(std::ranges::all_of(found.nonzeros, is_count), "is out of range");
    const auto occurring =
        features_ - static_cast<std::size_t>(std::ranges::count(found.nonzeros, 0));
    const auto for_occurring = [&](const JsonField& vector) {
      std::vector<double> values = dense({vector}, occurring);
      values.resize(features_);
      for (std::size_t j = features_, from = occurring; j-- > 0;)
        values[j] = found.nonzeros[j] == 0 ? 0 : values[--from];
      return values;
    };
    found.mean = for_occurring(field["mean"]);
    found.spread = for_occurring(field["spread"]);
    field["spread"].require(
        std::ranges::none_of(found.spread, [](double spread) { return spread < 0; }),
        "is out of range");
    if (field.has("class_means"))
      found.class_means = dense(field["class_means"].items(classes), features_);
    return found;
  }

 private:
  [[nodiscard]] static std::size_t checked_size(const JsonField& field, std::size_t count) {
    if (field.size() != count) field.require(false, "should hold " + counted(count, "number"));
    return count;
  }

  [[nodiscard]] static std::vector<double> numbers(const JsonField& field, std::size_t count) {
    (void)checked_size(field, count);
    return field.as<std::vector<double>>();
  }

  template <class Integer>
  [[nodiscard]] std::vector<Integer> whole(const JsonField& field, std::uint64_t bound) const {
    const auto found = field.as<std::vector<double>>();
    std::vector<Integer> integers(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      field.require(found[i] >= 0 && found[i] < static_cast<double>(bound), "is out of range");
      integers[i] = static_cast<Integer>(found[i]);
      field.require(static_cast<double>(integers[i]) == found[i], "holds a fraction");
    }
    return integers;
  }

  /// Calls `visit(index, value)` for each entry that a vector lists, in either of its forms.
  template <class Visit>
  void for_each_entry(const JsonField& vector, std::size_t length, Visit visit) const {
    if (!vector.json.is_object()) {
      const auto& values = numbers(vector, length);
      for (std::size_t j = 0; j < length; ++j) visit(j, values[j]);
      return;
    }
    const auto indices = whole<std::size_t>(vector["indices"], length);
    const auto& values = numbers(vector["values"], indices.size());
    vector.require(std::ranges::adjacent_find(indices, std::greater_equal{}) == indices.end(),
                   "has indices that do not rise");
    for (std::size_t k = 0; k < indices.size(); ++k) visit(indices[k], values[k]);
  }

  [[nodiscard]] std::size_t listed_entries(const std::vector<JsonField>& rows,
                                           std::size_t length) const {
    std::size_t count = 0;
    for (const JsonField& row : rows) {
      count += row.json.is_object() ? row["values"].size() : checked_size(row, length);
    }
    return count;
  }

  [[nodiscard]] std::vector<double> dense(const std::vector<JsonField>& rows,
                                          std::size_t length) const {
    const std::size_t size = rows.size() * length;
    if (size > std::max(listed_entries(rows, length), most_weights_)) {
      throw DataError("it claims " + counted(size, "weight") + ", and the limit is " +
                      grouped(most_weights_));
    }
    if (rows.size() == 1 && rows[0].json.is_array()) return numbers(rows[0], length);
    std::vector<double> values;
    reserve_in_huge_pages(values, size);
    values.resize(size);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for_each_entry(rows[i], length, [&](std::size_t j, double x) { values[i * length + j] = x; });
    }
    return values;
  }

  [[nodiscard]] Matrix support(const std::vector<JsonField>& rows) const {
    // Vector code on dense rows outruns indexed code until nine in ten values are zero.
    const std::size_t entries = listed_entries(rows, features_);
    const std::size_t size = rows.size() * features_;
    if (entries == size || (10 * entries >= size && size <= most_weights_)) {
      return Matrix::dense(dense(rows, features_), rows.size(), features_);
    }
    if (entries > most_entries) throw DataError("'support' has too many entries");
    std::vector<double> values;
    std::vector<std::int32_t> indices;
    std::vector<std::int32_t> starts{0};
    for (const JsonField& row : rows) {
      for_each_entry(row, features_, [&](std::size_t j, double x) {
        if (x == 0 && !std::signbit(x)) return;
        indices.push_back(static_cast<std::int32_t>(j));
        values.push_back(x);
      });
      starts.push_back(static_cast<std::int32_t>(values.size()));
    }
    return Matrix::csr(std::move(values), std::move(indices), std::move(starts), features_);
  }

  [[nodiscard]] Scaling scaling(const JsonField& rule) const {
    if (!rule.has("shift") && !rule.has("factor")) return {};
    Scaling found{.shift = dense({rule["shift"]}, features_)};
    found.factor = dense({rule["factor"]}, features_);
    return found;
  }

  std::size_t features_;
  std::size_t hyperplanes_;
  std::size_t most_weights_;
};

Options read_options(const JsonField& root, std::size_t classes) {
  Options options = Options::defaults(root["algorithm"].as<Algorithm>());
  const JsonField given = root["options"];
  given.require(given.json.is_object(), "is not an object");
  for_each_option(options, [&](const char* name, auto& member, const char* /*help*/) {
    if (given.has(name)) given[name].read(member);
  });
  if (given.has("class_weights")) {
    const JsonField weights = given["class_weights"];
    weights.read(options.class_weights);
    weights.require(weights.size() == 0 || weights.size() == classes, "should fit 'classes'");
  }
  options.check();
  return options;
}

void read_calibration(const JsonField& root, Model& model) {
  if (root.has("calibration")) {
    const JsonField field = root["calibration"];
    Calibration& calibration = model.calibration.emplace();
    field["slope"].read(calibration.slope);
    for (const JsonField& offset : field["offsets"].items(hyperplane_count(model.classes.size()))) {
      calibration.offsets.push_back(offset.as<double>());
    }
  }
  if (root.has("threshold")) set_threshold(model, root["threshold"].as<double>());
}

Model read_model(const JsonField& root, std::size_t most_weights) {
  Model model;
  root["classes"].read(model.classes);
  const std::set<std::string_view> distinct(model.classes.begin(), model.classes.end());
  root["classes"].require(distinct.size() >= 2 && distinct.size() == model.classes.size(),
                          "should hold two or more different names");
  root["features"].read(model.features);
  root["features"].require(model.features <= most_entries, "is out of range");
  model.options = read_options(root, model.classes.size());
  model.schema = read_schema(root["schema"], model.features);
  model.options.feature_groups = feature_groups(model.schema);

  read_calibration(root, model);

  const JsonField rule = root["rule"];
  const Algorithm algorithm = model.options.algorithm;
  const bool is_linear = algorithm != Algorithm::kernel && algorithm != Algorithm::voted;
  const auto kind = rule["kind"].as<std::string>();
  rule["kind"].require(is_linear ? kind == "linear" || kind == "sparse" ||
                                       (kind == "association" && algorithm == Algorithm::automatic)
                                 : kind == name_of(algorithm),
                       "does not fit 'algorithm'");
  const RuleReader reader(model, most_weights);
  if (kind == "sparse") {
    model.rule = reader.sparse(rule);
  } else if (kind == "association") {
    LinearRule linear = reader.linear(rule);
    AssociationRule units{.weights = std::move(linear.weights), .bias = std::move(linear.bias)};
    association::read_units(rule, units);
    model.rule = std::move(units);
  } else if (is_linear) {
    model.rule = reader.linear(rule);
    model.margins = reader.margins(rule);
    if (rule.has("last")) model.last = reader.linear(rule["last"]);
  } else if (algorithm == Algorithm::kernel) {
    model.rule = reader.kernel(rule);
  } else {
    model.rule = reader.voted(rule);
  }
  model.statistics = reader.statistics(rule, model.classes.size());
  return model;
}

Model parse_model(std::string_view text, bool padded, const std::string& source,
                  std::size_t most_weights) {
  std::string refusal = "this is not a Rosenblatt model; 'train -o FILE' writes one";
  try {
    const std::size_t start = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    if (start == std::string_view::npos) throw DataError("the file is empty");
    if (text[start] == '{') {
      const JsonDocument document(text.substr(start), padded);
      const JsonField root = document.root("model");
      if (root.has("format") && root["format"].json.is_string() &&
          root["format"].as<std::string>() == "rosenblatt") {
        const auto version = root["version"].as<std::uint64_t>();
        root["version"].require(version != 0, "is out of range");
        if (version <= model_format_version) return read_model(root, most_weights);
        refusal = "the model has format version " + std::to_string(version) +
                  ", which is newer than this release reads; upgrade Rosenblatt";
      }
    }
  } catch (const Error& error) {
    refusal = "the model is damaged: " + spell_options(error.cause()) + "; copy or train it again";
  }
  throw DataError(refusal, {source});
}

}  // namespace

Model model_from_text(std::string_view text, const std::string& source, std::size_t most_weights) {
  return parse_model(text, false, source, most_weights);
}

Model load_model(const std::string& path) {
  std::string text = read_file(path);
  const std::size_t size = text.size();
  text.resize(size + simdjson::SIMDJSON_PADDING);
  return parse_model({text.data(), size}, true, path == "-" ? "standard input" : path,
                     limits::model_weights);
}

}  // namespace rosenblatt
