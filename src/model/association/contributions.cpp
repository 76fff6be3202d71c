// Reasons for an association rule's scores.
//
// A group's tests narrow a row down, one by one, to its unit. Each test's variable is credited with
// the change that this makes to the mean weight of the units still in question (Saabas, 2014).

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "model/additive_rule.hpp"
#include "model/association/scoring.hpp"

namespace rosenblatt::association {
namespace {

constexpr std::size_t most_units = std::size_t{1} << AssociationRule::most_tests;

/// The mean weight after each run of outcomes, as a heap: 1 is the whole group, and node n leads to
/// 2n and 2n + 1.
struct MeanWeights {
  MeanWeights(const Group& group, std::size_t k) {
    const std::size_t units = group.rows.size();
    const std::size_t hyperplanes = group.weights.size() / units;
    for (std::size_t unit = 0; unit < units; ++unit) {
      // A unit that no sampled row fired still needs a share.
      rows[units + unit] = group.rows[unit] + 0x1p-10;
      means[units + unit] = group.weights[(unit * hyperplanes) + k] * AssociationRule::resolution;
    }
    for (std::size_t node = units - 1; node > 0; --node) {
      const std::size_t no = 2 * node;
      rows[node] = rows[no] + rows[no + 1];
      means[node] = ((rows[no] * means[no]) + (rows[no + 1] * means[no + 1])) / rows[node];
    }
  }

  std::array<double, 2 * most_units> rows;
  std::array<double, 2 * most_units> means;
};

class UnitContributions final : public AdditiveRule {
 public:
  explicit UnitContributions(const Model& model)
      : model_(model),
        rule_(std::get<AssociationRule>(model.rule)),
        starts_(column_starts(model)),
        reader_(rule_.variables) {
    for (const Variable& variable : rule_.variables) {
      column_of_.push_back(std::ranges::upper_bound(starts_, variable.first) - starts_.begin() - 1);
    }
  }

  [[nodiscard]] double base_score(std::size_t k) const override {
    double base = rule_.bias[k];
    for (const Group& group : rule_.groups) base += MeanWeights(group, k).means[1];
    for (std::size_t v = 0; v < column_of_.size(); ++v) base += centre(v, k);
    return base;
  }

  void contributions(const DataView& data, std::span<const std::size_t> hyperplanes,
                     std::span<double> out) const override {
    Cells cells;
    Levels levels;
    read_levels(rule_, reader_, data, cells, levels);
    std::ranges::fill(out, 0);
    const std::size_t columns = starts_.size() - 1;
    for (std::size_t k = 0; k < rule_.bias.size(); ++k) {
      std::vector<RowIndex> rows;
      for (RowIndex i = 0; i < cells.rows; ++i) {
        if (hyperplanes[i] == k) rows.push_back(i);
      }
      if (rows.empty()) continue;
      const std::vector<double> effects = variable_effects(rule_, cells, levels, rows, k);
      auto effect = effects.begin();
      for (std::size_t v = 0; v < column_of_.size(); ++v) {
        for (const RowIndex i : rows)
          out[(i * columns) + column_of_[v]] += *effect++ - centre(v, k);
      }
    }
  }

  [[nodiscard]] std::vector<double> variances() const override {
    std::vector<double> found(starts_.size() - 1);
    for (std::size_t at = 0; at < rule_.effect_variances.size(); ++at) {
      found[column_of_[at % column_of_.size()]] += rule_.effect_variances[at];
    }
    return found;
  }

  /// The mean score if every training row had this value, less the mean score.
  [[nodiscard]] Effect effect(std::size_t column, std::size_t k) const override {
    if (std::ranges::count(column_of_, column) != 1) return {};
    const std::size_t v = std::ranges::find(column_of_, column) - column_of_.begin();
    const Variable& variable = rule_.variables[v];
    const double* weights = &rule_.weights[(k * rule_.features()) + variable.first];
    Effect found;
    std::vector<double> values;
    if (variable.kind == Kind::number) {
      values = found.points = points_of(v);
      for (const double x : values) found.contributions.push_back(*weights * bounded(variable, x));
    } else if (variable.kind == Kind::category && !model_.schema.columns.empty()) {
      found.categories = model_.schema.columns[column].categories;
      found.categories.resize(variable.count, "(other)");
      found.contributions.assign(weights, weights + variable.count);
      values.resize(variable.count);
      std::iota(values.begin(), values.end(), 0);
    }
    for (double& contribution : found.contributions) contribution -= centre(v, k);
    add_unit_effects(v, values, k, found.contributions);
    return found;
  }

