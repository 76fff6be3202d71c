// Puts vectors, lines, settings and outcomes into words.
#include "trace/trace_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"
#include "trace/tracer.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t abridged_values = 6;

template <class Item>
std::string tuple_text(std::size_t count, Item item) {
  const std::size_t shown = count > most_written_values ? abridged_values : count;
  std::string text = "(";
  for (std::size_t i = 0; i < shown; ++i) text.append(i == 0 ? "" : ", ").append(item(i));
  return text + (shown < count ? ", …)" : ")");
}

bool shows_line(const TraceSetup& setup) {
  return setup.options.form == Form::primal && has_short_line(setup.rows);
}

std::string alpha_text(const NamedRows& rows, const TraceStep& step) {
  if (step.alpha.size() <= most_written_values) return vector_text(step.alpha);
  if (step.update == 0) return "all 0";
  return fmt::format("α{} = {}", rows.row_number(step.row), short_number(step.alpha[step.row]));
}

std::string cycle_text(const NamedRows& rows, const TraceResult& result) {
  const std::uint64_t last = result.last.update;
  std::string where;
  if (result.cycle_rows.size() == result.cycle_updates) {
    Cells numbers;
    for (const std::size_t row : result.cycle_rows) {
      numbers.push_back(std::to_string(rows.row_number(row)));
    }
    where = fmt::format(" (rows {})", listed(numbers, 20));
  }
  return fmt::format(
      "Not converged: a cycle. Updates {} to {}{} lead back to {}, and would repeat for ever.",
      last - result.cycle_updates + 1, last, where, state_text(result.last));
}

std::string cap_text(const TraceOptions& options, const TraceResult& result) {
  const std::string updates = counted(result.last.update, "update");
  if (result.stop_reason == StopReason::max_updates) {
    return fmt::format("stopped at the {}cap of {}", has_default_cap(options) ? "default " : "",
                       updates);
  }
  if (result.last.update == options.sequence.size() && !options.sequence.empty()) {
    return "the sequence ended after " + updates;
  }
  return fmt::format("stopped at the cap of {}, after {}", counted(result.visits, "step"), updates);
}

}  // namespace

std::string vector_text(std::span<const double> values) {
  return tuple_text(values.size(), [&](std::size_t i) { return short_number(values[i]); });
}

std::string state_text(const TraceStep& step) {
  return fmt::format("w = {}, b = {}", vector_text(step.weights), short_number(step.bias));
}

std::string standing_text(const TraceStep& step) {
  const bool no_line = std::ranges::all_of(step.weights, [](double w) { return w == 0; });
  return fmt::format("{}, with {}{}.", state_text(step),
                     step.mistakes == 0 ? "no mistakes" : counted(step.mistakes, "mistake"),
                     no_line ? " and no line" : "");
}

std::string weights_heading(const NamedRows& rows) {
  return "w " +
         tuple_text(column_count(rows.data), [&](std::size_t j) { return rows.feature_name(j); });
}

bool has_short_line(const NamedRows& rows) {
  return column_count(rows.data) <= most_written_values;
}

std::string line_text(const NamedRows& rows, std::span<const double> weights, double bias) {
  std::string text;
  const auto add_sign = [&](double value) {
    text += text.empty() ? (value < 0 ? "-" : "") : (value < 0 ? " - " : " + ");
  };
  for (std::size_t j = 0; j < weights.size(); ++j) {
    if (weights[j] == 0) continue;
    add_sign(weights[j]);
    if (std::abs(weights[j]) != 1) text.append(short_number(std::abs(weights[j]))).append("·");
    // A name that begins with a digit, such as a LIBSVM index, would read as a number.
    const std::string name = rows.feature_name(j);
    const bool plain = !name.empty() && (name[0] < '0' || name[0] > '9');
    text += plain ? name : "x[" + name + "]";
  }
  if (text.empty()) return "none: w = 0";
  if (bias != 0) {
    add_sign(bias);
    text += short_number(std::abs(bias));
  }
  return text + " = 0";
}

