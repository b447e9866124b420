"""The default recipe: gated networks, a Gaussian process and plain curves, blended.

docs/methods/model.md gives the method and its reasons.
"""

import os
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from platctl.datasets.table import Fold, Table
from platctl.numerics.side_by_side import GoOn, awaited, side_by_side, started
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.registry.model import CurvePoint, Fit, Split
from platctl.training.committee.blend import PARTS
from platctl.training.committee.calibration import Calibrated, Round, calibrate
from platctl.training.committee.encoded_table import EncodedTable, deal_bags
from platctl.training.committee.gaussian_process import GaussianProcess
from platctl.training.committee.joined_graph import Parts
from platctl.training.committee.network_trainer import NetworkTrainer
from platctl.training.committee.networks import Design
from platctl.training.convergence import curve_point
from platctl.training.lightning import one_torch_thread, run_steps
from platctl.training.onnx.graph import Tensor, evaluate
from platctl.training.settings import Settings

_USUAL_SAMPLES = 2000
# Few steps ask for a quick model, so they cut the process down too.
_STEPS_PER_KERNEL_STEP = 12
_POINTS_PER_STEP = 5
_STEPS_PER_CURVE_POINT = 25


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
    random = np.random.default_rng(seed)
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
        trainer, verified = (
            _trainer(tables, settings, random),
            -1 if everything and verification else 0,
        )
        with _processes(tables, settings, random) as processes:
            curve = _train(trainer, tables[verified], verification, progress)
            fitted = awaited(processes, "Fitting the Gaussian process", progress)
        sparse, dense = trainer.families
        trained = [Parts(e, sparse, dense, own) for e, own in zip(tables, fitted, strict=True)]
        rounds: list[Round] = []
        for fold, parts in zip(folds, trained[1:], strict=True):
            progress("Calibrating", len(rounds), len(folds))
            rounds.append(Round(parts.encoded, fold.test, parts.outputs(fold.test.x)))
        calibrated = calibrate(tables[0], rounds, seed)
        model, choices = trained[0].model(calibrated), _choices(table, calibrated)
        if not verified:
            return Fit(model, calibrated.held_out, curve, choices)
        progress("Calibrating", len(folds), len(folds))
        calibrated = calibrate(tables[-1], rounds[:-1], seed)
        return Fit(model, calibrated.held_out, curve, choices, trained[-1].model(calibrated))


def _trainer(
    tables: Sequence[EncodedTable], settings: Settings, random: np.random.Generator
) -> NetworkTrainer:
    sparse = Design(
        view="soft",
        skip_view="plain",
        hidden=settings.sparse_hidden,
        activation="silu",
        per_property=True,
        dropout=0,
        weight_decay=0.1,
        huber=1.5,
        penalty=settings.sparse_penalty,
        least_samples=100,
    )
    dense = Design(
        view="ramps",
        skip_view="soft",
        hidden=settings.dense_hidden,
        activation="relu",
        per_property=False,
        dropout=settings.dense_dropout,
        weight_decay=0.3,
        huber=1.0,
        penalty=settings.dense_penalty,
        least_samples=500,
    )
    samples = len(tables[0].targets)
    growth = max(1, samples / _USUAL_SAMPLES)
    return NetworkTrainer(
        tables,
        (sparse, dense),
        steps=round(settings.steps * growth**0.5),
        batch=min(round(settings.batch * growth**0.25), samples),
        learning_rate=settings.learning_rate,
        seed=int(random.integers(2**31)),
    )


def _processes(
    tables: Sequence[EncodedTable], settings: Settings, random: np.random.Generator
) -> AbstractContextManager[list[Future[GaussianProcess]]]:
    """Fit each table's process on the spare cores, while the networks train."""

    def fitted(piece: tuple[EncodedTable, int], go_on: GoOn) -> GaussianProcess:
        encoded, seed = piece
        bags = np.ones((1, len(encoded.targets)), dtype=bool)
        with one_torch_thread():
            return GaussianProcess.of(
                encoded,
                np.vstack([bags, encoded.bags]) if encoded is tables[0] else bags,
                steps=settings.steps // _STEPS_PER_KERNEL_STEP,
                most_points=min(settings.process_points, settings.steps * _POINTS_PER_STEP),
                seed=seed,
                go_on=go_on,
            )

    pieces = [(encoded, int(random.integers(2**31))) for encoded in tables]
    return started(fitted, pieces, threads=(os.cpu_count() or 1) - 1)


def _train(
    trainer: NetworkTrainer, whole: EncodedTable, verification: Table | None, progress: Progress
) -> tuple[CurvePoint, ...]:
    """Train the networks. The curve is that of their plain mean."""
    watched: dict[Split, Table] = {"training": whole.table}
    if verification is not None and len(verification.x):
        watched["verification"] = verification
    x = np.vstack([table.x for table in watched.values()])
    levels = whole.offsets.level, whole.offsets.last_level
    wanted = [
        table.y - whole.offsets.by_grade(table).shift - level
        for table, level in zip(watched.values(), levels, strict=False)
    ]
    every = max(_STEPS_PER_CURVE_POINT, trainer.steps // 20)
    points: dict[tuple[int, Split], CurvePoint] = {}

    def write(inputs: Tensor) -> dict[str, Tensor]:
        views = whole.encoding.write(inputs)
        sparse, dense = (family.write(whole, views).mean(0) for family in trainer.families)
        return {"mean": whole.units.write((sparse + dense) * 0.5)}

    def after_step(done: int) -> None:
        progress("Training the networks", done, trainer.steps)
        if done % every == 0 or done == trainer.steps:
            epoch = max(1, round(done * trainer.batch / whole.bags[0].sum()))
            values = np.split(evaluate(x, write)["mean"], [len(whole.table.x)])
            for split, value, results in zip(watched, values, wanted, strict=False):
                points[epoch, split] = curve_point(
                    epoch, split, value - results, whole.table.properties
                )

    trainer.after_step = after_step
    run_steps(trainer, trainer.steps)
    return tuple(points.values())


def _choices(table: Table, calibrated: Calibrated) -> dict[str, Any]:
    """By property: each part's weight, and its mean absolute error out of fold."""
    weights, errors = {}, {}
    for at, variable in enumerate(table.properties):
        weights[variable.name] = dict(zip(PARTS, calibrated.weights[:, at].tolist(), strict=True))
        sizes = np.abs(calibrated.part_errors[:, :, at])
        if (known := ~np.isnan(sizes[0])).any():
            means = sizes[:, known].mean(axis=1).tolist()
            errors[variable.name] = dict(zip(PARTS, means, strict=True))
    return {"weights": weights, "errors": errors}
