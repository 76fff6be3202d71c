// Scores rows in chunks on several threads, and turns the scores into what the caller asked for.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "base/buffer.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt {

/// How scores become probabilities and classes. Left empty, the highest score wins.
struct Decision {
  const Calibration* calibration = nullptr;
  std::optional<double> threshold;
};

struct ScoreLayout {
  std::size_t rows = 0;
  std::size_t hyperplanes = 0;
  /// Values from one row's scores to the next.
  std::size_t stride = 0;
  std::size_t chunk_rows = 0;
};

/// Gets a chunk's first row and size, room for its scores, and scratch space that its thread keeps.
using ScoreChunk = std::function<void(std::size_t, std::size_t, double*, Buffer<double>&)>;

/// Scores the rows chunk by chunk, and fills the outputs while the scores are in cache. A NaN or an
/// infinity in a row shows in its scores, which throws NotFinite.
void score_in_chunks(const ScoreLayout& layout, const ScoreChunk& score, Outputs out,
                     unsigned workers, const Decision& decision = {});

}  // namespace rosenblatt
