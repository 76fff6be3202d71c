// Chooses the compact form of dense rows by their type and values, and by how the run goes.
#include "train/learners/working_copy.hpp"

#include <cmath>
#include <new>
#include <utility>

#include "base/resources.hpp"
#include "data/rows.hpp"

namespace rosenblatt {
namespace {

/// Judged by a sample. Rows that turn out otherwise are only slower.
bool holds_bytes(const DataView& data) {
  constexpr std::size_t sample = 32;
  bool bytes = true;
  for (std::size_t i = 0; i < sample && bytes; ++i) {
    for_each_value(data, i * row_count(data) / sample, [&](std::size_t /*j*/, double value) {
      bytes = bytes && value >= 0 && value <= 255 && value == std::floor(value);
    });
  }
  return bytes;
}

bool suits_compact_rows(const Setup& setup, const Examples& examples) {
  const Options& options = setup.options;
  const DataView& data = examples.data;
  // Fewer values than this stay in a core's own cache as doubles.
  constexpr std::size_t fewest_values = 120'000;
  return value_count(data) >= fewest_values && !is_sparse(data) && !setup.joint() &&
         options.penalty == Penalty::none && options.order != Order::random &&
         (options.order != Order::restart || setup.hyperplanes() == 1) &&
         setup.features >= simd::CompactRows::fewest_features &&
         setup.features <= simd::CompactRows::most_features &&
         2 * examples.size() > row_count(data);
}

}  // namespace

void WorkingCopy::reset(std::uint64_t epochs) {
  rows_.reset();
  epochs_left_ = epochs;
  updates_per_step_.reset();
  scans_ = scanned_steps_ = 0;
}

simd::CompactRows* WorkingCopy::for_epoch(const Setup& setup, const Examples& examples) {
  constexpr std::uint64_t fewest_epochs = 4;
  if (!rows_ && epochs_left_ >= fewest_epochs && suits_compact_rows(setup, examples)) {
    choose(setup, examples);
  }
  return rows_.get();
}

void WorkingCopy::choose(const Setup& setup, const Examples& examples) {
  // Each hyperplane converts the compact rows anew, while doubles are loaded once for several.
  constexpr std::size_t most_hyperplanes = 4;
  constexpr std::size_t most_hyperplanes_for_bytes = 12;
  if (setup.hyperplanes() > most_hyperplanes_for_bytes) return reset();
  // An update costs more on compact rows, which the bytes saved on each step must repay. They
  // count for less in cyclic order, where doubles arrive as one run of memory.
  const double updates = updates_per_step_.value_or(setup.margin() > 0 ? 0.4 : 0.1);
  const double features_per_update = setup.options.order == Order::cyclic ? 700 : 300;
  if (static_cast<double>(setup.features) < 24 + (features_per_update * updates)) return;
  // Short scans read the same few rows, which stay in cache as they are.
  constexpr double fewest_values_in_scan = 40'000;
  if (setup.options.order == Order::restart &&
      static_cast<double>(setup.features) < fewest_values_in_scan * updates) {
    return;
  }

  const DataView& data = examples.data;
  const bool as_given = setup.transform.empty() && setup.transform.limit == 0;
  const bool copies = setup.options.working_copy;
  const bool few = setup.hyperplanes() <= most_hyperplanes;
  if (as_given && std::holds_alternative<DenseView<std::uint8_t>>(data)) {
    make<std::uint8_t>(setup, examples, false);
  } else if (as_given && copies && holds_bytes(data)) {
    make<std::uint8_t>(setup, examples, true);
  } else if (as_given && few && std::holds_alternative<DenseView<float>>(data)) {
    make<float>(setup, examples, false);
  } else if (copies && few && std::holds_alternative<DenseView<double>>(data)) {
    make<std::int16_t>(setup, examples, true);
  } else {
    reset();
  }
}

template <class Element>
void WorkingCopy::make(const Setup& setup, const Examples& examples, bool copied) {
  const std::size_t rows = row_count(examples.data);
  const std::size_t values = copied ? value_count(examples.data) : 0;
  const std::size_t bytes =
      (values * sizeof(Element)) + (rows * sizeof(simd::CompactRows::Summary));
  // To ask for the free memory takes longer than to train on a small table.
  constexpr std::size_t small = 16'000'000;
  if (bytes > small && static_cast<double>(bytes) > available_memory() / 2) return reset();
  try {
    rows_ = std::make_unique<simd::CompactRows>();
    rows_->elements.emplace<simd::CompactRows::Elements<Element>>().copy.resize(values);
    rows_->summaries.resize(rows);
    rows_->fill(examples, setup.transform, setup.options.threads);
  } catch (const std::bad_alloc&) {
    reset();
  }
}

void WorkingCopy::after_epoch(std::uint64_t steps, std::uint64_t decisions, std::uint64_t updates) {
  if (epochs_left_ == 0 || steps == 0) return;
  --epochs_left_;
  updates_per_step_ = static_cast<double>(updates) / static_cast<double>(steps);
  if (!rows_) return;
  // A doubtful step costs ten others or more, and columns of wildly different scales cause many.
  if (rows_->doubtful_steps.exchange(0) > decisions / 16 || epochs_left_ == 0) reset();
}

void WorkingCopy::after_scan(std::uint64_t steps, std::uint64_t rows) {
  ++scans_;
  scanned_steps_ += steps;
  if (scanned_steps_ < rows) return;
  steps = std::exchange(scanned_steps_, 0);
  after_epoch(steps, steps, std::exchange(scans_, 0));
}

}  // namespace rosenblatt
