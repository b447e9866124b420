"""Predictions with their intervals and their chances of passing."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from itertools import chain, compress
from typing import Self

import numpy as np
import polars as pl

from platctl.analysis.forecast.comparable_heats import DRAWS, Past
from platctl.analysis.forecast.constant_inputs import Names, no_names
from platctl.analysis.forecast.pass_chance import Scatter, in_slices
from platctl.analysis.plant_words import PlantWords
from platctl.datasets.matrix import encode, fill_blanks
from platctl.datasets.screening.missing_codes import is_code
from platctl.datasets.table import Table, Variable, ranges_of, subset
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.side_by_side import side_by_side
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.registry.offsets import Standing
from platctl.registry.predictor import Predictor
from platctl.registry.uncertainty.intervals import interval, physical_limits

_ROWS_AT_ONCE, _ROWS_IN_A_QUANTILE = 256, 4
_ROWS_WORTH_THREADS = 16
_FEW_DRAWS = 8
_SLIGHT_MOVE = 0.2  # of the model's error


def model_inputs(inputs: tuple[Variable, ...], values: pl.DataFrame, rows: int) -> Floats:
    """(rows, inputs), NaN for a blank, an unseen text, or a sensor's code for "not measured"."""
    x = encode(values, inputs, rows)
    low, high = ranges_of(inputs)
    return np.where(is_code(x, low, high), np.nan, x)


def unseen_texts(inputs: tuple[Variable, ...], values: pl.DataFrame, x: Floats) -> Mask:
    unseen = np.zeros(x.shape, dtype=bool)
    for column, variable in enumerate(inputs):
        if variable.levels and variable.name in values.schema:
            given = values[variable.name].is_not_null().to_numpy()
            unseen[:, column] = np.isnan(x[:, column]) & given
    return unseen


