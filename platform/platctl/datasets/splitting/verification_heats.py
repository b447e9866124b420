"""Which samples belong together, and which heats are held out."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, days, equal_rows
from platctl.datasets.request import Request
from platctl.datasets.selection.identifiers import not_settings
from platctl.datasets.table import Table
from platctl.errors import Code, PlatctlError
from platctl.numerics.arrays import Integers, Mask
from platctl.numerics.by_heat import shuffled
from platctl.numerics.grades_and_time.periods import are_dated
from platctl.plant.quantities import Step

LEAST_HEATS = 5
FOLDS = 5
# A round learns from about so many samples at the most, but keeps so many heats of each grade.
_MOST_TO_LEARN, _HEATS_OF_EACH_GRADE = 40_000, 100


def group_samples(matrix: Matrix, usable: Mask, leaks: Collection[str] = ()) -> tuple[Matrix, str]:
    """Add `heat_group` and `replicate_group` to the samples, and name the grouping.

    Samples of one heat share their chemistry, so a split must keep them on one side. Where no heat
    is named, equal composition stands for it; failing that, equal inputs. Groups are numbered by
    name and content, so that the order of loading decides no split.
    """
    heat = matrix.samples["heat"]
    skipped = {*not_settings(matrix), *leaks}
    settings = sorted((q for q in matrix.recorded() if q.name not in skipped), key=lambda q: q.name)
    elements = [matrix.inputs[q.name] for q in settings if q.step == Step.COMPOSITION]
    blank = pl.repeat(0, len(heat), eager=True)
    same_inputs = equal_rows([blank, *(matrix.inputs[quantity.name] for quantity in settings)])
    unnamed = heat.is_null().to_numpy()
    stand_in, kind = equal_rows([blank, *elements]), "equal composition"
    if len(np.unique(stand_in[usable])) < LEAST_HEATS:
        stand_in, kind = same_inputs, "equal inputs"
    # Shorter names first, so that H9 comes before H10.
    groups = equal_rows([heat.str.len_chars(), heat, pl.Series(np.where(unnamed, stand_in, 0))])
    if not (unnamed & usable).any():
        kind = "heat"
    elif (~unnamed & usable).any():
        kind = f"heat, else {kind}"
        groups = _join_named(groups, stand_in, unnamed)
    replicates = equal_rows([pl.Series(groups), pl.Series(same_inputs)])
    columns = pl.Series("heat_group", groups), pl.Series("replicate_group", replicates)
    return matrix.with_samples(*columns), kind


def _join_named(groups: Integers, stand_in: Integers, unnamed: Mask) -> Integers:
    """Put a row that names no heat with the named heat that it equals, if there is one."""
    named = dict(sorted(zip(stand_in[~unnamed].tolist(), groups[~unnamed].tolist(), strict=True)))
    joined = groups.copy()
    joined[unnamed] = [named.get(stand_in[row], groups[row]) for row in np.flatnonzero(unnamed)]
    return joined


def check_heats(samples: pl.DataFrame, usable: Mask) -> None:
    heats = samples["heat_group"].filter(usable).n_unique()
    if heats < LEAST_HEATS:
        raise PlatctlError(
            f"Too few samples to train on: {usable.sum()} usable of {len(samples)}, from"
            f" {heats} heats, and {LEAST_HEATS} heats are the least.",
            "Load more, or widen the filters; `platctl.store_status()` shows what is missing.",
            code=Code.NOT_ENOUGH_DATA,
        )


def verification_mask(
    samples: pl.DataFrame, usable: Mask, request: Request
) -> tuple[Mask, Request]:
    """The samples of the heats that are held out, and the request with its split settled."""
    groups = samples["heat_group"].to_numpy()
    heats = np.unique(groups[usable])
    count = max(1, round(request.verification * len(heats))) if request.verification else 0
    count = min(count, len(heats) - LEAST_HEATS + 1)
    if request.split == "time":
        _check_times(samples.filter(usable))
    elif request.split == "auto":
        by_time = count and are_dated(days(samples["time"])[usable], groups[usable])
        request = replace(request, split="time" if by_time else "random")
    if request.split == "time":
        times = samples.filter(usable).group_by("heat_group").agg(pl.col("time").min())
        held_out = times.sort("time", "heat_group")["heat_group"].tail(count).to_numpy()
    else:
        held_out = np.random.default_rng(request.seed).permutation(heats)[:count]
    return np.isin(groups, held_out) & usable, request


def fold_numbers(table: Table, seed: int) -> Integers:
    """Each sample's round of cross-validation. Blocks of time take turns, so that every round
    tests an early and a late one."""
    if are_dated(table.times, table.heats):
        return (table.blocks + seed) % FOLDS
    return shuffled(table.heats, np.random.default_rng([seed, 1])) % FOLDS


def learning_rows(table: Table, among: Mask, seed: int) -> Integers:
    """The rows that a round learns from: all of these samples, or of very many some whole heats.

    The round then errs a little more than one with all would, and its intervals are on the safe
    side. A rare grade, and a property that is seldom measured, lose no heat.
    """
    if among.sum() <= _MOST_TO_LEARN:
        return table.rows[among]
    heat = shuffled(table.heats[among], np.random.default_rng([seed, 2]))
    kept = np.bincount(heat).cumsum() <= _MOST_TO_LEARN
    kept[0], grade = True, np.unique(table.grades[among], return_inverse=True)[1]
    for known in ~np.isnan(table.at_face_value[among]).T:
        grades, heats = np.divmod(np.unique(grade[known] * len(kept) + heat[known]), len(kept))
        kept[heats[np.arange(len(heats)) - grades.searchsorted(grades) < _HEATS_OF_EACH_GRADE]] = (
            True
        )
    return table.rows[among][kept[heat]]


def _check_times(samples: pl.DataFrame) -> None:
    times = samples.group_by("heat_group").agg(pl.col("time").min())
    if not times["time"].count():
        raise PlatctlError(
            "`split='time'` needs times, and no sample has one.",
            "Use `split='random'`, or load the times with `time=` or a mapping's `time`.",
            code=Code.NOT_ENOUGH_DATA,
            argument="split",
            candidates=["random"],
        )
    if missing := times["time"].null_count():
        raise PlatctlError(
            f"`split='time'` needs each heat's time, and {missing} of {len(times)} have none.",
            "Load the times with `time=` or a mapping's `time`, or pass those heats over with"
            " `since=`.",
            code=Code.NOT_ENOUGH_DATA,
            argument="split",
        )
    if times["time"].n_unique() == 1:
        raise PlatctlError(
            "`split='time'` finds one time for all heats.",
            "Use `split='random'`.",
            code=Code.NOT_ENOUGH_DATA,
            argument="split",
            candidates=["random"],
        )
