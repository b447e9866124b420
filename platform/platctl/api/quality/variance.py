"""Where a property's scatter comes from."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

from platctl.api.use_case import use_case
from platctl.arguments import AS_IT_IS, Day, Dimension, FilePath, Names, Text
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.spans import read_period
from platctl.decisions.quality.scatter.answer import Variance, variance_of
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.report.files import FIGURES, checked_path, write_chart
from platctl.store.analyses.runs import save_answers
from platctl.store.connection import Store


@use_case
def variance(
    store: Store,
    property: Text,
    *,
    grade: Text | None = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    since: Day | None = None,
    until: Day | None = None,
    require: Names = (),
    model: ModelChoice = None,
    save: bool = True,
    progress: Progress = silent,
) -> Variance:
    """How much of a property's scatter lies between grades, periods and heats, and within a heat.

    That needs no model. With one, it also gives each process step's and each input's share, and
    what halving an input's scatter would do.

    Args:
        since: The first day of casting, as `until` is the last.
        require: Limits on it, such as "Rm>=1100", which replace those ends of the grade's.
        model: By default each test takes the model in use for its steel.
        save: Store the answer as an analysis run.
    """
    filters, require = Filters.among(locals()), list(require)
    with store.reading() as connection:
        history = read_period(connection, filters, progress)
        found = variance_of(connection, history, property, filters, require, model, progress)
    if not save:
        return found
    run = found.as_run(filters.record() | {"require": require})
    return replace(found, receipt=save_answers(store, [run], progress))


@use_case
def draw_variance(store: Store, found: Annotated[Variance, AS_IT_IS], path: FilePath) -> list[str]:
    """Write what `variance` found as a .png, .svg or .pdf file. Returns warnings, if any."""
    from platctl.report.charts.quality.scatter import variance_chart  # matplotlib is slow to import

    path = checked_path(path, FIGURES, store.path)
    return write_chart(variance_chart(found), f"From {found.basis}.", found.simulated, path)