 private:
  [[nodiscard]] double centre(std::size_t v, std::size_t k) const {
    return rule_.effect_means[(k * column_of_.size()) + v];
  }

  /// One value from each stretch between cuts, within the range where nearly all rows lie.
  [[nodiscard]] std::vector<double> points_of(std::size_t v) const {
    const Variable& variable = rule_.variables[v];
    std::vector<double> cuts;
    for (const Binning& binning : rule_.binnings) {
      if (binning.variable == v) cuts.insert(cuts.end(), binning.cuts.begin(), binning.cuts.end());
    }
    const double low = std::max(variable.low, variable.mean - (3 * variable.spread));
    const double high = std::min(variable.high, variable.mean + (3 * variable.spread));
    std::erase_if(cuts, [&](double cut) { return cut <= low || cut >= high; });
    std::ranges::sort(cuts);
    cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
    std::vector<double> points{low};
    for (std::size_t c = 1; c < cuts.size(); ++c)
      points.push_back(std::midpoint(cuts[c - 1], cuts[c]));
    points.push_back(high);
    return points;
  }

  void add_unit_effects(std::size_t v, std::span<const double> values, std::size_t k,
                        std::span<double> out) const {
    for (const Group& group : rule_.groups) {
      const MeanWeights tree(group, k);
      const std::size_t units = group.rows.size();
      for (std::size_t at = 0; at < values.size(); ++at) {
        std::size_t tested = 0;
        std::size_t outcomes = 0;
        for (const Test test : group.tests) {
          const Binning& binning = rule_.binnings[test.binning];
          const bool own = binning.variable == v;
          tested = (2 * tested) + (own ? 1 : 0);
          outcomes = (2 * outcomes) + (own && level_of(binning, values[at]) > test.level ? 1 : 0);
        }
        for (std::size_t unit = 0; unit < units && tested != 0; ++unit) {
          const double change =
              tree.means[units + ((unit & ~tested) | outcomes)] - tree.means[units + unit];
          out[at] += change * tree.rows[units + unit] / tree.rows[1];
        }
      }
    }
  }

  const Model& model_;
  const AssociationRule& rule_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> column_of_;
  CellReader reader_;
};

}  // namespace

std::vector<double> variable_effects(const AssociationRule& rule, const Cells& cells,
                                     const Levels& levels, std::span<const RowIndex> rows,
                                     std::size_t k) {
  const std::size_t count = rows.size();
  std::vector<double> effects(rule.variables.size() * count);
  const double* weights = &rule.weights[k * rule.features()];
  for (std::size_t v = 0; v < rule.variables.size(); ++v) {
    const Variable& variable = rule.variables[v];
    for (std::size_t at = 0; at < count && variable.kind == Kind::number; ++at) {
      effects[(v * count) + at] =
          weights[variable.first] * bounded(variable, cells.column(v)[rows[at]]);
    }
  }
  for (std::size_t at = 0; at < count; ++at) {
    for (const Cells::Entry& entry : cells.entries_of(rows[at])) {
      effects[(entry.variable * count) + at] += weights[entry.feature] * entry.value;
    }
  }

  Buffer<std::uint8_t> fired(round_up(rows.back() + 1, row_padding));
  std::vector<std::uint32_t> leaves(count);
  std::array<double, 2 * most_units> changes;
  for (const Group& group : rule.groups) {
    const MeanWeights tree(group, k);
    const auto units = static_cast<std::uint32_t>(group.rows.size());
    for (std::size_t node = 2; node < 2 * std::size_t{units}; ++node)
      changes[node] = tree.means[node] - tree.means[node / 2];
    fire(group.tests, levels, 0, rows.back() + 1, fired.data());
    for (std::size_t at = 0; at < count; ++at) leaves[at] = units + fired[rows[at]];
    std::size_t later = group.tests.size();
    for (const Test test : group.tests) {
      double* own = &effects[rule.binnings[test.binning].variable * count];
      --later;
      for (std::size_t at = 0; at < count; ++at) own[at] += changes[leaves[at] >> later];
    }
  }
  return effects;
}

}  // namespace rosenblatt::association

namespace rosenblatt {

std::unique_ptr<AdditiveRule> association_contributions(const Model& model) {
  return std::make_unique<association::UnitContributions>(model);
}

}  // namespace rosenblatt
