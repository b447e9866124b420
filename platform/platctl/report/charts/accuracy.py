"""Charts of held-out predictions: against the lab, by grade, over time, and their intervals."""

import math
from collections.abc import Sequence
from datetime import UTC
from typing import Any

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from platctl.analysis.evaluation.accuracy_verdicts import LEVEL, SPLITS, coverage_margin
from platctl.analysis.evaluation.misses import MISS, WORST, period_means
from platctl.datasets.table import Variable
from platctl.plant.text import number, sample_name
from platctl.report.charts.drawing import Chart, hover
from platctl.report.charts.style import FAINT, INK, LINE, MUTED, legend, name_ticks, panels, title
from platctl.report.labels import Row, short, with_unit

# Points in one panel, and in one figure: each costs about 250 bytes with its hover text.
_PANEL_POINTS, _FIGURE_POINTS = 4000, 12_500
_GRADES = 12


def predicted_against_measured(
    outputs: Sequence[Variable], held_out: pl.DataFrame, heat: str
) -> Chart:
    shown, thinned = _thinned(held_out, len(outputs))
    splits = [split for split in reversed(SPLITS) if split in set(held_out["split"])]
    colours = dict(zip(splits[::-1], (INK, FAINT), strict=False))
    columns = _columns(outputs)

    def draw(canvas: SubFigure) -> None:
        for axes, output in zip(panels(canvas, len(outputs), columns), outputs, strict=True):
            _parity(axes, output, shown.filter(property=output.name), colours)
        legend(canvas, [(_dot(colour), SPLITS[s]) for s, colour in colours.items()])

    return Chart(
        "Predicted against measured",
        f"Each point is a lab sample, predicted by a model that had not seen its {heat}. On the"
        f" line the model is exact. Rest the pointer on a point to see which it is.{thinned}",
        0.25 + math.ceil(len(outputs) / columns) * (2.4 if columns == 3 else 3.3),
        draw,
    )


def residuals_by_grade(outputs: Sequence[Variable], held_out: pl.DataFrame) -> Chart | None:
    counts = held_out.drop_nulls("grade").unique("sample_id")["grade"].value_counts()
    if len(counts) < 2:
        return None
    grades = counts.sort("count", "grade", descending=[True, False])["grade"][:_GRADES].to_list()
    parts = [held_out.filter(grade=grade) for grade in grades]
    names = [short(grade, 20) for grade in grades]
    if len(rest := held_out.filter(~pl.col("grade").is_in(grades).fill_null(False))):
        parts.append(rest)
        names.append("all others" if len(counts) > _GRADES else "no grade")
    names = [f"{n} ({p['sample_id'].n_unique():,})" for n, p in zip(names, parts, strict=True)]
    columns = _columns(outputs)

    def draw(canvas: SubFigure) -> None:
        grid = panels(canvas, len(outputs), columns, sharey=True)
        for axes, output in zip(grid, outputs, strict=True):
            _boxes(axes, output, [part.filter(property=output.name) for part in parts])
        name_ticks(grid[0].yaxis, names)
        grid[0].set_ylim(len(names) - 0.5, -0.5)

    return Chart(
        "Residuals by grade",
        "A residual is measured − predicted. A box holds half of a grade's held-out results and its"
        " whiskers 90%; the number of samples is in brackets. A box wholly to one side of zero"
        " shows a bias for that grade.",
        math.ceil(len(outputs) / columns) * (0.7 + 0.17 * len(names)),
        draw,
    )


def residuals_over_time(outputs: Sequence[Variable], held_out: pl.DataFrame) -> Chart | None:
    timed = held_out.drop_nulls("time").with_columns(residual=MISS).sort("time")
    if timed["time"].n_unique() < 2:
        return None
    shown, thinned = _thinned(timed, len(outputs))
    columns = min(len(outputs), 2)

    def draw(canvas: SubFigure) -> None:
        for axes, output in zip(panels(canvas, len(outputs), columns), outputs, strict=True):
            _timeline(axes, output, *(f.filter(property=output.name) for f in (timed, shown)))

    return Chart(
        "Residuals over time",
        "A residual is measured − predicted. The dark line joins the means of periods with equally"
        " many samples. If it leaves zero and stays away, something changed that the model does"
        f" not know.{thinned}",
        1.7 * math.ceil(len(outputs) / columns),
        draw,
    )


