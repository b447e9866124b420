"""The default recipe."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from platctl.datasets.table import Floats, Fold, Table
from platctl.progress import Progress, silent
from platctl.registry.calibration import Calibration
from platctl.registry.limits import interval, physical_limits
from platctl.registry.model import CurvePoint, Fit, HeldOut, Model
from platctl.registry.runtime import Runtime
from platctl.registry.support import Support
from platctl.training.curve import curve_point
from platctl.training.export import export
from platctl.training.graph import Graph
from platctl.training.lessons import Lesson
from platctl.training.lightning import run_steps
from platctl.training.networks import Networks, Shape


@dataclass(frozen=True)
class Settings:
    steps: int = 600
    members: int = 10
    fold_members: int = 2
    batch: int = 128
    hidden: int = 32
    learning_rate: float = 0.01
    sparsity: float = 5.0


_DEFAULTS = Settings()


def fit(
    table: Table,
    folds: Sequence[Fold],
    *,
    seed: int,
    settings: Settings = _DEFAULTS,
    verification: Table | None = None,
    progress: Progress = silent,
) -> Fit:
    """Learn the committee from `table`, and calibrate it on `folds`."""
    random = np.random.default_rng(seed)
    whole = Lesson.of(table, settings.members, random)
    lessons = [whole, *(Lesson.of(fold.learn, settings.fold_members, random) for fold in folds)]
    shape = Shape(settings.hidden, 0, settings.sparsity, False, settings.learning_rate, 0.01)
    curve: list[CurvePoint] = []

    def after(step: int) -> None:
        progress("Training", step, settings.steps)
        if step % max(settings.steps // 10, 1) == 0:
            epoch = max(1, round(step * settings.batch / len(table.x)))
            if curve and curve[-1].epoch == epoch:
                return
            runtime = Runtime(written(0, np.ones(len(table.properties))))
            for split, part in (("training", table), ("verification", verification)):
                if part is not None:
                    errors = runtime.run(part.x, "prediction")[0] - part.y
                    curve.append(curve_point(epoch, split, errors, table.properties))

    def written(index: int, scale: Floats) -> bytes:
        lesson = lessons[index]
        graph = Graph(len(lesson.table.inputs))
        features = lesson.encoding.write(graph.inputs)
        members = lesson.units.write(networks.trained(index).write(features))
        value = members.mean(0)
        return export(lesson.table, value, members, value * 0 + scale, len(lesson.bags))

    networks = Networks(lessons, shape, settings.steps, settings.batch, seed, after)
    run_steps(networks, settings.steps)
    value = np.full(table.y.shape, np.nan)
    position = {row: i for i, row in enumerate(table.rows)}
    tested = [[position[row] for row in fold.test.rows] for fold in folds]
    scale = np.maximum(whole.units.spread, 1e-12)
    for index, (fold, rows) in enumerate(zip(folds, tested, strict=True), 1):
        predicted = Runtime(written(index, scale)).run(fold.test.x, "prediction")[0]
        value[rows] = np.where(np.isnan(fold.learn.y).all(axis=0), np.nan, predicted)
    residuals = (table.y - value) / scale
    half = np.full(table.y.shape, np.nan)
    for rows in tested:
        others = Calibration(np.delete(residuals, rows, axis=0), np.delete(table.heats, rows))
        half[rows] = others.half_widths(0.9) * scale
    model = Model(
        table.inputs,
        table.properties,
        written(0, scale),
        Calibration(residuals, table.heats),
        Support.of(table),
        tuple(tuple(np.unique(table.heats[bag]).tolist()) for bag in whole.bags),
    )
    held_out = HeldOut(value, *interval(value, half, physical_limits(table.properties)))
    return Fit(model, held_out, tuple(curve), {})
