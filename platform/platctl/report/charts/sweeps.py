"""What-if charts: curves as in the paper's Figure 5, a contour map, and a line between heats."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, StepPatch

from platctl.datasets.table import Variable
from platctl.decisions.influence.sweeps import Sweep
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.specs import Limit
from platctl.plant.text import counted
from platctl.report.charts.drawing import Chart, hover
from platctl.report.charts.style import (
    FAINT,
    HATCH,
    INK,
    LIMIT_COLOUR,
    LINE,
    MUTED,
    STEP_COLOURS,
    TEXT,
    legend,
    name_ticks,
    panels,
    style_scales,
    title,
)
from platctl.report.labels import axis_label, short, spaced

_MARKERS = "os^Dv"
_DASHES = "-", "--", "-.", ":", (0, (6, 1.2, 1, 1.2, 1, 1.2))
_BINS, _DOTS = 40, 1200
_LABELLED_STEP = 0.07  # of the axis: a shorter one has no room for its figure
_MAP_COLOURS = LinearSegmentedColormap.from_list("map", ["#faf8fd", "#8b7fc2"])
_PALE = "A pale line is an extrapolation, far from every training sample."
_LIMIT_TEXT = {**TEXT, "color": LIMIT_COLOUR, "textcoords": "offset points", "zorder": 5}


def sweep_chart(found: Sweep) -> Chart:
    if len(found.moved) == 1:
        chart = curves([found])
    else:
        chart = contour_map(found) if found.moved else line_between(found)
    return replace(chart, caption=" ".join([chart.caption, *found.remarks, *found.notes]))


def curves(sweeps: Sequence[Sweep]) -> Chart:
    """One property's curves around the same samples, a panel for each parameter."""
    first = sweeps[0]
    columns = len(sweeps)

    def draw(canvas: SubFigure) -> None:
        grid = panels(canvas, columns, columns, sharey=True)
        for axes, found in zip(grid, sweeps, strict=True):
            _curve_panel(axes, found, 22 if columns > 1 else 60)
        grid[0].set_ylabel(axis_label(first.output))
        for axes, found in zip(grid, sweeps, strict=True):
            _property_limits(axes, found, is_last=axes is grid[-1])
        looks = zip(first.names, _MARKERS, _DASHES, strict=False)
        keys = [(_key(marker, dashes), short(n, room)) for n, marker, dashes in looks]
        keys = keys if len(first.names) <= len(_MARKERS) else []
        if first.grade and any(found.curves["outside_grade"].any() for found in sweeps):
            keys.append((Patch(color=FAINT, alpha=0.3, lw=0), _outside(first.grade)))
        if keys:
            legend(canvas, keys)

    is_alone = len(first.names) == 1
    room = 40 if is_alone else 18
    steel = short(first.names[0], 40) if is_alone else counted(len(first.names), "training sample")
    whose = f" lie, darker for {short(first.grade)}" if first.grade else " lie"
    graded = first.curves["grade"].count()
    pale = "A pale line is an extrapolation, or outside the data of its grade." if graded else _PALE
    formulas = [name for found in sweeps for name in found.formulas]
    moving = f"The inputs of {short(formulas[0])} move" if formulas else "One parameter moves"
    moved = ", ".join(short(found.moved[0].name) for found in sweeps)
    return Chart(
        f"{short(first.output.name, 40)} against {moved}" + f", for {steel}" * is_alone,
        f"{moving} and all others stay, around {steel}; a hollow symbol is the"
        f" steel's own value. {_bands(first)} Grey bars on the axis show where the training data"
        f"{whose}. {pale}",
        2.5 if columns > 1 else 3.4,
        draw,
    )


