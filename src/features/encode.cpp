#include "features/encode.hpp"

#include <algorithm>
#include <utility>

namespace rosenblatt {
namespace {

bool is_category(const Column& column) { return column.kind == Column::Kind::category; }

/// Calls `put(feature, value)` for each feature of each row that may not be zero, and then
/// `end_row(row)`.
template <class Put, class EndRow>
void for_each_feature(const Encoder& encoder, ParsedRows& rows, bool use_up, Put put,
                      EndRow end_row) {
  struct Step {
    std::uint32_t slot;
    std::uint32_t feature;
    bool is_category;
    double fill;
  };
  std::vector<Step> steps;
  std::uint32_t feature = 0;
  for (const Column& column : encoder.schema.columns) {
    steps.push_back(
        {encoder.slots[steps.size()], feature, is_category(column), column.fill.value_or(0)});
    feature += static_cast<std::uint32_t>(is_category(column) ? column.categories.size() : 1);
  }
  const std::size_t rows_per_discard = 1 + ((std::size_t{1} << 19U) / (rows.width + 1));
  for (std::size_t row = 0, next_discard = rows_per_discard; row < rows.count; ++row) {
    const double* cells = rows.values.data() + (row * rows.width);
    for (const Step& step : steps) {
      const double cell = cells[step.slot];
      if (!step.is_category) {
        put(step.feature, std::isnan(cell) ? step.fill : cell);
      } else if (word_of(cell) != no_word) {
        const std::int32_t category = encoder.category_of_code[word_of(cell)];
        if (category >= 0) put(step.feature + static_cast<std::uint32_t>(category), 1.0);
      }
    }
    end_row(row);
    if (use_up && row == next_discard) {
      rows.values.discard(row * rows.width);
      next_discard += rows_per_discard;
    }
  }
}

Matrix share(std::shared_ptr<ParsedRows> rows, std::size_t features) {
  if (rows->sparse && rows->starts.size() == 0) rows->starts.push_back(0);
  const DataView view = view_of(*rows, features);
  return {view, std::move(rows)};
}

Matrix to_dense(const Encoder& encoder, std::shared_ptr<ParsedRows> rows, bool use_up) {
  const std::size_t features = encoder.features;
  const bool one_hot = std::ranges::any_of(encoder.schema.columns, is_category);
  // Without categories, no value moves to the right.
  const bool in_place = use_up && !one_hot && std::ranges::is_sorted(encoder.slots);
  const auto dense = in_place ? rows : std::make_shared<ParsedRows>();
  if (!in_place) dense->values.resize(rows->count * features);
  double* out = dense->values.data();
  if (one_hot && rows->count > 0) std::fill_n(out, features, 0.0);
  for_each_feature(
      encoder, *rows, use_up && !in_place,
      [&out](std::uint32_t feature, double value) { out[feature] = value; },
      [&](std::size_t row) {
        out += features;
        if (one_hot && row + 1 < rows->count) std::fill_n(out, features, 0.0);
      });
  dense->count = rows->count;
  return share(dense, dense->width = features);
}

/// Makes room for `entries`, which the caller then writes.
std::shared_ptr<ParsedRows> sparse_rows(std::size_t count, std::size_t entries) {
  entry_count(entries);
  auto rows = std::make_shared<ParsedRows>();
  rows->sparse = true;
  rows->count = count;
  rows->values.resize(entries);
  rows->indices.resize(entries);
  rows->starts.resize(count + 1);
  rows->starts[0] = 0;
  return rows;
}

Matrix to_sparse(const Encoder& encoder, const std::shared_ptr<ParsedRows>& rows, bool use_up) {
  // A cell makes at most one entry, so no value moves to the right.
  const bool in_place = use_up && std::ranges::is_sorted(encoder.slots);
  const std::size_t most = rows->count * encoder.slots.size();
  const auto sparse = sparse_rows(rows->count, most);
  double* values = in_place ? rows->values.data() : sparse->values.data();
  std::uint32_t* indices = sparse->indices.data();
  std::int32_t entries = 0;
  for_each_feature(
      encoder, *rows, use_up && !in_place,
      [&](std::uint32_t feature, double value) {
        values[entries] = value;
        indices[entries] = feature;
        entries += static_cast<std::int32_t>(value != 0);
      },
      [&](std::size_t row) { sparse->starts[row + 1] = entries; });
  if (in_place) sparse->values = std::move(rows->values);
  return share(sparse, encoder.features);
}

Matrix renumber(const Encoder& encoder, const std::shared_ptr<ParsedRows>& rows, bool use_up) {
  const auto result = use_up ? rows : sparse_rows(rows->count, rows->indices.size());
  const std::vector<std::uint32_t>& listed = encoder.schema.indices;
  const std::uint32_t first = encoder.schema.first_index.value_or(encoder.stored_first_index);
  std::size_t kept = 0;
  std::size_t entry = 0;
  for (std::size_t row = 0; row < rows->count; ++row) {
    auto found = listed.begin();
    for (; entry < static_cast<std::size_t>(rows->starts[row + 1]); ++entry) {
      const std::uint32_t index = rows->indices[entry] + encoder.stored_first_index;
      std::size_t feature = index - first;
      if (!listed.empty()) {
        found = std::lower_bound(found, listed.end(), index);
        if (found == listed.end() || *found != index) continue;
        feature = static_cast<std::size_t>(found - listed.begin());
      }
      if (feature >= encoder.features) continue;
      result->values[kept] = rows->values[entry];
      result->indices[kept++] = static_cast<std::uint32_t>(feature);
    }
    result->starts[row + 1] = static_cast<std::int32_t>(kept);
  }
  return share(result, encoder.features);
}

}  // namespace

DataView view_of(const ParsedRows& rows, std::size_t columns) {
  if (!rows.sparse) return DenseView<double>{rows.values.data(), rows.count, columns};
  return CsrView<double, std::int32_t>{rows.values.data(),
                                       reinterpret_cast<const std::int32_t*>(rows.indices.data()),
                                       rows.starts.data(), rows.count, columns};
}

std::size_t feature_count(const Schema& schema) {
  std::size_t features = 0;
  for (const Column& column : schema.columns) {
    features += is_category(column) ? column.categories.size() : 1;
  }
  return features;
}

bool Encoder::keeps(const RowShape& shape) const {
  if (shape.sparse) {
    return schema.indices.empty() && shape.width <= features &&
           schema.first_index.value_or(stored_first_index) == stored_first_index;
  }
  return shape.width == slots.size() && std::ranges::is_sorted(slots) &&
         std::ranges::none_of(schema.columns, is_category);
}

Matrix Encoder::encode(std::shared_ptr<ParsedRows> rows) const {
  if (rows->plain && keeps(*rows)) return share(std::move(rows), features);
  const bool use_up = rows.use_count() == 1;
  if (rows->sparse) return renumber(*this, rows, use_up);
  // A sparse entry takes half as much again as a dense one, and is slower to train on.
  if (features <= (2 * slots.size()) + 8) return to_dense(*this, std::move(rows), use_up);
  return to_sparse(*this, rows, use_up);
}

}  // namespace rosenblatt
