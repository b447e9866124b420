"""What past heats say about one whose inputs are partly unknown, and which of them it resembles.

Here `x` has NaN for an input that is not known.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from platctl.datasets.table import Table, Variable, ranges_of
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.ridge import ridge_slopes
from platctl.registry.predictor import Predictor
from platctl.registry.standardised_columns import Columns

SEED = 0
DRAWS = 128
FEWEST_HEATS = 10  # of a grade, for it to stand alone

_MOST_HEATS = 2000
_PENALTIES = np.array([1e9, 10, 3, 1, 0.3, 0.1, 0.01, 1e-3])  # per heat, strongest first
_PLAIN_DISTANCE = 0.1


def completed(values: Floats, groups: Integers) -> Floats:
    """Each NaN takes a neighbouring row's value, from its group if it can. Shuffle rows first."""
    if not np.isnan(values).any():
        return values
    neighbour = pl.all().forward_fill().backward_fill()
    frame = pl.DataFrame(values, nan_to_null=True, orient="row")
    return frame.select(neighbour.over(pl.Series(groups))).select(neighbour).to_numpy()


@dataclass(frozen=True, eq=False)
class Peers:
    """Comparable training heats, one sample of each."""

    grade: str | None  # None where they are of all grades
    inputs: tuple[Variable, ...]
    x: Floats  # (heats, inputs), with no blank
    rows: Integers  # (heats,) positions in `Past`

    @cached_property
    def columns(self) -> Columns:
        return Columns.of(self.inputs, self.x)

    def draws(self, x: Floats, count: int = DRAWS) -> Floats:
        """(rows, count, inputs) for rows that all lack the same inputs.

        A draw takes all its blanks from one near heat, so they keep their relations to each other.
        It is then moved by what the known inputs imply, so they keep their relations to those.
        """
        blank = np.isnan(x[0])
        low, high = ranges_of(self.inputs)
        wanted, past = blank[self.columns.source], self.columns.standardised(self.x)
        known = self.columns.standardised(x.clip(low, high))[:, ~wanted]
        slopes, left_out = ridge_slopes(past[:, ~wanted], past[:, wanted], _PENALTIES)
        # Near means alike in what the known inputs imply, and then alike in themselves.
        plain = np.eye(len(slopes)) * np.sqrt(_PLAIN_DISTANCE / max(len(slopes), 1))
        view = np.hstack([slopes, plain])
        theirs = past[:, ~wanted] @ view
        distance = (theirs**2).sum(axis=1) - 2 * (known @ view) @ theirs.T
        donors = np.argsort(distance, axis=1, kind="stable")[:, np.arange(count) % len(past)]
        units = self._physical()[wanted]
        drawn: Floats = np.where(blank, self.x - left_out @ units, 0)[donors]
        drawn += np.where(blank, known @ slopes @ units, x)[:, None]
        np.maximum(drawn, np.where(blank, low, -np.inf), out=drawn)
        return np.minimum(drawn, np.where(blank, high, np.inf), out=drawn)

    def slopes(self, leaders: Integers) -> Floats:
        """(leaders, inputs): how far each numeric input goes along with one unit of these."""
        z, leading = self.columns.standardised(self.x), self.columns.source.searchsorted(leaders)
        per_unit = ridge_slopes(z[:, leading], z, _PENALTIES)[0]
        per_unit = per_unit / self.columns.spread[leading, None]
        return per_unit @ self._physical()

    def typical(self, predictor: Predictor) -> tuple[Floats, int | None]:
        """The medians; but where no heat was like that, the nearest heat and its row in `Past`."""
        medians = np.array(
            [
                np.bincount(column.astype(int)).argmax() if variable.levels else np.median(column)
                for variable, column in zip(self.inputs, self.x.T, strict=True)
            ]
        )
        # With an even count, the median of two separate clusters lies in the gap between them.
        medians = self.x[np.abs(self.x - medians).argmin(axis=0), np.arange(len(medians))]
        if predictor.novelty(medians[None])[0] <= 1:
            return medians, None
        nearest = distances(predictor, medians, self.x).argmin()
        return self.x[nearest], int(self.rows[nearest])

    def _physical(self) -> Floats:
        """(columns, inputs): turns a standardised move into units. A text never moves."""
        columns = self.columns
        own = columns.source[:, None] == np.arange(len(self.inputs))
        units: Floats = own * (columns.spread * (columns.level < 0))[:, None]
        return units


