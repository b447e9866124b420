"""What raises the chance that a test misses its limits.

An input can do so by moving the property, which the model shows, or by making far misses likelier,
which its errors on unseen heats show. The latter is asked of parameters outside the model too.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast.pass_chance import TESTS, Scatter
from platctl.analysis.influence.effects import LEVEL, directions
from platctl.analysis.influence.failures.far_misses import FarMisses
from platctl.analysis.influence.model_with_data import ModelWithData
from platctl.analysis.influence.verdicts import with_ranks
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import votes
from platctl.numerics.factors import normal_factor
from platctl.plant.formulas import DECIMALS
from platctl.plant.text import counted
from platctl.progress import Progress, silent
from platctl.registry.predictor import Predictor
from platctl.registry.uncertainty.tails import moved, tail_shares

_QUANTILES = (0.05, 0.275, 0.5, 0.725, 0.95)
_USUAL_LEVEL = 0.03  # the share of a grade's samples that must have a text's level
_FEW_FAILURES = 10
_VERDICTS = ("no_evidence", "uncertain", "inseparable", "supported")  # the weakest first


@dataclass(frozen=True, eq=False)
class Limited:
    """The samples of a model's dataset, with their limits."""

    predictor: Predictor  # with no standing held
    table: Table  # the model's inputs, and after them other parameters that may be causes
    bounds: Floats  # (samples, properties, 2)
    # For each parameter that picks the limits, a code for each sample's band. It moves only inside
    # that, or thick plate would be held to the limits of thin.
    bands: dict[str, Integers] = field(default_factory=dict)
    unplaced: Mask | None = None  # (samples, properties): no limit, since the band is not known


def failures(
    fitted: ModelWithData,
    limited: Limited,
    swings: pl.DataFrame,
    rows: int,
    seed: int,
    progress: Progress = silent,
) -> pl.DataFrame:
    """For each property with a limit: how far the chance of missing it moves in `rows` samples,
    as one parameter crosses the values that their grade usually has."""
    model, wide = fitted.model, limited.table
    table = replace(wide, inputs=model.inputs, x=wide.x[:, : len(model.inputs)])
    scatter, table = Scatter.of(model.calibration, table.y), limited.predictor.completed(table)
    unseen = limited.predictor.unseen(table)
    has_limit = np.asarray(np.isfinite(limited.bounds).any(axis=2))
    heats = _Heats.of(limited, _picked(table, has_limit, rows, np.random.default_rng(seed)))
    risks = []
    for at in np.flatnonzero(has_limit[heats.rows].any(axis=0)).tolist():
        progress("Looking for far misses", at, len(model.properties))
        errors, ends = unseen.errors[:, at] / unseen.scale[:, at], limited.bounds[:, at]
        sides = np.array([-1, 1])[np.isfinite(ends).any(axis=0)].tolist()
        misses = list(filter(None, (FarMisses.of(wide, errors, at, side) for side in sides)))
        bounds = scatter.unrounded(limited.bounds[heats.rows])[:, at]
        count = len(np.unique(table.heats[has_limit[:, at] & ~np.isnan(table.y[:, at])]))
        risks.append(_Risk(at, np.sort(scatter.errors[at]), bounds, misses, count))
    found = []
    for column in range(len(wide.inputs)):
        progress("Moving each parameter", column, len(wide.inputs))
        x, changes = heats.moved(column)
        for risk in risks:
            if column < len(model.inputs) or any(side.group(column) for side in risk.misses):
                figures = risk.figures(fitted, heats, column, x, changes[..., risk.output])
                found.append(_judged(fitted, wide, swings, risk, column, figures))
    counts = {wide.properties[risk.output].name: _count(limited, risk.output) for risk in risks}
    lead = pl.when(pl.col("rank") == 1).then(pl.col("property").replace_strict(counts))
    note = pl.concat_str(lead, "note", separator=" ", ignore_nulls=True)
    return with_ranks(found).with_columns(note=note.replace("", None))


def _count(limited: Limited, output: int) -> str:
    """How many tests failed, which opens the note of the property's first row."""
    table, (low, high) = limited.table, limited.bounds[:, output].T
    y, above, below = (v[:, output].round(DECIMALS) for v in (table.y, table.above, table.below))
    tested = ~np.isnan(table.at_face_value[:, output]) & (np.isfinite(low) | np.isfinite(high))
    failed = int(((y < low) | (y > high) | (below <= low) | (above >= high)).sum())
    count = (
        f"Of the model's {counted(int(tested.sum()), 'test')} with a limit on"
        f" {table.properties[output].name}, {f'{failed:,}' if failed else 'none'} failed."
    )
    if limited.unplaced is not None and (unplaced := int(limited.unplaced[:, output].sum())):
        count += f" That leaves out {counted(unplaced, 'sample')} in no known band."
    if failed >= _FEW_FAILURES:
        return count
    seen = "hardly any" if failed else "no"
    return (
        f"{count} This ranking is the model's estimate of the risk, and rests on {seen} observed"
        " failure."
    )


