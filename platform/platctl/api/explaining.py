"""Why did it fail? A heat's gap from its grade's typical heat, split among the parameters."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.arguments import Dimension, Id, Names, Text
from platctl.decisions.explanation.answer import Explanation, explanation
from platctl.decisions.requests import ExplainRequest, Row
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Store


@use_case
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
    require: Names = (),
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    save: bool = True,
    progress: Progress = silent,
) -> Explanation:
    """Split a result's gap from the typical heat among the parameters, and store the answer.

    Of a `heat` or its `billet`, it takes the result that fails worst, else the one nearest a limit,
    else the least typical; before the lab test, the prediction. `sample` names a sample, and so
    do its `sample_id` and its `row` in a loaded file; `file` settles it where several have that
    row. With nothing named, it takes the worst of all stored results, which needs limits.

    `require` holds limits like "Rm>=1100", which replace that end of the grade's. `properties`
    are by default those that fail, else the tightest. With `save=False` nothing is stored.
    """
    return explanation(store, ExplainRequest.among(locals()), progress)
