"""What the rounds of cross-validation decide: the blend, the error scale and the intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from platctl.datasets.grades_and_times import grades_of
from platctl.datasets.hidden_results.restoring import likely_results
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask, Texts
from platctl.numerics.by_heat import deviations, numbered, votes
from platctl.numerics.freed_memory import hand_back_memory
from platctl.numerics.grades_and_time.periods import are_dated
from platctl.numerics.grades_and_time.scatter import pooled_scatter
from platctl.numerics.side_by_side import stop_if_abandoned
from platctl.registry.model import HeldOut
from platctl.registry.offsets import Grades, History, Level
from platctl.registry.uncertainty.intervals import Calibration, Possible, interval, physical_limits
from platctl.training.committee.blend import blend_weights
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.error_scale import SIGNS, Scale
from platctl.training.level import follow

_FEW_HEATS = 3.5


@dataclass(frozen=True, eq=False)
class Round:
    """What parts that never saw the heats of `test` say of them."""

    encoded: EncodedTable  # what they learned from
    test: Table
    said: dict[str, Floats]  # see `Parts.outputs`


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """What each sample's round says of it."""

    round: Integers  # (samples,), -1 for none
    parts: Floats  # (parts, samples, properties), physical; NaN where the round had no results
    shift: Floats  # (samples, properties): the grade's offset, which the parts leave out
    doubt: Floats  # (samples, properties) of that offset
    new_grade: Mask  # (samples, 1): the round never saw the sample's grade
    signs: Floats  # (signs, samples, properties)
    beyond_range: Floats  # (samples, 1)

    @classmethod
    def of(cls, encoded: EncodedTable, rounds: Sequence[Round]) -> Self:
        table = encoded.table
        gathered = cls(
            np.full(len(table.rows), -1),
            np.full((len(rounds[0].said["parts"]) + 1, *table.y.shape), np.nan),
            np.zeros(table.y.shape),
            np.zeros(table.y.shape),
            np.zeros((len(table.rows), 1), dtype=bool),
            np.zeros((len(SIGNS), *table.y.shape)),
            np.ones((len(table.rows), 1)),
        )
        for number, each in enumerate(rounds):
            learned, said = each.encoded, each.said
            _, rows, own = np.intersect1d(table.rows, each.test.rows, return_indices=True)
            with_median = np.concatenate([said["parts"], np.zeros_like(said["parts"][:1])])
            values = learned.units.physical(with_median[:, own]) + _other_zero(learned, encoded)
            by_grade = learned.offsets.by_grade(each.test).take(own)
            gathered.round[rows] = number
            gathered.parts[:, rows] = np.where(
                np.isnan(learned.table.y).all(axis=0), np.nan, values
            )
            gathered.shift[rows], gathered.doubt[rows] = by_grade.shift, by_grade.doubt
            gathered.new_grade[rows, 0] = ~np.isin(each.test.grades[own], learned.table.grades)
            gathered.signs[:, rows] = said["signs"][:, own]
            gathered.beyond_range[rows] = said["beyond_range"][own]
        return gathered

    def unsure(self, encoded: EncodedTable) -> Mask:
        """Where a round hardly saw the sample's grade, so that its error says little of a part."""
        usual = np.nan_to_num((self.parts[0] - self._wanted(encoded)) ** 2).mean(axis=0)
        return np.asarray((self.doubt > usual) | self.new_grade)

    def errors(self, encoded: EncodedTable) -> Floats:
        """Like `parts`."""
        return self.parts - np.where(self.unsure(encoded), np.nan, self._wanted(encoded))

    def _wanted(self, encoded: EncodedTable) -> Floats:
        return encoded.expected - self.shift - encoded.offsets.level


def _other_zero(learned: EncodedTable, encoded: EncodedTable) -> Floats:
    """A level counts from its own mean, so tables of other periods count from other zeros."""
    _, theirs, ours = np.intersect1d(learned.table.rows, encoded.table.rows, return_indices=True)
    return np.asarray((learned.offsets.level[theirs] - encoded.offsets.level[ours]).mean(axis=0))


@dataclass(frozen=True, eq=False)
class Calibrated:
    weights: Floats  # (parts, properties)
    part_errors: Floats  # (parts, samples, properties)
    scale: Scale
    scale_unit: Floats  # (properties,) turns the scale into physical units
    grades: Grades | None
    level: Level | None
    history: History | None
    calibration: Calibration
    held_out: HeldOut


