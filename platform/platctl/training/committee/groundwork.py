"""What a table settles before any part learns from it. Nothing here needs torch."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Self

import numpy as np
from numpy.typing import NDArray

from platctl.datasets.hidden_results.restoring import expected_results
from platctl.datasets.table import Table, subset
from platctl.numerics.arrays import Floats
from platctl.numerics.freed_memory import hand_back_memory
from platctl.registry.runtime import Runtime
from platctl.training.committee.encoding import Encoding, View
from platctl.training.committee.offsets.first_offsets import FirstOffsets
from platctl.training.onnx.graph import Graph, Tensor

_MOST_FOR_KNOTS = 40_000  # samples; more would hardly move a quantile
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Groundwork:
    expected: Floats  # the results, with those restored that the export hides
    offsets: FirstOffsets
    encoding: Encoding

    @classmethod
    def of(cls, table: Table) -> Self:
        encoding, restored = Encoding.of(_for_knots(table)), expected_results(table)
        hand_back_memory(table.x.size)
        offsets = FirstOffsets.of(restored, encoded(encoding, table.x, itemgetter("curves")))
        hand_back_memory(table.x.size)
        return cls(restored.y, offsets, encoding)


def groundwork_of(table: Table) -> Groundwork:
    return table.once(Groundwork.of)


def encoded(
    encoding: Encoding, x: Floats, wanted: Callable[[dict[View, Tensor]], Tensor]
) -> NDArray[np.float32]:
    """(rows, terms × columns): what is `wanted` of the views, as the stored graph has them."""
    graph = Graph(x.shape[1])
    runtime = Runtime(graph.serialised(terms=(wanted(encoding.write(graph.inputs)), None)))
    found = np.empty((len(x), runtime.run(x[:1], "terms")[0].shape[1]), dtype=np.float32)
    for start in range(0, len(x), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        found[some] = runtime.run(x[some], "terms")[0]
    return found


def _for_knots(table: Table) -> Table:
    """Evenly spread samples, and those at the ends of each input's range."""
    if len(table.x) <= _MOST_FOR_KNOTS:
        return table
    ends = [end for column in table.x.T for end in (column.argmin(), column.argmax())]
    spread = np.linspace(0, len(table.x) - 1, _MOST_FOR_KNOTS).astype(int)
    return subset(table, np.union1d(spread, ends))