def contour_map(found: Sweep) -> Chart:
    across, up = found.moved
    rows = found.curves["point"].n_unique()

    around = found.surroundings

    def field(column: pl.Series | Floats) -> Floats:
        values = np.asarray(column, float).reshape(rows, -1)
        return values.repeat(1 + bool(up.levels), 0).repeat(1 + bool(across.levels), 1)

    def draw(canvas: SubFigure) -> None:
        (axes,), predicted = panels(canvas, 1), field(found.curves["predicted"])
        x, y = _edges(across, predicted.shape[1]), _edges(up, predicted.shape[0])
        flat = np.ptp(predicted) <= 1e-6 * max(abs(predicted).max(), 1e-6)
        levels = predicted.mean() + np.array([-0.5, 0.5]) if flat else 10
        filled = axes.contourf(x, y, predicted, levels, cmap=_MAP_COLOURS)
        style_scales(canvas.colorbar(filled, ax=axes, label=axis_label(found.output)).ax)
        if not (flat or across.levels or up.levels):
            axes.clabel(axes.contour(filled, colors=INK, linewidths=0.5), fontsize=7)
        keys = []
        marks = {"extrapolation": ("//", "extrapolation")}
        if found.grade:
            marks["outside_grade"] = "\\\\", _outside(found.grade)
        for column, (hatch, name) in marks.items():
            marked = field(found.curves[column])
            hatched = axes.contourf(x, y, marked, [0.5, 2], colors="none", hatches=[hatch])
            hatched.set(hatchcolor=MUTED, hatch_linewidth=HATCH)
            keys.append((Patch(facecolor="none", edgecolor=MUTED, hatch=hatch, lw=0.4), name))
        ends = found.curves["minimum", "maximum"].to_numpy().astype(float)
        limited = {
            found.output.name: (ends, found.curves["predicted"].to_numpy()),
            **around.composition,
        }
        for name, (ends, values) in limited.items():
            for side, end, label in _ends(name, ends):
                own = np.ma.masked_where(field(ends[..., side]) != end, field(values))
                if np.nanmin(own.filled(np.inf)) < end < np.nanmax(own.filled(-np.inf)):
                    line = axes.contour(x, y, own, [end], colors=LIMIT_COLOUR, linewidths=1.3)
                    axes.clabel(line, fmt={end: label}, fontsize=TEXT["size"])
        seen = np.unique(around.seen[around.in_grade | (found.grade is None)], axis=0)
        seen = np.random.default_rng(0).permutation(seen)[:_DOTS]
        (dots,) = axes.plot(*seen.T, "o", color=MUTED, markersize=1.8, mew=0)
        (base,) = axes.plot(*around.own[0], "*", color="white", mec=INK, markersize=12)
        axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]])
        _name_axis(axes.xaxis, across, 50)
        _name_axis(axes.yaxis, up, 40)
        legend(canvas, [(base, short(found.names[0])), (dots, "training samples"), *keys])

    moving = " and ".join(
        "the inputs of " * (v.name in found.formulas) + short(v.name) for v in found.moved
    )
    return Chart(
        f"{short(found.output.name)} against {short(across.name)} and {short(up.name)}",
        f"Only {moving} move, and all other parameters stay as in"
        f" {short(found.names[0], 40)} (the star)."
        f" Dots are up to {_DOTS:,} training samples{' of its grade' if found.grade else ''}, whose"
        " other parameters differ. An extrapolation is far from every training sample.",
        4.6,
        draw,
    )


def line_between(found: Sweep) -> Chart:
    start, end = (short(name) for name in found.names)

    def draw(canvas: SubFigure) -> None:
        (axes,) = panels(canvas, 1)
        shares = np.linspace(0, 100, len(found.curves))
        _band(axes, shares, found.curves, FAINT, 0.4)
        _line(axes, shares, found.curves, "-", "")
        axes.plot([0, 100], found.curves["predicted"][[0, -1]], "o", color=INK, clip_on=False)
        name_ticks(axes.xaxis, [f"0\n{start}", "25", "50", "75", f"100\n{end}"], range(0, 101, 25))
        axes.set(xlim=(0, 100), xlabel="share of the way (%)", ylabel=axis_label(found.output))
        _property_limits(axes, found, is_last=True)
        axes.grid()

    return Chart(
        f"{short(found.output.name)} from {start} to {end}",
        "All inputs move together in a straight line; a text parameter changes halfway."
        f" {_bands(found)} {_PALE}",
        3.2,
        draw,
    )


def _bands(found: Sweep) -> str:
    if found.bounded:
        return "Shading is the 90% interval for a lab result."
    return "The 90% interval is unbounded, for lack of data."


def _outside(grade: str) -> str:
    return f"outside the data of {short(grade, 18)}"


def _ends(name: str, ends: Floats) -> Iterator[tuple[int, float, str]]:
    """Each minimum and maximum among these (..., 2), with its side and its label."""
    for side, word in enumerate(("min", "max")):
        for end in filter(math.isfinite, np.unique(ends[..., side]).tolist()):
            yield side, end, f"{short(name, 18)} {word} {end:g}"


