"""Where a property's scatter comes from. `source_bars` draws `Sources`, two inches high."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from platctl.decisions.quality.scatter.answer import Variance
from platctl.decisions.quality.scatter.findings import share_text
from platctl.decisions.quality.scatter.input_words import failure_text
from platctl.decisions.quality.scatter.sources import Sources
from platctl.errors import Code, PlatctlError
from platctl.plant.text import number
from platctl.report.charts.drawing import Chart
from platctl.report.charts.style import FAINT, INK, MUTED, STEP_COLOURS, TEXT, name_ticks, panels
from platctl.report.labels import short, spaced, with_unit

_ROW, _AXIS = 0.2, 0.6  # inches


def source_bars(sources: Sources) -> Chart:
    """The sources within a grade. Scatter between grades is by design, and would dwarf them."""

    def draw(canvas: SubFigure) -> None:
        _sources(panels(canvas, 1)[0], sources)

    return Chart(
        f"Where the scatter of {short(sources.measure.name, 40)} comes from",
        "A source's bar is its standard deviation, and the line its 90% interval. Shares are of the"
        " variance, which is the square.",
        1.8,
        draw,
    )


def variance_chart(found: Variance) -> Chart:
    """The sources, and below them what a model adds."""
    if not (within := found.rows["share_within_grade"].count()):
        raise PlatctlError(
            f"There is nothing to draw. {found.findings[0]}",
            "Widen the filters.",
            code=Code.NOT_ENOUGH_DATA,
        )
    counts = [n for n in (within, len(found.steps), found.parameters["halved_sd"].count()) if n]

    def draw(canvas: SubFigure) -> None:
        first, *others = panels(canvas, len(counts), height_ratios=counts)
        _sources(first, found.sources)
        for axes, panel in zip(others, (_steps, _halvings), strict=False):
            panel(axes, found)

    plain = source_bars(found.sources)
    caption = f"{found.findings[0]} {plain.caption}"
    return Chart(plain.title, caption, sum(_AXIS + _ROW * n for n in counts), draw)


def _sources(axes: Axes, sources: Sources) -> None:
    rows = sources.rows.drop_nulls("share_within_grade").to_dicts()
    _bars(
        axes,
        [sources.labels[row["source"]] for row in rows],
        [row["sd"] for row in rows],
        [MUTED if row["source"] == sources.largest else FAINT for row in rows],
        [
            f"{share_text(sources.shares[row['source']])} of the variance, sd {number(row['sd'])}"
            if row["sd"]
            else "none shows"
            for row in rows
        ],
    )
    axes.set_xlim(0, 1.05 * max((row["sd_high"] or row["sd"] for row in rows), default=1))
    for at, row in enumerate(rows):
        if row["sd_low"] is not None:
            ends = row["sd_low"], row["sd_high"]
            axes.plot(ends, (at, at), "|-", color=INK, linewidth=0.8, markersize=3.5)
    within = " within a grade" * ("grade" in sources.rows["source"])
    subject = f"Standard deviation of {short(sources.measure.name)}{within}"
    axes.set_xlabel(with_unit(subject, sources.measure.unit))


def _steps(axes: Axes, found: Variance) -> None:
    steps, shares = found.steps["step"], found.steps["share"]
    names, colours = [spaced(s).capitalize() for s in steps], [STEP_COLOURS.get(s) for s in steps]
    texts = [*map(share_text, shares)]
    _bars(axes, names, (100 * shares).to_list(), [c or FAINT for c in colours], texts)
    axes.set_xlabel("Share of the variance that the model gives to each process step (%)")


def _halvings(axes: Axes, found: Variance) -> None:
    rows, texts = found.parameters.drop_nulls("halved_sd").to_dicts(), []
    for row in rows:
        texts.append(f"sd {number(row['halved_sd'])}")
        if row["failure_chance"] is not None:
            texts[-1] += f", {failure_text(row['halved_failure_chance'])} fail"
        texts[-1] += ", no promise" * (row["verdict"] != "supported")
    gains = [row["sd"] - row["halved_sd"] for row in rows]
    colours = [STEP_COLOURS[row["step"]] for row in rows]
    _bars(axes, [short(row["parameter"]) for row in rows], gains, colours, texts)
    today = f"{number(rows[0]['sd'])} {short(found.unit or '', 20)}".strip()
    if (chance := rows[0]["failure_chance"]) is not None:
        today += f", {failure_text(chance)} fail"
    axes.set_xlabel(f"Fall of the sd if the input's scatter were halved (today {today})")


def _bars(
    axes: Axes,
    names: Sequence[str],
    sizes: Sequence[float],
    colours: Sequence[str],
    texts: Sequence[str],
) -> None:
    axes.barh(range(len(names)), sizes, 0.62, color=colours)
    for at, text in enumerate(texts):
        place = axes.get_yaxis_transform()
        axes.annotate(text, (1, at), (8, 0), place, "offset points", va="center", **TEXT)
    name_ticks(axes.yaxis, names)
    axes.set_xlim(left=min([0, *sizes]))
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.tick_params("y", length=0)
    axes.grid(axis="x")
