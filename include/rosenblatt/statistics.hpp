#pragma once

#include <cstddef>
#include <cstdint>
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
    double largest = 0;
  };

  std::uint64_t rows = 0;
  std::vector<std::uint64_t> class_rows;
  std::vector<Feature> features;

  /// Takes in more rows. They may be wider than earlier ones, or bring new classes.
  void add(const Examples& examples, unsigned threads = 0);
  /// Takes in rows that were counted elsewhere.
  void merge(const Statistics& other);

  /// Standardises the features that are non-zero in more than half of the rows, and divides the
  /// others by their largest magnitude, so that sparse data stays sparse. Without `centre`, as
  /// for a model that has no bias to absorb it, nothing is shifted.
  [[nodiscard]] Scaling scaling(bool centre = true) const;
  /// The mean of |x|^2 over the rows, after `scaling`.
  [[nodiscard]] double mean_square_norm(const Scaling& scaling) const;
  /// The sum of the features' variances, after `scaling`.
  [[nodiscard]] double total_variance(const Scaling& scaling) const;
};

}  // namespace rosenblatt
