"""How much accuracy on unseen heats is lost when an input takes another heat's values."""

import numpy as np
import polars as pl

from platctl.analysis.influence.effects import LEVEL, SUPPORT_LEVEL, Effect, directions, rise
from platctl.analysis.influence.model_with_data import ModelWithData, unseen_mean
from platctl.analysis.influence.verdicts import ranked
from platctl.datasets.table import Table, stacked, subset
from platctl.errors import Code, PlatctlError
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import numbered
from platctl.progress import Progress, silent

_LEAST_HEATS = 5
_RESAMPLES = 2000
_MOST_SHUFFLES = 20


def observed(
    fitted: ModelWithData, rows: int, seed: int, progress: Progress = silent
) -> pl.DataFrame:
    """The ranked rises in mean absolute error, from about `rows` predictions for each input.

    Tight partners are shuffled as one, and each of them is given the group's loss.
    """
    random = np.random.default_rng(seed)
    table = _unseen_samples(fitted, rows, random)
    heats = numbered(table.heats)
    shuffles = min(max(rows // len(heats), 1), _MOST_SHUFFLES)
    donors = np.concatenate([_donors(heats, random) for _ in range(shuffles)])
    takers = np.tile(np.arange(len(heats)), shuffles)
    unseen = fitted.model.out_of_bag(table.heats)
    before = unseen_mean(fitted.predictor.members(table.x), unseen)[takers]
    start, measured = table.x[takers], (table.y - fitted.shifts(table))[takers]
    stretches = numbered(table.stretches)
    count = stretches.max() + 1
    draws = random.multinomial(count, np.full(count, 1 / count), _RESAMPLES).astype(float)

    effects: dict[int, Effect] = {}
    groups: Mask = np.unique(fitted.ties.tight, axis=0)
    for done, group in enumerate(groups):
        progress("Shuffling each input", done, len(groups))
        end = np.where(group, table.x[donors], start)
        after = unseen_mean(fitted.predictor.members(end), unseen[:, takers])
        losses = abs(after - measured) - abs(before - measured)
        value, low, high, least = np.maximum(_resampled(losses, stretches[takers], draws), 0)
        for column in np.flatnonzero(group).tolist():
            variable = table.inputs[column]
            moves = variable, start[:, column], end[:, column], after - before
            effects[column] = Effect(value, low, high, rise(*moves), least > 0, directions(*moves))
    return ranked(fitted, [effects[column] for column in sorted(effects)])


def _unseen_samples(fitted: ModelWithData, most: int, random: np.random.Generator) -> Table:
    """The samples of heats that some member did not learn from: whole heats, about `most` rows."""
    table = stacked(fitted.training, fitted.verification)
    unseen = fitted.model.out_of_bag(table.heats).any(axis=0)
    heats = random.permutation(np.unique(table.heats[unseen]))
    if len(heats) < _LEAST_HEATS:
        raise PlatctlError(
            f"`method='observed'` needs {_LEAST_HEATS} heats that the model did not learn from,"
            f" and there are {len(heats)}.",
            "Train with a larger `verification=`, or use another method.",
            code=Code.NOT_ENOUGH_DATA,
            argument="method",
            candidates=["swing", "sobol"],
        )
    wanted = max(len(heats) * most // int(unseen.sum()), 100)
    return subset(table, np.isin(table.heats, heats[:wanted]))


def _donors(heats: Integers, random: np.random.Generator) -> Integers:
    """For each sample, a sample of another heat. A heat's samples all draw on the same heat, so
    a parameter that belongs to the heat stays equal among them."""
    sizes = np.bincount(heats)
    ring = random.permutation(len(sizes))
    giver = np.roll(ring, 1)[np.argsort(ring)][heats]
    first = np.cumsum(sizes) - sizes
    return np.argsort(heats, kind="stable")[first[giver] + random.integers(sizes[giver])]


def _resampled(losses: Floats, heats: Integers, draws: Floats) -> Floats:
    """(4, properties): the mean loss, its interval, and its lower bound at the level of support.

    `draws` is (resamples, heats): how often each resample holds each heat, or run of heats.
    """
    tails = (1 - LEVEL) / 2, (1 + LEVEL) / 2, (1 - SUPPORT_LEVEL) / 2
    figures = np.full((4, losses.shape[1]), np.nan)
    for column, loss in enumerate(losses.T):
        known = ~np.isnan(loss)
        sums = np.bincount(heats[known], loss[known], draws.shape[1])
        counts = np.bincount(heats[known], minlength=draws.shape[1])
        if known.any():
            figures[0, column] = loss[known].mean()
        if np.count_nonzero(counts) >= _LEAST_HEATS:
            figures[1:, column] = np.quantile(draws @ sums / np.maximum(draws @ counts, 1), tails)
    return figures
