// Checks a trace's options against its rows, and works out Novikoff's bound if asked.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "plot/view.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"
#include "trace/tracer.hpp"

namespace rosenblatt {
namespace {

void check_start(const TraceOptions& options, std::size_t features) {
  if (!options.init_w.empty() && options.init_w.size() != features) {
    throw OptionError(fmt::format("the start has {}, but the data has {}; give one for each",
                                  counted(options.init_w.size(), "weight"),
                                  counted(features, "feature")));
  }
  const auto finite = [](double value) { return std::isfinite(value); };
  if (!finite(options.init_b) || !std::ranges::all_of(options.init_w, finite)) {
    throw OptionError("the start must be finite");
  }
  const auto zero = [](double value) { return value == 0; };
  if (zero(options.init_b) && std::ranges::all_of(options.init_w, zero)) return;
  if (options.form == Form::dual) {
    throw OptionError("the dual form starts at α = 0 and b = 0; use the primal form for a start");
  }
  if (options.bound) throw OptionError("Novikoff's bound holds only from w = 0 and b = 0");
}

}  // namespace

std::span<const std::string_view> names(Form /*type*/) {
  static constexpr std::array<std::string_view, 2> all{"primal", "dual"};
  return all;
}

bool has_default_cap(const TraceOptions& options) {
  return !options.max_updates && !options.max_steps && options.sequence.empty();
}

TraceSetup set_up_trace(const NamedRows& rows, const TraceOptions& options, Observer* observer) {
  plot::check_shape(rows);
  if (rows.classes.size() != 2) {
    throw DataError(fmt::format(
        "a trace needs two classes, but the data has {} ({}); name one as positive, against the "
        "rest",
        rows.classes.size(), listed(rows.classes)));
  }
  check_start(options, column_count(rows.data));
  if (options.form == Form::dual && rows.labels.size() > TraceOptions::most_dual_rows) {
    throw OptionError(fmt::format(
        "the dual form's trace holds the Gram matrix, so it takes at most {} rows, not {}; trace "
        "the primal form, or train the kernel perceptron",
        grouped(TraceOptions::most_dual_rows), grouped(rows.labels.size())));
  }
  if (options.permute && !options.sequence.empty()) {
    throw OptionError("a given sequence leaves no order to permute");
  }

  TraceSetup setup{rows, options};
  if (options.bound) {
    setup.separability =
        separability({rows.data, rows.labels}, 1, {.threads = options.threads}, observer);
  }
  return setup;
}

std::vector<double> gram_row(const DataView& data, std::size_t row) {
  std::vector<double> values(column_count(data));
  copy_row(data, row, values);
  std::vector<double> products(row_count(data));
  const double no_bias = 0;
  apply(LinearView{values, {&no_bias, 1}}, data, {.scores = products}, 1);
  return products;
}

}  // namespace rosenblatt
