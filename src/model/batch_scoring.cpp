// Scores rows in chunks, and makes probabilities, classes and labels while a chunk is in cache.
#include "model/batch_scoring.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "linalg/top_two.hpp"
#include "linalg/vectors.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

void check_sizes(const ScoreLayout& layout, const Outputs& out) {
  const auto fits = [&](auto values, std::size_t each) {
    return values.empty() || values.size() == layout.rows * each;
  };
  const LabelOutput& labels = out.labels;
  const std::size_t classes = std::max<std::size_t>(layout.hyperplanes, 2);
  if (!fits(out.scores, layout.hyperplanes) || !fits(out.classes, 1) ||
      !fits(out.probabilities, classes) || !fits(labels.of_rows, labels.size) ||
      labels.of_classes.size() != classes * labels.size) {
    throw OptionError("the outputs do not have the size that the rows and the model call for");
  }
}

void check_decision(const ScoreLayout& layout, const Decision& decision, const Outputs& out) {
  const Calibration* calibration = decision.calibration;
  if (calibration == nullptr && (decision.threshold || !out.probabilities.empty())) {
    throw OptionError("only a model with a calibration has probabilities");
  }
  if ((calibration != nullptr && calibration->offsets.size() != layout.hyperplanes) ||
      (decision.threshold && layout.hyperplanes != 1)) {
    throw DataError("the model's calibration or threshold does not fit its classes");
  }
}

void choose_classes(const ScoreLayout& layout, const double* scores, std::span<ClassId> classes) {
  if (layout.stride == 1) {
    if (!all_finite({scores, classes.size()})) throw NotFinite{};
    for (std::size_t i = 0; i < classes.size(); ++i) classes[i] = scores[i] >= 0 ? 1 : 0;
    return;
  }
  for (std::size_t i = 0; i < classes.size(); ++i) {
    const TopTwo leaders({scores + (i * layout.stride), layout.hyperplanes});
    if (leaders.zero_if_finite != 0) throw NotFinite{};
    classes[i] = static_cast<ClassId>(leaders.first);
  }
}

void write_labels(std::span<const ClassId> classes, const LabelOutput& labels) {
  const auto copy = [classes, from = labels.of_classes.data(),
                     to = labels.of_rows.data()](auto size) {
    for (std::size_t i = 0; i < classes.size(); ++i) {
      std::memcpy(to + (i * size), from + (classes[i] * size), size);
    }
  };
  // A size that the compiler knows makes each copy one instruction.
  if (labels.size == 1) return copy(std::integral_constant<std::size_t, 1>{});
  if (labels.size == 4) return copy(std::integral_constant<std::size_t, 4>{});
  if (labels.size == 8) return copy(std::integral_constant<std::size_t, 8>{});
  copy(labels.size);
}

struct Workspace {
  Buffer<double> scores;
  Buffer<double> scratch;
  Buffer<double> probabilities;
  Buffer<ClassId> classes;
};

/// `to_probabilities`, for scores that lie `stride` apart.
void write_probabilities(const Calibration& calibration, const double* scores, std::size_t stride,
                         std::span<double> out) {
  const std::size_t hyperplanes = calibration.offsets.size();
  const std::size_t classes = std::max<std::size_t>(hyperplanes, 2);
  for (std::size_t i = 0; i < out.size() / classes; ++i) {
    // Of two classes, the first has log-odds 0 against itself.
    out[i * classes] = 0;
    double* const z = &out[(i * classes) + classes - hyperplanes];
    for (std::size_t k = 0; k < hyperplanes; ++k) {
      z[k] = (calibration.slope * scores[(i * stride) + k]) + calibration.offsets[k];
    }
  }
  if (!all_finite(out)) throw NotFinite{};
  simd::softmax_rows(out, classes);
}