def _property_limits(axes: Axes, found: Sweep, *, is_last: bool) -> None:
    for _, end, label in _ends(found.output.name, np.array([found.limit.low, found.limit.high])):
        axes.axhline(end, color=LIMIT_COLOUR, linewidth=1)
        if is_last:
            edge = axes.get_yaxis_transform()
            axes.annotate(label, (1, end), (3, 0), edge, va="center", **_LIMIT_TEXT)
    if found.moved and found.limit == Limit():
        _stepping_limits(axes, found)


def _stepping_limits(axes: Axes, found: Sweep) -> None:
    """A limit that changes from band to band along the axis, if all the curves share it. A
    gap between the bands stays empty."""
    (variable,), count = found.moved, found.curves["point"].n_unique()
    ends = found.curves["minimum", "maximum"].to_numpy().astype(float).reshape(count, -1, 2)
    if not np.allclose(ends, ends[0], equal_nan=True):
        return
    x, margin = np.linspace(variable.low, variable.high, ends.shape[1]), 0.5 * bool(variable.levels)
    drawn = np.where(found.surroundings.in_gap, np.nan, ends[0].T)
    for own, word in zip(drawn, ("min", "max"), strict=True):
        if np.isnan(own).all():
            continue
        steps = np.flatnonzero(np.diff(np.nan_to_num(own, nan=-1e300)))
        places = [
            next((e for e in found.surroundings.edges if a <= e <= b), (a + b) / 2)
            for a, b in zip(x[steps], x[steps + 1], strict=True)
        ]
        edges, levels = [x[0] - margin, *places, x[-1] + margin], own[[0, *(steps + 1)]]
        axes.stairs(levels, edges, baseline=None, color=LIMIT_COLOUR, linewidth=1)
        for left, right, level in zip(edges, edges[1:], levels, strict=False):
            if np.isfinite(level) and right - left > _LABELLED_STEP * np.ptp(edges):
                place, label = ((left + right) / 2, level), f"{word} {level:g}"
                axes.annotate(label, place, (0, 2), ha="center", va="bottom", **_LIMIT_TEXT)


def _composition_limits(axes: Axes, found: Sweep, x: Floats) -> bool:
    """An upright line where the curves meet one, unless each meets it at another place. Returns
    whether there is any, whose name then stands in the title's place."""
    met = []
    for name, (ends, values) in found.surroundings.composition.items():
        is_shared = np.allclose(values, values[0]) and (ends == ends[0, 0]).all()
        for _, end, label in _ends(name, ends) if is_shared else ():
            gaps = np.round(values[0] - end, 9)
            for at in np.flatnonzero(np.diff(np.sign(gaps)))[:1]:
                place = x[at] + (x[at + 1] - x[at]) * gaps[at] / (gaps[at] - gaps[at + 1])
                met.append((place, label))
    for at, (place, label) in enumerate(sorted(met)):
        axes.axvline(place, color=LIMIT_COLOUR, linewidth=0.8, linestyle="--")
        # Above the panel, each on a line of its own, and turned away from the nearer edge.
        rise, align = 2 + 9 * (at % 3), "left" if place < x.mean() else "right"
        top = axes.get_xaxis_transform()
        axes.annotate(label, (place, 1), (0, rise), top, ha=align, va="bottom", **_LIMIT_TEXT)
    return bool(met)


def _outside_grade(axes: Axes, found: Sweep, x: Floats) -> None:
    own = found.surroundings.seen[found.surroundings.in_grade, 0]
    own = own[np.isfinite(own)]
    ends = np.clip([own.min(), own.max()], x[0], x[-1]) if len(own) else x[[0, 0]]
    for low, high in ((x[0], ends[0]), (ends[1], x[-1])):
        axes.axvspan(low, high, color=FAINT, alpha=0.3, linewidth=0, zorder=0)


def _key(marker: str, dashes: object) -> Artist:
    key = Line2D([], [], marker=marker, color=INK, markerfacecolor="white", **LINE)
    key.set(linestyle=dashes)
    return key


