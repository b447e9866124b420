"""A table's trained parts, joined into one graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from platctl.numerics.arrays import Floats
from platctl.registry.model import Model
from platctl.registry.uncertainty.extrapolation import Support
from platctl.registry.uncertainty.intervals import Possible
from platctl.training.committee.calibration import Calibrated
from platctl.training.committee.curves import fit_curves, write_curves
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.error_scale import beyond_range
from platctl.training.committee.gaussian_process import GaussianProcess
from platctl.training.committee.networks import Networks
from platctl.training.committee.offsets.grade_guess import GradeGuess
from platctl.training.onnx.graph import Graph, Tensor, evaluate
from platctl.training.onnx.outputs import GuessedGrade, export


@dataclass(frozen=True, eq=False)
class Parts:
    encoded: EncodedTable
    sparse: Networks
    dense: Networks
    process: GaussianProcess  # its first fit learned from every heat; any others are the members'

    def outputs(self, x: Floats) -> dict[str, Floats]:
        """What `_write` gives for these rows, apart from the members."""
        return evaluate(x, lambda inputs: self._write(inputs)[0])

    def model(self, calibrated: Calibrated) -> Model:
        table, grades, guess = self.encoded.table, calibrated.grades, None
        inputs = Graph(len(table.inputs)).inputs
        if grades:
            guesser = GradeGuess.of(table, self.encoded.encoding.columns)
            grades = guesser.judged(table, grades)
            guess = GuessedGrade(grades, guesser.write(inputs))
        bags = self.encoded.bags
        return Model(
            inputs=table.inputs,
            properties=table.properties,
            graph=export(
                table, *self._blend(inputs, calibrated), len(bags), guess, calibrated.level
            ),
            calibration=calibrated.calibration,
            support=Support.of(table),
            member_heats=tuple(tuple(np.unique(table.heats[bag]).tolist()) for bag in bags),
            embeds_training_rows=True,
            grades=grades,
            level=calibrated.level,
            history=calibrated.history,
            yield_below_tensile=Possible.of(table).yield_below_tensile,
        )

    @cached_property
    def _curves(self) -> Floats:
        return fit_curves(self.encoded)

    def _blend(self, inputs: Tensor, calibrated: Calibrated) -> tuple[Tensor, Tensor, Tensor]:
        """The prediction, the members and the scale. The median's weight needs no term:
        standardised, the median is 0."""
        units, weights = self.encoded.units, calibrated.weights
        outputs, (sparse, dense, fits, curves) = self._write(inputs)
        value = (outputs["parts"] * weights[:-1, None]).sum(0)
        own_fits = np.minimum(
            np.arange(len(self.encoded.bags)) + 1, self.process.offsets.shape[1] - 1
        )
        members = (
            sparse * weights[0] + dense * weights[1] + fits.take(own_fits, axis=0) * weights[2]
        )
        members = members + curves.take(np.arange(len(own_fits)) + 1, axis=0) * weights[3]
        local = calibrated.scale.write(outputs["signs"], value).cast(np.float64)
        local = local * outputs["beyond_range"] * calibrated.scale_unit
        return units.write(value), units.write(members), local

    def _write(self, inputs: Tensor) -> tuple[dict[str, Tensor], tuple[Tensor, ...]]:
        """`parts` and `signs`, each ending in (rows, properties), and every part's members."""
        views = self.encoded.encoding.write(inputs)
        sparse, dense = (family.write(self.encoded, views) for family in (self.sparse, self.dense))
        fits, thinness = self.process.write(views)
        sparse_mean, dense_mean = sparse.mean(0, keep=True), dense.mean(0, keep=True)
        parts = sparse_mean.apply("Concat", dense_mean, fits.take([0], axis=0), axis=0)
        within = (sparse - sparse_mean).apply("Concat", dense - dense_mean, axis=0)
        within = within.along("ReduceSumSquare", [0]) * (1 / (len(self.encoded.bags) - 1))
        between = (parts - parts.mean(0, keep=True)).along("ReduceSumSquare", [0])
        curves = write_curves(self._curves, views["curves"])
        outputs = {
            "parts": parts.apply("Concat", curves.take([0], axis=0), axis=0),
            "signs": within.apply("Concat", between, thinness.along("Unsqueeze", [0]), axis=0),
            "beyond_range": beyond_range(self.encoded.table, inputs),
        }
        return outputs, (sparse, dense, fits, curves)
