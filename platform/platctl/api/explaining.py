"""Why did it fail, and what changed? A heat's gap or a period's shift, split by parameter."""

from __future__ import annotations

from datetime import date
from typing import Any, overload

from platctl.api.use_case import use_case
from platctl.arguments import Day, Dimension, Id, Names, Text
from platctl.decisions.explanation.answer import Explanation, explanation
from platctl.decisions.quality.shift.result import PeriodExplanation
from platctl.decisions.requests import ExplainRequest, Row
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Store


@overload
def explain(store: Store, *, since: date | str, **others: Any) -> PeriodExplanation: ...
@overload
def explain(
    store: Store, heat: str | None = None, *, since: None = None, **others: Any
) -> Explanation: ...
@use_case  # type: ignore[misc]
def explain(
    store: Store,
    heat: Text | None = None,
    *,
    properties: Names = (),
    billet: Text | None = None,
    sample: Text | None = None,
    row: Row | None = None,
    file: Text | None = None,
    sample_id: Id | None = None,
    since: Day | None = None,
    until: Day | None = None,
    grade: Text | None = None,
    require: Names = (),
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    save: bool = True,
    progress: Progress = silent,
) -> Explanation | PeriodExplanation:
    """Split a result's gap from the typical heat among the parameters, and store the answer.

    Of a `heat` or its `billet`, it takes the result that fails worst, else the one nearest a limit,
    else the least typical; before the lab test, the prediction. `sample` names a sample, and so
    do its `sample_id` and its `row` in a loaded file; `file` settles it where several have that
    row. With nothing named, it takes the worst of all stored results, which needs limits.

    `require` holds limits like "Rm>=1100", which replace that end of the grade's. `properties`
    are by default those that fail, else the tightest. With `save=False` nothing is stored.

    With `since`, it splits the shift of the mean from that day `until` another, against the heats
    before, among grade mix, parameters and the unexplained. `grade`, `dimension` and `condition`
    then choose the steel, and `properties` are by default those that moved.
    """
    request = ExplainRequest.among(locals())
    if since is None:
        return explanation(store, request, progress)
    from platctl.decisions.quality.shift.answer import explain_period  # SciPy is slow to import

    return explain_period(store, request, progress)