std::string settings_text(const NamedRows& rows, const TraceOptions& options) {
  std::string order = fmt::format("order {}", name_of(options.order));
  if (options.permute) order += " over rows arranged at random";
  if (options.permute || options.order == Order::shuffle || options.order == Order::random) {
    order += fmt::format(", seed {}", options.seed);
  }
  return fmt::format("{} form, {}, η = {}. Of {}, class {} is y = +1 and class {} is y = -1.",
                     options.form == Form::dual ? "Dual" : "Primal",
                     options.sequence.empty() ? order : "a given sequence",
                     short_number(options.eta), counted(rows.labels.size(), "row"), rows.classes[1],
                     rows.classes[0]);
}

std::string bound_text(const Separability& verdict) {
  if (verdict.verdict == Verdict::not_separable) {
    return "No hyperplane separates the classes, so Novikoff's bound does not apply.";
  }
  if (verdict.verdict == Verdict::undecided) {
    return "Whether a hyperplane separates the classes is undecided, so there is no bound.";
  }
  return fmt::format("Novikoff's bound: R = {} and γ = {}, so at most (R/γ)² = {} updates.",
                     short_number(verdict.radius), short_number(verdict.gamma),
                     short_number(verdict.novikoff_bound));
}

std::string separability_advice(std::string_view call) {
  return fmt::format("For a verdict on separability, with evidence, use: {}", call);
}

std::string outcome_text(const NamedRows& rows, const TraceOptions& options,
                         const TraceResult& result, std::string_view separability_call) {
  const TraceStep& last = result.last;
  if (result.converged()) {
    return fmt::format("Converged after {}: {}.", counted(last.update, "update"), state_text(last));
  }
  if (last.mistakes == 0 && result.stop_reason != StopReason::cycle) {
    return fmt::format("No row is misclassified at {}, but the run {} before a clean epoch.",
                       state_text(last), cap_text(options, result));
  }
  const std::string ending =
      result.stop_reason == StopReason::cycle
          ? cycle_text(rows, result)
          : fmt::format("Not converged: {}. At {}, {} misclassified.", cap_text(options, result),
                        state_text(last), counted(last.mistakes, "row is", "rows are"));
  return ending + " " + separability_advice(separability_call);
}

TraceColumns::TraceColumns(const TraceSetup& setup)
    : setup(setup),
      header{"update",  "row",
             "y",       setup.options.form == Form::dual ? "α" : weights_heading(setup.rows),
             "b",       "loss",
             "mistakes"},
      alignment("rrrlrrr") {
  if (setup.has_bound()) header.insert(header.end(), {"ŵ·ŵopt ≥ kηγ", "‖ŵ‖² ≤ kη²R²"});
  if (shows_line(setup)) header.emplace_back("line");
  alignment.resize(header.size(), 'l');
}

Cells TraceColumns::cells(const TraceStep& step) const {
  const NamedRows& rows = setup.rows;
  Cells row(3);
  row.reserve(header.size());
  row[0] = std::to_string(step.update);
  if (step.update > 0) {
    row[1] = std::to_string(rows.row_number(step.row));
    row[2] = rows.labels[step.row] == 1 ? "+1" : "-1";
  }
  row.push_back(step.alpha.empty() ? vector_text(step.weights) : alpha_text(rows, step));
  row.push_back(short_number(step.bias));
  row.push_back(short_number(step.loss));
  row.push_back(std::to_string(step.mistakes));
  if (const auto& proof = step.proof) {
    row.push_back(short_number(proof->alignment) + " ≥ " + short_number(proof->least_alignment));
    row.push_back(short_number(proof->square_norm) + " ≤ " + short_number(proof->most_square_norm));
  }
  if (shows_line(setup)) row.push_back(line_text(rows, step.weights, step.bias));
  return row;
}

}  // namespace rosenblatt
