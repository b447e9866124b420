"""What-if curves of one property. Computing a sweep stores nothing; `save_sweep` does."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

from platctl.api.use_case import use_case
from platctl.arguments import AS_IT_IS, Count, Names, Seed, Text
from platctl.decisions.influence.rankings import model_behind
from platctl.decisions.influence.sweep_axes import axis_of
from platctl.decisions.influence.sweeps import Sweep, Sweeper
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice, opened
from platctl.store.analyses.runs import save_run
from platctl.store.connection import Store


@use_case
def sweep(
    store: Store,
    model: ModelChoice,
    parameter: Text,
    property: Text,
    *,
    grade: Text | None = None,
    heat: Text | None = None,
    require: Names = (),
    points: Count | None = None,
    seed: Seed = 0,
    progress: Progress = silent,
) -> Sweep:
    """How a property follows one input, while all others and the steel's grade stay.

    Each curve has the 90% interval for a lab result. Without a `grade` or a `heat`, there is one
    around each of five random training samples, as in the paper's Figure 5.

    Args:
        parameter: An input or a formula such as "CEV", with a range if wanted: "C=0.4:0.6". By
            default it crosses the training range, or the surroundings of the chosen grade or heat.
        grade: Start from this grade's typical heat.
        heat: Start from this heat, sample or "row 12".
        require: Limits such as "Rm>=1100", which replace those ends of the grade's.
        points: So many random training samples, each of another heat, and of the `grade` if given.
        seed: Decides which.
    """
    with store.reading() as connection:
        sweeper = Sweeper.of(connection, opened(connection, model, grade=grade), property, require)
        start = sweeper.chosen(connection, grade, heat, points)
        axis = axis_of(connection, sweeper.starts, parameter, "parameter", start)
    steel = (
        [start]
        if start and not points
        else sweeper.samples(points, seed, start.grade if start else None)
    )
    asked = {"grade": grade, "heat": heat, "points": points, "seed": seed}
    return replace(sweeper, asked=asked).along(axis, steel, progress)


@use_case
def sweep_map(
    store: Store,
    model: ModelChoice,
    parameter: Text,
    second: Text,
    property: Text,
    *,
    grade: Text | None = None,
    heat: Text | None = None,
    require: Names = (),
    progress: Progress = silent,
) -> Sweep:
    """A property on a grid over two inputs, by default around the central training sample.

    The arguments are those of `sweep`. The result has a curve over `parameter` for each
    `second_value` (or `second_text_value`).
    """
    with store.reading() as connection:
        sweeper = Sweeper.of(connection, opened(connection, model, grade=grade), property, require)
        start = sweeper.chosen(connection, grade, heat)
        across = axis_of(connection, sweeper.starts, parameter, "parameter", start)
        up = axis_of(connection, sweeper.starts, second, "second", start)
    asked = {"grade": grade, "heat": heat}
    return replace(sweeper, asked=asked).as_map(across, up, start, progress)


@use_case
def sweep_line(
    store: Store, model: ModelChoice, start: Text, end: Text, property: Text, *, require: Names = ()
) -> Sweep:
    """A property along the straight line from one stored heat's inputs to another's.

    The curve's `value` is the share of the way. A text parameter changes halfway.

    Args:
        start: A heat, a sample's name, or a loaded file's row: "row 12" or "row 12 of tests.csv".
        end: Another, named likewise.
        require: As for `sweep`.
    """
    with store.reading() as connection:
        sweeper = Sweeper.of(connection, opened(connection, model), property, require)
        first = sweeper.starts.stored(connection, start, "start")
        last = sweeper.starts.stored(connection, end, "end")
    return replace(sweeper, asked={"from": start.strip(), "to": end.strip()}).line(first, last)


@use_case
def save_sweep(
    store: Store, model: ModelChoice, found: Annotated[Sweep, AS_IT_IS], progress: Progress = silent
) -> int:
    """Store a sweep as an analysis run, and return the run's ID.

    Args:
        model: The model that made the sweep. None stands for that one.
    """
    with store.reading() as connection:
        model_behind(connection, model, found.model)
    return save_run(store, found.as_run(), progress)
