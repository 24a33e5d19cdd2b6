"""Plotly figures as plain data. Colours name the theme's variables, which the browser fills in."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.intervals import Estimate
from .blocks import Figure
from .numbers import Format, interval
from .words import shortened

Spec = dict[str, Any]

INK, MUTED = "var(--cl-ink)", "var(--cl-muted)"
RIGHT, RIGHT_WASH = "var(--cl-right)", "var(--cl-right-wash)"
WRONG, NEUTRAL = "var(--cl-wrong)", "var(--cl-negative)"
SERIES_COLOURS = 6
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def plotly_text(text: str) -> str:
    """Users' text for Plotly, which reads some HTML."""
    return escape(text, quote=False)


def drawn(values: ArrayLike) -> list[float | None]:
    """The values to six digits, which is enough to draw with, and None for each gap."""
    numbers = np.asarray(values, dtype=np.float64).tolist()
    return [float(f"{value:.6g}") if np.isfinite(value) else None for value in numbers]


def line(
    x: ArrayLike, y: ArrayLike, name: str = "", style: Spec | None = None, **more: Any
) -> Spec:
    return {
        "x": drawn(x),
        "y": drawn(y),
        "name": plotly_text(name),
        "showlegend": bool(name),
        "mode": "lines",
        "line": {"color": RIGHT, "width": 2.5} | (style or {}),
    } | more


def guide(x: ArrayLike, y: ArrayLike, name: str = "") -> Spec:
    return line(x, y, name, {"color": MUTED, "width": 1.2, "dash": "dash"}, hoverinfo="skip")


def dot(x: float, y: float, name: str, colour: str = INK, symbol: str = "circle") -> Spec:
    outline = {"color": "var(--cl-surface)", "width": 2}
    marker = {"color": colour, "size": 14, "symbol": symbol, "line": outline}
    return line([x], [y], name, mode="markers", marker=marker, cliponaxis=False)


def series_style(index: int) -> Spec:
    """A series' colour and dash. Both vary, so that colour is not the only signal."""
    colour = f"var(--cl-series-{index % SERIES_COLOURS + 1})"
    return {"color": colour, "dash": _DASHES[index % len(_DASHES)], "width": 2.2}


def axis(title: str, **more: Any) -> Spec:
    return {"title": {"text": title}} | more


def share_axis(title: str, top: float = 1) -> Spec:
    return axis(title, range=[-0.015 * top, 1.015 * top], tickformat="~%", hoverformat=".1%")


def plot(data: Sequence[Spec], x: Spec, y: Spec, **layout: Any) -> Spec:
    has_legend = any(trace.get("showlegend") for trace in data)
    return {"data": data, "layout": {"xaxis": x, "yaxis": y, "showlegend": has_legend} | layout}


def roc_plot(curves: Sequence[Spec], corner: float = 1, **layout: Any) -> Spec:
    """ROC curves over the diagonal. A `corner` under 1 zooms in on the top left."""
    x = share_axis("False alarm rate (false positive rate)", corner)
    y = share_axis("Share caught (recall)")
    if corner < 1:
        y["range"] = [1 - 1.015 * corner, 1 + 0.015 * corner]
    return plot([*curves, guide([0, 1], [0, 1])], x, y, **layout)


def whole_names(short: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """For a layout's `meta`: what to show when the pointer rests on a shortened label."""
    return {plotly_text(a): b for a, b in zip(short, names, strict=True) if a != b}


def intervals_figure(
    title: str,
    names: Sequence[str],
    estimates: Sequence[Estimate],
    show: Format,
    *,
    reference: tuple[str, float | None] = ("", None),
    stands_out: Sequence[bool] = (),
    is_trend: bool = False,
    is_full_scale: bool = False,
    labels: Sequence[str] = (),
) -> Figure:
    """A dot and its 95% interval for each name, against a reference line."""
    value, place = ("y", "x") if is_trend else ("x", "y")
    data = [_intervals_trace(names, estimates, show, stands_out, is_trend=is_trend)]
    labelled = range(0, len(names), -(-len(names) // 6) if is_trend else 1)
    short = labels or shortened(names, 36)
    ends = [-0.6, len(names) - 0.4]
    axes: dict[str, Spec] = {
        place: {
            "tickvals": list(labelled),
            "ticktext": [plotly_text(short[at]) for at in labelled],
            "tickfont": {"color": INK},
            "range": ends if is_trend else ends[::-1],
            "showgrid": False,
        },
        value: {"tickformat": "~%" if show(0.5).endswith("%") else "", "nticks": 6},
    }
    if len(names) > 15 and not is_trend:  # the foot of the chart is off the screen
        axes[value]["side"] = "top"
    if is_full_scale:
        axes[value]["range"] = [-0.02, 1.02]
    label, level = reference
    if level is not None:
        rule = {place: ends, value: [level, level]}
        data.insert(0, guide(rule["x"], rule["y"], f"{label}: {show(level)}"))
    figure = plot(data, axes["x"], axes["y"], margin={"l": 8, "r": 14, "t": 8, "b": 28})
    figure["layout"]["meta"] = whole_names(short, names)
    if axes[value].get("side") == "top":
        figure["layout"]["legend"] = {"orientation": "h", "y": 0, "yanchor": "top"}
    return Figure(title, figure, height=260 if is_trend else 80 + 28 * len(names))


def _intervals_trace(
    names: Sequence[str],
    estimates: Sequence[Estimate],
    show: Format,
    stands_out: Sequence[bool],
    *,
    is_trend: bool,
) -> Spec:
    """The markers and error bars of the estimates that are defined."""
    known = [(at, each, each.value) for at, each in enumerate(estimates) if each.value is not None]
    marked = [bool(stands_out) and stands_out[at] for at, _, _ in known]
    value, place = ("y", "x") if is_trend else ("x", "y")
    return {
        place: [at for at, _, _ in known],
        value: [middle for _, _, middle in known],
        f"error_{value}": {
            "array": [0 if e.high is None else e.high - middle for _, e, middle in known],
            "arrayminus": [0 if e.low is None else middle - e.low for _, e, middle in known],
            "color": NEUTRAL,
            "thickness": 2,
            "width": 0,
        },
        "mode": "lines+markers" if is_trend else "markers",
        "line": {"color": RIGHT, "width": 1.5},
        "marker": {
            "size": 11,
            "color": [WRONG if is_marked else RIGHT for is_marked in marked],
            "symbol": ["diamond" if is_marked else "circle" for is_marked in marked],
        },
        "cliponaxis": False,
        "showlegend": False,
        "hoverinfo": "text",
        "hovertext": [
            f"{plotly_text(names[at])}: {show(middle)}<br>{interval(e, show)}"
            for at, e, middle in known
        ],
    }
