"""Histograms with their limits. `capability_chart` draws one row, 2.2 inches high."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator

from platctl.decisions.quality.capability.table import Capability
from platctl.decisions.quality.capability.wording import figures_of
from platctl.report.charts.drawing import Chart
from platctl.report.charts.style import FAINT, INK, LIMIT_COLOUR, MUTED, TEXT, panels, title
from platctl.report.labels import short, with_unit

_MOST_PANELS = 6
_CAPTION = (
    "Bars count the results, and are red beyond a limit. The curve is the normal distribution that"
    " the figures assume. Ppk has its 90% interval beside it."
)
_WITHOUT_LIMITS = "Bars count the results, and the curve is a normal distribution."


def capability_chart(found: Capability, at: int, with_note: bool = True) -> Chart:
    """Of the row at this position."""

    def draw(canvas: SubFigure) -> None:
        _histogram(panels(canvas, 1)[0], found, at)

    caption = _CAPTION if found.steels[at].is_limited else _WITHOUT_LIMITS
    note = (found.rows["note"][at] or "") * with_note
    caption = f"{found.steels[at].name}. {caption} {note}".strip()
    return Chart(short(found.steels[at].name, 70), caption, 2.2, draw)


def worst_rows_chart(found: Capability) -> Chart:
    count = min(found.rows["failed"].count() or len(found.rows), _MOST_PANELS)
    if count == 1:
        return capability_chart(found, 0)

    def draw(canvas: SubFigure) -> None:
        for at, axes in enumerate(panels(canvas, count, 2)):
            _histogram(axes, found, at, short(found.steels[at].name, 50))

    heading = "Capability, worst first" if found.rows["failed"].count() else "The spread of results"
    if count < len(found.rows):
        heading += f": {count} of {len(found.rows):,} rows"
    caption = _CAPTION if found.rows["failed"].count() else _WITHOUT_LIMITS
    return Chart(heading, caption, 2.1 * math.ceil(count / 2), draw)


def _histogram(axes: Axes, found: Capability, at: int, heading: str = "") -> None:
    row, bins = found.rows.row(at, named=True), found.histogram(at)
    left, width = bins.edges[:-1], bins.edges[1:] - bins.edges[:-1]
    look: dict[str, Any] = {"align": "edge", "edgecolor": "white", "linewidth": 0.4}
    axes.bar(left, bins.counts, width, color=FAINT, **look)
    # One failure among thousands of results must still show.
    least = 0.02 * bins.counts.max(initial=0) * (bins.failed > 0)
    axes.bar(left, bins.failed.clip(least), width, color=LIMIT_COLOUR, **look)
    axes.plot(*bins.curve, color=INK, linewidth=1)
    for word, end, side in ("min", row["minimum"], 1), ("max", row["maximum"], -1):
        if end is not None:
            axes.axvline(end, color=LIMIT_COLOUR, linewidth=1)
            place = (end, 1), (3 * side, 0), axes.get_xaxis_transform(), "offset points"
            text: dict[str, Any] = TEXT | {
                "color": LIMIT_COLOUR,
                "ha": "left" if side > 0 else "right",
            }
            axes.annotate(f"{word} {end:g}", *place, va="top", **text)
    if heading:
        title(axes, f"{heading}\n", linespacing=1.4)
    figures = figures_of(row, bins.noun)
    axes.annotate(figures, (0, 1), (0, 6), "axes fraction", "offset points", **TEXT).set_color(
        MUTED
    )
    axes.use_sticky_edges = False
    axes.set(xlabel=with_unit(short(row["property"], 40), row["unit"]), ylabel=f"{bins.noun}s")
    axes.set_ylim(0, 1.18 * max(bins.counts.max(initial=1), bins.curve[1].max(initial=0)))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    axes.locator_params("x", nbins=6 if heading else 10)
