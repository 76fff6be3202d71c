// Writes a figure as SVG.
#include "plot/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <set>
#include <utility>

#include "plot/style.hpp"
#include "rosenblatt/text.hpp"
#include "text/markup.hpp"

namespace rosenblatt {
namespace {

constexpr double edge = 18;
constexpr double note_height = 18;
constexpr double legend_line = 22;
constexpr const char* soft_ink = "#566070";

template <class... Values>
void put(std::string& out, fmt::format_string<Values...> pattern, Values&&... values) {
  fmt::format_to(std::back_inserter(out), pattern, std::forward<Values>(values)...);
}

/// To a tenth of a pixel, which prints briefly.
double rounded(double pixels) { return (std::round(pixels * 10) / 10) + 0.0; }

/// The font is the reader's, so this is a generous guess.
double text_width(std::string_view text, double size) {
  return 0.58 * size * static_cast<double>(display_width(text));
}

Point to_pixels(const Figure& figure, Point point) {
  return {rounded(figure.width * ((point.x - figure.x.low) / (figure.x.high - figure.x.low))),
          rounded(figure.height * ((figure.y.high - point.y) / (figure.y.high - figure.y.low)))};
}

std::string paint_attributes(const Paint& paint) {
  std::string out =
      fmt::format(R"( fill="{}")", paint.fill.empty() ? "none" : xml_text(paint.fill));
  if (paint.fill_opacity < 1) put(out, R"( fill-opacity="{:.3g}")", paint.fill_opacity);
  if (paint.stroke.empty()) return out;
  put(out, R"( stroke="{}" stroke-width="{}")", xml_text(paint.stroke),
      rounded(paint.stroke_width));
  if (paint.dashed) out += R"( stroke-dasharray="6 4")";
  return out;
}

std::string marker_outline(const Path& marker) {
  std::string out;
  for (const Point corner : marker) {
    put(out, "{}{:.2f} {:.2f}", out.empty() ? 'M' : 'L', corner.x, -corner.y);
  }
  return out + "Z";
}

/// Follows from the shape, so that figures in one page cannot disagree about a name.
std::string marker_id(const Path& marker) {
  return fmt::format("m{}-{}-{}", marker.size(), std::lround(100 * marker.front().x),
                     std::lround(100 * marker.front().y));
}

void put_shapes(std::string& out, const Figure& figure, const Layer& layer) {
  out += R"(<path d=")";
  for (const Path& path : layer.paths) {
    char command = 'M';
    for (const Point point : path) {
      const Point at = to_pixels(figure, point);
      put(out, "{}{} {}", std::exchange(command, 'L'), at.x, at.y);
    }
    if (layer.kind == Layer::Kind::areas && !path.empty()) out += 'Z';
  }
  out += R"("/>)";
}