def _picked(table: Table, has_limit: Mask, rows: int, random: np.random.Generator) -> Integers:
    """Samples with a limit: each heat is as likely as any other, and no limited property lacks."""
    weights = votes(table.heats) * has_limit.any(axis=1)
    size = min(rows, int(np.count_nonzero(weights)))
    picked = random.choice(len(weights), size, replace=False, p=weights / weights.sum())
    lacking = has_limit.any(axis=0) & ~has_limit[picked].any(axis=0)
    return np.unique(
        np.concatenate([picked, *(np.flatnonzero(c)[:rows] for c in has_limit.T[lacking])])
    )


@dataclass(frozen=True, eq=False)
class _Heats:
    """Some samples, as if they were made again with their grade and their inputs."""

    limited: Limited
    rows: Integers
    value: Floats  # (rows, properties)
    scale: Floats
    members: Floats  # (members, rows, properties), without their standing

    @staticmethod
    def of(limited: Limited, rows: Integers) -> "_Heats":
        predictor, table = limited.predictor, limited.table
        x = table.x[rows, : len(predictor.model.inputs)]
        found = predictor.predict(x, standing=predictor.standing(x, table.grades[rows].tolist()))
        return _Heats(limited, rows, found.value, found.scale, predictor.bare().members(x))

    def moved(self, column: int) -> tuple[Floats, Floats]:
        """(rows, points, parameters), and what each member says that this adds to each property."""
        table, count = self.limited.table, len(self.limited.predictor.model.inputs)
        groups, levels = (
            np.unique(table.grades, return_inverse=True)[1],
            table.inputs[column].levels,
        )
        if (bands := self.limited.bands.get(table.inputs[column].name)) is not None:
            groups = groups * (bands.max() + 1) + bands
        own = groups[self.rows].tolist()
        usual = {g: _usual(table.x[groups == g, column], len(levels)) for g in set(own)}
        values = np.array([usual[group] for group in own])
        x = table.x[self.rows, None].repeat(values.shape[1], axis=1)
        x[..., column] = values
        shape = len(self.members), *values.shape, self.value.shape[1]
        if column >= count:
            return x, np.zeros(shape)
        members = self.limited.predictor.bare().members(x[..., :count].reshape(-1, count))
        return x, members.reshape(shape) - self.members[:, :, None]


def _usual(values: Floats, levels: int) -> Floats:
    """For a text, each level in order; the commonest stands in for a rare one."""
    if not levels:
        return np.quantile(values, _QUANTILES, method="nearest")
    counts = np.bincount(values.astype(int), minlength=levels)
    return np.where(counts >= _USUAL_LEVEL * len(values), np.arange(levels), counts.argmax()) * 1.0


