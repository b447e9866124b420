"""The errors of the sparse networks' plain mean while they train."""

import numpy as np

from platctl.datasets.table import Table
from platctl.registry.model import CurvePoint, Split
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.network_trainer import NetworkTrainer
from platctl.training.committee.part import Views
from platctl.training.convergence import curve_point
from platctl.training.onnx.graph import Tensor, evaluate

_STEPS_PER_POINT, _MOST_POINTS = 25, 20
_MOST_ROWS = 10_000  # of each split, evenly spread


class LearningCurve:
    def __init__(self, whole: EncodedTable, verification: Table | None) -> None:
        self._whole, self._points = whole, dict[tuple[int, Split], CurvePoint]()
        watched: dict[Split, Table] = {"training": whole.table}
        if verification is not None and len(verification.x):
            watched["verification"] = verification
        levels = whole.offsets.level, whole.offsets.last_level
        self._watched = {}
        for (split, table), level in zip(watched.items(), levels, strict=False):
            rows = np.arange(0, len(table.x), -(-len(table.x) // _MOST_ROWS))
            wanted = table.y - whole.offsets.by_grade(table).shift - level
            self._watched[split] = table.x[rows], wanted[rows]

    @property
    def points(self) -> tuple[CurvePoint, ...]:
        return tuple(self._points.values())

    def after_step(self, trainer: NetworkTrainer, done: int) -> None:
        if done % max(_STEPS_PER_POINT, trainer.steps // _MOST_POINTS) and done < trainer.steps:
            return
        whole, networks = self._whole, trainer.networks.of_table(self._whole)

        def write(inputs: Tensor) -> dict[str, Tensor]:
            said = networks.write(Views(whole.encoding.write(inputs)))
            return {"mean": whole.units.write(said.value)}

        epoch = max(1, round(done * trainer.batch / whole.bags[0].sum()))
        values = evaluate(np.vstack([x for x, _ in self._watched.values()]), write)["mean"]
        for split, (_, wanted) in self._watched.items():
            errors, values = values[: len(wanted)] - wanted, values[len(wanted) :]
            self._points[epoch, split] = curve_point(epoch, split, errors, whole.table.properties)
