"""Ranking the inputs' effects, and saying how far each can be trusted."""

from collections.abc import Container
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.influence.effects import Effect, along, is_steady, rise
from platctl.analysis.influence.model_with_data import ModelWithData
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Mask

# How many times `ModelWithData.resolve` an effect must be.
_CLEAR = 3.0
_SWAPS = 96

_SINGLE_FIT = "The model is a single fit, so nothing shows how its influences vary with the heats."


def ranked(fitted: ModelWithData, effects: list[Effect], unit: str | None = None) -> pl.DataFrame:
    """The rows of the `influence` table. `unit` stands in for the properties' own."""
    inputs, rows = fitted.model.inputs, []
    judge = _Judge(fitted, effects)
    for column, output in enumerate(fitted.model.properties):
        judged = zip(inputs, effects, judge.verdicts(column), strict=True)
        for variable, effect, (verdict, partners) in judged:
            moves = verdict != "no_evidence" and effect.rise[column] > 0
            figures = {
                "value": effect.value,
                "low": None if fitted.single_fit else effect.low,
                "high": None if fitted.single_fit else effect.high,
                "first_order": effect.first_order,
            }
            rows.append(
                {"property": output.name, "parameter": variable.name, "step": variable.step}
                | {name: np.nan if f is None else float(f[column]) for name, f in figures.items()}
                | {
                    "unit": unit or output.unit,
                    "direction": effect.direction[column] if moves else "none",
                    "verdict": verdict,
                    "partners": ", ".join(partners) or None,
                    "note": _note(fitted, output),
                }
            )
    return with_ranks(rows)


def with_ranks(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """The rows as a table, in which a figure that is not finite is blank."""
    texts = dict.fromkeys(("unit", "partners", "note"), pl.String)
    numbers = pl.col(pl.Float64)
    rank = pl.col("value").fill_null(0).rank("ordinal", descending=True).over("property")
    return (
        pl.DataFrame(rows, schema_overrides=texts)
        .with_columns(pl.when(numbers.is_finite()).then(numbers).name.keep())
        .with_columns(rank=rank.cast(pl.Int64))
    )


def lack_of_skill(output: Variable, learned: Container[str]) -> str | None:
    """Why no influence on a property can be supported, if that is so."""
    if output.low == output.high:
        return f"{output.name} is {output.low:g} in every training sample, so nothing moves it."
    if output.name not in learned:
        return (
            f"On held-out heats the model does not predict {output.name} clearly better than the"
            " mean does, so no influence on it is supported."
        )
    return None


def _note(fitted: ModelWithData, output: Variable) -> str | None:
    return lack_of_skill(output, fitted.learned) or (_SINGLE_FIT if fitted.single_fit else None)


class _Judge:
    def __init__(self, fitted: ModelWithData, effects: list[Effect]) -> None:
        self._fitted, x = fitted, fitted.training.x
        self._pairs = x[np.random.default_rng(0).integers(len(x), size=(2, _SWAPS))]
        self._swapped = cache(self._members_after_swap)
        # Both are (inputs, properties). A clear effect stands beside all the other inputs, and a
        # visible one is at least above the error that it would have as the only input.
        rises, nothing = np.array([effect.rise for effect in effects]), np.zeros(len(effects), bool)
        steady = np.array([effect.steady for effect in effects])
        self._clear = steady & (rises > _CLEAR * fitted.resolution)
        self._visible = rises > [
            fitted.resolve(at, nothing, within=False) for at in range(len(effects))
        ]
        # An effect that only the differences between grades show may be the grades' own.
        tied = fitted.ties.tight_across_grades
        across = np.array([fitted.resolve(at, ~t, within=False) for at, t in enumerate(tied)])
        self._with_grade = steady & (rises > _CLEAR * across) & fitted.follows_grade[:, None]

    def verdicts(self, column: int) -> list[tuple[str, list[str]]]:
        """For one property, each input's verdict and partners."""
        fitted = self._fitted
        judged = not fitted.single_fit and fitted.model.properties[column].name in fitted.learned
        groups = self._carriers(column) if judged else np.zeros_like(fitted.ties.tight)
        found = []
        for position, (group, tight) in enumerate(zip(groups, fitted.ties.tight, strict=True)):
            partners = self._partners(position, group | tight)
            if group.any():
                verdict = "inseparable" if partners else "supported"
            elif judged and self._with_grade[position, column]:
                partners = self._partners(position, fitted.ties.tight_across_grades[position])
                verdict, partners = "inseparable", [*partners, "grade"]
            elif fitted.single_fit or self._visible[position, column]:
                verdict = "uncertain"
            else:
                verdict = "no_evidence"
            found.append((verdict, partners))
        return found

    def _carriers(self, column: int) -> Mask:
        """(inputs, inputs): with whom each input shares an established effect, itself included."""
        ties = self._fitted.ties
        clear = ties.tight @ self._clear[:, column]
        groups = ties.tight & clear
        for position in np.flatnonzero(~clear).tolist():
            # A neighbour whose own effect is clear has been told apart from this input.
            group = ties.loose[position] & ~clear
            if self._matters(position, group, column):
                groups[position] = group
        return np.asarray(groups | groups.T)

    def _partners(self, position: int, group: Mask) -> list[str]:
        inputs, dropped = self._fitted.model.inputs, self._fitted.dropped
        names = [inputs[at].name for at in np.flatnonzero(group)]
        names += [twin for name in names for twin in dropped.get(name, ())]
        return [name for name in dict.fromkeys(names) if name != inputs[position].name]

    def _matters(self, position: int, group: Mask, column: int) -> bool:
        """Whether the property follows a group of inputs as they move from sample to sample."""
        if group.sum() == 1 or not self._visible[group, column].any():
            return False
        fitted, (start, donors) = self._fitted, self._pairs
        by_member = self._swapped(tuple(group)) - self._swapped((False,) * len(group))
        changes = by_member.mean(axis=0)
        size = rise(fitted.model.inputs[position], start[:, position], donors[:, position], changes)
        large = size > _CLEAR * fitted.resolve(position, ~group)
        return bool((large & is_steady(fitted.model, along(changes, by_member)))[column])

    def _members_after_swap(self, group: tuple[bool, ...]) -> Floats:
        start, donors = self._pairs
        return self._fitted.predictor.members(np.where(group, donors, start))
