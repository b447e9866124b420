"""A table's trained parts, joined into one graph."""

from dataclasses import dataclass

import numpy as np

from platctl.numerics.arrays import Floats
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.error_scale import Scale, beyond_range
from platctl.training.committee.gaussian_process import GaussianProcess
from platctl.training.committee.networks import Networks
from platctl.training.onnx.graph import Graph, Tensor, evaluate
from platctl.training.onnx.outputs import export


@dataclass(frozen=True, eq=False)
class Parts:
    encoded: EncodedTable
    sparse: Networks
    dense: Networks
    process: GaussianProcess  # its first fit learned from every heat; any others are the members'

    def outputs(self, x: Floats) -> dict[str, Floats]:
        """What `_write` gives for these rows, apart from the members."""
        return evaluate(x, lambda inputs: self._write(inputs)[0])

    def exported(self, weights: Floats, scale: Scale, scale_unit: Floats) -> bytes:
        """The stored graph. The median's weight needs no term: standardised, the median is 0."""
        table, units, count = self.encoded.table, self.encoded.units, len(self.encoded.bags)
        outputs, (sparse, dense, fits) = self._write(Graph(len(table.inputs)).inputs)
        value = (outputs["parts"] * weights[:-1, None]).sum(0)
        process = fits.take(np.arange(count) + 1, axis=0)
        members = sparse * weights[0] + dense * weights[1] + process * weights[2]
        local = scale.write(outputs["signs"], value).cast(np.float64)
        local = local * outputs["beyond_range"] * scale_unit
        return export(table, units.write(value), units.write(members), local, count)

    def _write(self, inputs: Tensor) -> tuple[dict[str, Tensor], tuple[Tensor, Tensor, Tensor]]:
        """`parts` and `signs`, each (3, rows, properties), and every part's members."""
        views = self.encoded.encoding.write(inputs)
        sparse, dense = (family.write(self.encoded, views) for family in (self.sparse, self.dense))
        fits, thinness = self.process.write(views)
        sparse_mean, dense_mean = sparse.mean(0, keep=True), dense.mean(0, keep=True)
        parts = sparse_mean.apply("Concat", dense_mean, fits.take([0], axis=0), axis=0)
        within = (sparse - sparse_mean).apply("Concat", dense - dense_mean, axis=0)
        within = within.along("ReduceSumSquare", [0]) * (1 / (len(self.encoded.bags) - 1))
        between = (parts - parts.mean(0, keep=True)).along("ReduceSumSquare", [0])
        outputs = {
            "parts": parts,
            "signs": within.apply("Concat", between, thinness.along("Unsqueeze", [0]), axis=0),
            "beyond_range": beyond_range(self.encoded.table, inputs),
        }
        return outputs, (sparse, dense, fits)