def calibrate(encoded: EncodedTable, names: Sequence[str], rounds: Sequence[Round]) -> Calibrated:
    """The model's choices come from all rounds; those behind a round's figures, from the others."""
    table, offsets, said = encoded.table, encoded.offsets, OutOfFold.of(encoded, rounds)
    hand_back_memory(table.x.size)
    units, heats = encoded.units, table.heats
    unit = np.where(units.spread > 0, units.spread, 1e-9)
    tests = [said.round == number for number in range(len(rounds))]
    unsure, part_errors = said.unsure(encoded), said.errors(encoded)

    process = np.full(table.y.shape, np.nan)
    for test in tests:
        stop_if_abandoned()
        weights = blend_weights(part_errors[:, ~test], names, heats[~test])
        process[test] = (said.parts[:, test] * weights[:, None]).sum(0)

    # The expected results hardly scatter, and would make the intervals too narrow.
    table = likely_results(table, process + said.shift + offsets.level)
    wanted = table.y - said.shift - offsets.level
    # The offset of such a grade must pass neither for its scatter nor for a step of the level.
    errors = _less_new_offsets(wanted - process, unsure, table.grades, said.round, heats)
    in_time, errors = errors + offsets.level, errors / unit / said.beyond_range
    sizing = _Sizing(errors, said.signs, (process - units.centre) / unit, table)
    scale = np.full(table.y.shape, np.nan)
    for test in tests:
        scale[test] = sizing.at(*sizing.learned(~test))[test]
    local = scale * unit * said.beyond_range
    scale = np.sqrt(local**2 + said.doubt)

    value, level, history = process + said.shift, None, None
    if are_dated(table.times, heats):
        sizes = np.where(unsure, local, scale)
        history = History(table.times, _rounded(in_time, unit), _rounded(sizes, unit))
        followed = follow(history, heats)
        level, value = followed.level, value + followed.expected
        scale = np.sqrt(scale**2 + followed.doubt)

    half_width = np.full(table.y.shape, np.nan)
    for each, test in zip(rounds, tests, strict=True):
        value[test] = Possible.of(each.encoded.table).held(value[test])
    residuals = (table.y - value) / scale
    for test in tests:
        others = Calibration(residuals[~test], heats[~test])
        half_width[test] = others.half_widths(0.9) * scale[test]

    everywhere = np.ones(len(heats), dtype=bool)
    weights = blend_weights(part_errors, names, heats)
    by_signs, scatter = sizing.learned(everywhere)
    hand_back_memory(table.x.size)
    return Calibrated(
        weights,
        part_errors,
        by_signs,
        unit,
        offsets.grades and replace(offsets.grades, scatter=scatter[:-1]),
        level,
        history,
        Calibration(residuals.round(5), heats),
        HeldOut(value, *interval(value, half_width, physical_limits(table.properties))),
    )


def _less_new_offsets(
    errors: Floats, unsure: Mask, grades: Texts, rounds: Integers, heats: Integers
) -> Floats:
    """Each `unsure` error less the mean of its grade in its round; NaN where those are few."""
    errors, group = errors.copy(), np.unique(grades, return_inverse=True)[1] * (rounds.max() + 2)
    for column, marked in zip(errors.T, (unsure & ~np.isnan(errors)).T, strict=True):
        codes = numbered((group + rounds)[marked])
        size = np.bincount(codes, votes(heats[marked]))[codes]
        apart = deviations(column[marked], codes) * np.sqrt(size / np.maximum(size - 1, 1))
        column[marked] = np.where(size > _FEW_HEATS, apart, np.nan)
    return errors


class _Sizing:
    """The local scale and the grades' scatter, each learned with the other taken out."""

    def __init__(self, errors: Floats, signs: Floats, value: Floats, table: Table) -> None:
        self._errors, self._signs, self._value, self._heats = errors, signs, value, table.heats
        self._names, self._grade = grades_of(table)

    def learned(self, among: Mask) -> tuple[Scale, Floats]:
        """The scatter is (grades + 1, properties), last for a sample of none."""
        stop_if_abandoned()
        errors, grade, heats = self._errors[among], self._grade[among], self._heats[among]
        signs, value = self._signs[:, among], self._value[among]

        def scatter_of(errors: Floats) -> Floats:
            count = len(self._names) + 1
            return np.column_stack([pooled_scatter(each, grade, heats, count) for each in errors.T])

        scale = Scale.of(errors / scatter_of(errors)[grade], signs, value, heats)
        return scale, scatter_of(errors / scale.at(signs, value))

    def at(self, scale: Scale, scatter: Floats) -> Floats:
        return np.asarray(scale.at(self._signs, self._value) * scatter[self._grade])


def _rounded(values: Floats, unit: Floats) -> Floats:
    """To a millionth or so of each property's spread, which keeps a stored model small."""
    places = 6 - np.log10(unit).round().astype(int)
    return np.column_stack([c.round(at) for c, at in zip(values.T, places, strict=True)])
