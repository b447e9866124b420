"""Where a property's scatter comes from. `source_bars` draws `Sources`, two inches high."""

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from platctl.decisions.quality.scatter.sources import Sources
from platctl.plant.text import number
from platctl.report.charts.drawing import Chart
from platctl.report.charts.style import FAINT, INK, MUTED, TEXT, name_ticks, panels
from platctl.report.labels import percent, short, with_unit


def source_bars(sources: Sources) -> Chart:
    """The sources within a grade. Those between grades are by design, and would dwarf them."""

    def draw(canvas: SubFigure) -> None:
        _sources(panels(canvas, 1)[0], sources)

    return Chart(
        f"Where the scatter of {short(sources.measure.name, 40)} comes from",
        "A bar is a source's standard deviation, and a line its 90% interval. The shares are of"
        " the variance, which is the square.",
        1.8,
        draw,
    )


def _sources(axes: Axes, sources: Sources) -> None:
    rows = sources.rows.drop_nulls("share_within_grade").to_dicts()
    colours = [MUTED if row["source"] == sources.largest else FAINT for row in rows]
    axes.barh(range(len(rows)), [row["sd"] for row in rows], 0.62, color=colours)
    for at, row in enumerate(rows):
        if row["sd_low"] is not None:
            ends = row["sd_low"], row["sd_high"]
            axes.plot(ends, (at, at), "|-", color=INK, linewidth=0.8, markersize=3.5)
        text = f"{percent(row['share_within_grade'])} of the variance, sd {number(row['sd'])}"
        place = axes.get_yaxis_transform()
        axes.annotate(text, (1, at), (8, 0), place, "offset points", va="center", **TEXT)
    name_ticks(axes.yaxis, [sources.labels[row["source"]] for row in rows])
    within = " within a grade" * ("grade" in sources.rows["source"])
    subject = f"Standard deviation of {short(sources.measure.name)}{within}"
    axes.set(xlim=(0, None), ylim=(max(len(rows), 1) - 0.4, -0.6))
    axes.set_xlabel(with_unit(subject, sources.measure.unit))
    axes.tick_params("y", length=0)
    axes.grid(axis="x")
