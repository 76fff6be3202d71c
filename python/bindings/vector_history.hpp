#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "arrays.hpp"

namespace rosenblatt::python {

/// The successive states of a vector, kept as their changes: an update on a sparse row moves few
/// weights, and only one alpha.
class VectorHistory {
 public:
  void append(std::span<const double> state) {
    last_.resize(state.size());
    for (std::uint32_t j = 0; j < state.size(); ++j) {
      if (state[j] == last_[j]) continue;
      positions_.push_back(j);
      values_.push_back(last_[j] = state[j]);
    }
    ends_.push_back(values_.size());
  }

  [[nodiscard]] std::size_t width() const { return last_.size(); }

  /// The states from `first` up to `end`, or to the last, with one in each row.
  [[nodiscard]] Array<double> states(std::size_t first, std::size_t end) const {
    end = std::min(end, ends_.size());
    first = std::min(first, end);
    const Fresh<double> out({end - first, width()});
    std::vector<double> state(width());
    for (std::size_t number = first, at = 0; number < end; ++number) {
      for (; at < ends_[number]; ++at) state[positions_[at]] = values_[at];
      std::ranges::copy(state, out.values.subspan((number - first) * width()).begin());
    }
    return out.array;
  }

 private:
  std::vector<double> last_;
  std::vector<std::uint32_t> positions_;
  std::vector<double> values_;
  /// Where each state's changes end.
  std::vector<std::size_t> ends_;
};

}  // namespace rosenblatt::python
