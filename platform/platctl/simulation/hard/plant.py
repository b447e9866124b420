"""A hard plant: the tests that it exports, and the truth behind them. One test is one heat."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain, repeat

import numpy as np
import polars as pl
from scipy.special import ndtr

from platctl.simulation.grades import PRICES, Limits, addition_lines, limit_lines
from platctl.simulation.hard import habits as sizes
from platctl.simulation.hard import truth
from platctl.simulation.hard.course import Course, campaign_spread, draw_course
from platctl.simulation.hard.habits import Habit, habits_named
from platctl.simulation.hard.inputs import INPUTS, aims_of, draw_scores, scatter_of
from platctl.simulation.truth import Column, Columns, swings_of

LATER_HEATS = 150

_FIRST_CAST, _PACE = datetime(2024, 1, 1, 6), timedelta(hours=8)
_DECIMALS = {"Rm": 0, "A": 1}
_SCENARIOS = 20_000
_TOP_FIFTH = 0.81  # standard deviations above the mean
_COURSE, _GRADES, _INPUTS, _RESULTS, _OFFSETS = range(5)


class HardPlant:
    """A simulated plant with these habits, such as "grades", "step+wander", "all" or "none".

    Its frames have heat, grade, time, the inputs, Rm and, with sulphur, A. The same seed gives
    the same heats, but for what the habits change.
    """

    def __init__(self, habits: str | Iterable[str] = (), seed: int = 0, heats: int = 600) -> None:
        self.habits, self.seed, self.heats = habits_named(habits), seed, heats
        self.properties = ["Rm", "A"] if Habit.SULPHUR in self.habits else ["Rm"]
        self.scatter = scatter_of(self.habits)  # of each input around its aim
        self.offsets = {"A": 0.0}  # of each grade's Rm
        if self.habits & {Habit.GRADES, Habit.UNEVEN_GRADES}:
            offsets = self._rng(_OFFSETS).permutation(sizes.GRADE_OFFSETS)
            self.offsets = dict(zip("ABCD", offsets.tolist(), strict=True))
        self.grades = list(self.offsets)

    @cached_property
    def tests(self) -> pl.DataFrame:
        """Every past test, with the number that the lab measured."""
        return self._tests(self._course(), slice(0, self.heats), self._grades(self.heats))

    @cached_property
    def past(self) -> pl.DataFrame:
        """The past tests as the plant exports them."""
        return self.exported(self.tests)

    def later(
        self,
        heats: int = LATER_HEATS,
        *,
        stream: int = 0,
        shift: float = 0.0,
        grade: str | None = None,
        complete: bool = False,
        aims: Sequence[Mapping[str, float]] = (),
    ) -> pl.DataFrame:
        """The next heats, as exported or else `complete`. Each `stream` is another way for the
        same past to go on. `shift` is added to Rm. All are of one `grade` if it is given, and that
        may be "E", which the plant never made. The first heats take these `aims`, one each."""
        grades = [grade] * heats if grade else self._grades(heats, stream + 1)
        span = slice(self.heats, self.heats + heats)
        tests = self._tests(self._course(heats, stream + 1), span, grades, stream + 1, shift, aims)
        return tests if complete else self.exported(tests)

    def exported(self, tests: pl.DataFrame) -> pl.DataFrame:
        ceilings = {grade: self.ceiling(grade) for grade in set(tests["grade"])}
        ceiling = pl.col("grade").replace_strict(ceilings)
        if Habit.PASSES_ONLY in self.habits:
            tests = tests.filter(pl.col("Rm") <= ceiling)
            if Habit.SULPHUR in self.habits:
                tests = tests.filter(pl.col("A") >= sizes.LEAST_ELONGATION)
        if Habit.BOUNDS in self.habits:
            plain, bound = pl.format("{}", pl.col("Rm").cast(int)), pl.format(">{}", ceiling)
            tests = tests.with_columns(
                Rm=pl.when(pl.col("Rm") > ceiling).then(bound).otherwise(plain)
            )
        return tests

    def ceiling(self, grade: str = "A") -> int:
        """The round Rm that about a fifth of the grade's tests exceed while the level is 0."""
        means = truth.strength(self._landed(grade, {}, {})) + self._offset(grade)
        spread = np.sqrt(means.var() + self._lab(grade) ** 2 + campaign_spread(self.habits) ** 2)
        return 5 * round(float(means.mean() + _TOP_FIFTH * spread) / 5)

    def limits(self, grade: str = "A") -> dict[str, Limits]:
        """The grade's specification, as (min, max). It holds only what a habit needs."""
        limits: dict[str, Limits] = {}
        if Habit.PASSES_ONLY in self.habits:
            limits["Rm"] = None, self.ceiling(grade)
        if Habit.SULPHUR in self.habits:
            limits["A"] = sizes.LEAST_ELONGATION, None
        return limits

    def specs_toml(self) -> str:
        """Those limits, and some alloy prices and additions, as `load_specs` reads them."""
        lines = ["[prices]", *(f"{name} = {PRICES[name]}" for name in PRICES if name in INPUTS)]
        for grade in filter(self.limits, self.grades):
            lines += limit_lines(grade, "properties", self.limits(grade))
        return "\n".join([*lines, *addition_lines()]) + "\n"

    def aims(self, grade: str = "A") -> dict[str, float]:
        """Today's aim for each input."""
        aims = aims_of(grade)
        if Habit.GRADES in self.habits:
            aims["casting_speed"] += self.offsets.get(grade, np.mean(sizes.GRADE_OFFSETS)) / 160
        return aims

    def mean(self, rows: pl.DataFrame) -> Columns:
        """What the rows' inputs and grades cause. Time adds the `level`."""
        means = truth.response(rows)
        means["Rm"] = means["Rm"] + [self._offset(grade) for grade in rows["grade"]]
        return {name: means[name] for name in self.properties}

    @cached_property
    def level(self) -> Column:
        """What campaign, wander and step added to the Rm of each of the past `tests`."""
        course = self._course()
        return course.campaign + course.level

    def swings(
        self, ranges: Mapping[str, tuple[float, float]], base: Mapping[str, float]
    ) -> dict[str, dict[str, float]]:
        """The true swing, by property and then by input of `ranges`, around `base`."""
        found = swings_of(truth.response, ranges, self.aims() | dict(base))
        return {name: found[name] for name in self.properties}

    def chance(
        self,
        limits: Mapping[str, Limits],
        grade: str = "A",
        aims: Mapping[str, float] | None = None,
        scatter: Mapping[str, float] | None = None,
    ) -> float:
        """The chance that a heat of the coming campaigns meets the limits, as (min, max).

        Its inputs land around today's aims, or these `aims`, with the plant's scatter or this one.
        """
        values = self._landed(grade, aims or {}, scatter or {})
        return float(self._chances(values, grade, limits, self._scenarios["V"]).mean())

    def chances(self, limits: Mapping[str, Limits], rows: pl.DataFrame) -> Column:
        """The same for each row, whose grade and inputs are known."""
        found = np.empty(len(rows))
        for grade in set(rows["grade"]):
            own = rows.filter(grade=grade)
            added = (own["V"].to_numpy() - self.aims(grade)["V"]) / self.scatter["V"]
            found[(rows["grade"] == grade).to_numpy()] = self._chances(own, grade, limits, added)
        return found

    def _chances(
        self, values: truth.Values, grade: str, limits: Mapping[str, Limits], added: Column
    ) -> Column:
        expected, doubt = self._unseen_cause(added)
        mean = truth.strength(values) + self._offset(grade) + self._course().level[-1] + expected
        ahead = LATER_HEATS * np.array([[0.1], [0.3], [0.5], [0.7], [0.9]])
        wandered = (Habit.WANDER in self.habits) * sizes.WANDER_PER_HEAT**2 * ahead
        variance = self._lab(grade) ** 2 + campaign_spread(self.habits) ** 2 + doubt**2 + wandered
        chance = _within("Rm", limits, mean, np.sqrt(variance)).mean(axis=0)
        sound, included = truth.sound_elongation(values), truth.inclusion_chance(values)
        whole, flawed = (
            _within("A", limits, sound - loss, sizes.LAB_SCATTER["A"])
            for loss in (0, truth.INCLUSION_LOSS)
        )
        return np.asarray(chance * (whole + included * (flawed - whole)))

    def _unseen_cause(self, added: Column) -> tuple[Column, float]:
        """Its mean and spread, where the operators added so many standard deviations of V."""
        spread = (Habit.REACTING in self.habits) * sizes.UNSEEN_CAUSE
        return -sizes.REACTION * spread * added, spread * float(np.sqrt(1 - sizes.REACTION**2))

    def _offset(self, grade: str) -> float:
        return sizes.UNSEEN_OFFSET if grade == sizes.UNSEEN_GRADE else self.offsets[grade]

    def _lab(self, grade: str) -> float:
        is_wide = Habit.UNEVEN_GRADES in self.habits and grade == sizes.WIDE_GRADE
        return sizes.LAB_SCATTER["Rm"] * (sizes.WIDE_FACTOR if is_wide else 1)

    def _rng(self, part: int, stream: int = 0) -> np.random.Generator:
        """Stream 0 is the past."""
        return np.random.default_rng([self.seed, part, stream])

    @cached_property
    def _scenarios(self) -> Columns:
        """Mirrored, so that their mean is exact."""
        scores = draw_scores(np.random.default_rng(0), self.habits, _SCENARIOS // 2)
        return {name: np.r_[half, -half] for name, half in scores.items()}

    def _landed(
        self, grade: str, aims: Mapping[str, float], scatter: Mapping[str, float]
    ) -> Columns:
        aims, scatter = self.aims(grade) | dict(aims), self.scatter | dict(scatter)
        return {name: aims[name] + scatter[name] * self._scenarios[name] for name in INPUTS}

    def _course(self, later: int = 0, stream: int = 0) -> Course:
        past = self._rng(_COURSE), self.heats
        return draw_course(self.habits, past, (self._rng(_COURSE, stream), later))

    def _grades(self, count: int, stream: int = 0) -> list[str]:
        small = round(count * sizes.SMALL_SHARE) if Habit.UNEVEN_GRADES in self.habits else 0
        others = [grade for grade in self.grades if not small or grade != sizes.SMALL_GRADE]
        grades = [sizes.SMALL_GRADE] * small + np.resize(others, count - small).tolist()
        return [grades[at] for at in self._rng(_GRADES, stream).permutation(count)]

    def _tests(
        self,
        course: Course,
        span: slice,
        grades: list[str],
        stream: int = 0,
        shift: float = 0.0,
        changes: Sequence[Mapping[str, float]] = (),
    ) -> pl.DataFrame:
        count, numbers = len(grades), range(span.start, span.stop)
        scores = course.applied(draw_scores(self._rng(_INPUTS, stream), self.habits, count), span)
        own = zip(grades, chain(changes, repeat({})), strict=False)
        aims = pl.DataFrame(
            [self.aims(grade) | dict(change) for grade, change in own], infer_schema_length=None
        )
        values = {
            name: (aims[name].to_numpy() + self.scatter[name] * scores[name]).round(decimals)
            for name, (_, _, decimals) in INPUTS.items()
        }
        keys = {
            "heat": [f"H{100_001 + number}" for number in numbers],
            "grade": grades,
            "time": [_FIRST_CAST + number * _PACE for number in numbers],
        }
        rows, rng = pl.DataFrame(keys | values), self._rng(_RESULTS, stream)
        expected, doubt = self._unseen_cause(scores["V"])
        strength = self.mean(rows)["Rm"] + course.campaign[span] + course.level[span] + shift
        strength += rng.normal(0, list(map(self._lab, grades))) + rng.normal(expected, doubt)
        elongation = rng.normal(truth.sound_elongation(rows), sizes.LAB_SCATTER["A"])
        elongation -= truth.INCLUSION_LOSS * (rng.random(count) < truth.inclusion_chance(rows))
        results = {"Rm": strength, "A": elongation}
        return rows.with_columns(**{n: results[n].round(_DECIMALS[n]) for n in self.properties})


def _within(
    name: str, limits: Mapping[str, Limits], mean: Column, spread: Column | float
) -> Column:
    """The chance that a normal result meets its limits, once the lab has rounded it."""
    (low, high), steps = limits.get(name, (None, None)), 10 ** _DECIMALS[name]
    least = -np.inf if low is None else (np.ceil(low * steps - 1e-9) - 0.5) / steps
    most = np.inf if high is None else (np.floor(high * steps + 1e-9) + 0.5) / steps
    return np.asarray(ndtr((most - mean) / spread) - ndtr((least - mean) / spread))
