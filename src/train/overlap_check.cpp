#include "train/overlap_check.hpp"

#include "hulls/hulls_meet.hpp"

namespace rosenblatt {

bool OverlapCheck::suits(const Setup& setup) {
  constexpr std::size_t most_features = 32;
  const Options& options = setup.options;
  return options.algorithm == Algorithm::plain && !options.average && setup.classes == 2 &&
         setup.features <= most_features;
}

void OverlapCheck::add(const Setup& setup, const Examples& examples) {
  constexpr std::size_t most_rows = 1000;
  for (std::size_t i = 0; i < examples.size() && labels.size() < most_rows; ++i) {
    const std::size_t row = examples.row(i);
    const double weight = examples.sample_weight(row);
    if (setup.step_size().joint(examples.labels[row], weight) == 0) continue;
    labels.push_back(examples.labels[row]);
    values.resize(labels.size() * setup.features);
    copy_row(examples.data, row, std::span(values).last(setup.features));
  }
}

bool OverlapCheck::finds_overlap(const Setup& setup) const {
  return hulls::hulls_meet({values.data(), labels.size(), setup.features}, labels);
}

}  // namespace rosenblatt