def interval_coverage(outputs: Sequence[Variable], metrics: pl.DataFrame) -> Chart | None:
    known = metrics.filter(pl.col("split") != "training").drop_nulls("coverage")
    names = [output.name for output in outputs if output.name in set(known["property"])]
    known = known.filter(pl.col("property").is_in(names))
    splits = [split for split in SPLITS if split in set(known["split"])]
    if not names:
        return None

    def draw(canvas: SubFigure) -> None:
        (axes,) = panels(canvas, 1)
        entries: list[tuple[Artist, str]] = []
        for at, (split, fill) in enumerate(zip(splits, (INK, "white"), strict=False)):
            part = known.filter(split=split)
            y = np.array([names.index(n) for n in part["property"]]) + 0.36 * at
            y -= 0.18 * (len(splits) - 1)
            margins = np.array([coverage_margin(heats) for heats in part["heats"]])
            ends = LEVEL - margins, np.minimum(LEVEL + margins, 1)
            chance = axes.hlines(y, *ends, color="#dde0e4", linewidth=5)
            (dots,) = axes.plot(part["coverage"], y, "o", color=INK, markerfacecolor=fill)
            entries.append((dots, SPLITS[split]))
        axes.axvline(LEVEL, color=MUTED, linewidth=0.7)
        name_ticks(axes.yaxis, [short(name) for name in names])
        axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="results inside their 90% interval")
        axes.set_xlim(min(axes.get_xlim()[0], 0.7), 1.005)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        legend(canvas, [*entries, (chance, "what chance allows on so many tests")])

    return Chart(
        "Interval coverage",
        "A sound 90% interval holds nine results in ten. A point left of its grey bar means that"
        " the intervals are too narrow.",
        0.8 + 0.26 * len(names),
        draw,
    )


def _columns(outputs: Sequence[Variable]) -> int:
    return 2 if len(outputs) < 3 else 3


def _dot(colour: str) -> Line2D:
    return Line2D([], [], marker="o", linestyle="", color=colour, **LINE)


def _thinned(held_out: pl.DataFrame, outputs: int) -> tuple[pl.DataFrame, str]:
    """Each property's largest misses with a random part of the rest, and a sentence to say so."""
    most = min(_PANEL_POINTS, _FIGURE_POINTS // outputs)
    lucky = pl.int_range(pl.len()).shuffle(seed=0) < most
    worst = MISS.abs().rank("ordinal", descending=True) <= WORST
    shown = held_out.filter((lucky | worst).over("property"))
    if len(shown) == len(held_out):
        return shown, ""
    return shown, (
        f" Thinned: {len(shown):,} of the {len(held_out):,} results are drawn, each property's"
        f" {WORST} largest misses and a random choice. All of them count in the numbers."
    )


def _parity(axes: Axes, output: Variable, results: pl.DataFrame, colours: dict[str, str]) -> None:
    for split, colour in reversed(colours.items()):
        part = results.filter(split=split)
        size = 7 if len(results) > 200 else 16
        points = axes.scatter(
            part["measured"], part["predicted"], size, colour, lw=0, clip_on=False
        )
        points.set_urls([hover(_about(row)) for row in part.iter_rows(named=True)] or [""])
    limits = *axes.get_xlim(), *axes.get_ylim()
    ends = min(limits), max(limits)
    axes.plot(ends, ends, color=MUTED, linewidth=0.6)
    axes.set(xlim=ends, ylim=ends)
    title(axes, short(output.name, 22))
    axes.set(xlabel=with_unit("measured", output.unit), ylabel=with_unit("predicted", output.unit))
    axes.locator_params(nbins=5 if 0.01 < abs(ends[1]) < 1e4 else 3, steps=[1, 2, 5, 10])


def _about(result: Row) -> str:
    grade = f", {short(result['grade'], 40)}" if result["grade"] else ""
    return (
        f"{short(sample_name(result), 80)}{grade}: measured {result['measured']:g},"
        f" predicted {number(result['predicted'], 4)}"
    )


def _boxes(axes: Axes, output: Variable, parts: list[pl.DataFrame]) -> None:
    residuals = [part.select(MISS).to_numpy().ravel() for part in parts]
    rows = [at for at, values in enumerate(residuals) if len(values)]
    levels = 0.05, 0.25, 0.5, 0.75, 0.95
    cuts = np.array([np.quantile(residuals[at], levels) for at in rows]).reshape(-1, 5).T
    axes.axvline(0, color=MUTED, linewidth=0.7)
    axes.hlines(rows, cuts[0], cuts[4], color=MUTED, linewidth=0.7)
    axes.hlines(rows, cuts[1], cuts[3], color=FAINT, linewidth=7)
    axes.plot(cuts[2], rows, "|", color=INK, markersize=7, markeredgewidth=1.3)
    title(axes, short(output.name, 20))
    axes.set(xlabel=with_unit("measured − predicted", output.unit))
    axes.locator_params("x", nbins=4)


def _timeline(axes: Axes, output: Variable, results: pl.DataFrame, shown: pl.DataFrame) -> None:
    title(axes, short(output.name))
    axes.set(ylabel=with_unit("residual", output.unit))
    if results.is_empty():
        return
    means = period_means(results)
    dots: dict[str, Any] = {"markersize": 3.5, "markeredgewidth": 0, "color": FAINT}
    axes.plot(shown["time"].to_numpy(), shown["residual"], ".", **dots)
    axes.axhline(0, color=MUTED, linewidth=0.7)
    axes.plot(means["time"].to_numpy(), means["miss"], ".-", color=INK)
    locator = AutoDateLocator(UTC, minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, UTC, usetex=False))  # type: ignore[no-untyped-call]