class Past:
    """The samples of a model's dataset."""

    def __init__(self, table: Table, recorded: Mask, keys: pl.DataFrame) -> None:
        """`keys` has sample_id, heat, billet, sample, grade and split for each row of `table`."""
        self.table, self.keys = table, keys
        self._recorded = recorded
        self._training = (keys["split"] == "training").to_numpy()
        self.training = keys.filter(self._training)
        self._peers: dict[str | None, Peers] = {}

    @cached_property
    def grades(self) -> frozenset[str]:
        return frozenset(self.keys["grade"].drop_nulls().unique())

    @cached_property
    def training_heats(self) -> frozenset[str]:
        return frozenset(self.training["heat"].drop_nulls().unique())

    def peers(self, grade: str | None) -> Peers:
        """The training heats of the grade, or all of them if it has too few."""
        grade = grade if grade in self.grades else None
        if grade not in self._peers:
            rows = np.flatnonzero(self._training & (self._of_grade(grade) | (grade is None)))
            enough = grade is None or len(np.unique(self.table.heats[rows])) >= FEWEST_HEATS
            self._peers[grade] = self._one_of_each_heat(grade, rows) if enough else self.peers(None)
        return self._peers[grade]

    def similar(
        self, predictor: Predictor, x: Floats, grade: str | None, heat: str | None
    ) -> pl.DataFrame:
        """The nearest sample of each other heat, with its `distance`; the grade's come first."""
        keys = self.keys.with_columns(
            distance=distances(predictor, x, self.table.x),
            other_grade=~self._of_grade(grade),
            group=self.table.heats,
        )
        keys = keys if heat is None else keys.filter(pl.col("heat").ne_missing(heat))
        ranked = keys.sort("other_grade", "distance", "sample_id")
        return ranked.unique("group", keep="first", maintain_order=True)

    def _of_grade(self, grade: str | None) -> Mask:
        return self.keys["grade"].eq_missing(grade).to_numpy()

    def _one_of_each_heat(self, grade: str | None, rows: Integers) -> Peers:
        table, rows = self.table, np.random.default_rng(SEED).permutation(rows)
        x = completed(np.where(self._recorded[rows], table.x[rows], np.nan), table.heats[rows])
        x = np.where(np.isnan(x), table.x[rows], x)
        first = np.sort(np.unique(table.heats[rows], return_index=True)[1])[:_MOST_HEATS]
        return Peers(grade, table.inputs, x[first], rows[first])


def distances(predictor: Predictor, x: Floats, others: Floats) -> Floats:
    """How far each of the others lies from `x` in its known inputs.

    An input counts by how much it moves the properties there, in units of the model's error.
    """
    predictor, inputs = predictor.bare(), predictor.model.inputs
    base = np.where(np.isnan(x), [variable.fill for variable in inputs], x)
    low, high = ranges_of(inputs)
    text = np.array([bool(variable.levels) for variable in inputs])
    ends = np.array(
        [np.where(text, end, (base.clip(low, high) + end) / 2) for end in (low, high)]
    )  # (2, inputs)
    probes = np.where(np.eye(len(x), dtype=bool), ends[:, None], base).reshape(-1, len(x))
    below, above = np.split(predictor.values(probes) / predictor.predict(base[None]).scale, 2)
    effect = np.sqrt(((above - below) ** 2).mean(axis=1))
    apart = np.where(text, others != base, (others - base) / np.maximum(ends[1] - ends[0], 1e-300))
    found: Floats = np.linalg.norm((apart * effect)[:, ~np.isnan(x)], axis=1)
    return found
