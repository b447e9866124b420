"""A table's trained parts, joined into one graph."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from platctl.numerics.arrays import Floats
from platctl.registry.model import Model
from platctl.registry.uncertainty.extrapolation import Support
from platctl.registry.uncertainty.intervals import Possible
from platctl.training.committee.calibration import Calibrated
from platctl.training.committee.curves import Curves
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.error_scale import beyond_range
from platctl.training.committee.gaussian_process import GaussianProcess
from platctl.training.committee.networks import OwnNetworks
from platctl.training.committee.offsets.grade_guess import GradeGuess
from platctl.training.committee.part import Part, Said, Views
from platctl.training.onnx.graph import Graph, Tensor, evaluate, total
from platctl.training.onnx.outputs import GuessedGrade, export


@dataclass(frozen=True, eq=False)
class Parts:
    encoded: EncodedTable
    sparse: OwnNetworks
    process: GaussianProcess
    curves: Curves
    flexible: Mapping[str, Part] = field(default_factory=dict)

    @property
    def by_name(self) -> dict[str, Part]:
        plain: dict[str, Part] = {"process": self.process, "curves": self.curves}
        return {"sparse": self.sparse, **self.flexible, **plain}

    @property
    def names(self) -> list[str]:
        """In the order of the blend's weights."""
        return [*self.by_name, "median"]

    def outputs(self, x: Floats) -> dict[str, Floats]:
        """`parts`, `signs` and `beyond_range`, each ending in (rows, properties)."""

        def write(inputs: Tensor) -> dict[str, Tensor]:
            said, signs = self._write(inputs)
            return {
                "parts": _stacked(each.value for each in said.values()),
                "signs": _stacked(signs),
                "beyond_range": beyond_range(self.encoded.table, inputs),
            }

        return evaluate(x, write)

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

    def _blend(self, inputs: Tensor, calibrated: Calibrated) -> tuple[Tensor, Tensor, Tensor]:
        """The prediction, the members and the scale. The median's weight needs no term:
        standardised, the median is 0."""
        said, signs = self._write(inputs)
        weighed = list(zip(said.values(), calibrated.weights, strict=False))
        weighed = [(each, weights) for each, weights in weighed if weights.any()] or weighed[:1]
        value = total(each.value * weights for each, weights in weighed)
        members = total(each.members * weights for each, weights in weighed)
        local = calibrated.scale.write(signs, value).cast(np.float64)
        local = local * beyond_range(self.encoded.table, inputs) * calibrated.scale_unit
        return self.encoded.units.write(value), self.encoded.units.write(members), local

    def _write(self, inputs: Tensor) -> tuple[dict[str, Said], list[Tensor]]:
        """What each part says, and the signs of a large error."""
        views = Views(self.encoded.encoding.write(inputs))
        said = {name: part.write(views) for name, part in self.by_name.items()}
        networks = [said[name] for name, p in self.by_name.items() if isinstance(p, OwnNetworks)]
        within = total(_squares(each.members - each.value) for each in networks)
        values = _stacked(each.value for name, each in said.items() if name != "curves")
        between = _squares(values - values.mean(0))
        signs = [within * (1 / (len(self.encoded.bags) - 1)), between, self.process.thinness(views)]
        return said, signs


def _squares(differences: Tensor) -> Tensor:
    return differences.along("ReduceSumSquare", [0], keepdims=False)


def _stacked(tensors: Iterable[Tensor]) -> Tensor:
    first, *others = (tensor.along("Unsqueeze", [0]) for tensor in tensors)
    return first.apply("Concat", *others, axis=0)
