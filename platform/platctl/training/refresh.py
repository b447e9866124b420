"""A trained model with its level and intervals brought up to date. Its inputs' effects stay."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from platctl.analysis.evaluation.error_tests import LEAST_HEATS, Errors, ErrorTests, places
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_means, numbered
from platctl.numerics.grades_and_time.periods import heat_times
from platctl.numerics.threads import one_blas_thread
from platctl.registry.model import Model
from platctl.registry.offsets import DOUBT_PER_VARIANCE, History, Level
from platctl.registry.predictor import Predictor
from platctl.training.level import follow
from platctl.training.onnx.outputs import with_level

# The chance of a false step, where all newer heats lean, and where the likeliest of them do.
_FALSE_STEP, _FALSE_LATE_STEP = 0.02, 0.003
# The scatter of so many of the newest heats is today's.
_MOST_RECENT = 200
_ROUNDS_FOR_BOUNDS = 3
_BY_CHANCE = 2.0  # standard errors
_WILD = 6.0  # times the median error


def refreshed(trained: Predictor, learned: Table, newer: Table) -> Model:
    """`trained` has a level, and `learned` its heats. Those of `newer` are dated, and have other
    codes."""
    newer, latest = replace(newer, edges=learned.edges), trained
    # What lies behind a bound depends on the level, which is still to be found.
    for _ in range(_ROUNDS_FOR_BOUNDS * newer.hides_results):
        latest = Predictor(_refreshed(trained, learned, latest.completed(newer)))
    return _refreshed(trained, learned, latest.completed(newer))


def _refreshed(trained: Predictor, learned: Table, newer: Table) -> Model:
    model = trained.model
    assert model.level and model.history
    standing, (path, doubt) = trained.standing_in(newer), model.level.at(newer.times)
    without_level = replace(standing, shift=standing.shift - path, doubt=standing.doubt - doubt)
    found, old = trained.predict(newer.x, standing=without_level), len(model.history.times)
    heats, errors = np.r_[model.calibration.heats, newer.heats], newer.y - found.value
    history = History(
        np.r_[model.history.times, newer.times],
        np.vstack([model.history.errors, errors]),
        np.vstack([model.history.scale, found.scale]),
    )
    with one_blas_thread():
        steps = _Steps.of(model, learned, newer, errors - path, np.sqrt(found.scale**2 + doubt))
        steady = replace(history, errors=history.errors - steps.at(history.times))
        followed = follow(steady, heats)
    scale = np.sqrt(history.scale**2 + followed.doubt)
    residuals = (steady.errors - followed.expected) / scale
    residuals[:old] = model.calibration.residuals
    # Earlier errors would outvote a change in the scatter, so their own part is resized to it.
    own, recent = steady.errors - followed.level.at(history.times)[0], _recent(history, heats, old)
    growth = [_growth(sizes, heats, recent) for sizes in abs(own / history.scale).T]
    residuals += np.nan_to_num(own / scale) * (np.array(growth) - 1) * ~recent[:, None]
    level = steps.added_to(followed.level)
    return replace(
        model,
        graph=with_level(model.graph, level),
        level=level,
        history=history,
        calibration=replace(model.calibration, residuals=residuals.round(5), heats=heats),
    )


@dataclass(frozen=True, eq=False)
class _Steps:
    """For each property, the shift that a drift check would find, taken as a lasting step.

    Among all the errors at once, a young step can pass for a level that wanders, which would keep
    the intervals wide.
    """

    starts: Floats  # infinite without one
    sizes: Floats
    doubt: Floats

    @classmethod
    def of(cls, model: Model, learned: Table, newer: Table, errors: Floats, scale: Floats) -> Self:
        """`errors` and `scale` are those of the model's predictions for the newer samples."""
        found = cls(np.full(errors.shape[1], np.inf), *np.zeros((2, errors.shape[1])))
        for at, (missed, unit) in enumerate(zip(errors.T, scale.T, strict=True)):
            old, known = Errors.held_out(model, at, learned), ~np.isnan(missed)
            new = Errors.later(model, at, newer, missed, unit).where(known)
            if not (old.can_be_tested and len(np.unique(new.table.heats)) >= LEAST_HEATS):
                continue
            tests, times = ErrorTests(model, at, old, new), new.table.times
            start = _likeliest_start(new)
            if not tests.leans(times >= start, _FALSE_LATE_STEP):
                start = times.min()
                if not tests.leans(times >= start, _FALSE_STEP):
                    continue
            since = known & (newer.times >= start)
            usual, heats = np.median(missed[since]), newer.heats[since]
            tame = (missed - usual).clip(-_WILD * unit, _WILD * unit)[since]
            found.starts[at], found.sizes[at] = start, usual + heat_means(tame, heats).mean()
            chance = tests.chance_variance(times >= start) * np.median(unit[since]) ** 2
            found.doubt[at] = chance * DOUBT_PER_VARIANCE
        return found

    def at(self, times: Floats) -> Floats:
        return np.asarray((times[:, None] >= self.starts) * self.sizes)

    def added_to(self, level: Level) -> Level:
        sizes, doubt = self.at(level.times), (level.times[:, None] >= self.starts) * self.doubt
        steps = sizes if level.steps is None else level.steps + sizes
        return replace(level, path=level.path + sizes, doubt=level.doubt + doubt, steps=steps)


def _likeliest_start(errors: Errors) -> float:
    """The time from which on the errors lean the most."""
    place = places(errors.table)
    means = heat_means(errors.missed, place)[::-1]
    means = means.clip(*np.quantile(means, [0.05, 0.95]))  # a wild result is no step
    leaning = means.cumsum() ** 2 / np.arange(1, len(means) + 1)
    heats = LEAST_HEATS + leaning[LEAST_HEATS - 1 :].argmax()
    return float(heat_times(errors.table.times, place)[-heats])


def _recent(history: History, heats: Integers, old: int) -> Mask:
    times = heat_times(history.times[old:], heats[old:])
    age = np.argsort(np.argsort(-times, kind="stable"))[numbered(heats[old:])]
    return np.concatenate([np.zeros(old, dtype=bool), age < _MOST_RECENT])


def _growth(sizes: Floats, heats: Integers, recent: Mask) -> float:
    """The recent errors as a multiple of the others, pulled to 1 as far as chance explains it."""
    known = ~np.isnan(sizes)
    if not known.any() or not (usual := np.median(sizes[known])):
        return 1.0
    new, old = (
        heat_means(np.minimum(sizes[part], _WILD * max(np.median(sizes[part]), usual)), heats[part])
        if part.any()
        else np.zeros(0)
        for part in (known & recent, known & ~recent)
    )
    if min(len(new), len(old)) < LEAST_HEATS or not new.any() or not old.any():
        return 1.0
    change = np.log(new.mean() / old.mean())
    chance = _BY_CHANCE**2 * sum(part.var() / part.mean() ** 2 / len(part) for part in (new, old))
    return float(np.exp(change - chance / change)) if change**2 > chance else 1.0
