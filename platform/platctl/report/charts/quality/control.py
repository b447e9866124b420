"""The individuals chart, its EWMA and the model's errors, one below the other."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from platctl.decisions.quality.charting.control_chart import ControlChart
from platctl.report.charts.drawing import Chart
from platctl.report.charts.style import (
    FAINT,
    INK,
    LIMIT_COLOUR,
    MUTED,
    legend,
    name_ticks,
    panels,
    title,
)
from platctl.report.labels import short, with_unit

_BAND, _LINE, _STEP = "#cfe3f1", "#0072b2", "#6a4c93"
_TICKS, _MOST_JOINED = 6, 200


def control_panels(found: ControlChart) -> Chart:
    parts, rows = found.panels(), found.rows
    reference = np.flatnonzero(rows["reference"])

    def draw(canvas: SubFigure) -> None:
        grid = panels(canvas, len(parts), sharex=True)
        for axes, part in zip(grid, parts, strict=True):
            _panel(axes, part)
            axes.set_ylabel(with_unit(short(found.name, 16), found.unit))
            if len(reference):
                ends = reference[0] - 0.5, reference[-1] + 0.5
                axes.axvspan(*ends, color=FAINT, alpha=0.22, linewidth=0, zorder=0.6)
            for position in found.steps["position"]:
                axes.axvline(position - 1.5, color=_STEP, linestyle="--", linewidth=1.1)
        at = np.unique(np.linspace(0, len(rows) - 1, _TICKS).round().astype(int)).tolist()
        named = rows[at]["heat", "time"].rows()
        name_ticks(grid[-1].xaxis, [f"{t:%Y-%m-%d}" if t else short(h, 12) for h, t in named], at)
        order = "time" if rows["time"].count() else "their numbers"
        room = 0.5 + len(rows) / 100
        grid[-1].set(xlabel=f"Heats in the order of {order}", xlim=(-room, len(rows) - 1 + room))
        keys: list[tuple[Artist, str]] = [
            (Patch(color=_BAND, lw=0), "within the control limits"),
            (Line2D([], [], color=LIMIT_COLOUR, marker="D", ms=3.5, ls=""), "signal"),
        ]
        keys += [(Patch(color=FAINT, alpha=0.3, lw=0), "reference period")] * bool(len(reference))
        keys += [(Line2D([], [], color=_STEP, ls="--", lw=1.1), "step")] * bool(len(found.steps))
        legend(canvas, keys)

    sentences = " ".join([*found.findings[:3], *found.notes[:1]]).split(". ")
    return Chart(
        f"Control chart of {short(found.name, 40)}",
        ". ".join(each.rstrip(".") for each in sentences if "`" not in each) + ".",
        0.7 + 1.55 * len(parts),
        draw,
    )


def _panel(axes: Axes, part: dict[str, Any]) -> None:
    y, low, high = (np.array(part[name], dtype=float) for name in ("y", "low", "high"))
    x, signal, known = np.arange(len(y)), np.array(part["signal"]), ~np.isnan(y)
    band = x[known], low[known], high[known]
    axes.fill_between(*band, step="mid", color=_BAND, linewidth=0, zorder=0.5)
    if part["centre"] is not None:
        axes.axhline(part["centre"], color=MUTED, linewidth=0.6)
    if part["key"] == "ewma":
        axes.plot(x[known], y[known], color=_LINE, linewidth=1)
    else:
        is_few = len(y) <= _MOST_JOINED
        size = 3 if is_few else 1.8
        axes.plot(x[known], y[known], "o-", color=INK, alpha=0.8, lw=0.5 * is_few, ms=size, mew=0)
    size = 2 if part["key"] == "ewma" else 3.5
    axes.plot(x[signal], y[signal], "D", color=LIMIT_COLOUR, markersize=size, markeredgewidth=0)
    title(axes, part["title"], size=7.5)
