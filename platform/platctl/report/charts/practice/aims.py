"""Where a steel's heats have been made, and where a proposal moves their aims."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator

from platctl.decisions.practice.proposals.sheet.answer import ProposalSheet
from platctl.numerics.arrays import Floats
from platctl.report.charts.drawing import Chart
from platctl.report.charts.style import FAINT, INK, LIMIT_COLOUR, panels
from platctl.report.labels import short, with_unit

_IN_A_ROW, _BARS = 4, 18


def aims_chart(sheet: ProposalSheet) -> Chart | None:
    """None where nothing is to change."""
    rows = [row for row in sheet.rows.to_dicts() if row["parameter"] in sheet.made]
    columns = max(min(len(rows), _IN_A_ROW), 2)

    def draw(canvas: SubFigure) -> None:
        for axes, row in zip(panels(canvas, len(rows), columns), rows, strict=True):
            _move(axes, row, sheet.made[row["parameter"]])

    caption = "The bars count the heats on record. Each arrow goes from the present aim to the new."
    height = 0.85 * math.ceil(len(rows) / columns)
    return Chart("The new aims among past heats", caption, height, draw) if rows else None


def _move(axes: Axes, row: dict[str, Any], made: Floats) -> None:
    old, new = row["start_value"], row["value"]
    ends = [old, new, *(np.quantile(made, [0.002, 0.998], method="nearest") if len(made) else ())]
    counts, edges = np.histogram(made, _edges(made, min(ends), max(ends)))
    top = max(counts.max(), 1)
    axes.stairs(counts, edges, fill=True, color=FAINT)
    axes.vlines([old], 0, 1.15 * top, color=INK, linewidth=0.7, linestyle=(0, (3, 2)))
    axes.vlines([new], 0, 1.3 * top, color=LIMIT_COLOUR, linewidth=1.4)
    arrow = {"arrowstyle": "-|>", "color": LIMIT_COLOUR, "shrinkA": 0, "shrinkB": 0, "lw": 0.9}
    axes.annotate(
        "", (new, 1.15 * top), (old, 1.15 * top), arrowprops=arrow | {"mutation_scale": 7}
    )
    axes.set(ylim=(0, 1.32 * top), yticks=[])
    axes.set_xlabel(with_unit(short(row["parameter"], 22), row["unit"]))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.spines["left"].set_visible(False)


def _edges(made: Floats, low: float, high: float) -> Floats:
    """A bar is a whole number of the recorded steps wide, or the bars would form a comb."""
    width, steps = (high - low) / _BARS, np.diff(np.unique(made.round(9)))
    step = float(np.quantile(steps, 0.2)) if len(steps) else width
    width = min(step * math.ceil(width / step), (high - low) / 3)
    return np.arange(low - min(step, width) / 2, high + width, width)
