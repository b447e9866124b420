"""What should we aim for? The best settings that meet every requirement together."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.arguments import Dimension, Names, Text
from platctl.decisions.optimization.answer import Proposals, proposals
from platctl.decisions.requests import Confidence, Costs, OptimizeRequest, Row, Scatters
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Store


@use_case
def optimize(
    store: Store,
    *,
    heat: Text | None = None,
    grade: Text | None = None,
    sample: Text | None = None,
    row: Row | None = None,
    file: Text | None = None,
    vary: Names,
    require: Names = (),
    constraints: Names = (),
    scatter: Scatters | None = None,
    costs: Costs | None = None,
    maximize: Names = (),
    minimize: Names = (),
    confidence: Confidence = 0.9,
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    progress: Progress = silent,
) -> Proposals:
    """Find the cheapest, or best, settings that meet every limit together, and store them.

    The other inputs are those of a `heat`, or of a sample that `sample` or its `row` in a loaded
    `file` names; or they scatter as in a `grade`. With none of these, it takes the model's only
    grade, or the typical sample where there are no grades.

    `vary` holds entries like "V", "Cr=0.9:1.2" or "T=700:760,800:860". An aim is hit with the
    plant's own scatter, or with the standard deviation that `scatter` states. `require` holds
    limits like "Rm>=1150", which one lab test must meet beside the grade's, with a chance of
    `confidence`. `constraints` are like "Mn >= 2.5*C" or "CEV <= 0.43". `costs` replace the stored
    prices. `maximize` and `minimize` name properties; two goals give their Pareto front.

    A residual element stays as it is, and so does a parameter whose effect is not established.
    Where no setting will do, an `InfeasibleError` names what blocks.
    """
    return proposals(store, OptimizeRequest.among(locals()), progress)
