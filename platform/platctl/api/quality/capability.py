"""How far each grade keeps from its limits."""

from __future__ import annotations

from dataclasses import replace

from platctl.api.use_case import use_case
from platctl.arguments import Day, Dimension, Names, Text
from platctl.decisions.quality.capability.table import Capability, capability_of
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.spans import read_period
from platctl.progress import Progress, silent
from platctl.store.analyses.runs import save_answers
from platctl.store.connection import Store


@use_case
def capability(
    store: Store,
    *,
    properties: Names = (),
    grade: Text | None = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    since: Day | None = None,
    until: Day | None = None,
    require: Names = (),
    save: bool = True,
    progress: Progress = silent,
) -> Capability:
    """Ppk with its 90% interval, Cpk and the failures of each grade, worst first.

    It needs no model. Without limits, it still gives the distribution.

    Args:
        properties: Properties, parameters or formulas. By default every property, and each element
            and formula that a grade limits.
        since: The first day of casting, and `until` the last.
        require: Limits such as "Rm>=1100", which replace those ends of every grade's.
        save: Whether to store the answer as a run.
    """
    filters = Filters.among(locals())
    with store.reading() as connection:
        history = filters.chosen(read_period(connection, filters, progress))
    found = capability_of(history, properties, require, progress)
    if not save:
        return found
    asked = {"properties": list(properties), "require": list(require)}
    run = found.as_run(filters.record() | asked | history.settings)
    return replace(found, receipt=save_answers(store, [run], progress))
