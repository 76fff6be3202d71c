// Parts of a figure as SVG, for pages that lay it out themselves.
#pragma once

#include <span>
#include <string>

#include "rosenblatt/figure.hpp"

namespace rosenblatt {

/// Markup for `layers`, to go inside the element of class `plot` in `to_svg(figure)`. Their kinds
/// of marker must occur in the figure's own layers, which define them.
[[nodiscard]] std::string svg_layers(const Figure& figure, std::span<const Layer> layers);

/// A `<figure>` whose title, notes and legend are HTML, so that they wrap on a narrow screen.
[[nodiscard]] std::string html_figure(Figure figure);

}  // namespace rosenblatt
