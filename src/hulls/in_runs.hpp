#pragma once

#include <algorithm>
#include <cstddef>

#include "base/parallel.hpp"

namespace rosenblatt::geometry {

/// Calls `work(first, end)` on one run of the `count` items for each thread. From call to call a
/// thread tends to get the same run, which is then still in its cache.
template <class Work>
void in_runs(std::size_t count, unsigned threads, Work work) {
  const std::size_t runs = std::min<std::size_t>(threads, count);
  parallel_for(runs, threads, [&](std::size_t run, unsigned /*worker*/) {
    work(count * run / runs, count * (run + 1) / runs);
  });
}

}  // namespace rosenblatt::geometry