@dataclass(frozen=True, eq=False)
class Forecast:
    x: Floats  # (rows, inputs), NaN where an input was drawn
    value: Floats  # (rows, properties)
    low: Floats
    high: Floats
    bounds: Floats  # (rows, properties, 2)
    chances: Floats  # (rows, properties), NaN without a limit or with too few heats
    chance: Floats  # (rows,) of meeting all limits in one test
    causes: Mask  # (rows, inputs): those that make a row an extrapolation
    departures: Names  # what makes it one beside the inputs

    @classmethod
    def joined(cls, parts: Sequence["Forecast"]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def spanning(self, others: "Forecast", rows: Integers) -> "Forecast":
        """Each of the others widens one of these rows: outer bounds, and the least chances."""
        wider = self.take(np.arange(len(self.x)))
        for name in ("low", "chances", "chance"):
            np.fmin.at(getattr(wider, name), rows, getattr(others, name))
        for name in ("high", "causes"):
            np.maximum.at(getattr(wider, name), rows, getattr(others, name))
        np.bitwise_or.at(wider.departures, rows, others.departures)
        return wider

    def extrapolation(self) -> Mask:
        return np.asarray(self.causes.any(axis=1) | self.departures.astype(bool))

    def extrapolated(self, inputs: tuple[Variable, ...]) -> pl.Series:
        """For each row, the names of all that makes it an extrapolation."""
        texts = marked_names(inputs, self.causes).to_list()
        for row in np.flatnonzero(self.departures.astype(bool)):
            texts[row] = ", ".join(filter(None, (*sorted(self.departures[row]), texts[row])))
        return pl.Series(texts, dtype=pl.String)

    def limited(self) -> Mask:
        """(properties,): those for which any row has a limit."""
        return np.asarray(np.isfinite(self.bounds).any(axis=(0, 2)))

    def take(self, rows: Integers | list[int]) -> "Forecast":
        return Forecast(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Typical:
    """A grade's typical heat, and its prediction."""

    x: Floats  # (inputs,)
    value: Floats  # (properties,)
    scale: Floats
    sample_id: int | None  # where a real sample stands in for the medians
    origin: str  # a sentence on what it is


class Forecaster:
    """A model together with the heats that it learned from."""

    def __init__(self, predictor: Predictor, past: Past) -> None:
        self.predictor, self.model, self.past = predictor, predictor.model, past
        self.scatter = Scatter.of(self.model.calibration, past.table.y, self.model.tails)
        self.words = PlantWords.of(past.keys)
        self._bare = predictor.bare().unchecked()
        self.typical = lru_cache(1024)(self._typical)

    def _typical(self, grade: str | None) -> Typical:
        peers, unit = self.past.peers(grade), self.words.steel
        x, row = peers.typical(self.predictor)
        found = self.predictor.predict(x[None], standing=self.standing(x[None], [grade]))
        among = f"{len(peers.x)} training {unit}s" + (f" of {peers.grade}" if peers.grade else "")
        among += " (one of each group)" * (unit != "heat")
        key, origin = None, f"The typical {unit} has the medians of {among}."
        if row is not None:
            heat, key = self.past.keys["heat", "sample_id"].row(row)
            origin = (
                f"No {unit} was like the medians of {among}, so the typical {unit} is the nearest"
                f" real one: {heat or f'sample_id {key}'}."
            )
        return Typical(x, found.value[0], found.scale[0], key, origin)

    def standing(
        self, x: Floats, grades: Sequence[str | None], times: Floats | None = None
    ) -> Standing:
        """`Predictor.standing` for rows with blanks, which are drawn where a grade is guessed."""
        guessed = np.array([not grade and bool(self.model.grades) for grade in grades], dtype=bool)
        return self.predictor.standing(self._few_draws(x, grades, guessed), grades, times)

    def unseen(self, table: Table) -> Floats:
        """(3, samples, properties): the errors, local scale and doubt of `Predictor.unseen`, for
        samples with blanks. A sample that lacks none counts as one draw."""
        grades = [grade or None for grade in table.grades.tolist()]
        standing, found = self.standing(table.x, grades, table.times), np.zeros((3, *table.y.shape))
        blank = np.asarray(np.isnan(table.x).any(axis=1))
        for rows in filter(len, (np.flatnonzero(blank), np.flatnonzero(~blank))):
            drawn = self._few_draws(table.x[rows], [grades[row] for row in rows], blank[rows])
            each = rows.repeat(drawn.shape[1])
            scenarios = replace(subset(table, each), x=drawn.reshape(len(each), -1))
            seen = self.predictor.unseen(scenarios, standing.take(each))
            parts = np.array([seen.errors, seen.local, seen.doubt])
            found[:, rows] = parts.reshape(3, *drawn.shape[:2], -1).mean(axis=2)
        return found

    def _few_draws(self, x: Floats, grades: Sequence[str | None], wanted: Mask) -> Floats:
        """(rows, draws, inputs). The blanks of the `wanted` rows are drawn, and others filled."""
        filled = fill_blanks(x, self.model.inputs)[0][:, None]
        if len(unsure := np.flatnonzero(np.isnan(x).any(axis=1) & wanted)):
            filled = filled.repeat(_FEW_DRAWS, axis=1)
            for rows in _alike(x[unsure], [grades[row] for row in unsure.tolist()]):
                drawn = self.past.peers(grades[int(unsure[rows[0]])] or None).draws(x[unsure[rows]])
                filled[unsure[rows]] = drawn[:, :: DRAWS // _FEW_DRAWS]
        return filled

    def forecast(
        self,
        x: Floats,
        grades: Sequence[str | None],
        bounds: Floats,
        level: float = 0.9,
        progress: Progress = silent,
        standing: Standing | None = None,
        rivals: Integers | None = None,
    ) -> Forecast:
        """A row's figures depend on that row alone. By default the rows are undated.

        Rows may share a number in `rivals`, if only the first of least chance among them will be
        used. The others may then lack their intervals and causes.
        """
        standing = standing or self.standing(x, grades)
        twins = _first_twins(x, grades, bounds, standing, rivals)
        distinct = np.flatnonzero(twins == np.arange(len(x)))

        def worked_out(rows: Integers, _: object) -> list[tuple[Integers, Forecast]]:
            found, grade = [], grades[rows[0]]
            for some, drawn in self._scenarios(x[rows], grade):
                at = rows[some]
                asked = x[at], grade, standing.take(at), drawn, bounds[at], level, None
                found.append((at, self.summary(*asked, None if rivals is None else rivals[at])))
            return found

        alike = _alike(x[distinct], [grades[row] for row in distinct.tolist()])
        batches = [distinct[rows] for rows in alike]
        with one_blas_thread():  # idle threads of NumPy's would slow the model's own
            if len(distinct) > _ROWS_WORTH_THREADS:
                done = side_by_side(worked_out, batches, "Predicting", progress)
            else:
                progress("Predicting", 0, 1)
                done = [worked_out(rows, progress) for rows in batches]
        order, parts = zip(*chain.from_iterable(done), strict=True)
        places = np.argsort(np.concatenate(order))[distinct.searchsorted(twins)]
        return Forecast.joined(parts).take(places)

    def _scenarios(self, x: Floats, grade: str | None) -> Iterator[tuple[Integers, Floats]]:
        """Some rows at a time, with their (rows, draws, inputs). All lack the same inputs.

        A row gets one draw if it lacks none, and a few if its blanks hardly move the prediction.
        """
        if not np.isnan(x).any():
            yield np.arange(len(x)), x[:, None]
            return
        drawn = self.past.peers(grade).draws(x)
        few = drawn[:, :: DRAWS // _FEW_DRAWS]
        trial, shape = self._bare.predict(few.reshape(-1, x.shape[1])), (*few.shape[:2], -1)
        moves = trial.value.reshape(shape).std(axis=1) / trial.scale.reshape(shape).mean(axis=1)
        slight = moves.max(axis=1) < _SLIGHT_MOVE
        for rows, draws in ((np.flatnonzero(slight), few), (np.flatnonzero(~slight), drawn)):
            if len(rows):
                yield rows, draws[rows]

    def summary(
        self,
        x: Floats,
        grade: str | None,
        standing: Standing,
        drawn: Floats,
        bounds: Floats,
        level: float = 0.9,
        doubt: Floats | None = None,
        rivals: Integers | None = None,
    ) -> Forecast:
        """The forecast over each row's scenarios. `doubt` (rows, properties) widens the errors.

        `rivals` are those of `forecast`.
        """
        draws, inputs = drawn.shape[1:]
        found = self.predictor.unchecked().predict(
            drawn.reshape(-1, inputs), level, standing.repeated(draws)
        )
        values, scale, low, high = (
            part.reshape(len(x), draws, -1)
            for part in (found.value, found.scale, found.low, found.high)
        )
        if doubt is not None:
            scale = scale * doubt[:, None]
        value, low, high = values.mean(axis=1), low[:, 0], high[:, 0]
        chances, chance = np.full(value.shape, np.nan), np.full(len(x), np.nan)
        if np.isfinite(bounds).any():
            chances, chance = self.scatter.chances_over(values, scale, drawn, bounds)
        shown = np.full(len(x), True) if rivals is None else _least_likely(chance, rivals)
        values, scale, drawn = values[shown], scale[shown], drawn[shown]
        causes, each = np.zeros(x.shape, bool), self.predictor.causes(drawn.reshape(-1, inputs))
        causes[shown] = _usual_causes(each.reshape(drawn.shape))
        # The properties whose interval is taken from the tests.
        heats, wider = self.scatter.heats, sorted({tail.output for tail in self.model.tails})
        if draws > 1 or doubt is not None:
            wider = list(range(len(self.model.properties)))
        if draws > _FEW_DRAWS:
            heats = heats.clip(max=min(len(self.past.peers(grade).x), draws))
        if wider:
            ends = self._interval(values, scale, drawn, level, heats)
            cells = np.flatnonzero(shown)[:, None], np.array(wider)
            low[cells], high[cells] = (end[:, wider] for end in ends)
        low[~shown] = high[~shown] = np.nan
        return Forecast(x, value, low, high, bounds, chances, chance, causes, no_names(len(x)))

    def _interval(
        self, values: Floats, scale: Floats, drawn: Floats, level: float, heats: Integers
    ) -> tuple[Floats, Floats]:
        """Wider for resting on few heats, and never narrower than if every input were known."""
        shares = np.minimum(level * (1 + 1 / np.maximum(heats, 1)), 1)
        value, widths = values.mean(axis=1), []
        for some in in_slices(len(value), _ROWS_IN_A_QUANTILE):
            tests = self.scatter.tests(values[some], scale[some], drawn[some])
            sizes = np.abs(np.subtract(tests, value[some, :, None], out=tests), out=tests)
            widths.append([_quantile(sizes[:, at], q) for at, q in enumerate(shares)])
        least = scale.mean(axis=1) * self.predictor.half_widths(level)
        limits = physical_limits(self.model.properties)
        return interval(value, np.maximum(np.hstack(widths).T, least), limits)


def _quantile(rows: Floats, share: float) -> Floats:
    """As NumPy's of each row, with one search for its four. It reorders the rows."""
    below, beyond = divmod(share * (rows.shape[1] - 1), 1)
    rows.partition(at := int(below))
    above = rows[:, min(at + 1, rows.shape[1] - 1) :].min(axis=1)
    return np.asarray(rows[:, at] + beyond * (above - rows[:, at]))


def _first_twins(
    x: Floats,
    grades: Sequence[str | None],
    bounds: Floats,
    standing: Standing,
    rivals: Integers | None,
) -> Integers:
    """For a row with blanks, the first that is the same in all that counts, and else itself.

    Until a heat's billets have values of their own, they are all one question.
    """
    twins, first = np.arange(len(x)), dict[Hashable, int]()
    for row in np.flatnonzero(np.isnan(x).any(axis=1)).tolist():
        figures = x, bounds, standing.shift, standing.stretch, standing.doubt
        labels = (each[row] for each in (grades, standing.own, rivals) if each is not None)
        twins[row] = first.setdefault((*(each[row].tobytes() for each in figures), *labels), row)
    return twins


def _least_likely(chance: Floats, rivals: Integers) -> Mask:
    """The first row of least chance among each set of rivals. No chance counts as a sure one."""
    order = np.argsort(np.nan_to_num(chance, nan=1.0), kind="stable")
    return np.isin(np.arange(len(order)), order[np.unique(rivals[order], return_index=True)[1]])


def _alike(x: Floats, grades: Sequence[str | None]) -> Iterator[list[int]]:
    """Rows in batches that lack the same inputs, and are of one grade if they lack any."""
    groups = defaultdict(list)
    for row, (blank, grade) in enumerate(zip(np.isnan(x), grades, strict=True)):
        groups[(blank.tobytes(), grade) if blank.any() else None].append(row)
    for rows in groups.values():
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            yield rows[start : start + _ROWS_AT_ONCE]


def _usual_causes(causes: Mask) -> Mask:
    """(rows, inputs) from (rows, draws, inputs). A row is an extrapolation if most draws are."""
    often = causes.mean(axis=1)
    mostly = causes.any(axis=2).mean(axis=1, keepdims=True) > 0.5
    usual: Mask = mostly & (often >= often.max(axis=1, keepdims=True) / 2)
    return usual


def marked_names(inputs: tuple[Variable, ...], marked: Mask) -> pl.Series:
    """For each row, the names of its marked inputs."""
    names = [variable.name for variable in inputs]
    texts: list[str | None] = [None] * len(marked)
    for row in np.flatnonzero(marked.any(axis=1)):
        texts[row] = ", ".join(compress(names, marked[row].tolist()))
    return pl.Series(texts, dtype=pl.String)
