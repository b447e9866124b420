"""What should go into the ladle? The cheapest additions that bring a heat within its limits."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.arguments import Dimension, Names, Text
from platctl.decisions.practice.trim.answer import Trim, trimmed
from platctl.decisions.practice.trim.request import Tonnes, TrimRequest
from platctl.decisions.requests import Changes, Confidence
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Store


@use_case
def trim(
    store: Store,
    *,
    tonnes: Tonnes,
    heat: Text | None = None,
    changes: Changes | None = None,
    grade: Text | None = None,
    require: Names = (),
    confidence: Confidence = 0.9,
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    save: bool = True,
    progress: Progress = silent,
) -> Trim:
    """Find the cheapest additions, in kg, for a melt of so many `tonnes`, and store them.

    The analysis is that of a stored `heat`, with `changes` such as {"C": 0.45} in place of its
    values, or else the `changes` alone. `grade` is the one to make, by default the heat's own.

    The trim brings the analysis within the grade's limits. With a model, one lab test must also
    meet the grade's limits and those of `require` with a chance of `confidence`. The later steps
    scatter as usual even if they are stored, unless `changes` fix them.

    Where no trim will do, an `InfeasibleError` says why. Its `fields` list the elements that are
    `too_high`, and the other `grades` within reach, each with its cost and chance.
    """
    return trimmed(store, TrimRequest.among(locals()), progress)
