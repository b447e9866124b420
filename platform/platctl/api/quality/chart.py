"""What has moved, when, and whether the recorded inputs explain it."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.arguments import Day, Dimension, Text
from platctl.decisions.quality.charting.answer import control_chart
from platctl.decisions.quality.charting.control_chart import ControlChart
from platctl.decisions.quality.charting.reference import StatedReference
from platctl.decisions.quality.history.filters import Filters
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Store


@use_case
def chart(
    store: Store,
    name: Text,
    *,
    grade: Text | None = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    since: Day | None = None,
    until: Day | None = None,
    reference_since: Day | None = None,
    reference_until: Day | None = None,
    model: ModelChoice = None,
    save: bool = True,
    progress: Progress = silent,
) -> ControlChart:
    """Individuals and EWMA charts by heat in time order, and the date of any step.

    It needs no model. With one, a property's errors are charted too, which tells changed inputs
    from something unrecorded.

    Args:
        name: A property, a parameter, or a formula such as "CEV" or "Mn / S".
        since: The first day of casting to chart, and `until` the last.
        reference_until: The last day of the heats that set the limits, and `reference_since` the
            first. By default they are the heats before `since`, else the earlier half.
        model: An ID, a name or an opened model. By default, each heat has the one in use for it.
        save: Whether to store the answer as a run.
    """
    filters, stated = Filters.among(locals()), StatedReference(reference_since, reference_until)
    return control_chart(store, name, filters, stated, model, save, progress)
