"""A Gaussian process. Properties that were measured on the same samples share its kernel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import torch

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.side_by_side import stop_if_abandoned
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.encoding import View
from platctl.training.committee.gaussian_kernel import (
    CUSP,
    Samples,
    by_shuffled_heat,
    factorised,
    search_kernel,
)
from platctl.training.committee.part import Said, Views, distances
from platctl.training.committee.views import expanded
from platctl.training.onnx.graph import Tensor, total

_TAIL_FREEDOM = 4
_MEDIAN_CHI_SQUARED = 0.455
_SAME_SAMPLES = 0.7  # properties share a kernel if so many of one's samples have all the others


@dataclass(frozen=True)
class ProcessDesign:
    view: View
    penalty: float  # the price of each input that its kernel uses


@dataclass(frozen=True, eq=False)
class _Process:
    """That of one kernel. Other properties have zeros. Each fit learned from one bag."""

    view: View
    properties: Mask
    points: Floats  # (points, terms × columns)
    relevance: Floats  # (terms × columns,)
    pulls: Floats  # (fits, points, properties) what each point's kernel is multiplied by
    slopes: Floats  # (fits, columns, properties)
    offsets: Floats  # (fits, 1, properties)

    def likeness(self, views: Views) -> Tensor:
        """(rows, points), from 1 on a point to 0 where it has no bearing."""
        return (
            distances(views[self.view], self.points, self.relevance, CUSP).apply("Neg").apply("Exp")
        )

    def said(self, views: Views, fits: int | Integers) -> Tensor:
        """(rows, properties), after an axis for the fits if they are several."""
        trend = views["soft"] @ self.slopes[fits] + self.offsets[fits]
        return views.once(self.likeness) @ self.pulls[fits] + trend


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """Its first fit learned from every heat, and any others are the members'."""

    processes: list[_Process]  # none, if no property varies
    members: int
    properties: int

    @classmethod
    def of(
        cls,
        encoded: EncodedTable,
        design: ProcessDesign,
        *,
        with_members: bool,
        steps: int,
        most_points: int,
        seed: int,
    ) -> Self:
        random, known = np.random.default_rng(seed), encoded.targets.isfinite().numpy()
        bags = np.vstack([np.ones(len(known), dtype=bool), *(encoded.bags if with_members else ())])
        processes = []
        for properties in _measured_together(known):
            order = by_shuffled_heat(encoded.table.heats, random)
            rows = np.sort(order[known[order][:, properties].any(axis=1)][:most_points])
            processes.append(
                _fitted(encoded, design, properties, rows, bags[:, rows], steps, random)
            )
        return cls(processes, len(encoded.bags), known.shape[1])

    def write(self, views: Views) -> Said:
        if not self.processes:
            return Said(zeros := self._zeros(views), zeros + np.zeros((self.members, 1, 1)))
        fits = np.minimum(np.arange(self.members) + 1, len(self.processes[0].pulls) - 1)
        return Said(*(total(each.said(views, at) for each in self.processes) for at in (0, fits)))

    def thinness(self, views: Views) -> Tensor:
        """(rows, properties): from 0 on a training sample to 1 where none has any bearing."""
        nearest = [
            views.once(each.likeness).along("ReduceMax", [1]) @ (-1.0 * each.properties[None])
            for each in self.processes
        ]
        return total(nearest or [self._zeros(views)]) + np.ones(self.properties)

    def _zeros(self, views: Views) -> Tensor:
        return views["soft"].take([0], axis=1) * np.zeros(self.properties)


def _measured_together(known: Mask) -> list[Mask]:
    """Groups of properties, from (samples, properties). One with no result is in none."""
    counts, groups = known.sum(axis=0), list[Mask]()
    for at in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        for group in groups:
            common = known[:, group].all(axis=1) & known[:, at]
            if common.sum() >= _SAME_SAMPLES * counts[group].max():
                group[at] = True
                break
        else:
            groups.append(np.arange(len(counts)) == at)
    return groups


