"""Draws the library's figures on matplotlib axes. No geometry is worked out here."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

import numpy as np

from rosenblatt import _core

try:
    import matplotlib
except ImportError as error:
    raise ImportError("rosenblatt.plot needs matplotlib: pip install 'rosenblatt[plot]'") from error

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

_POINTS_PER_PIXEL = 0.75
_ANCHORS: dict[_core.TextAnchor, dict[str, Any]] = {
    _core.TextAnchor.above_right: {"xytext": (10, 8)},
    _core.TextAnchor.centre: {"xytext": (0, 0), "ha": "center", "va": "center"},
    _core.TextAnchor.right: {"xytext": (4, 0), "va": "center"},
}
_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "SimHei",
)


def draw(figure: _core.Figure, ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(8.4, 1.4 + figure.height / 100), layout="constrained")[1]
    # Users' names stay text, even with a dollar sign in them.
    plain: dict[str, Any] = {
        "parse_math": False,
        "usetex": False,
        "fontfamily": [*matplotlib.rcParams["font.family"], *_chinese_font()],
    }

    legend = []
    for depth, layer in enumerate(figure.layers):
        for artist in _draw_layer(ax, layer):
            artist.set(gid=layer.role, zorder=1 + depth / len(figure.layers))
            if layer.label:
                artist.set_label(layer.label)
                legend.append((layer.kind != _core.LayerKind.markers, artist, layer.label))

    ax.set(xlim=(figure.x.low, figure.x.high), ylim=(figure.y.low, figure.y.high))
    for axis, ours in ((ax.xaxis, figure.x), (ax.yaxis, figure.y)):
        axis.set_ticks([t.value for t in ours.ticks], [t.text for t in ours.ticks], **plain)
        axis.set_label_text(ours.label, **plain)
        axis.grid(color="#e6e9ee", alpha=float(ours.grid))
    ax.set_box_aspect(figure.height / figure.width)
    ax.set_axisbelow(True)
    _add_heading(ax, figure, plain)
    if legend:
        _add_legend(ax, [entry[1:] for entry in sorted(legend, key=lambda entry: entry[0])], plain)
    return ax


@cache
def _chinese_font() -> list[str]:
    """matplotlib's own font has no Chinese, and it falls back only on fonts that are named."""
    installed = set(font_manager.fontManager.get_font_names())
    return [name for name in _CHINESE_FONTS if name in installed][:1]


def _closed(points: Any) -> Path:
    return Path(np.vstack([points, points[:1]]), closed=True)


def _draw_layer(ax: Axes, layer: _core.Layer) -> Iterable[Artist]:
    paint, paths = layer.paint, layer.paths()
    fill = to_rgba(paint.fill, paint.fill_opacity) if paint.fill else "none"
    stroke = paint.stroke or "none"
    width = paint.stroke_width * _POINTS_PER_PIXEL
    if not paths:
        return []
    if layer.kind == _core.LayerKind.areas:
        outline = Path.make_compound_path(*map(_closed, paths))
        return [ax.add_patch(PathPatch(outline, facecolor=fill, edgecolor=stroke, linewidth=width))]
    if layer.kind == _core.LayerKind.texts:
        place = _ANCHORS[layer.anchor]
        return [
            ax.annotate(text, (x, y), textcoords="offset points", color=fill, size="small", **place)
            for text, (x, y) in zip(layer.texts, paths[0], strict=True)
        ]
    if layer.kind == _core.LayerKind.lines:
        gap = np.full((1, 2), np.nan)
        x, y = np.vstack([part for path in paths for part in (gap, path)][1:]).T
        style: Literal["--", "-"] = "--" if paint.dashed else "-"
        return [ax.add_line(Line2D(x, y, color=stroke, linewidth=width, linestyle=style))]
    marker = layer.marker()
    x, y = paths[0].T
    points = Line2D(
        x,
        y,
        linestyle="none",
        marker=_closed(marker),
        markersize=2 * np.abs(marker).max() * _POINTS_PER_PIXEL,
        markerfacecolor=fill,
        markeredgecolor=stroke,
        markeredgewidth=width,
    )
    return [ax.add_line(points)]


def _add_heading(ax: Axes, figure: _core.Figure, plain: dict[str, Any]) -> None:
    notes = figure.notes
    ax.set_title(figure.title, loc="left", weight="bold", pad=8 + 11 * len(notes), **plain)
    if notes:
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
        ax.annotate("\n".join(notes), (0, 1), (0, 6), color="#566070", size=8, **place, **plain)


def _add_legend(ax: Axes, entries: list[tuple[Artist, str]], plain: dict[str, Any]) -> None:
    # The labels go in afterwards, because `legend` may drop one that begins with an underscore.
    handles, blanks = [artist for artist, _ in entries], [" "] * len(entries)
    legend = ax.legend(handles, blanks, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, size="small", **plain)
    for key in legend.get_lines():
        key.set_markersize(np.clip(key.get_markersize(), 7, 11))
