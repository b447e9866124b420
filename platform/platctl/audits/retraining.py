"""Whether a model's frozen dataset, settings and seed give that model again."""

from collections.abc import Sequence
from importlib.metadata import version

from platctl.audits.agreement import ROUNDING, prediction_gap
from platctl.datasets.dataset import Dataset, tables
from platctl.datasets.draft import Draft
from platctl.errors import listing
from platctl.progress import Progress
from platctl.registry.predictor import Predictor
from platctl.registry.records import ModelRecord
from platctl.training.recipes import recipe_named
from platctl.training.rounds import with_rounds

_FITS = ("the model", "its verification fit")


def retrained(
    record: ModelRecord, fits: Sequence[Predictor], dataset: Dataset, progress: Progress
) -> tuple[bool, str]:
    """Whether the new fits agree with the stored ones, and how closely.

    `fits` are the model and the fit that was verified, which may be the same.
    """
    recipe = recipe_named(record.recipe)
    draft, rounds = with_rounds(Draft(dataset, tables(dataset, progress)), recipe, progress)
    learn, verify = draft.tables.training, draft.tables.verification
    fit = recipe.fit(
        learn, rounds, verify, record.settings, record.seed, progress, draft.tables.everything
    )
    again, learned = (fit.model, fit.verified or fit.model), (draft.tables.learned, learn)
    for name, stored, new, table in zip(_FITS, fits, again, learned, strict=True):
        if new.inputs != stored.model.inputs:
            return False, f"{name} takes other inputs; {_excuse(record)}"
        if (gap := prediction_gap(stored, Predictor(new), table)) > ROUNDING:
            size = f"by up to {gap:.2%} of a property's range"
            return False, f"the predictions of {name} differ {size}; {_excuse(record)}"
    same = all(new.graph == stored.model.graph for stored, new in zip(fits, again, strict=True))
    agreement = "the same graph, byte for byte" if same else "the same predictions, to rounding"
    return True, agreement + f", for {' and '.join(_FITS)}" * bool(fit.verified)


def _excuse(record: ModelRecord) -> str:
    changed = [f"{name} {was}" for name, was in record.versions.items() if version(name) != was]
    if changed:
        return f"it was trained with {listing(changed)}"
    return "another processor can cause this"
