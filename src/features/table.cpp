// Reads training data into memory, and encodes it.

#include "rosenblatt/table.hpp"

#include <algorithm>
#include <utility>

#include "features/fit_schema.hpp"
#include "features/reading.hpp"

namespace rosenblatt {

struct Table::State {
  TableProfile profile;
  Gathered all;
  Labels labels;
  unsigned threads;

  State(FilesOrFrame input, const ReadOptions& options, Observer* observer)
      : threads(options.threads) {
    PageFetcher values;
    PageFetcher indices;
    const auto gather = [&](const Chunk& chunk) {
      all.add(chunk);
      values.follow(all.rows->values);
      indices.follow(all.rows->indices);
    };
    profile.feeds_fitters = false;
    profile.read(input, options, observer, gather, [&] {
      values.fetch();
      indices.fetch();
    });
    // Fitting lists these together with any that it finds.
    if (!profile.refusals.empty()) (void)fit({});
    labels = {profile.classes.ids(all.rows->labels.span()), profile.classes.names};
    all.rows->labels = {};
  }

  [[nodiscard]] Fitted fit(std::span<const RowIndex> training) const {
    return fit_schema(profile, *all.rows, training, threads);
  }

  [[nodiscard]] Dataset finish(Fitted fitted, std::shared_ptr<ParsedRows> rows, Labels ids) const {
    std::vector<double> weights(rows->weights.span().begin(), rows->weights.span().end());
    return {fitted.encoder.encode(std::move(rows), threads),
            std::move(ids),
            std::move(weights),
            std::move(fitted.encoder.schema),
            std::move(fitted.notes),
            all.skipped};
  }
};

Table::Table(const Files& files, const ReadOptions& options, Observer* observer)
    : state_(std::make_unique<State>(files, options, observer)) {}
Table::Table(const Frame& frame, const ReadOptions& options, Observer* observer)
    : state_(std::make_unique<State>(frame, options, observer)) {}
Table::Table(Table&& other) noexcept = default;
Table& Table::operator=(Table&& other) noexcept = default;
Table::~Table() = default;

const Labels& Table::labels() const { return state_->labels; }

Dataset Table::encode(std::span<const RowIndex> training) const& {
  return state_->finish(state_->fit(training), state_->all.rows, state_->labels);
}

Dataset Table::encode(std::span<const RowIndex> training) && {
  Fitted fitted = state_->fit(training);
  return state_->finish(std::move(fitted), std::move(state_->all.rows), std::move(state_->labels));
}

Dataset read_dataset(const Files& files, const ReadOptions& options, Observer* observer) {
  return Table(files, options, observer).encode();
}

Dataset read_dataset(const Frame& frame, const ReadOptions& options, Observer* observer) {
  return Table(frame, options, observer).encode();
}

std::uint64_t Dataset::input_row(std::size_t row) const {
  // Skipped row k has `skipped_rows[k] - k` kept rows before it.
  const auto comes_earlier = [&](const std::uint64_t& skipped) {
    return skipped - static_cast<std::uint64_t>(&skipped - skipped_rows.data()) <= row;
  };
  const auto later = std::partition_point(skipped_rows.begin(), skipped_rows.end(), comes_earlier);
  return row + static_cast<std::uint64_t>(later - skipped_rows.begin());
}

}  // namespace rosenblatt
