// Takes the new categories, dates, terms and indices of later rows into a fitted schema.

#include "features/schema_extension.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "features/reading.hpp"
#include "text/words.hpp"

namespace rosenblatt {

std::uint32_t pool_position(const Column& column) {
  const auto pool = std::ranges::find(column.categories, Column::pooled);
  if (pool == column.categories.end()) return no_word;
  return static_cast<std::uint32_t>(pool - column.categories.begin());
}

SchemaExtension::SchemaExtension(const Schema& schema) : schema_(schema) {
  for (std::size_t slot = 0; slot < schema.columns.size(); ++slot) {
    const Column& column = schema.columns[slot];
    if (auto fitter = kind_of(column).fitter(column))
      fitters_.emplace_back(slot, std::move(fitter));
  }
}

std::int32_t SchemaExtension::add_category(std::size_t slot, std::string_view word) {
  const std::size_t known = schema_.columns[slot].categories.size();
  NewCategories& fresh =
      categories_.try_emplace(slot, NewCategories{{{}, schema_.verbatim}}).first->second;
  std::int32_t position = fresh.positions.find(word).position;
  if (position != Vocabulary::absent) {
    const std::string_view like = fresh.words[static_cast<std::size_t>(position)];
    if (like != word && may_be_different_codes(std::array{like, word}))
      position = Vocabulary::absent;
  }
  if (position == Vocabulary::absent) {
    if (known + fresh.words.size() >= limits::categories) return Vocabulary::absent;
    position = static_cast<std::int32_t>(fresh.words.size());
    fresh.positions.add(fresh.words.emplace_back(composed(word)));
    fresh.rows.push_back(0);
  }
  return static_cast<std::int32_t>(known) + position;
}

void SchemaExtension::add(const ParsedRows& rows, unsigned threads) {
  if (rows.sparse) return indices_.add(rows.indices.span(), rows.width);
  for (const auto& [slot, fitter] : fitters_) fitter->add({rows, slot}, {}, threads);
  for (auto& [slot, fresh] : categories_) {
    const std::size_t known = schema_.columns[slot].categories.size();
    const Cells cells{rows, slot};
    for (std::size_t row = 0; row < cells.size; ++row) {
      const std::uint32_t position = word_of(cells[row]);
      if (position != no_word && position >= known) ++fresh.rows[position - known];
    }
  }
}

void SchemaExtension::extend(Encoder& encoder, ParsedRows& rows, Notes& notes) {
  if (schema_.first_index) return extend_indices(encoder);
  if (schema_.columns.empty()) return;
  for (const auto& [slot, fitter] : fitters_) fitter->fit(encoder.schema.columns[slot], notes);
  for (const auto& [slot, fresh] : categories_) {
    Column& column = encoder.schema.columns[slot];
    const std::size_t known = column.categories.size();
    const std::uint32_t pool = pool_position(column);
    const std::uint64_t least = std::max<std::uint64_t>(
        pool == no_word ? 1 : 2, schema_.verbatim ? 1 : least_category_rows(fresh.rows));
    std::vector<std::uint32_t> positions;
    std::uint64_t rare = 0;
    for (std::size_t w = 0; w < fresh.words.size(); ++w) {
      const bool kept = fresh.rows[w] >= least;
      positions.push_back(kept ? static_cast<std::uint32_t>(column.categories.size()) : pool);
      if (kept) column.categories.push_back(fresh.words[w]);
      rare += kept ? 0 : fresh.rows[w];
    }
    note(pool == no_word ? notes.unseen_categories : notes.pooled, column.name, rare);
    note(notes.new_categories, column.name, column.categories.size() - known);
    for (std::size_t row = 0; row < rows.count && rare > 0; ++row) {
      double& cell = rows.values[(row * rows.width) + slot];
      const std::uint32_t position = word_of(cell);
      if (position != no_word && position >= known) cell = word_cell(positions[position - known]);
    }
  }
  encoder.features = feature_count(encoder.schema);
}

void SchemaExtension::extend_indices(Encoder& encoder) const {
  std::vector<std::uint32_t> used = indices_.list();
  // An index below the first one has wrapped round.
  if (!used.empty() && used.back() == no_word && encoder.stored_first_index == 1) used.pop_back();
  if (used.empty()) return;
  std::vector<std::uint32_t>& listed = encoder.schema.indices;
  if (listed.empty()) {
    const std::size_t bound = std::size_t{used.back()} + 1;
    constexpr std::size_t cheap_features = std::size_t{1} << 16U;
    if (bound <= std::max(cheap_features, 2 * (encoder.features + used.size()))) {
      encoder.features = std::max(encoder.features, bound);
      return;
    }
    // A few huge indices must not cost memory by their size.
    for (std::uint32_t j = 0; j < encoder.features; ++j)
      listed.push_back(j + encoder.stored_first_index);
  }
  for (std::uint32_t& index : used) index += encoder.stored_first_index;
  std::vector<std::uint32_t> both;
  std::ranges::set_union(listed, used, std::back_inserter(both));
  encoder.features = both.size();
  listed = std::move(both);
}

}  // namespace rosenblatt