def _curve_panel(axes: Axes, found: Sweep, room: int) -> None:
    (variable,) = found.moved
    parts, colour = found.curves.partition_by("point"), STEP_COLOURS[variable.step]
    x = np.linspace(variable.low, variable.high, len(parts[0]))
    looks = zip(parts, found.names, found.surroundings.own[:, 0], cycle(_MARKERS), cycle(_DASHES))
    for at, (curve, name, own, marker, dashes) in enumerate(looks):
        shift = 0.0
        if variable.levels:
            shift = 0.6 * ((at + 0.5) / len(parts) - 0.5)
            _levels(axes, x + shift, curve, marker, colour)
        else:
            _band(axes, x, curve, colour, min(0.3, 0.6 / len(parts)))
            _line(axes, x, curve, dashes, name)
        if x[0] <= own <= x[-1]:
            point = own + shift, np.interp(own, x, curve["predicted"])
            axes.plot(*point, marker, c=INK, mfc="white", zorder=4, url=hover(name), clip_on=False)
    if variable.levels or not _composition_limits(axes, found, x):
        title(axes, f"step: {spaced(variable.step)}", size=7.5, weight="normal", color=MUTED)
    if not variable.levels:
        _data_marks(axes, found, x)
        if found.grade:
            _outside_grade(axes, found, x)
        axes.locator_params("x", nbins=4 if room < 30 else 8)
    axes.margins(0.03, 0.14)
    axes.grid(axis="y")
    _name_axis(axes.xaxis, variable, room)


def _data_marks(axes: Axes, found: Sweep, x: Floats) -> None:
    """A low histogram on the axis, in which a lone sample still shows."""
    seen, in_grade = found.surroundings.seen[:, 0], found.surroundings.in_grade
    for part, colour in (
        [(seen, FAINT), (seen[in_grade], MUTED)] if found.grade else [(seen, MUTED)]
    ):
        counts, edges = np.histogram(part, _BINS, (x[0], x[-1]))
        most = max(np.histogram(seen, edges)[0].max(), 1)
        heights = np.where(counts, 0.012 + 0.06 * counts / most, 0)
        place = axes.get_xaxis_transform()
        axes.add_artist(StepPatch(heights, edges, color=colour, lw=0, transform=place))


def _is_unseen(curve: pl.DataFrame) -> Mask:
    marks = curve.select(pl.col("^(extrapolation|outside_grade|outside_training)$"))
    return np.asarray(marks.to_numpy().any(axis=1))


def _band(axes: Axes, x: Floats, curve: pl.DataFrame, colour: str, alpha: float) -> None:
    low, high = curve["low", "high"].to_numpy().astype(float).T
    axes.fill_between(x, low, high, color=colour, alpha=alpha, linewidth=0)


def _line(axes: Axes, x: Floats, curve: pl.DataFrame, dashes: object, name: str) -> None:
    predicted, unseen = curve["predicted"].to_numpy(), _is_unseen(curve)
    (pale,) = axes.plot(x, predicted, color=INK, alpha=0.3, linewidth=0.8)
    (firm,) = axes.plot(x, np.where(unseen, np.nan, predicted), color=INK, zorder=3)
    for line in (pale, firm):
        line.set(linestyle=dashes, url=hover(name) or None)


def _levels(axes: Axes, x: Floats, curve: pl.DataFrame, marker: str, colour: str) -> None:
    """A text's levels have no order, so no line joins them."""
    low, high, predicted = curve["low", "high", "predicted"].to_numpy().astype(float).T
    unseen = _is_unseen(curve)
    axes.vlines(x, low, high, color=colour, alpha=0.5, linewidth=2.5)
    for part, alpha in ((unseen, 0.3), (~unseen, 1)):
        axes.plot(x[part], predicted[part], marker, color=INK, alpha=alpha, markersize=3, mew=0)


def _edges(variable: Variable, count: int) -> Floats:
    """Where a map's values stand. Each level of a text stands at both edges of its own stripe."""
    if variable.levels:
        return (np.arange(len(variable.levels))[:, None] + [-0.499, 0.499]).ravel()
    return np.linspace(variable.low, variable.high, count)


def _name_axis(axis: Axis, variable: Variable, room: int) -> None:
    axis.set_label_text(axis_label(variable, room))
    if variable.levels:
        names = [short(level, 16) for level in variable.levels]
        crowded = axis.axis_name == "x" and len(names) * max(map(len, names)) > room  # type: ignore[attr-defined]
        name_ticks(axis, names)
        axis.set_tick_params(labelrotation=90 if crowded else 0)
