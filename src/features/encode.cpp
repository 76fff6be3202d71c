// Assembles a dense or sparse matrix from what each column's encoder makes of a band of rows.

#include "features/encode.hpp"

#include <algorithm>
#include <utility>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "base/pipeline.hpp"
#include "features/column_kind.hpp"

namespace rosenblatt {
namespace {

bool is_number(const Column& column) { return column.kind == Column::Kind::number; }

Matrix share(std::shared_ptr<ParsedRows> rows, std::size_t features) {
  if (rows->sparse && rows->starts.size() == 0) rows->starts.push_back(0);
  const DataView view = view_of(*rows, features);
  return {view, std::move(rows)};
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

/// Encodes a table in bands of rows that stay in the cache, several bands at a time.
class TableEncoder {
 public:
  TableEncoder(const Encoder& encoder, std::shared_ptr<ParsedRows> rows, unsigned threads)
      : encoder_(encoder), rows_(std::move(rows)), use_up_(rows_.use_count() == 1) {
    const std::size_t work = (4 * rows_->count * rows_->width) + (100 * rows_->text.size());
    bands_.resize(threads_for(work, threads));
    make_encoders(bands_[0]);
    for (std::size_t c = 0; c < bands_[0].encoders.size(); ++c) {
      const ColumnEncoder::Room room = bands_[0].encoders[c]->room();
      entries_per_row_ += room.per_cell;
      if (room.per_byte > 0) texts_.emplace_back(encoder.slots[c], room.per_byte);
    }
    // A sparse entry takes half as much again as a dense one, and is slower to train on.
    sparse_ = !texts_.empty() || encoder.features > (2 * entries_per_row_) + 8;
    // A band is stored only after those before it were read, so it may overwrite them.
    in_place_ = use_up_ && texts_.empty() &&
                (sparse_ ? entries_per_row_ : encoder.features) <= rows_->width;
  }

  Matrix encode() && {
    const std::size_t count = rows_->count;
    out_ = sparse_ ? sparse_rows(count, 0) : std::make_shared<ParsedRows>();
    out_->count = count;
    const std::size_t size = count * (sparse_ ? entries_per_row_ : encoder_.features);
    if (!in_place_) out_->values.resize(size);
    if (sparse_) out_->indices.resize(size);
    const std::size_t step =
        texts_.empty() ? std::max<std::size_t>(4, 8192 / (rows_->width + 1)) : 64;
    std::size_t next = 0;
    const auto read = [&](unsigned worker) {
      bands_[worker].first = next;
      next += bands_[worker].size = std::min(step, count - next);
      return bands_[worker].size > 0;
    };
    run_pipeline({read, [this](unsigned worker) { fill(bands_[worker]); },
                  [this](unsigned worker) { store(bands_[worker]); }},
                 static_cast<unsigned>(bands_.size()));
    if (in_place_) out_->values = std::move(rows_->values);
    return share(out_, out_->width = encoder_.features);
  }

 private:
  struct alignas(cache_line) Band {
    std::vector<std::unique_ptr<ColumnEncoder>> encoders;
    std::size_t first = 0;
    std::size_t size = 0;
    GrowingArray<double> values;
    // If sparse, row i has the entries from `starts[i]` to `ends[i]`.
    GrowingArray<std::uint32_t> indices;
    std::vector<std::size_t> starts;
    std::vector<std::size_t> ends;
  };

  void make_encoders(Band& band) const {
    for (const Column& column : encoder_.schema.columns) {
      band.encoders.push_back(kind_of(column).encoder(column, encoder_.schema.keep_blanks));
    }
  }

  FeatureWriter make_room(Band& band) const {
    if (!sparse_) {
      const std::size_t width = encoder_.features;
      if (in_place_) band.values.resize(band.size * width);
      double* values = in_place_ ? band.values.data() : out_->values.data() + (band.first * width);
      std::fill_n(values, band.size * width, 0.0);
      return {.values = values, .width = width};
    }
    band.starts.resize(band.size);
    std::size_t room = 0;
    for (std::size_t row = 0; row < band.size; ++row) {
      band.starts[row] = room;
      room += entries_per_row_;
      for (const auto& [slot, per_byte] : texts_) {
        room += per_byte * Cells{*rows_, slot, band.first}.text(row).size();
      }
    }
    band.ends = band.starts;
    band.values.resize(room);
    band.indices.resize(room);
    return {band.values.data(), band.indices.data(), band.ends.data()};
  }

  void fill(Band& band) const {
    if (band.encoders.empty()) make_encoders(band);
    FeatureWriter out = make_room(band);
    for (std::size_t c = 0; c < band.encoders.size(); ++c) {
      band.encoders[c]->encode(
          {*rows_, encoder_.slots[c], band.first, band.size, encoder_.category_of_code}, out);
      out.first_feature += static_cast<std::uint32_t>(feature_count(encoder_.schema.columns[c]));
    }
  }

  void store(const Band& band) {
    GrowingArray<double>& values = in_place_ ? rows_->values : out_->values;
    if (!sparse_ && in_place_) {
      std::ranges::copy(band.values.span(), values.data() + (band.first * encoder_.features));
    }
    for (std::size_t row = 0; sparse_ && row < band.size; ++row) {
      const auto at = static_cast<std::size_t>(out_->starts[band.first + row]);
      const std::size_t entries = band.ends[row] - band.starts[row];
      out_->starts[band.first + row + 1] = entry_count(at + entries);
      if (at + entries > out_->indices.size()) {
        values.resize(at + entries);
        out_->indices.resize(at + entries);
      }
      std::copy_n(band.values.data() + band.starts[row], entries, values.data() + at);
      std::copy_n(band.indices.data() + band.starts[row], entries, out_->indices.data() + at);
    }
    constexpr std::size_t cells_per_discard = std::size_t{1} << 19U;
    if (const std::size_t done = band.first * rows_->width;
        use_up_ && !in_place_ && done >= discarded_ + cells_per_discard) {
      rows_->values.discard(discarded_ = done);
    }
  }

  const Encoder& encoder_;
  std::shared_ptr<ParsedRows> rows_;
  bool use_up_;
  /// One for each thread.
  std::vector<Band> bands_;
  /// At most, besides those for texts.
  std::size_t entries_per_row_ = 0;
  /// The slot of each text column, and its entries for each byte.
  std::vector<std::pair<std::size_t, std::size_t>> texts_;
  bool sparse_ = false;
  bool in_place_ = false;
  std::shared_ptr<ParsedRows> out_;
  std::size_t discarded_ = 0;
};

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

bool Encoder::keeps(const RowShape& shape) const {
  if (shape.sparse) {
    return schema.indices.empty() && shape.width <= features &&
           schema.first_index.value_or(stored_first_index) == stored_first_index;
  }
  return shape.width == slots.size() && std::ranges::is_sorted(slots) &&
         std::ranges::all_of(schema.columns, is_number);
}

Matrix Encoder::encode(std::shared_ptr<ParsedRows> rows, unsigned threads) const {
  if (rows->plain && keeps(*rows)) return share(std::move(rows), features);
  if (rows->sparse) return renumber(*this, rows, rows.use_count() == 1);
  return TableEncoder(*this, std::move(rows), threads).encode();
}

}  // namespace rosenblatt
