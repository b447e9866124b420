"""The paper's recipe: one sigmoid network, corrected by back-propagation after every sample."""

from collections.abc import Callable, Sequence

import numpy as np
import pytorch_lightning as pl

from platctl.datasets.hidden_results.restoring import expected_results, likely_results
from platctl.datasets.table import Fold, Table
from platctl.errors import listing
from platctl.numerics.arrays import Floats
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.registry.model import CurvePoint, Fit, HeldOut, Model
from platctl.registry.runtime import Runtime
from platctl.registry.uncertainty.extrapolation import Support
from platctl.registry.uncertainty.intervals import Calibration
from platctl.training.convergence import curve_point
from platctl.training.lightning import run_steps
from platctl.training.onnx.graph import Graph, write_columns
from platctl.training.onnx.outputs import export
from platctl.training.paper.scaling import Scaling
from platctl.training.paper.update_rule import Network
from platctl.training.recipes import Diverged
from platctl.training.settings import PaperSettings

_POINTS_PER_DECADE = 20
# Weight updates in one Lightning step: about 0.1 s, which is how long Ctrl-C may wait.
_BLOCK_UPDATES = 500_000_000
# A network may start with its outputs at the activation's ends, but is free long before this.
_SETTLING_EPOCHS = 1000


class _Learner:
    """The network with its samples, which keep one random order through all epochs."""

    def __init__(self, table: Table, settings: PaperSettings, seed: int) -> None:
        self.table, self.settings, table = table, settings, expected_results(table)
        self.scaling = Scaling.of(table)
        random = np.random.default_rng(seed)
        order = random.permutation(len(table.x))
        self.x, self.y = self.scaling.inputs(table.x[order]), self.scaling.targets(table.y[order])
        self.network = Network.of(
            random.random((self.x.shape[1] + 1, settings.hidden)),
            random.random((settings.hidden + 1, self.y.shape[1])),
        )
        self.epoch = 0

    def learn_until(self, epoch: int) -> None:
        rule = self.settings.learning_rate, self.settings.momentum, self.settings.alpha
        self.network.learn(self.x, self.y, epoch - self.epoch, *rule)
        self.epoch = epoch

    def graph(self) -> bytes:
        values = write_columns(self.scaling.columns, Graph(len(self.table.inputs)).inputs)
        for layer in self.network.weights():
            values = ((values @ layer[:-1] + layer[-1]) * (self.settings.alpha / 2)).apply("Tanh")
        value = self.scaling.write_results(values)
        members = value.along("Unsqueeze", [0])
        return export(self.table, value, members, value * 0 + self.scaling.unit, 1)

    def check(self) -> None:
        """Refuse outputs that sit at the activation's ends, where no target lies."""
        values = self.x
        with np.errstate(all="ignore"):
            for layer in self.network.weights():
                values = np.tanh((values @ layer[:-1] + layer[-1]) * (self.settings.alpha / 2))
        known = ~np.isnan(self.y)
        stuck = (known & ~(abs(values) < 0.99)).sum(axis=0) > known.sum(axis=0) / 2
        stuck &= [variable.high > variable.low for variable in self.table.properties]
        settled = self.epoch >= min(self.settings.epochs, _SETTLING_EPOCHS)
        if (settled and stuck.any()) or not np.isfinite(values).all():
            names = [p.name for p, lost in zip(self.table.properties, stuck, strict=True) if lost]
            more = ", or raise `epochs=`" if self.epoch < _SETTLING_EPOCHS else ""
            raise Diverged(
                f"The network diverged: at epoch {self.epoch:,}, most predictions of"
                f" {listing(names) or 'a property'} lie outside the range of the results.",
                f"Lower `learning_rate=`, `momentum=`, `alpha=` or `hidden=`{more}.",
                argument="learning_rate",
            )


class _Blocks(pl.LightningModule):
    """One Lightning step is a block of epochs in the kernel, which is its own optimiser."""

    def __init__(self, run_block: Callable[[int], None]) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.run_block = run_block

    def training_step(self, step: int) -> None:
        self.run_block(step)

    def configure_optimizers(self) -> None:
        return None


def fit(
    table: Table,
    folds: Sequence[Fold],
    *,
    seed: int,
    settings: PaperSettings,
    verification: Table | None = None,
    progress: Progress = silent,
) -> Fit:
    """Learn from the one fold's `learn`, and calibrate on its `test`."""
    (fold,) = folds
    learner = _Learner(fold.learn, settings, seed)
    with one_blas_thread():
        curve = _train(learner, verification, progress)
    graph = learner.graph()
    runtime = Runtime(graph)
    likely = likely_results(fold.test, runtime.run(fold.test.x, "prediction")[0])
    residuals = -_errors(runtime, likely) / learner.scaling.unit
    model = Model(
        table.inputs,
        table.properties,
        graph,
        Calibration(residuals, fold.test.heats),
        Support.of(fold.learn),
        (tuple(np.unique(fold.learn.heats).tolist()),),
    )
    unseen = np.isin(table.rows, fold.test.rows)[:, None]
    value = np.where(unseen, runtime.run(table.x, "prediction")[0], np.nan)
    # These errors set the intervals' width, so they cannot also show whether it is right.
    unknown = np.full(value.shape, np.nan)
    return Fit(model, HeldOut(value, unknown, unknown), curve, {})


def _train(
    learner: _Learner, verification: Table | None, progress: Progress
) -> tuple[CurvePoint, ...]:
    table, epochs = learner.table, learner.settings.epochs
    points = _curve_epochs(epochs)
    weights = learner.network.first.size + learner.network.second.size
    block = max(1, _BLOCK_UPDATES // (weights * len(table.x)))
    stops = sorted(points.union(range(block, epochs, block)))
    curve: list[CurvePoint] = []

    def run_block(step: int) -> None:
        learner.learn_until(epoch := stops[step])
        if epoch in points:
            learner.check()
            runtime = Runtime(learner.graph())
            curve.append(curve_point(epoch, "training", _errors(runtime, table), table.properties))
            if verification:
                errors = _errors(runtime, verification)
                curve.append(curve_point(epoch, "verification", errors, table.properties))
        progress("Training", epoch, epochs)

    progress("Compiling", 0, None)
    learner.learn_until(0)
    run_steps(_Blocks(run_block), len(stops))
    return tuple(curve)


def _curve_epochs(epochs: int) -> set[int]:
    """Evenly spaced on a log axis, and the last."""
    steps = np.arange(np.log10(epochs) * _POINTS_PER_DECADE)
    return {epochs, *np.rint(10 ** (steps / _POINTS_PER_DECADE)).astype(int).tolist()}


def _errors(runtime: Runtime, table: Table) -> Floats:
    return runtime.run(table.x, "prediction")[0] - table.y
