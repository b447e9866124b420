"""A Gaussian process for each property, over one shared set of training samples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.encoding import View
from platctl.training.committee.gaussian_kernel import (
    CUSP,
    Kernel,
    by_shuffled_heat,
    factorised,
    search_kernels,
)
from platctl.training.onnx.graph import Tensor, in_use

_TAIL_FREEDOM = 4
_MEDIAN_CHI_SQUARED = 0.455


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """Its fits share their kernels. Each learned from one bag of the samples."""

    points: Floats  # (points, 2 × columns) the samples' `ranked` view
    relevance: Floats  # (properties, 2 × columns)
    pulls: Floats  # (properties, points, fits) what each point's kernel is multiplied by
    slopes: Floats  # (properties, columns, fits)
    offsets: Floats  # (properties, fits)

    @classmethod
    def of(
        cls,
        encoded: EncodedTable,
        bags: Mask,
        *,
        steps: int,
        most_points: int,
        seed: int,
        go_on: Callable[[], None],
    ) -> Self:
        """`go_on` is called often, and raises once the work is not wanted."""
        random = np.random.default_rng(seed)
        kernels = search_kernels(encoded, steps, random, go_on)
        rows = _points(encoded, most_points, random)
        pulls = np.array(
            [_pulls(encoded, at, k, rows, bags, go_on) for at, k in enumerate(kernels)]
        )
        slopes = np.array([kernel.slopes.numpy() for kernel in kernels], dtype=np.float64)
        soft = encoded.views["soft"][rows, 0].double()
        return cls(
            points=encoded.views["ranked"][rows].flatten(1).double().numpy(),
            relevance=np.array([kernel.relevance.numpy() for kernel in kernels], dtype=np.float64),
            pulls=pulls * np.array([float(kernel.signal) for kernel in kernels])[:, None, None],
            slopes=(soft.T @ torch.from_numpy(pulls)).numpy() * slopes[:, :, None] ** 2,
            offsets=pulls.sum(axis=1),
        )

    def write(self, views: Mapping[View, Tensor]) -> tuple[Tensor, Tensor]:
        """The fits (fits, rows, properties), and the distance to the nearest point (rows,
        properties), from 0 on one to 1 where none has any bearing."""
        used = in_use(self.relevance.T)
        x, points = views["ranked"].take(used, axis=1), self.points[:, used]
        weights = self.relevance[:, None, used] ** 2
        # One product gives all squared distances: [-2wx, wx², 1 for its property] · [p, 1, wp²].
        scaled = x * weights
        norms = (scaled * x).sum(2, keep=True)
        marks = norms * 0 + np.eye(len(weights))[:, None]
        point_norms = (weights * points**2).sum(axis=2) + CUSP
        right = np.vstack([-2 * points.T, np.ones(len(points)), point_norms])
        squared = scaled.apply("Concat", norms, marks, axis=2) @ right
        likeness = squared.apply("Abs").apply("Sqrt").apply("Neg").apply("Exp")
        fits = (likeness @ self.pulls).transpose(1, 2, 0)
        linear = views["soft"] @ self.slopes.transpose(1, 2, 0).reshape(self.slopes.shape[1], -1)
        fits = fits + (linear + self.offsets.T.flatten()).reshape(0, -1, len(weights))
        nearest = likeness.along("ReduceMax", [2], keepdims=False)
        return fits.transpose(1, 0, 2), (nearest * -1 + 1).transpose(1, 0)


def _points(encoded: EncodedTable, most: int, random: np.random.Generator) -> Integers:
    """Random whole heats, beginning with those that have the scarcest properties."""
    order = by_shuffled_heat(encoded.table.heats, random)
    known = encoded.targets.isfinite().numpy()[order]
    turn = np.where(known, known.cumsum(axis=0), np.inf).min(axis=1)
    return np.sort(order[np.argsort(turn, kind="stable")[:most]])


def _pulls(
    encoded: EncodedTable,
    at: int,
    kernel: Kernel,
    rows: Integers,
    bags: Mask,
    go_on: Callable[[], None],
) -> Floats:
    """(points, fits) for one property; 0 for a point that a fit did not learn from."""
    pulls = np.zeros((len(rows), len(bags)))
    known = np.flatnonzero(encoded.targets[rows, at].isfinite())
    if not len(known):
        return pulls
    results = encoded.targets[rows[known], at]
    covariance = kernel.covariance(encoded, rows[known])
    covariance.diagonal().add_(_distrust(covariance, results))
    for fit, bag in enumerate(bags[:, rows[known]]):
        go_on()
        if bag.any():
            kept = torch.from_numpy(np.flatnonzero(bag))
            factor = factorised(covariance.index_select(0, kept).index_select(1, kept))
            pulls[known[bag], fit] = torch.cholesky_solve(results[kept, None], factor)[:, 0]
    return pulls


def _distrust(covariance: torch.Tensor, results: torch.Tensor) -> torch.Tensor:
    """More scatter for results that the others do not bear out: one step towards Student's t."""
    precision = torch.cholesky_inverse(factorised(covariance))
    surprise = (precision @ results).square() / precision.diagonal()
    surprise /= surprise.median().clamp(min=1e-6) / _MEDIAN_CHI_SQUARED
    extra = (surprise - 1).clamp(0, 1e3) / (_TAIL_FREEDOM + 1)
    return extra / precision.diagonal()
