// An association rule's scores: the linear part in the order of the features, and then the units.
#include "model/association/scoring.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "linalg/vectors.hpp"
#include "model/scorer.hpp"

namespace rosenblatt::association {
namespace {

void score_linear_part(const AssociationRule& rule, const Cells& cells, double* scores) {
  const std::size_t hyperplanes = rule.bias.size();
  const std::size_t features = rule.features();
  std::vector<double> sums(hyperplanes * cells.rows);
  std::vector<double> values(cells.rows);
  for (std::size_t v = 0; v < rule.variables.size(); ++v) {
    const Variable variable = rule.variables[v];
    if (variable.kind != Kind::number) continue;
    std::ranges::transform(cells.column(v), values.begin(),
                           [&](double x) { return bounded(variable, x); });
    for (std::size_t k = 0; k < hyperplanes; ++k) {
      simd::add_multiple(&sums[k * cells.rows], rule.weights[(k * features) + variable.first],
                         values.data(), cells.rows);
    }
  }
  for (std::size_t i = 0; i < cells.rows; ++i) {
    for (std::size_t k = 0; k < hyperplanes; ++k) {
      double sum = sums[(k * cells.rows) + i];
      for (const Cells::Entry& entry : cells.entries_of(i)) {
        sum += rule.weights[(k * features) + entry.feature] * entry.value;
      }
      scores[(i * hyperplanes) + k] = sum + rule.bias[k];
    }
  }
}

}  // namespace

void find_levels(const AssociationRule& rule, const Cells& cells, Levels& levels) {
  levels.resize(rule.binnings.size(), cells.rows);
  for (std::size_t b = 0; b < rule.binnings.size(); ++b) levels.fill(b, rule.binnings[b], cells);
}

void read_levels(const AssociationRule& rule, const CellReader& reader, const DataView& data,
                 Cells& cells, Levels& levels) {
  std::vector<RowIndex> rows(row_count(data));
  std::iota(rows.begin(), rows.end(), 0);
  reader.read(data, rows, cells);
  find_levels(rule, cells, levels);
}

void score_cells(const AssociationRule& rule, const Cells& cells, const Levels& levels,
                 double* scores) {
  score_linear_part(rule, cells, scores);
  const std::size_t hyperplanes = rule.bias.size();
  const std::size_t width = padded_hyperplanes(hyperplanes);
  const std::size_t padded_rows = round_up(cells.rows, row_padding);
  std::vector<std::int32_t> sums(padded_rows * width);
  Buffer<std::uint8_t> units(padded_rows);
  std::vector<std::int32_t> padded;
  for (const Group& group : rule.groups) {
    fire(group.tests, levels, 0, cells.rows, units.data());
    const std::int32_t* weights = group.weights.data();
    // Vectors read past a unit's weights, and a few rows do not repay a copy with room for that.
    if (constexpr std::size_t few_rows = 8; width > hyperplanes && cells.rows <= few_rows) {
      for (std::size_t i = 0; i < cells.rows; ++i) {
        const std::int32_t* own = weights + (units[i] * hyperplanes);
        for (std::size_t k = 0; k < hyperplanes; ++k) sums[(i * width) + k] += own[k];
      }
      continue;
    }
    if (width > hyperplanes) {
      padded.resize(group.weights.size() + width);
      weights = padded.data();
      std::ranges::copy(group.weights, padded.begin());
    }
    add_units(weights, hyperplanes, units.data(), cells.rows, sums.data());
  }
  for (std::size_t i = 0; i < cells.rows; ++i) {
    for (std::size_t k = 0; k < hyperplanes; ++k) {
      scores[(i * hyperplanes) + k] += sums[(i * width) + k] * AssociationRule::resolution;
    }
  }
}

}  // namespace rosenblatt::association

namespace rosenblatt {

Scorer association_scorer(const AssociationRule& rule, const DataView& data) {
  using namespace association;
  const std::size_t hyperplanes = rule.bias.size();
  const std::size_t values = 1 + (value_count(data) / row_count(data));
  // A chunk's cells and sums stay in the core's own cache, while each group's weights serve many
  // rows.
  const std::size_t chunk_rows = std::clamp<std::size_t>(
      round_up(65'536 / (rule.variables.size() + hyperplanes + 1), row_padding), row_padding, 512);
  const auto reader = std::make_shared<CellReader>(rule.variables);
  return {hyperplanes,
          hyperplanes,
          4 + hyperplanes + (4 * rule.groups.size() / values),
          chunk_rows,
          [&rule, reader](const DataView& chunk, double* scores, Buffer<double>& /*scratch*/) {
            Cells cells;
            Levels levels;
            read_levels(rule, *reader, chunk, cells, levels);
            score_cells(rule, cells, levels, scores);
          },
          true};
}

}  // namespace rosenblatt
