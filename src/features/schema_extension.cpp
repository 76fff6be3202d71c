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
    first_codes_.push_back(static_cast<std::uint32_t>(category_of_code_.size()));
    for (int c = 0; c < std::ssize(column.categories); ++c) category_of_code_.push_back(c);
    if (auto fitter = kind_of(column).fitter(column))
      fitters_.emplace_back(slot, std::move(fitter));
  }
}

std::uint32_t SchemaExtension::add_category(std::size_t slot, std::string_view word) {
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
    if (known + fresh.words.size() >= limits::categories) return no_word;
    position = static_cast<std::int32_t>(fresh.words.size());
    fresh.positions.add(fresh.words.emplace_back(composed(word)));
    fresh.codes.push_back(static_cast<std::uint32_t>(category_of_code_.size()));
    category_of_code_.push_back(Vocabulary::absent);
  }
  return fresh.codes[static_cast<std::size_t>(position)];
}

void SchemaExtension::add(const ParsedRows& rows, unsigned threads) {
  if (rows.sparse) return indices_.add(rows.indices.span(), rows.width);
  for (const auto& [slot, fitter] : fitters_) fitter->add({rows, slot}, {}, threads);
  rows_.resize(category_of_code_.size());
  for (const auto& [slot, fresh] : categories_) {
    const Cells cells{rows, slot};
    for (std::size_t row = 0; row < cells.size; ++row) {
      if (const std::uint32_t code = word_of(cells[row]); code != no_word) ++rows_[code];
    }
  }
}

void SchemaExtension::extend(Encoder& encoder, Notes& notes) {
  if (schema_.first_index) return extend_indices(encoder);
  if (schema_.columns.empty()) return;
  for (const auto& [slot, fitter] : fitters_) fitter->fit(encoder.schema.columns[slot], notes);
  for (const auto& [slot, fresh] : categories_) {
    Column& column = encoder.schema.columns[slot];
    const std::size_t known = column.categories.size();
    const std::uint32_t pool = pool_position(column);
    std::vector<std::uint64_t> rows(fresh.codes.size());
    std::ranges::transform(fresh.codes, rows.begin(), [this](auto code) { return rows_[code]; });
    const std::uint64_t least = std::max<std::uint64_t>(
        pool == no_word ? 1 : 2, schema_.verbatim ? 1 : least_category_rows(rows));
    std::uint64_t rare = 0;
    for (std::size_t w = 0; w < rows.size(); ++w) {
      const bool kept = rows[w] >= least;
      category_of_code_[fresh.codes[w]] =
          static_cast<std::int32_t>(kept ? column.categories.size() : pool);
      if (kept) column.categories.push_back(fresh.words[w]);
      rare += kept ? 0 : rows[w];
    }
    note(pool == no_word ? notes.unseen_categories : notes.pooled, column.name, rare);
    note(notes.new_categories, column.name, column.categories.size() - known);
  }
  encoder.category_of_code = std::move(category_of_code_);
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
