"""A review's picture of values in time, with those marked that a finding is about."""

from datetime import date, datetime, time
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import SubFigure

from platctl.decisions.quality.review.finding import Trace
from platctl.report.charts.drawing import Chart
from platctl.report.charts.style import FAINT, INK, LIMIT_COLOUR, MUTED, TEXT, panels
from platctl.report.labels import short, with_unit

_MOST_POINTS = 1500
_LABEL: dict[str, Any] = TEXT | {"size": 7, "color": MUTED}


def trace_chart(trace: Trace) -> Chart:
    def draw(canvas: SubFigure) -> None:
        _trace(panels(canvas, 1)[0], trace)

    caption = "Each point is a recorded value, and the diamonds are what the finding is about."
    if trace.usual:
        caption = (
            "Each point is a heat, and the diamonds are what the finding is about. The band reaches"
            " two standard deviations from the earlier mean."
        )
    if trace.aim is not None:
        caption = (
            "Each point is a heat. The diamonds are those since the adoption, and the line through"
            " them is their mean."
        ) + " The band reaches two standard deviations from the earlier mean." * bool(trace.usual)
    return Chart(short(trace.label, 70), caption, 1.8, draw)


def _trace(axes: Axes, trace: Trace) -> None:
    times = trace.points["time"].to_numpy()
    places = np.arange(len(times)) if trace.since is None else _days(times)
    points = trace.points.with_columns(day=pl.Series(places))
    known = points.drop_nulls("value")
    marked = points.filter("marked")
    if trace.usual:
        mean, sd = trace.usual
        axes.axhspan(mean - 2 * sd, mean + 2 * sd, color=FAINT, alpha=0.25, linewidth=0)
        axes.axhline(mean, color=MUTED, linewidth=0.7)
    for end in {"minimum", "maximum"} & set(points.columns):
        _limit(axes, points.drop_nulls(end), end)
    # Shape and size tell them apart on a printer without colour.
    for is_marked, shape, colour, size in (False, "o", MUTED, 2.2), (True, "D", LIMIT_COLOUR, 4.6):
        own = known.filter(marked=is_marked)
        own = own.gather_every(len(own) // _MOST_POINTS + 1)
        axes.plot(own["day"], own["value"], shape, color=colour, markersize=size, markeredgewidth=0)
    if len(blank := marked.filter(pl.col("value").is_null())):
        place = axes.get_xaxis_transform()
        axes.plot(blank["day"], [0.04] * len(blank), "x", color=LIMIT_COLOUR, transform=place)
    if trace.level is not None:
        axes.plot(marked["day"][[0, -1]], [trace.level] * 2, color=LIMIT_COLOUR, linewidth=1.3)
    if trace.aim is not None:
        _aim(axes, trace.aim)
    axes.set_ylabel(with_unit(short(trace.label, 26), trace.unit).replace(" (", "\n(", 1))
    axes.set_xmargin(0.015)
    if trace.since is None:
        axes.set(xlabel="Tests in the order of their loading", xticks=[])
    else:
        _calendar(axes, trace.since, "the period begins" if trace.aim is None else "adopted")


def _aim(axes: Axes, aim: float) -> None:
    axes.axhline(aim, color=INK, linewidth=0.8, linestyle=(0, (5, 2)))
    look: dict[str, Any] = _LABEL | {"color": INK, "va": "center"}
    place = axes.get_yaxis_transform()
    axes.annotate(f"new aim {aim:g}", (1, aim), (4, 0), place, "offset points", **look)


def _calendar(axes: Axes, since: date, text: str) -> None:
    start, place = float(_days(datetime.combine(since, time()))), axes.get_xaxis_transform()
    axes.axvline(start, color=INK, linewidth=0.6, linestyle=(0, (3, 2)))
    axes.annotate(text, (start, 1), (0, 2), place, "offset points", ha="right", **_LABEL)
    locator = AutoDateLocator(minticks=4, maxticks=9)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))  # type: ignore[no-untyped-call]


def _limit(axes: Axes, points: pl.DataFrame, end: str) -> None:
    """A line, or where it differs by band, a dash for each point."""
    if points[end].n_unique() == 1:
        axes.axhline(points[end][0], color=LIMIT_COLOUR, linewidth=0.8)
        place, text = axes.get_yaxis_transform(), f"{end} {points[end][0]:g}"
        look: dict[str, Any] = _LABEL | {"color": LIMIT_COLOUR, "va": "center"}
        axes.annotate(text, (1, points[end][0]), (4, 0), place, "offset points", **look)
    elif len(points):
        axes.plot(points["day"], points[end], "_", color=LIMIT_COLOUR, markeredgewidth=0.6)


def _days(times: object) -> np.ndarray:
    return np.asarray(date2num(times))  # type: ignore[no-untyped-call]
