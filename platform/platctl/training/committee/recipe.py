"""The default recipe: networks, a Gaussian process, neighbours and plain curves, blended.

docs/methods/model.md gives the method and its reasons.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from platctl.datasets.table import Fold, Table
from platctl.numerics.side_by_side import side_by_side
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.registry.model import Fit
from platctl.training.committee.calibration import Calibrated, OutOfFold, Round, calibrate
from platctl.training.committee.encoded_table import EncodedTable, deal_bags
from platctl.training.committee.joined_graph import Parts
from platctl.training.committee.learning_curve import LearningCurve
from platctl.training.committee.stages import first_parts, with_flexible_parts
from platctl.training.lightning import one_torch_thread
from platctl.training.settings import Settings

_LEAST_STEPS_FOR_FLEXIBLE = 100  # fewer ask for a quick model
_NEARLY_AS_GOOD = 1.01


def fit(
    table: Table,
    folds: Sequence[Fold],
    *,
    seed: int,
    settings: Settings,
    verification: Table | None = None,
    everything: Table | None = None,
    progress: Progress = silent,
) -> Fit:
    """Learn from `table`, and weigh and calibrate by `folds`. `verification` is only watched.

    With `everything`, the model learns from that. The fit to `table` is then a last round, tested
    on the verification heats, and is kept beside the model.
    """
    random, inner = np.random.default_rng(seed), len(folds)
    verified = -1 if everything and verification else 0
    if everything and verification:
        folds = [*folds, Fold(table, verification)]
    with one_torch_thread(), one_blas_thread():
        learned = [everything or table, *(fold.learn for fold in folds)]
        members = [settings.members] + [settings.fold_members] * len(folds)
        bags = [deal_bags(each.blocks, n, random) for each, n in zip(learned, members, strict=True)]
        tables = side_by_side(
            lambda at, _: EncodedTable.of(learned[at], bags[at]),
            range(len(learned)),
            "Weighing grades and times",
            progress,
        )
        curve = LearningCurve(tables[verified], verification)
        trained = first_parts(tables, settings, random, curve, progress)
        rounds = _rounds(folds, trained[1:], progress)
        if _wants_more(tables[verified], rounds[:inner], settings):
            trained = with_flexible_parts(trained, settings, random, progress)
            rounds = _rounds(folds, trained[1:], progress)

        def finished(at: int, _: object) -> Fit:
            calibrated = calibrate(tables[at], trained[at].names, rounds[:inner] if at else rounds)
            choices = _choices(trained[at], calibrated)
            return Fit(trained[at].model(calibrated), calibrated.held_out, curve.points, choices)

        whole, *first = side_by_side(finished, sorted({0, verified})[::-1], "Calibrating", progress)
        return (
            replace(whole, held_out=first[0].held_out, verified=first[0].model) if first else whole
        )


def _rounds(folds: Sequence[Fold], trained: Sequence[Parts], progress: Progress) -> list[Round]:
    def tested(at: int, _: object) -> Round:
        return Round(trained[at].encoded, folds[at].test, trained[at].outputs(folds[at].test.x))

    return side_by_side(tested, range(len(folds)), "Testing each round", progress)


def _wants_more(encoded: EncodedTable, rounds: Sequence[Round], settings: Settings) -> bool:
    """Whether the flexible parts may pay. They do where similar samples tell about as much as
    smooth effects of a few inputs, which the process shows if it has all the samples."""
    if settings.steps < _LEAST_STEPS_FOR_FLEXIBLE:
        return False
    if len(encoded.targets) > settings.process_points:
        return True
    sizes = np.abs(OutOfFold.of(encoded, rounds).errors(encoded))
    sparse, process, curves, _ = np.nansum(sizes, axis=1)
    return bool((process < _NEARLY_AS_GOOD * np.minimum(sparse, curves)).any())


def _choices(parts: Parts, calibrated: Calibrated) -> dict[str, Any]:
    """By property: each part's weight, and its mean absolute error out of fold."""
    names, weights, errors = parts.names, {}, {}
    for at, variable in enumerate(parts.encoded.table.properties):
        weights[variable.name] = dict(zip(names, calibrated.weights[:, at].tolist(), strict=True))
        sizes = np.abs(calibrated.part_errors[:, :, at])
        if (known := ~np.isnan(sizes[0])).any():
            means = sizes[:, known].mean(axis=1).tolist()
            errors[variable.name] = dict(zip(names, means, strict=True))
    return {"weights": weights, "errors": errors}
