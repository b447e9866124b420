"""Ranked bars: the paper's Figures 6 to 10."""

from collections.abc import Sequence

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.transforms import ScaledTranslation

from platctl.plant.text import counted, number
from platctl.report.charts.drawing import Chart, hover
from platctl.report.charts.style import INK, MUTED, STEP_COLOURS, TEXT, name_ticks, panels, title
from platctl.report.labels import Row, short, slope_text, spaced, with_interval, with_unit
from platctl.report.rankings import METHODS, SIGNS, bar_edge, drawn_rows

_INTERVALS = "Lines are 90% intervals; an arrow means that one runs off the chart."
# Where the columns beside the bars begin, in points from the panel's right edge.
_COLUMNS = {"value": 8, "step": 44, "verdict": 118, "direction": 178}


def ranked_bars(ranking: pl.DataFrame) -> Chart:
    """A panel for each property of one method's ranking."""
    name, _, meaning = METHODS[ranking["method"][0]]
    parts = ranking.partition_by("property")
    shown = [drawn_rows(part) for part in parts]
    heights = [0.75 + 0.16 * len(rows) for rows in shown]

    def draw(canvas: SubFigure) -> None:
        ratios = [len(rows) + 0.3 for rows in shown]
        grid = panels(canvas, len(parts), height_ratios=ratios)
        for axes, whole, rows in zip(grid, parts, shown, strict=True):
            _bars(axes, rows.to_dicts())
            axes.set_xlabel(_measure(whole.row(0, named=True)))
            title(axes, _panel_title(whole, rows))

    subject = short(ranking["property"][0], 40) if len(parts) == 1 else "each property"
    notes = "".join(f" {note}" for note in ranking["note"].drop_nulls().unique(maintain_order=True))
    bounds = _INTERVALS if ranking["low"].count() else "There are no intervals."
    fails = ranking["method"][0] == "failures"
    moving = "chance" if fails else "property"
    return Chart(
        f"{name}: what moves {'the chance of failing in ' * fails}{subject}",
        f"A bar is {meaning}. {bounds} The last column says what the {moving} does as the"
        f" parameter goes up. Influence is association, not proof of cause.{notes}",
        sum(heights),
        draw,
    )


def _measure(row: Row) -> str:
    measure = METHODS[row["method"]].measure
    return measure if row["method"] == "failures" else with_unit(measure, row["unit"])


def _panel_title(whole: pl.DataFrame, rows: pl.DataFrame) -> str:
    name = short(whole["property"][0], 20)
    return f"{name}: {len(rows)} of {counted(len(whole), 'input')}"


def _bars(axes: Axes, rows: Sequence[Row]) -> None:
    values = [row["value"] or 0 for row in rows]
    edge = bar_edge(rows)
    colours = [STEP_COLOURS[row["step"]] for row in rows]
    bars = axes.barh(range(len(rows)), values, 0.72, color=colours, edgecolor=MUTED, lw=0.3)
    for at, (bar, row) in enumerate(zip(bars, rows, strict=True)):
        partners = f"; moves with {row['partners']}" if row["partners"] else ""
        bar.set_url(hover(f"{row['parameter']}: {with_interval(row)}{partners}"))
        _interval(axes, at, row, edge)
        _columns(axes, at, row)
    name_ticks(axes.yaxis, [short(row["parameter"]) for row in rows])
    axes.set(xlim=(0, edge), ylim=(len(rows) - 0.4, -0.6))
    axes.tick_params("y", length=0)
    axes.locator_params("x", nbins=5)
    axes.grid(axis="x")


def _interval(axes: Axes, at: int, row: Row, edge: float) -> None:
    if row["low"] is None:
        return
    cut = row["high"] is None or row["high"] > edge
    ends = row["low"], edge if cut else row["high"]
    axes.plot(ends, (at, at), "|-", color=INK, linewidth=0.8, markersize=3.5, markeredgewidth=0.8)
    if cut:
        axes.plot(edge, at, ">", color=INK, markersize=4, clip_on=False)


def _columns(axes: Axes, at: int, row: Row) -> None:
    """The step is named as well as coloured, for grey print."""
    way = "" if row["direction"] == "none" else short(row["direction"], 22)
    cells = {
        "value": number(row["value"]),
        "step": spaced(row["step"]),
        "direction": slope_text(row) or way,
        "verdict": f"{SIGNS[row['verdict']]} {spaced(row['verdict'])}",
    }
    supported = row["verdict"] == "supported"
    for column, offset in _COLUMNS.items():
        beside = ScaledTranslation(offset / 72, 0, axes.figure.dpi_scale_trans)
        axes.text(
            1,
            at,
            cells[column],
            transform=axes.get_yaxis_transform() + beside,
            in_layout=column in ("verdict", "direction"),
            va="center_baseline",
            size=TEXT["size"],
            color=INK if supported else MUTED,
            weight="bold" if supported and column == "verdict" else "normal",
        )
