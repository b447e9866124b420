"""Charts of how a model came about: the parameters that it had, and its convergence."""

from typing import Any

import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from platctl.plant.quantities import Step
from platctl.report.charts.drawing import Chart, hover
from platctl.report.charts.style import (
    FAINT,
    HATCH,
    INK,
    MUTED,
    STEP_COLOURS,
    TEXT,
    legend,
    name_ticks,
    panels,
    title,
)
from platctl.report.labels import spaced, trial_line
from platctl.store.models.searches import Trials

_ERRORS = {"max_relative_error": "Maximum relative error", "rms_error": "RMS error"}
_OUTLINE: dict[str, Any] = {"edgecolor": MUTED, "linewidth": 0.6}
_LEFT_OUT: dict[str, Any] = {"facecolor": "none", "hatch": "/////", **_OUTLINE}
_UNRECORDED: dict[str, Any] = {"facecolor": "white", "edgecolor": FAINT, "linewidth": 0.6}


def coverage_by_step(parameters: pl.DataFrame) -> Chart:
    recorded = pl.col("coverage") > 0
    steps = (
        parameters.group_by("step")
        .agg(
            known=pl.len(),
            recorded=recorded.sum(),
            kept=pl.col("kept").sum(),
            filled=pl.col("coverage").filter(recorded).mean(),
        )
        .sort(pl.col("step").cast(pl.Enum(Step)))
    )
    keys = {
        "an input of the model": {"facecolor": MUTED, **_OUTLINE},
        "recorded, left out": _LEFT_OUT,
    }
    if (steps["recorded"] < steps["known"]).any():
        keys["not recorded"] = _UNRECORDED

    def draw(canvas: SubFigure) -> None:
        (axes,), y = panels(canvas, 1), range(len(steps))
        colours = [STEP_COLOURS[step] for step in steps["step"]]
        axes.barh(y, steps["known"], 0.66, **_UNRECORDED)
        axes.barh(y, steps["recorded"], 0.66, hatch_linewidth=HATCH, **_LEFT_OUT)
        axes.barh(y, steps["kept"], 0.66, color=colours, **_OUTLINE)
        name_ticks(axes.yaxis, [spaced(step) for step in steps["step"]])
        axes.set(xlabel="parameters", ylim=(len(steps) - 0.5, -0.5))
        axes.locator_params("x", integer=True)
        for at, (_, known, seen, kept, filled) in enumerate(steps.iter_rows()):
            share = f"{seen} of {known}" if seen < known else seen
            text = (
                f"{kept} used, {share} recorded, {filled:.0%} complete"
                if seen
                else "nothing recorded"
            )
            axes.text(1.01, at, text, transform=axes.get_yaxis_transform(), va="center", **TEXT)
        legend(canvas, [(Patch(**look), label) for label, look in keys.items()])

    other = " Parameters that were loaded without a step count as other."
    return Chart(
        "Coverage by process step",
        "The model can say nothing about what was not recorded. Complete is the share of training"
        " samples that have a value, averaged over the step's recorded parameters."
        f"{other if Step.OTHER in steps['step'].to_list() else ''}",
        0.8 + 0.22 * len(steps),
        draw,
    )


def convergence(curve: pl.DataFrame, search: Trials | None, model_id: int) -> Chart:
    """The paper's Figure 4."""

    def draw(canvas: SubFigure) -> None:
        for axes, (error, name) in zip(panels(canvas, 2, 2), _ERRORS.items(), strict=True):
            entries = _trials(axes, search, model_id, error) if search else {}
            for split, dashes in (("training", "-"), ("verification", "--")):
                if len(part := curve.filter(split=split)):
                    line = _curve(axes, part, error, color=INK, linestyle=dashes, linewidth=1.4)
                    entries[f"this model, {split}"] = line
            title(axes, name)
            axes.set(xlabel="epoch", ylabel="% of the property's range", xscale="log")
            own = 105 * curve[error].to_numpy().max(initial=0)  # a wild trial must not flatten it
            axes.set_ylim(0, min(1.03 * axes.get_ylim()[1], 3 * own) or 1)
            axes.xaxis.set_major_locator(LogLocator(subs=_decade_ticks(axes)))
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
            axes.grid()
        legend(canvas, [(line, label) for label, line in entries.items()], 4)

    overlay = " Grey lines are the search's trials, on the samples that they learned from."
    return Chart(
        "Errors during training",
        "An epoch is one pass over the training samples. The errors are pooled over the properties."
        " Where the verification error turns up while the training error falls, the model is"
        f" learning noise.{overlay if search else ''}",
        2.8,
        draw,
    )


def _decade_ticks(axes: Axes) -> tuple[float, ...]:
    first, last = axes.get_xlim()
    return (1,) if last / first > 300 else (1, 2, 5)


def _trials(axes: Axes, search: Trials, model_id: int, error: str) -> dict[str, Artist]:
    entries = {}
    for trial in sorted(search.trials, key=lambda trial: trial.model_id == model_id):
        part = search.curves.filter(trial=trial.number, split="training")
        chosen = trial.model_id == model_id
        if len(part):
            line = _curve(
                axes,
                part,
                error,
                color=MUTED if chosen else FAINT,
                linestyle=":" if chosen else "-",
                linewidth=1.6 if chosen else 0.8,
                url=hover(f"trial {trial.number}: {trial_line(trial, search.trials)}"),
            )
            entries[f"trial {trial.number}, chosen" if chosen else "other trials"] = line
    return entries


def _curve(axes: Axes, points: pl.DataFrame, error: str, **look: str | float) -> Artist:
    (line,) = axes.plot(points["epoch"], 100 * points[error], marker="o" * (len(points) == 1))
    line.set(**look)
    return line
