// A run of the plain perceptron on two classes, update by update, as the textbook tabulates it.
// `trace_output.hpp` turns one into tables, pictures and a player.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "rosenblatt/observer.hpp"
#include "rosenblatt/options.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/separability.hpp"

namespace rosenblatt {

enum class Form : std::uint8_t { primal, dual };

std::span<const std::string_view> names(Form);

/// The initial values are the book's settings.
struct TraceOptions {
  /// The cap on updates where none is given, so that every trace ends.
  static constexpr std::uint64_t default_cap = 10'000;
  /// The dual form shows the Gram matrix, which grows with the square of the rows.
  static constexpr std::size_t most_dual_rows = 5'000;

  Form form = Form::primal;
  Order order = Order::restart;
  std::uint64_t seed = 0;
  /// Arranges the rows at random, once, before the run.
  bool permute = false;
  /// Updates on exactly these rows, given by `NamedRows::row_number`, in place of an order.
  std::vector<std::uint64_t> sequence;
  double eta = 1;
  /// The start of the primal form. No weights mean zeros.
  std::vector<double> init_w;
  double init_b = 0;
  std::optional<std::uint64_t> max_updates;
  std::optional<std::uint64_t> max_steps;
  /// Works out Novikoff's bound, and follows its proof. It needs a zero start.
  bool bound = false;
  unsigned threads = 0;

  [[nodiscard]] std::string_view order_name() const {
    return sequence.empty() ? name_of(order) : "sequence";
  }
};

/// The proof's two inequalities after update k, where ŵ = (w, b).
struct ProofStep {
  /// ŵ·ŵ_opt, which is at least kηγ.
  double alignment = 0;
  double least_alignment = 0;
  /// ‖ŵ‖², which is at most kη²R².
  double square_norm = 0;
  double most_square_norm = 0;
};

/// The state after an update, or at the start as update 0.
struct TraceStep {
  std::uint64_t update = 0;
  /// The steps so far, one for each row looked at.
  std::uint64_t step = 0;
  /// The position of the misclassified row, and its y(w·x + b) before the update.
  std::size_t row = 0;
  double margin_before = 0;
  /// In the dual form, the sum of α y x.
  std::vector<double> weights;
  double bias = 0;
  /// Dual form: one for each row.
  std::vector<double> alpha;
  /// The sum of -y(w·x + b) over the rows where y(w·x + b) ≤ 0, and how many they are.
  double loss = 0;
  std::size_t mistakes = 0;
  /// With `bound`, on separable data.
  std::optional<ProofStep> proof;
};

/// What is known before the first update. It lasts until the trace ends.
struct TraceSetup {
  const NamedRows& rows;
  const TraceOptions& options;
  /// With `bound`.
  std::optional<Separability> separability;

  [[nodiscard]] bool has_bound() const {
    return separability && separability->verdict == Verdict::separable;
  }
};

struct TraceResult {
  StopReason stop_reason = StopReason::converged;
  /// The steps, those of the last clean epoch included.
  std::uint64_t visits = 0;
  TraceStep last;
  /// After a `cycle`: the last this many updates led back to where they began.
  std::uint64_t cycle_updates = 0;
  /// The rows of those updates, or of the last 1,000 of them.
  std::vector<std::size_t> cycle_rows;

  [[nodiscard]] bool converged() const { return stop_reason == StopReason::converged; }
};

/// Takes a trace as it is made.
class TraceSink {
 public:
  virtual ~TraceSink() = default;

  virtual void begin(const TraceSetup& setup, const TraceStep& start) = 0;
  virtual void step(const TraceStep& step) = 0;
  virtual void end(const TraceResult& result) = 0;
};

/// Runs the trainer, and keeps no more than a small batch of steps. Throws OptionError for options
/// that do not fit each other or the rows, and DataError for a `sequence` that names a row which is
/// classified rightly at its turn.
TraceResult trace(const NamedRows& rows, const TraceOptions& options = {},
                  std::span<TraceSink* const> sinks = {}, Observer* observer = nullptr);

/// One row of the Gram matrix: the products of row `row` with every row.
[[nodiscard]] std::vector<double> gram_row(const DataView& data, std::size_t row);

/// The same trace under many seeds.
struct Runs {
  struct Run {
    std::uint64_t seed = 0;
    std::uint64_t updates = 0;
    StopReason stop_reason = StopReason::converged;
    /// Position in `hyperplanes`.
    std::size_t hyperplane = 0;
  };

  /// Results that are positive multiples of each other, to rounding, count as one.
  struct Hyperplane {
    /// As the first run that reached it left them.
    std::vector<double> weights;
    double bias = 0;
    std::uint64_t seed = 0;
    std::size_t mistakes = 0;
    std::uint64_t runs = 0;
  };

  /// What each run used, apart from the seed.
  TraceOptions options;
  std::vector<Run> runs;
  /// The most frequent first.
  std::vector<Hyperplane> hyperplanes;
  std::uint64_t converged_runs = 0;
  std::uint64_t min_updates = 0;
  std::uint64_t max_updates = 0;
  double mean_updates = 0;
  double median_updates = 0;
  /// With `bound`.
  std::optional<Separability> separability;
};

/// Uses `count` seeds from `options.seed` on. A seed would change nothing in the orders `restart`
/// and `cyclic`, so there each run has `permute` set.
[[nodiscard]] Runs trace_runs(const NamedRows& rows, TraceOptions options, std::uint64_t count,
                              Observer* observer = nullptr);

}  // namespace rosenblatt
