"""What-if charts: curves as in the paper's Figure 5, a contour map, and a line between heats."""

from collections.abc import Sequence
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
from platctl.numerics.arrays import Floats
from platctl.plant.text import counted
from platctl.report.charts.drawing import Chart, hover
from platctl.report.charts.style import (
    FAINT,
    HATCH,
    INK,
    LINE,
    MUTED,
    STEP_COLOURS,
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
_MAP_COLOURS = LinearSegmentedColormap.from_list("map", ["#faf8fd", "#8b7fc2"])
_PALE = "A pale line is an extrapolation, far from every training sample."


def sweep_chart(found: Sweep) -> Chart:
    if len(found.moved) == 1:
        chart = curves([found])
    else:
        chart = contour_map(found) if found.moved else line_between(found)
    return replace(chart, caption=" ".join([chart.caption, *found.notes]))


def curves(sweeps: Sequence[Sweep]) -> Chart:
    """One property's curves around the same samples, a panel for each parameter."""
    first = sweeps[0]
    columns = len(sweeps)

    def draw(canvas: SubFigure) -> None:
        grid = panels(canvas, columns, columns, sharey=True)
        for axes, found in zip(grid, sweeps, strict=True):
            _curve_panel(axes, found, 22 if columns > 1 else 60)
        grid[0].set_ylabel(axis_label(first.output))
        if len(first.names) <= len(_MARKERS):
            looks = zip(first.names, _MARKERS, _DASHES, strict=False)
            legend(canvas, [(_key(marker, dashes), short(n, 18)) for n, marker, dashes in looks])

    samples = counted(len(first.names), "training sample")
    moved = ", ".join(short(found.moved[0].name) for found in sweeps)
    return Chart(
        f"{short(first.output.name, 40)} against {moved}",
        f"One parameter moves and all others stay, around {samples}; a hollow symbol is the"
        f" sample's own value. {_bands(first)} Grey bars on the axis show where the training data"
        f" lie. {_PALE}",
        2.5 if columns > 1 else 3.4,
        draw,
    )


def contour_map(found: Sweep) -> Chart:
    across, up = found.moved
    rows = found.curves["point"].n_unique()

    def field(column: str) -> Floats:
        values = found.curves[column].to_numpy().astype(float).reshape(rows, -1)
        return values.repeat(1 + bool(up.levels), 0).repeat(1 + bool(across.levels), 1)

    def draw(canvas: SubFigure) -> None:
        (axes,), predicted = panels(canvas, 1), field("predicted")
        x, y = _edges(across, predicted.shape[1]), _edges(up, predicted.shape[0])
        flat = np.ptp(predicted) <= 1e-6 * max(abs(predicted).max(), 1e-6)
        levels = predicted.mean() + np.array([-0.5, 0.5]) if flat else 10
        filled = axes.contourf(x, y, predicted, levels, cmap=_MAP_COLOURS)
        style_scales(canvas.colorbar(filled, ax=axes, label=axis_label(found.output)).ax)
        if not (flat or across.levels or up.levels):
            axes.clabel(axes.contour(filled, colors=INK, linewidths=0.5), fontsize=7)
        hatched = axes.contourf(
            x, y, field("extrapolation"), [0.5, 2], colors="none", hatches=["//"]
        )
        hatched.set(hatchcolor=INK, hatch_linewidth=HATCH)
        seen = np.unique(found.seen, axis=0)
        seen = np.random.default_rng(0).permutation(seen)[:_DOTS]
        (dots,) = axes.plot(*seen.T, "o", color=MUTED, markersize=1.8, mew=0)
        (base,) = axes.plot(*found.own[0], "*", color="white", mec=INK, markersize=12)
        axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]])
        _name_axis(axes.xaxis, across, 50)
        _name_axis(axes.yaxis, up, 40)
        unseen = Patch(facecolor="none", edgecolor=INK, hatch="//", lw=0.4)
        names = short(found.names[0]), "training samples", "extrapolation"
        legend(canvas, list(zip((base, dots, unseen), names, strict=True)))

    return Chart(
        f"{short(found.output.name)} against {short(across.name)} and {short(up.name)}",
        "Two parameters move, and all others stay as in the central training sample (the star)."
        f" Dots are up to {_DOTS:,} training samples, whose other parameters differ. Hatching"
        " marks extrapolation, far from every training sample.",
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


def _key(marker: str, dashes: object) -> Artist:
    key = Line2D([], [], marker=marker, color=INK, markerfacecolor="white", **LINE)
    key.set(linestyle=dashes)
    return key


def _curve_panel(axes: Axes, found: Sweep, room: int) -> None:
    (variable,) = found.moved
    parts, colour = found.curves.partition_by("point"), STEP_COLOURS[variable.step]
    x = np.linspace(variable.low, variable.high, len(parts[0]))
    looks = zip(parts, found.names, found.own[:, 0], cycle(_MARKERS), cycle(_DASHES))
    for at, (curve, name, own, marker, dashes) in enumerate(looks):
        shift = 0.0
        if variable.levels:
            shift = 0.6 * ((at + 0.5) / len(parts) - 0.5)
            _levels(axes, x + shift, curve, marker, colour)
        else:
            _band(axes, x, curve, colour, min(0.3, 0.6 / len(parts)))
            _line(axes, x, curve, dashes, name)
        point = own + shift, np.interp(own, x, curve["predicted"])
        axes.plot(*point, marker, color=INK, mfc="white", zorder=4, url=hover(name), clip_on=False)
    if not variable.levels:
        _data_marks(axes, found.seen[:, 0])
        axes.locator_params("x", nbins=4 if room < 30 else 8)
    axes.margins(0.03, 0.14)
    axes.grid(axis="y")
    title(axes, f"step: {spaced(variable.step)}", size=7.5, weight="normal", color=MUTED)
    _name_axis(axes.xaxis, variable, room)


def _data_marks(axes: Axes, seen: Floats) -> None:
    """A low histogram on the axis, in which a lone sample still shows."""
    counts, edges = np.histogram(seen, _BINS)
    heights = np.where(counts, 0.012 + 0.06 * counts / counts.max(), 0)
    marks = StepPatch(heights, edges, color=MUTED, lw=0, transform=axes.get_xaxis_transform())
    axes.add_artist(marks)


def _band(axes: Axes, x: Floats, curve: pl.DataFrame, colour: str, alpha: float) -> None:
    low, high = curve["low", "high"].to_numpy().astype(float).T
    axes.fill_between(x, low, high, color=colour, alpha=alpha, linewidth=0)


def _line(axes: Axes, x: Floats, curve: pl.DataFrame, dashes: object, name: str) -> None:
    predicted, unseen = curve["predicted"].to_numpy(), curve["extrapolation"].to_numpy()
    (pale,) = axes.plot(x, predicted, color=INK, alpha=0.3, linewidth=0.8)
    (firm,) = axes.plot(x, np.where(unseen, np.nan, predicted), color=INK, zorder=3)
    for line in (pale, firm):
        line.set(linestyle=dashes, url=hover(name) or None)


def _levels(axes: Axes, x: Floats, curve: pl.DataFrame, marker: str, colour: str) -> None:
    """A text's levels have no order, so no line joins them."""
    low, high, predicted = curve["low", "high", "predicted"].to_numpy().astype(float).T
    unseen = curve["extrapolation"].to_numpy()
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
