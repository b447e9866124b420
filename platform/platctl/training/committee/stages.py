"""Training the parts: first those that every model has, and then the flexible ones."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from platctl.numerics.side_by_side import GoOn, awaited, started, stop_if_abandoned
from platctl.progress import Progress
from platctl.training.committee.curves import Curves
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.gaussian_process import GaussianProcess, ProcessDesign
from platctl.training.committee.joined_graph import Parts
from platctl.training.committee.learning_curve import LearningCurve
from platctl.training.committee.neighbours import Neighbours
from platctl.training.committee.network_trainer import NetworkTrainer
from platctl.training.committee.networks import Design
from platctl.training.committee.part import Part
from platctl.training.lightning import one_torch_thread, run_steps
from platctl.training.settings import Settings

Outcome = TypeVar("Outcome")

_CHOOSY, _BROAD = ProcessDesign("ranked", penalty=0.5), ProcessDesign("quarters", penalty=0)
_USUAL_SAMPLES = 2000
# Few steps ask for a quick model, so they cut the other parts down too.
_STEPS_PER_KERNEL_STEP, _STEPS_PER_NEIGHBOURS_STEP = 12, 6
_POINTS_PER_STEP = 10
_MOST_SPARE_THREADS = 3  # each process holds matrices of its points by its points


def first_parts(
    tables: Sequence[EncodedTable],
    settings: Settings,
    random: np.random.Generator,
    curve: LearningCurve,
    progress: Progress,
) -> list[Parts]:
    """The sparse networks train here, and the spare cores fit the rest meanwhile."""
    sparse = _trainer(tables, _sparse(settings), settings, _seed(random))

    def others(encoded: EncodedTable, seed: int) -> Parts:
        process = _process(encoded, _CHOOSY, encoded is tables[0], settings, seed)
        return Parts(encoded, sparse.networks.of_table(encoded), process, Curves.of(encoded))

    def after_step(done: int) -> None:
        progress("Training the networks", done, sparse.steps)
        curve.after_step(sparse, done)

    jobs = [partial(others, encoded, _seed(random)) for encoded in tables]
    with started(_on_one_thread, jobs, _spare_threads()) as futures:
        _train(sparse, after_step)
        return awaited(futures, "Fitting the Gaussian process", progress)


def with_flexible_parts(
    trained: Sequence[Parts], settings: Settings, random: np.random.Generator, progress: Progress
) -> list[Parts]:
    tables = [parts.encoded for parts in trained]
    dense, waves = (
        _trainer(tables, design(settings), settings, _seed(random)) for design in (_dense, _waves)
    )

    def by_likeness(encoded: EncodedTable, seed: int) -> dict[str, Part]:
        steps, most = settings.steps // _STEPS_PER_NEIGHBOURS_STEP, _most_points(settings)
        return {
            "neighbours": Neighbours.of(encoded, steps=steps, most_points=most, seed=seed),
            "broad_process": _process(encoded, _BROAD, encoded is tables[0], settings, seed),
        }

    jobs = [partial(by_likeness, encoded, _seed(random)) for encoded in tables]
    with (
        started(
            _on_one_thread, [partial(_train, dense, lambda _: stop_if_abandoned())], 1
        ) as beside,
        started(_on_one_thread, jobs, _spare_threads()) as futures,
    ):
        _train(waves, lambda done: progress("Training the larger networks", done, waves.steps))
        awaited(beside, "Training the larger networks", progress)
        others = awaited(futures, "Learning which samples are alike", progress)
    families = {"dense": dense.networks, "waves": waves.networks}
    return [
        replace(
            parts,
            flexible={name: each.of_table(parts.encoded) for name, each in families.items()} | own,
        )
        for parts, own in zip(trained, others, strict=True)
    ]


def _process(
    encoded: EncodedTable, design: ProcessDesign, with_members: bool, settings: Settings, seed: int
) -> GaussianProcess:
    steps, most = settings.steps // _STEPS_PER_KERNEL_STEP, _most_points(settings)
    return GaussianProcess.of(
        encoded, design, with_members=with_members, steps=steps, most_points=most, seed=seed
    )


def _sparse(settings: Settings) -> Design:
    return Design(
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


def _dense(settings: Settings) -> Design:
    return Design(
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
        classes=32,
    )


def _waves(settings: Settings) -> Design:
    dense = _dense(settings)
    return replace(
        dense, view="soft", waves=4, dropout=dense.dropout / 2, penalty=dense.penalty / 5
    )


def _trainer(
    tables: Sequence[EncodedTable], design: Design, settings: Settings, seed: int
) -> NetworkTrainer:
    samples = len(tables[0].targets)
    growth = max(1, samples / _USUAL_SAMPLES)
    return NetworkTrainer(
        tables,
        design,
        steps=round(settings.steps * growth**0.5),
        batch=min(round(settings.batch * growth**0.25), samples),
        learning_rate=settings.learning_rate,
        seed=seed,
    )


def _train(trainer: NetworkTrainer, after_step: Callable[[int], None]) -> None:
    run_steps(trainer.watched_by(after_step), trainer.steps)


def _on_one_thread(job: Callable[[], Outcome], _: GoOn) -> Outcome:
    with one_torch_thread():
        return job()


def _most_points(settings: Settings) -> int:
    return min(settings.process_points, settings.steps * _POINTS_PER_STEP)


def _spare_threads() -> int:
    return min((os.cpu_count() or 1) - 1, _MOST_SPARE_THREADS)


def _seed(random: np.random.Generator) -> int:
    return int(random.integers(2**31))
