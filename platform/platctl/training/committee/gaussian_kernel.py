"""The Gaussian process's kernel, and the search for its settings by marginal likelihood."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch

from platctl.numerics.arrays import Integers
from platctl.numerics.by_heat import shuffled
from platctl.numerics.side_by_side import stop_if_abandoned

# Added to every squared distance: it rounds the kernel's cusp, where float32 would be noisy.
CUSP = 1e-3

_SUBSET = 288
_NEIGHBOURHOOD = 0.15  # of the samples
_RATE = 0.25
_PRECISION = 1.5
_KNEE = 0.01
# Below this a column adds far less to a squared distance than the cusp does.
_IRRELEVANT = 0.005


@dataclass(frozen=True, eq=False)
class Samples:
    ranked: torch.Tensor  # (samples, terms, columns): the `soft` view, and the rank or its pieces
    heats: Integers
    results: torch.Tensor  # (samples, properties)

    def take(self, rows: Integers) -> "Samples":
        return Samples(self.ranked[rows], self.heats[rows], self.results[rows])


@dataclass(frozen=True, eq=False)
class Kernel:
    """An exponential term, a linear one, a heat's own offset, and lab scatter."""

    relevance: torch.Tensor  # (terms × columns,) inverse length scales
    slopes: torch.Tensor  # (columns,) standard deviations of the linear term over `soft`
    signal: torch.Tensor  # variances
    heat: torch.Tensor
    scatter: torch.Tensor

    def covariance(self, samples: Samples) -> torch.Tensor:
        near, linear = self.placed(samples), samples.ranked[:, 0] * self.slopes
        norms = (near * near).sum(1) + CUSP / 2
        squared = (norms + norms[:, None]).addmm_(near, near.T, alpha=-2).clamp_(min=CUSP)
        covariance = ((-squared.sqrt_()).exp_() * self.signal).addmm_(linear, linear.T)
        heats = torch.from_numpy(samples.heats)
        covariance.addcmul_(heats[:, None] == heats, self.heat).add_(1)
        covariance.diagonal().add_(self.scatter)
        return covariance

    def placed(self, samples: Samples) -> torch.Tensor:
        return samples.ranked.flatten(1) * self.relevance

    def price(self) -> torch.Tensor:
        """Grows with the logarithm of each column's strength, so that idle ones drop out."""
        bends = self.signal * self.relevance.square().view(-1, len(self.slopes)).sum(0)
        return ((bends + self.slopes.square()).sqrt() / _KNEE).log1p().sum()


def factorised(covariance: torch.Tensor) -> torch.Tensor:
    """The Cholesky factor, with more scatter where float32 cannot resolve so little."""
    factor: torch.Tensor
    factor, failed = torch.linalg.cholesky_ex(covariance)
    jitter = 1e-5 * covariance.diagonal().max() if failed else 0
    while failed and 0 < jitter < 1e6:
        factor, failed = torch.linalg.cholesky_ex(covariance + jitter * torch.eye(len(covariance)))
        jitter *= 10
    return factor


def by_shuffled_heat(heats: Integers, random: np.random.Generator) -> Integers:
    """Positions in an order whose every beginning is a random choice of whole heats."""
    return np.argsort(shuffled(heats, random), kind="stable")


def search_kernel(
    samples: Samples, steps: int, penalty: float, random: np.random.Generator
) -> Kernel:
    """By gradient steps on ever new subsets of the samples."""
    pieces, columns = samples.ranked.shape[1] - 1, samples.ranked.shape[2]
    # Logarithms. A relevance has a part for its column, one for its term, and a rest.
    of_column, of_term, own = (torch.zeros(n, columns, requires_grad=True) for n in (1, 2, 3))
    variances = torch.tensor([0.0, math.log(0.1 / columns), -3.0, -3.0], requires_grad=True)

    def kernel() -> Kernel:
        signal, linear, heat, scatter = variances.exp()
        logs = of_column + own
        value, rank = (logs[:2] + of_term - 1).exp() / math.sqrt(2 * columns)
        relevance = torch.cat([value, rank.repeat(pieces) / pieces**0.25])
        return Kernel(relevance, logs[2].exp() * linear.sqrt(), signal, heat, scatter + 1e-4)

    optimizer = torch.optim.Adam([of_column, of_term, own, variances], betas=(0.8, 0.95))
    for step in range(steps):
        stop_if_abandoned()
        optimizer.param_groups[0]["lr"] = _RATE * min(1, 2 * (1 - step / steps))
        optimizer.zero_grad()
        current = kernel()
        subset = samples.take(_neighbourhood(samples, current, random))
        misfit = _misfit(current.covariance(subset), subset.results)
        prior = _PRECISION * torch.cat([of_column, of_term, own]).square().sum() / 2
        share = len(subset.heats) / len(samples.heats)
        torch.autograd.backward(misfit / share + prior + penalty * current.price())
        optimizer.step()
    with torch.no_grad():
        found = kernel()
    return replace(found, relevance=found.relevance * (found.relevance > _IRRELEVANT))


@torch.no_grad()
def _neighbourhood(samples: Samples, kernel: Kernel, random: np.random.Generator) -> Integers:
    """Samples that are like a random one. A subset of the whole table would be too thin to show
    what tells close samples apart, and those decide a prediction."""
    order, places = by_shuffled_heat(samples.heats, random), kernel.placed(samples)
    distances = (places - places[order[0]]).square().sum(1).numpy()[order]
    nearest = np.argsort(distances, kind="stable")[: max(_SUBSET, int(_NEIGHBOURHOOD * len(order)))]
    return order[np.sort(nearest)[:_SUBSET]]


def _misfit(covariance: torch.Tensor, results: torch.Tensor) -> torch.Tensor:
    """Has the gradient of the negative log likelihood, without differentiating a factorisation.

    Each property has a scale of its own, so that a noisy one does not outweigh the others.
    """
    with torch.no_grad():
        precision = torch.cholesky_inverse(factorised(covariance))
        pulls = precision @ results
        sizes = (pulls * results).mean(0).clamp(min=0) + 1e-6
        pulls *= (sizes.mean() / sizes).sqrt()
        gradient = torch.addmm(precision.T, pulls, pulls.T, beta=len(sizes) / 2, alpha=-0.5)
    return covariance.flatten() @ gradient.flatten()