void put_layer(std::string& out, const Figure& figure, const Layer& layer) {
  if (layer.paths.empty()) return;
  put(out, R"(<g class="{}"{}>)", xml_text(layer.role), paint_attributes(layer.paint));
  if (layer.kind == Layer::Kind::markers) {
    const std::string id = marker_id(layer.marker);
    for (const Point point : layer.paths.front()) {
      const Point at = to_pixels(figure, point);
      put(out, R"(<use href="#{}" x="{}" y="{}"/>)", id, at.x, at.y);
    }
  } else if (layer.kind == Layer::Kind::texts) {
    constexpr std::array offsets{R"(dx="13" dy="-11")", R"(dy="4" text-anchor="middle")",
                                 R"(dx="6" dy="4")"};
    for (std::size_t i = 0; i < layer.texts.size(); ++i) {
      const Point at = to_pixels(figure, layer.paths.front()[i]);
      put(out, R"(<text x="{}" y="{}" {}>{}</text>)", at.x, at.y,
          offsets[static_cast<std::size_t>(layer.anchor)], xml_text(layer.texts[i]));
    }
  } else {
    put_shapes(out, figure, layer);
  }
  out += "</g>\n";
}

void put_marker_definitions(std::string& out, const Figure& figure) {
  std::set<std::string> defined;
  out += "<defs>";
  for (const Layer& layer : figure.layers) {
    if (layer.marker.empty() || !defined.insert(marker_id(layer.marker)).second) continue;
    put(out, R"(<path id="{}" d="{}"/>)", marker_id(layer.marker), marker_outline(layer.marker));
  }
  out += "</defs>\n";
}

/// The grid, the ticks' numbers and the axes' names. The origin is the plot's top left corner.
void put_axes(std::string& out, const Figure& figure, double left) {
  std::string grid;
  put(out, R"(<g class="axes" fill="{}" text-anchor="middle">)", soft_ink);
  for (const Tick& tick : figure.x.ticks) {
    const double x = to_pixels(figure, {tick.value, figure.y.low}).x;
    if (figure.x.grid) put(grid, "M{} 0V{}", x, figure.height);
    put(out, R"(<text x="{}" y="{}">{}</text>)", x, figure.height + 18, xml_text(tick.text));
  }
  for (const Tick& tick : figure.y.ticks) {
    const double y = to_pixels(figure, {figure.x.low, tick.value}).y;
    if (figure.y.grid) put(grid, "M0 {}H{}", y, figure.width);
    put(out, R"(<text x="-8" y="{}" dy="4" text-anchor="end">{}</text>)", y, xml_text(tick.text));
  }
  put(out, R"(<text x="{}" y="{}" font-size="13" fill="{}">{}</text>)", figure.width / 2,
      figure.height + 40, plot::ink, xml_text(figure.x.label));
  put(out,
      R"svg(<text transform="rotate(-90)" x="{}" y="{}" font-size="13" fill="{}">{}</text>)svg",
      -figure.height / 2, edge + 10 - left, plot::ink, xml_text(figure.y.label));
  put(out, "<path d=\"{}\" stroke=\"#e6e9ee\"/></g>\n", grid);
}

/// Markers first, as the classes are what a reader looks up.
std::vector<const Layer*> legend_entries(const Figure& figure) {
  std::vector<const Layer*> entries;
  for (const Layer& layer : figure.layers) {
    if (!layer.label.empty()) entries.push_back(&layer);
  }
  std::ranges::stable_partition(entries, [](const Layer* layer) { return !layer->marker.empty(); });
  return entries;
}

/// Of a size that is easy to make out, however small or large it is in the plot.
Path legend_marker(Path marker) {
  const double reach = std::hypot(marker.front().x, marker.front().y);
  const double factor = std::clamp(reach, 5.5, 8.0) / reach;
  for (Point& corner : marker) corner = {corner.x * factor, corner.y * factor};
  return marker;
}

/// A sample of a layer, around (x, y).
void put_key(std::string& out, const Layer& layer, double x, double y) {
  std::string key = layer.kind == Layer::Kind::areas ? "M-9 -6H9V6H-9Z" : "M-11 0H11";
  if (layer.kind == Layer::Kind::markers) key = marker_outline(legend_marker(layer.marker));
  put(out, R"svg(<path transform="translate({} {})" d="{}"{}/>)svg", x, y, key,
      paint_attributes(layer.paint));
}

void put_legend(std::string& out, const Figure& figure) {
  out += R"(<g class="legend">)";
  double y = legend_line / 2;
  for (const Layer* layer : legend_entries(figure)) {
    put_key(out, *layer, figure.width + 28, y);
    put(out, R"(<text x="{}" y="{}" dy="4">{}</text>)", figure.width + 46, y,
        xml_text(layer->label));
    y += legend_line;
  }
  out += "</g>\n";
}

/// Where the plot's top left corner lies, and the size of the whole.
struct Layout {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
};

Layout lay_out(const Figure& figure) {
  double ticks = 24;
  for (const Tick& tick : figure.y.ticks) ticks = std::max(ticks, text_width(tick.text, 12));
  double legend = 0;
  for (const Layer* layer : legend_entries(figure)) {
    legend = std::max(legend, 46 + text_width(layer->label, 12));
  }
  double heading = text_width(figure.title, 17);
  for (const std::string& note : figure.notes) heading = std::max(heading, text_width(note, 11.5));

  const double left = std::ceil(edge + (figure.y.label.empty() ? 0 : 28) + ticks);
  const double top = edge + (figure.title.empty() ? 0 : 30) +
                     (note_height * static_cast<double>(figure.notes.size()));
  return {left, top, std::ceil(left + std::max(figure.width + legend, heading) + edge),
          top + figure.height + 38 + edge};
}

}  // namespace

std::string svg_layers(const Figure& figure, std::span<const Layer> layers) {
  std::string out;
  for (const Layer& layer : layers) put_layer(out, figure, layer);
  return out;
}

std::string html_figure(Figure figure) {
  const std::string title = xml_text(std::exchange(figure.title, {}));
  std::string out = fmt::format(R"(<figure class="card" aria-label="{0}"><h3>{0}</h3>)", title);
  for (const std::string& note : std::exchange(figure.notes, {})) {
    put(out, R"(<p class="soft">{}</p>)", xml_text(note));
  }
  std::string legend;
  for (const Layer* layer : legend_entries(figure)) {
    legend += R"(<li><svg width="24" height="16">)";
    put_key(legend, *layer, 12, 8);
    put(legend, "</svg><bdi>{}</bdi></li>", xml_text(layer->label));
  }
  for (Layer& layer : figure.layers) layer.label.clear();
  put(out, "{}<ul class=\"legend\">{}</ul></figure>\n", to_svg(figure), legend);
  return out;
}

std::string to_svg(const Figure& figure) {
  const Layout layout = lay_out(figure);
  std::string out = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" font-family="Helvetica Neue, Arial, Noto Sans, sans-serif" font-size="12" )"
      R"(fill="{2}" stroke-linejoin="round"><title>{3}</title>)"
      R"(<rect width="{0}" height="{1}" fill="#ffffff"/>)",
      layout.width, layout.height, plot::ink, xml_text(figure.title));
  put_marker_definitions(out, figure);

  double y = edge + 14;
  put(out, R"(<text x="{}" y="{}" font-size="16" font-weight="bold">{}</text>)", layout.left, y,
      xml_text(figure.title));
  y = layout.top - 12 - (note_height * (static_cast<double>(figure.notes.size()) - 1));
  for (const std::string& note : figure.notes) {
    put(out, R"(<text class="note" x="{}" y="{}" fill="{}">{}</text>)", layout.left, y, soft_ink,
        xml_text(note));
    y += note_height;
  }

  put(out, "\n<g transform=\"translate({} {})\">", layout.left, layout.top);
  put_axes(out, figure, layout.left);
  // A nested viewport clips what it holds.
  put(out, "<svg class=\"plot\" width=\"{}\" height=\"{}\">\n{}</svg>", figure.width, figure.height,
      svg_layers(figure, figure.layers));
  put(out, "<rect width=\"{}\" height=\"{}\" fill=\"none\" stroke=\"#b4bbc7\"/>\n", figure.width,
      figure.height);
  put_legend(out, figure);
  return out + "</g></svg>\n";
}

}  // namespace rosenblatt
