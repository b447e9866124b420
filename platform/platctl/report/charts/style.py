"""The look that all figures share.

It is given to each part of a figure. Matplotlib's settings are the whole process's, and may be a
user's own, so they are neither changed nor relied on.
"""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import SubFigure
from matplotlib.ticker import FixedFormatter, ScalarFormatter

from platctl.plant.quantities import Step

WIDTH = 7.2  # inches: the text width of A4 and of Letter
INK, MUTED, FAINT = "#1c2530", "#5d6773", "#b4bac2"
LIMIT_COLOUR = "#b3261e"
TEXT: dict[str, Any] = {"size": 7.5, "color": INK, "weight": "normal"}
LINE: dict[str, Any] = {"linewidth": 1.1, "markersize": 4.5, "markeredgewidth": 1.0}
HATCH = 0.4  # the width of its lines

# Okabe and Ito's colours. Nothing but a step has one, and its name always stands beside it.
STEP_COLOURS: dict[str, str] = {
    Step.COMPOSITION: "#2f8fce",
    Step.CASTING: "#e69f00",
    Step.HYDROGEN_REMOVAL: "#cc79a7",
    Step.REHEATING: "#d55e00",
    Step.ROLLING_MILL: "#009e73",
    Step.CONTINUOUS_MILL: "#f0e442",
    Step.COOLING_BED: "#9ad3f5",
    Step.OTHER: "#a39a8c",
}

_TICKS: dict[str, Any] = {
    **{"direction": "out", "color": MUTED, "labelsize": TEXT["size"], "labelcolor": INK},
    **{"grid_color": "#e6e8eb", "grid_linewidth": 0.5, "grid_linestyle": "-", "gridOn": False},
}


def panels(canvas: SubFigure, count: int, columns: int = 1, **options: Any) -> list[Axes]:
    """So many panels, in rows of `columns`."""
    grid = canvas.subplots(math.ceil(count / columns), columns, squeeze=False, **options).ravel()
    for spare in grid[count:]:
        spare.remove()
    for axes in grid[:count]:
        axes.set(facecolor="white", axisbelow=True, xmargin=0.05, ymargin=0.05)
        axes.set_prop_cycle(color=[INK], **{name: [value] for name, value in LINE.items()})
        for side, spine in axes.spines.items():
            spine.set_visible(side in ("left", "bottom"))
        axes.tick_params(which="both", left=True, bottom=True, top=False, right=False)
        style_scales(axes)
    return list(grid[:count])


def style_scales(axes: Axes) -> None:
    axes.spines[:].set(edgecolor=MUTED, linewidth=0.6)
    axes.minorticks_off()
    axes.tick_params(length=3.5, width=0.8, pad=3.5, **_TICKS)
    axes.tick_params(which="minor", length=2, width=0.6, **_TICKS)
    for axis in (axes.xaxis, axes.yaxis):
        plain = ScalarFormatter(useOffset=False, useMathText=False, useLocale=False, usetex=False)
        plain.set_powerlimits((-8, 10))
        axis.set_major_formatter(plain)
        axis.label.set(**TEXT)
        axis.get_offset_text().set(**TEXT)
        for tick in axis.majorTicks:  # later ones copy the first
            tick.label1.set_fontweight("normal")
            tick.label2.set_fontweight("normal")


def title(axes: Axes, text: str, **look: Any) -> None:
    look = {**TEXT, "size": 8.5, "weight": "bold", **look}
    axes.set_title(text, loc="left", y=1, pad=6, **look)


def name_ticks(axis: Axis, names: Sequence[str], at: Sequence[float] | None = None) -> None:
    """`Axis.set_ticklabels` would change the process's warning filters while it runs."""
    axis.set_ticks(range(len(names)) if at is None else at)
    axis.set_major_formatter(FixedFormatter(names))
    for tick, name in zip(axis.get_major_ticks(), names, strict=True):
        tick.label1.set_text(name)  # so that its letters are known before it is drawn


def legend(canvas: SubFigure, entries: Sequence[tuple[Artist, str]], columns: int = 5) -> None:
    drawn = canvas.legend(
        [handle for handle, _ in entries],
        [label for _, label in entries],
        loc="outside upper left",
        ncols=columns,
        prop={"size": TEXT["size"], "weight": "normal"},
        labelcolor=INK,
        frameon=False,
        handlelength=2.6,
        columnspacing=1.4,
    )
    for patch in drawn.get_patches():
        patch.set_hatch_linewidth(HATCH)