void decide(const ScoreLayout& layout, const Decision& decision, Workspace& space,
            std::span<double> probabilities, std::span<ClassId> classes) {
  if (decision.threshold) {
    if (probabilities.empty()) {
      space.probabilities.resize(2 * classes.size());
      probabilities = space.probabilities;
      write_probabilities(*decision.calibration, space.scores.data(), layout.stride, probabilities);
    }
    for (std::size_t i = 0; i < classes.size(); ++i) {
      classes[i] = probabilities[(2 * i) + 1] >= *decision.threshold ? 1 : 0;
    }
    return;
  }
  if (decision.calibration != nullptr) {
    // The most probable class has the highest log-odds, so no exponential is needed.
    const auto& [slope, offsets] = *decision.calibration;
    for (std::size_t i = 0; i < classes.size(); ++i) {
      double* const row = &space.scores[i * layout.stride];
      for (std::size_t k = 0; k < offsets.size(); ++k) row[k] = (slope * row[k]) + offsets[k];
    }
  }
  choose_classes(layout, space.scores.data(), classes);
}

void fill(const ScoreLayout& layout, const Decision& decision, std::size_t rows, Workspace& space,
          const Outputs& out) {
  if (!out.scores.empty()) {
    if (layout.stride == layout.hyperplanes) {
      std::ranges::copy(space.scores, out.scores.begin());
    } else {
      for (std::size_t i = 0; i < rows; ++i) {
        std::copy_n(&space.scores[i * layout.stride], layout.hyperplanes,
                    &out.scores[i * layout.hyperplanes]);
      }
    }
    if (!all_finite(out.scores)) throw NotFinite{};
  }
  if (!out.probabilities.empty()) {
    write_probabilities(*decision.calibration, space.scores.data(), layout.stride,
                        out.probabilities);
  }
  const bool values_checked = !out.scores.empty() || !out.probabilities.empty();
  if (values_checked && out.classes.empty() && out.labels.of_rows.empty()) return;
  if (out.classes.empty()) space.classes.resize(rows);
  const std::span<ClassId> classes = out.classes.empty() ? space.classes : out.classes;
  decide(layout, decision, space, out.probabilities, classes);
  if (!out.labels.of_rows.empty()) write_labels(classes, out.labels);
}

}  // namespace

Outputs Outputs::slice(std::size_t first, std::size_t count, std::size_t hyperplanes) const {
  const auto part = [=](auto values, std::size_t each) {
    return values.empty() ? values : values.subspan(first * each, count * each);
  };
  return {part(scores, hyperplanes),
          part(classes, 1),
          {labels.size, labels.of_classes, part(labels.of_rows, labels.size)},
          part(probabilities, std::max<std::size_t>(hyperplanes, 2))};
}

void to_probabilities(const Calibration& calibration, std::span<const double> scores,
                      std::span<double> out) {
  const std::size_t hyperplanes = calibration.offsets.size();
  if (hyperplanes == 0 || scores.size() % hyperplanes != 0 ||
      out.size() != scores.size() * (hyperplanes == 1 ? 2 : 1)) {
    throw OptionError("the scores and the room for probabilities do not fit the calibration");
  }
  try {
    write_probabilities(calibration, scores.data(), hyperplanes, out);
  } catch (const NotFinite&) {
    throw DataError("a score that is not finite has no probability");
  }
}

void score_in_chunks(const ScoreLayout& layout, const ScoreChunk& score, Outputs out,
                     unsigned workers, const Decision& decision) {
  check_sizes(layout, out);
  check_decision(layout, decision, out);
  std::vector<Workspace> workspaces(workers);
  parallel_for(divide_up(layout.rows, layout.chunk_rows), workers,
               [&](std::size_t task, unsigned worker) {
                 const std::size_t first = task * layout.chunk_rows;
                 const std::size_t count = std::min(layout.chunk_rows, layout.rows - first);
                 Workspace& space = workspaces[worker];
                 space.scores.resize(count * layout.stride);
                 score(first, count, space.scores.data(), space.scratch);
                 fill(layout, decision, count, space, out.slice(first, count, layout.hyperplanes));
               });
}

}  // namespace rosenblatt