def _fitted(
    encoded: EncodedTable,
    design: ProcessDesign,
    properties: Mask,
    rows: Integers,
    bags: Mask,
    steps: int,
    random: np.random.Generator,
) -> _Process:
    ranked, results = expanded(encoded.compact[rows], design.view), encoded.targets[rows]
    own = torch.from_numpy(properties)
    samples = Samples(ranked, encoded.table.heats[rows], results[:, own])
    complete = np.flatnonzero(samples.results.isfinite().all(1))
    steps = steps if len(complete) else 0
    kernel = search_kernel(samples.take(complete), steps, design.penalty, random)
    pulls = torch.zeros(len(bags), *results.shape)
    pulls[:, :, own] = _pulls(kernel.covariance(samples), samples.results, bags)
    slopes = ranked[:, 0].double().T @ pulls.double() * kernel.slopes[:, None] ** 2
    arrays = ranked.flatten(1), kernel.relevance, pulls * kernel.signal, slopes
    offsets = pulls.double().sum(1, keepdim=True).numpy()
    points, relevance, weights, linear = (array.double().numpy() for array in arrays)
    return _Process(design.view, properties, points, relevance, weights, linear, offsets)


def _pulls(covariance: torch.Tensor, results: torch.Tensor, bags: Mask) -> torch.Tensor:
    """(fits, points, properties); 0 for a result that a fit did not learn from."""
    pulls = torch.zeros(len(bags), *results.shape)
    covariance.diagonal().add_(_distrust(covariance, results))
    for fit, bag in enumerate(bags):
        stop_if_abandoned()
        if bag.any():
            kept = torch.from_numpy(np.flatnonzero(bag))
            own = covariance if bag.all() else covariance[kept].index_select(1, kept)
            pulls[fit, kept] = _solved(
                partial(torch.cholesky_solve, input2=factorised(own)), results[kept]
            )
    return pulls


def _solved(
    by_precision: Callable[[torch.Tensor], torch.Tensor], results: torch.Tensor
) -> torch.Tensor:
    """Each property's pulls as if its missing results' samples were not there. A missing result
    takes the value that the others expect, and so pulls nothing."""
    missing = results.isnan()
    gaps = missing.any(1).nonzero()[:, 0]
    units = (torch.arange(len(results))[:, None] == gaps).float()
    filled = results.nan_to_num()
    solved = by_precision(torch.cat([filled, units], 1))
    pulls, columns = torch.split(solved, [results.shape[1], len(gaps)], 1)
    for own, values, lacks in zip(pulls.T, filled.T, missing.T, strict=True):
        if not lacks.any():
            continue
        reach = columns[:, lacks[gaps]]
        excess = partial(torch.cholesky_solve, input2=factorised(reach[lacks]))
        # Zeros in the gaps pull so hard that float32 cannot take it back. So solve again with
        # the gaps filled, and take back only the little that is left.
        values[lacks] -= excess(own[lacks, None])[:, 0]
        own[:] = by_precision(values[:, None])[:, 0]
        own -= reach @ excess(own[lacks, None])[:, 0]
    return pulls.masked_fill(missing, 0)


def _distrust(covariance: torch.Tensor, results: torch.Tensor) -> torch.Tensor:
    """More scatter for results that the others do not bear out: one step towards Student's t."""
    precision = torch.cholesky_inverse(factorised(covariance))
    surprise = _solved(precision.matmul, results).square() / precision.diagonal()[:, None]
    surprise.masked_fill_(results.isnan(), torch.nan)
    surprise /= surprise.nanmedian(0).values.clamp(min=1e-6) / _MEDIAN_CHI_SQUARED
    extra = (surprise.nanmean(1) - 1).clamp(0, 1e3) / (_TAIL_FREEDOM + 1)
    return extra / precision.diagonal()
