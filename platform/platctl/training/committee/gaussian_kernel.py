"""The Gaussian process's kernel, and the search for its settings by marginal likelihood."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch

from platctl.numerics.arrays import Integers
from platctl.numerics.by_heat import shuffled
from platctl.training.committee.encoded_table import EncodedTable

# Added to every squared distance: it rounds the kernel's cusp, where float32 would be noisy.
CUSP = 1e-3

_SUBSET = 288
_RATE = 0.25
_SHARED_PRECISION = 0.3
_OWN_PRECISION = 1.5
_PENALTY = 0.5
_KNEE = 0.01
# Below this a column adds far less to a squared distance than the cusp does.
_IRRELEVANT = 0.005


@dataclass(frozen=True, eq=False)
class Kernel:
    """One property's: an exponential term, a linear one, a heat's own offset, and lab scatter."""

    relevance: torch.Tensor  # (2 × columns,) inverse length scales over the `ranked` view
    slopes: torch.Tensor  # (columns,) standard deviations of the linear term over `soft`
    signal: torch.Tensor  # variances
    heat: torch.Tensor
    scatter: torch.Tensor

    def covariance(self, encoded: EncodedTable, rows: Integers) -> torch.Tensor:
        """Among these samples' results."""
        near = encoded.views["ranked"][rows].flatten(1) * self.relevance
        linear = encoded.views["soft"][rows, 0] * self.slopes
        norms = (near * near).sum(1) + CUSP / 2
        squared = torch.addmm(norms + norms[:, None], near, near.T, alpha=-2).clamp(min=CUSP)
        heats = torch.from_numpy(encoded.table.heats[rows])
        covariance = torch.addmm((-squared.sqrt()).exp() * self.signal, linear, linear.T)
        covariance = torch.addcmul(covariance, (heats[:, None] == heats).float(), self.heat) + 1
        covariance.diagonal().add_(self.scatter)
        return covariance

    def price(self) -> torch.Tensor:
        """Grows with the logarithm of each column's strength, so that idle ones drop out."""
        bends = self.signal * self.relevance.square().view(2, -1).sum(0)
        return _PENALTY * ((bends + self.slopes.square()).sqrt() / _KNEE).log1p().sum()


def factorised(covariance: torch.Tensor) -> torch.Tensor:
    """The Cholesky factor, with more scatter where float32 cannot resolve so little."""
    factor: torch.Tensor
    factor, failed = torch.linalg.cholesky_ex(covariance)
    jitter = 1e-5 * covariance.diagonal().max()
    while failed and jitter < 1e6:
        factor, failed = torch.linalg.cholesky_ex(covariance + jitter * torch.eye(len(covariance)))
        jitter *= 10
    return factor


def by_shuffled_heat(heats: Integers, random: np.random.Generator) -> Integers:
    """Positions in an order whose every beginning is a random choice of whole heats."""
    return np.argsort(shuffled(heats, random), kind="stable")


def search_kernels(
    encoded: EncodedTable, steps: int, random: np.random.Generator, go_on: Callable[[], None]
) -> list[Kernel]:
    """A kernel for each property, by gradient steps on ever new subsets of the heats."""
    columns, properties = encoded.views["soft"].shape[2], encoded.targets.shape[1]
    # Logarithms. A relevance has a part for its column, one that all properties share, and a rest.
    of_column = torch.zeros(properties, 1, columns, requires_grad=True)
    shared = torch.zeros(2, columns, requires_grad=True)
    own = torch.zeros(properties, 3, columns, requires_grad=True)
    start = torch.tensor([0.0, math.log(0.1 / columns), -3.0, -3.0])
    variances = start.repeat(properties, 1).requires_grad_()

    def kernel(at: int) -> Kernel:
        signal, linear, heat, scatter = variances[at].exp()
        logs = of_column[at] + own[at]
        relevance = (logs[:2] + shared - 1).exp().flatten() / math.sqrt(2 * columns)
        return Kernel(relevance, logs[2].exp() * linear.sqrt(), signal, heat, scatter + 1e-4)

    known = encoded.targets.isfinite().numpy()
    optimizer = torch.optim.Adam([of_column, shared, own, variances], betas=(0.8, 0.95))
    for step in range(steps):
        go_on()
        optimizer.param_groups[0]["lr"] = _RATE * min(1, 2 * (1 - step / steps))
        optimizer.zero_grad()
        order = by_shuffled_heat(encoded.table.heats, random)
        loss = _SHARED_PRECISION * (shared.square().sum() + of_column.square().sum()) / 2
        loss = loss + _OWN_PRECISION * own.square().sum() / 2
        for at in np.flatnonzero(known.any(axis=0)).tolist():
            rows, current = order[known[order, at]], kernel(at)
            subset = rows[:_SUBSET]
            misfit = _misfit(current.covariance(encoded, subset), encoded.targets[subset, at])
            loss = loss + misfit * len(rows) / len(subset) + current.price()
        torch.autograd.backward(loss)
        optimizer.step()
    with torch.no_grad():
        kernels = [kernel(at) for at in range(properties)]
    return [replace(k, relevance=k.relevance * (k.relevance > _IRRELEVANT)) for k in kernels]


def _misfit(covariance: torch.Tensor, results: torch.Tensor) -> torch.Tensor:
    """Has the gradient of the negative log likelihood, without differentiating a factorisation."""
    with torch.no_grad():
        precision = torch.cholesky_inverse(factorised(covariance))
        pull = precision @ results
        gradient = torch.addr(precision.T, pull, pull, beta=0.5, alpha=-0.5)
    return covariance.flatten() @ gradient.flatten()
