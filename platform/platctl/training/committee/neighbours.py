"""The part that averages the results of the most similar past samples.

Like a forest of trees, it follows local detail and never leaves the range of past results. Unlike
one, its weights fall off smoothly, so its curves have no steps.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch.nn import functional

from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.side_by_side import stop_if_abandoned
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.gaussian_kernel import Samples, by_shuffled_heat
from platctl.training.committee.part import Said, Views, distances
from platctl.training.committee.views import expanded

_ASKED, _CANDIDATES = 128, 1024  # samples in each step
_RATE = 0.07
_DROPOUT = 0.3
_FIRST_SHARPNESS = 20.0
_CUSP = 0.01
_NEXT_TO_NOTHING = 1e-25  # where no neighbour has a property, the part gives the median


@dataclass(frozen=True, eq=False)
class Neighbours:
    points: Floats  # (points, 2 × columns) the samples' `ranked` view
    relevance: Floats  # (2 × columns,)
    results: Floats  # (points, properties), or NaN
    bags: Floats  # (members, points, 1)

    @classmethod
    def of(cls, encoded: EncodedTable, *, steps: int, most_points: int, seed: int) -> Self:
        rows = _points(encoded, most_points, np.random.default_rng(seed))
        ranked, results = expanded(encoded.compact[rows], "ranked"), encoded.targets[rows]
        samples = Samples(ranked, encoded.table.heats[rows], results)
        relevance = _relevance(samples, encoded.between_heats * _DROPOUT, steps, seed)
        bags = encoded.bags[:, rows, None].astype(float)
        return cls(ranked.flatten(1).double().numpy(), relevance, results.numpy(), bags)

    def write(self, views: Views) -> Said:
        apart = distances(views["ranked"], self.points, self.relevance, _CUSP)
        shares = apart.apply("Neg").apply("Softmax")
        known, results = np.isfinite(self.results), np.nan_to_num(self.results)
        value, members = (
            shares @ (results * among) / (shares @ (known * among) + _NEXT_TO_NOTHING)
            for among in (1.0, self.bags)
        )
        return Said(value, members)


def _points(encoded: EncodedTable, most: int, random: np.random.Generator) -> Integers:
    """Random whole heats, beginning with those that have the scarcest properties."""
    order = by_shuffled_heat(encoded.table.heats, random)
    known = encoded.targets.isfinite().numpy()[order]
    turn = np.where(known, known.cumsum(axis=0), np.inf).min(axis=1)
    return np.sort(order[np.argsort(turn, kind="stable")[:most]])


def _relevance(samples: Samples, hidden: torch.Tensor, steps: int, seed: int) -> Floats:
    """Each step predicts some samples from those of other heats, with the share `hidden` of each
    column left out, and learns from the errors how much each term should count."""
    random, (count, _, columns) = torch.Generator().manual_seed(seed), samples.ranked.shape
    # Logarithms of a term's weight in a squared distance.
    of_term = torch.full((2, columns), math.log(_FIRST_SHARPNESS / 2 / columns), requires_grad=True)
    of_column = torch.zeros(columns, requires_grad=True)
    optimizer = torch.optim.Adam([of_term, of_column], betas=(0.9, 0.99))
    points, heats = samples.ranked.flatten(1), torch.from_numpy(samples.heats)
    known, results = samples.results.isfinite().float(), samples.results.nan_to_num()
    answers, right = torch.cat([results, known], 1), torch.cat([points * points, -2 * points], 1)
    usual_errors = torch.full((results.shape[1],), 0.3)
    for step in range(steps):
        stop_if_abandoned()
        optimizer.param_groups[0]["lr"] = _RATE * min(1, 2 * (1 - step / steps))
        asked = torch.randint(count, (_ASKED,), generator=random)
        others = torch.randperm(count, generator=random)[:_CANDIDATES]
        kept = (torch.rand(_ASKED, 1, columns, generator=random) > hidden) / (1 - hidden)
        weights = ((of_term + of_column).exp() * kept).flatten(1)
        weighted = weights * points[asked]
        own = (weighted * points[asked]).sum(1, keepdim=True) + _CUSP
        squared = torch.addmm(own, torch.cat([weights, weighted], 1), right[others].T)
        apart = (
            squared.clamp(min=_CUSP).sqrt().masked_fill(heats[asked, None] == heats[others], 1e4)
        )
        sums, counts = ((-apart).softmax(1) @ answers[others]).chunk(2, dim=1)
        errors = (sums / (counts + 1e-6) - results[asked]) * known[asked]
        present = known[asked].sum(0).clamp(min=1)
        usual_errors.lerp_(errors.detach().abs().sum(0) / present, 0.1)
        scaled = errors / (usual_errors + 0.003)
        losses = functional.huber_loss(scaled, torch.zeros_like(scaled), "none", delta=0.5)
        optimizer.zero_grad()
        torch.autograd.backward((losses.sum(0) / present).sum())
        optimizer.step()
    return ((of_term + of_column) / 2).detach().exp().flatten().double().numpy()
