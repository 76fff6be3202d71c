// The colours, markers and lines that all figures share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/figure.hpp"

namespace rosenblatt::plot {

inline constexpr const char* ink = "#1f2430";
inline constexpr const char* faint_ink = "#7b8494";

/// Okabe and Ito's colours, which readers with any kind of colour blindness can tell apart.
[[nodiscard]] std::string class_color(std::size_t id);

/// Each class has a shape as well as a colour, so that none is known by colour alone.
[[nodiscard]] Layer class_markers(std::size_t id, std::string label, Path points, double radius);
[[nodiscard]] Layer class_area(std::size_t id, std::vector<Path> outlines);
[[nodiscard]] Layer areas(std::string role, std::size_t color, double opacity,
                          std::vector<Path> outlines);
[[nodiscard]] Path rectangle(Point low, Point high);
[[nodiscard]] Layer boundary_lines(std::vector<Path> paths, std::string label = "boundary");
[[nodiscard]] Layer dashed_lines(std::string role, std::string label, std::vector<Path> paths);
[[nodiscard]] Layer crosses(std::string label, Path points, double radius);
[[nodiscard]] Layer rings(std::string role, std::string label, Path points, double radius);
[[nodiscard]] Layer stars(std::string role, std::string label, Path points);
[[nodiscard]] Layer texts(std::string role, Path points);
[[nodiscard]] Layer curve(std::size_t id, std::string role, std::string label, Path points);

/// A user's name for a class or a feature, on one line and of a length that fits a legend.
[[nodiscard]] std::string caption(std::string_view name);

}  // namespace rosenblatt::plot
