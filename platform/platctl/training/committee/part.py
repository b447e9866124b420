"""What each trained part of the committee reads of a graph, and what it adds."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from platctl.numerics.arrays import Floats
from platctl.training.committee.encoding import View
from platctl.training.onnx.graph import Tensor, in_use

_MOST_FOR_FLOAT32 = 5e4  # a squared length, in cusps
_WORTH_PICKING = 0.85  # with more of the terms in use, multiplying by zeros is quicker


class Views(dict[View, Tensor]):
    def __init__(self, views: dict[View, Tensor]) -> None:
        super().__init__(views)
        self._written: dict[object, Tensor] = {}

    def once(self, write: Callable[["Views"], Tensor]) -> Tensor:
        """What `write` makes of the views, put into the graph only once."""
        if write not in self._written:
            self._written[write] = write(self)
        return self._written[write]


class Said(NamedTuple):
    """Standardised predictions."""

    value: Tensor  # (rows, properties)
    members: Tensor  # (members, rows, properties)


class Part(Protocol):
    def write(self, views: Views) -> Said: ...


def distances(x: Tensor, points: Floats, relevance: Floats, cusp: float) -> Tensor:
    """(rows, points), with each term multiplied by its relevance, and `cusp` under the root."""
    used = in_use(relevance[:, None])
    if len(used) < _WORTH_PICKING * len(relevance):
        x, points, relevance = x.take(used, axis=1), points[:, used], relevance[used]
    x, points = x * relevance, points * relevance
    norms = (points**2).sum(axis=1)
    # One product gives all squared distances: [x, x², 1] · [-2p, 1, p²]. Large terms cancel there,
    # and float32 would then put a tremble on the curves.
    is_sharp = norms.max(initial=0) > _MOST_FOR_FLOAT32 * cusp
    x = x.cast(np.float64) if is_sharp else x
    squares = x.along("ReduceSumSquare", [1]).apply("Gemm", [[1, 0]], [0, 1])
    right = np.vstack([-2 * points.T, np.ones(len(points)), norms + cusp])
    squared = x.apply("Concat", squares, axis=1) @ right
    return (squared.cast(np.float32) if is_sharp else squared).apply("Abs").apply("Sqrt")
