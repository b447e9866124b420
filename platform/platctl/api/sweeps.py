"""What-if curves of one property. Computing a sweep stores nothing; `save_sweep` does."""

from __future__ import annotations

from typing import Annotated

from platctl.api.use_case import use_case
from platctl.arguments import AS_IT_IS, Count, Seed, Text
from platctl.decisions.influence.rankings import model_behind
from platctl.decisions.influence.sweeps import SAMPLES, Sweep, Sweeper, line_between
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
    points: Count = SAMPLES,
    seed: Seed = 0,
    progress: Progress = silent,
) -> Sweep:
    """How a property follows one input over its training range, while all others stay.

    There is a curve around each of some random training samples, with the 90% interval for a lab
    result. It is the paper's Figure 5.

    Args:
        points: How many samples, each of another heat.
        seed: Decides which.
    """
    with store.reading() as connection:
        model = opened(connection, model)
        column = model.input_position(connection, parameter, "parameter")
        sweeper = Sweeper.of(connection, model, property)
    return sweeper.around_samples(column, points, seed, progress)


@use_case
def sweep_map(
    store: Store,
    model: ModelChoice,
    parameter: Text,
    second: Text,
    property: Text,
    *,
    progress: Progress = silent,
) -> Sweep:
    """A property on a grid over two inputs' ranges, around the central training sample.

    The result has a curve over `parameter` for each `second_value` (or `second_text_value`).
    """
    with store.reading() as connection:
        model = opened(connection, model)
        column = model.input_position(connection, parameter, "parameter")
        other = model.input_position(connection, second, "second")
        sweeper = Sweeper.of(connection, model, property)
    return sweeper.as_map(column, other, progress)


@use_case
def sweep_line(store: Store, model: ModelChoice, start: Text, end: Text, property: Text) -> Sweep:
    """A property along the straight line from one stored heat's inputs to another's.

    The curve's `value` is the share of the way. A text parameter changes halfway.

    Args:
        start: A heat, a sample's name, or a loaded file's row: "row 12" or "row 12 of tests.csv".
        end: Another, named likewise.
    """
    with store.reading() as connection:
        return line_between(connection, opened(connection, model), start, end, property)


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
