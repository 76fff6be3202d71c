// One look at the rows before training, in batches or partitions that add up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// What scaling, the automatic margin and balanced class weights need to know of the data.
/// The bits depend on the values and their order, not on storage, batches or threads.
struct Statistics {
  /// Over one feature's non-zero values. Sums are taken around the first of them, the pivot, so
  /// that a large offset, as in timestamps, does not cancel the spread.
  struct Feature {
    double nonzeros = 0;
    double pivot = 0;
    double sum = 0;
    double sum_of_squares = 0;
    /// The extremes, less the pivot.
    double lowest = 0;
    double highest = 0;
  };

  /// A random sample of up to about 1,000 rows, for what sums cannot tell. Each row draws a rank,
  /// which is r or more with the chance 2^-r. The sample is the rows of `least_rank` or more.
  struct Sample {
    std::uint64_t seed = 0;
    std::uint8_t least_rank = 0;
    std::vector<std::uint8_t> ranks;
    std::vector<ClassId> labels;
    std::vector<double> values;
    std::vector<std::int32_t> indices;
    std::vector<std::int32_t> starts{0};

    [[nodiscard]] CsrView<double, std::int32_t> view(std::size_t columns) const {
      return {values.data(), indices.data(), starts.data(), labels.size(), columns};
    }
  };

  std::uint64_t rows = 0;
  std::vector<std::uint64_t> class_rows;
  std::vector<Feature> features;
  Sample sample;

  /// Takes in more rows. They may be wider than earlier ones, or bring new classes.
  void add(const Examples& examples, unsigned threads = 0);
  /// Takes in rows that were counted elsewhere.
  void merge(const Statistics& other);
  /// Class k becomes class `ids[k]` of `classes`.
  void renumber_classes(std::span<const ClassId> ids, std::size_t classes);

  /// The scaling that training gives these rows. Without `centre`, as for a model that has no bias
  /// to absorb it, nothing is shifted.
  [[nodiscard]] Scaling scaling(bool centre = true) const;
};

/// Whether this is a linear model that was trained without statistics, which `importances` needs.
/// It is false after a single epoch, whose time they would double.
[[nodiscard]] bool lacks_statistics(const Model& model);
/// Gives such a model the statistics of its training rows.
void record_statistics(Model& model, const Statistics& statistics);

}  // namespace rosenblatt
