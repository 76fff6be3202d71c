// The cells and sentences that a trace's tables, pictures and player share, as plain text.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "rosenblatt/trace.hpp"
#include "trace/document.hpp"

namespace rosenblatt {

/// Vectors, equations and the Gram matrix are written in full up to this many values.
inline constexpr std::size_t most_written_values = 12;

/// `(3, 3)`.
[[nodiscard]] std::string vector_text(std::span<const double> values);
/// `w = (3, 3), b = 1`.
[[nodiscard]] std::string state_text(const TraceStep& step);
/// `w = (3, 3), b = 1, with 1 mistake.`
[[nodiscard]] std::string standing_text(const TraceStep& step);
/// `w (x1, x2)`.
[[nodiscard]] std::string weights_heading(const NamedRows& rows);
/// Whether the features are few enough for `line_text`.
[[nodiscard]] bool has_short_line(const NamedRows& rows);
/// `3·x1 + 3·x2 + 1 = 0`.
[[nodiscard]] std::string line_text(const NamedRows& rows, std::span<const double> weights,
                                    double bias);

/// The form, the order, η and which class is which.
[[nodiscard]] std::string settings_text(const NamedRows& rows, const TraceOptions& options);
/// R, γ and the bound, or why there is none.
[[nodiscard]] std::string bound_text(const Separability& verdict);
[[nodiscard]] std::string separability_advice(std::string_view call);

/// The book's table.
struct TraceColumns {
  explicit TraceColumns(const TraceSetup& setup);

  [[nodiscard]] Cells cells(const TraceStep& step) const;

  const TraceSetup& setup;
  Cells header;
  std::string alignment;
};

}  // namespace rosenblatt