@dataclass(frozen=True, eq=False)
class _Risk:
    """One property's chance of missing its limits."""

    output: int
    errors: Floats  # (TESTS,) in order
    bounds: Floats  # (rows, 2), before the lab rounds
    misses: list[FarMisses]
    heats: int  # with a limit and a result

    def chance(self, value: Floats, scale: Floats, x: Floats, added: dict[int, Floats]) -> Floats:
        """(..., rows, points), as `Scatter` counts it."""
        usual, own = tail_shares([side.tail for side in self.misses], x, added)
        low, high = (
            moved(self.errors.searchsorted((end[:, None] - value) / scale) / TESTS, usual, own)
            for end in self.bounds.T
        )
        return np.asarray(low + 1 - high).clip(0, 1)

    def figures(
        self, fitted: ModelWithData, heats: _Heats, column: int, x: Floats, changes: Floats
    ) -> dict[str, Any]:
        """The value with its interval and direction. `changes` is (members, rows, points)."""
        limited, table = np.isfinite(self.bounds).any(axis=1), heats.limited.table
        start, scale = heats.value[:, self.output, None], heats.scale[:, self.output, None]
        value, variable = start + changes.mean(axis=0), table.inputs[column]
        odds = {side.tail.side: side.added(column, x) for side in self.misses}
        added = {side: pair[0] for side, pair in odds.items()}
        chance = self.chance(value, scale, x, added)

        # Each grade goes from its own safest point to its own riskiest.
        grade = np.unique(table.grades[heats.rows], return_inverse=True)[1]
        curves = ((grade == np.arange(grade.max() + 1)[:, None]) * 1.0) @ chance
        worst, best = curves.argmax(axis=1)[grade], curves.argmin(axis=1)[grade]

        def rise(chances: Floats, top: Any = worst, bottom: Any = best) -> Floats:
            each = np.arange(len(grade))
            rises = chances[..., each, top] - chances[..., each, bottom]
            return np.asarray(rises[..., limited].mean(axis=-1))

        def shaken(more: Floats, less: Floats) -> float:
            return float(max(abs(rise(more - less)), abs(rise(more - less, -1, 0))) / 2)

        size, on_mean = float(rise(chance)), 0.0
        if column < len(fitted.model.inputs) and not fitted.single_fit:
            least = min(fitted.resolution[column, self.output], 1e6 * scale.max())
            move = (x[..., column] - x[..., column].mean(axis=1, keepdims=True)) * least
            move /= (variable.high - variable.low) or 1
            on_mean = max(
                float(
                    fitted.model.standard_error(rise(self.chance(start + changes, scale, x, added)))
                ),
                shaken(*(self.chance(value + way * move, scale, x, added) for way in (1, -1))),
            )
        on_tails = [
            shaken(
                *(
                    self.chance(value, scale, x, added | {side: own + way * error})
                    for way in (1, -1)
                )
            )
            for side, (own, error) in odds.items()
        ]
        on_count = size / np.sqrt(chance[limited].mean() * self.heats + 1)
        half = normal_factor(LEVEL) * float(np.linalg.norm([on_mean, on_count, *on_tails]))
        moves = x[:, :-1, column].ravel(), x[:, 1:, column].ravel(), np.diff(chance).reshape(-1, 1)
        return {
            "value": size,
            "low": np.nan if fitted.single_fit else max(size - half, 0.0),
            "high": np.nan if fitted.single_fit else min(size + half, 1.0),
            "direction": directions(variable, *moves)[0],
        }


def _judged(
    fitted: ModelWithData,
    table: Table,
    swings: pl.DataFrame,
    risk: _Risk,
    column: int,
    figures: dict[str, Any],
) -> dict[str, Any]:
    """The stronger of the verdicts on the input's swing and on its far misses."""
    variable, output = table.inputs[column], table.properties[risk.output].name
    swing = swings.filter(property=output, parameter=variable.name)
    # A swing cannot matter where it is lost in the least chance that these heats can show.
    matters, note = figures["value"] > 0.5 / (risk.heats + 1), None
    verdicts = [("no_evidence", None), *swing["verdict", "partners"].rows()[:matters]]
    for side in risk.misses:
        if group := side.group(column):
            names = [table.inputs[at].name for at in sorted(group)]
            names += [twin for name in names for twin in fitted.dropped.get(name, ())]
            partners = ", ".join(dict.fromkeys(n for n in names if n != variable.name)) or None
            verdicts.append(("inseparable" if partners else "supported", partners))
            if column in side.rivals:
                note = _note(fitted, table, side, column)
        elif side.hinted(column) and matters:
            verdicts.append(("uncertain", None))
    verdict, partners = max(verdicts, key=lambda pair: _VERDICTS.index(pair[0]))
    if not matters and not any(side.group(column) - side.rivals.keys() for side in risk.misses):
        verdict, partners, note = "no_evidence", None, None
    return (
        {"property": output, "parameter": variable.name, "step": variable.step}
        | figures
        | {"unit": "chance", "verdict": verdict, "partners": partners, "note": note}
        | ({"direction": "none"} if verdict == "no_evidence" else {})
    )


def _note(fitted: ModelWithData, table: Table, misses: FarMisses, column: int) -> str:
    tail, name = misses.tail, table.inputs[column].name
    output, way = table.properties[tail.output].name, "above" if tail.side > 0 else "below"
    note = f"{name} is associated with how often {output} lies far {way} its prediction."
    alike = (t for t in fitted.model.tails if (t.output, t.side) == (tail.output, tail.side))
    is_followed = misses.group(column) & {term.column for t in alike for term in t.terms}
    if column >= len(fitted.model.inputs):
        remedy = "Make it one with `keep=` in `platctl.train()`."
        return f"{note} It is no input of the model, so pass chances ignore it. {remedy}"
    return note + " This model's pass chances do not allow for that." * (not is_followed)
