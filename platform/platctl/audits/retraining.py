"""Whether a model's frozen dataset, settings and seed give that model again."""

from importlib.metadata import version

import numpy as np

from platctl.audits.agreement import ROUNDING, property_spans
from platctl.datasets.dataset import Dataset, tables
from platctl.datasets.draft import Draft
from platctl.datasets.table import Table
from platctl.errors import listing
from platctl.progress import Progress
from platctl.registry.predictor import Predictor
from platctl.registry.stored_model import StoredModel
from platctl.training.recipes import recipe_named
from platctl.training.train_model import with_rounds


def retrained(
    stored: StoredModel, dataset: Dataset, training: Table, progress: Progress
) -> tuple[bool, str]:
    """Whether the new model agrees with the stored one, and how closely."""
    record, model = stored.record, stored.predictor.model
    recipe = recipe_named(record.recipe)
    draft, rounds = with_rounds(Draft(dataset, tables(dataset, progress)), recipe, progress)
    learn, verify = draft.tables.training, draft.tables.verification
    again = recipe.fit(
        learn, rounds, verify, record.settings, record.seed, progress, draft.tables.everything
    ).model
    if again.graph == model.graph:
        return True, "the same graph, byte for byte"
    difference = "it takes other inputs"
    if again.inputs == model.inputs:
        x, spans = training.x, np.array(list(property_spans(model).values()))
        gaps = abs(Predictor(again).values(x) - stored.predictor.values(x)).max(axis=0)
        gap = (gaps / np.where(spans > 0, spans, 1)).max()
        if gap <= ROUNDING:
            return True, "the same predictions, to rounding"
        difference = f"predictions differ by up to {gap:.2%} of a property's range"
    if changed := [
        f"{name} {was}" for name, was in record.versions.items() if version(name) != was
    ]:
        return False, f"{difference}; it was trained with {listing(changed)}"
    return False, f"{difference}; another processor can cause this"
