"""Ranking the inputs' effects, and saying how far each can be trusted."""

from functools import cache

import numpy as np
import polars as pl

from platctl.analysis.influence.effects import Effect, along, is_steady, rise
from platctl.analysis.influence.study import Study
from platctl.datasets.table import Floats, Mask, Variable

# How many times `Study.resolve` an effect must be.
_CLEAR = 3.0
_SWAPS = 96

_SINGLE_FIT = "The model is a single fit, so nothing shows how its influences vary with the heats."


def ranked(study: Study, effects: list[Effect], unit: str | None = None) -> pl.DataFrame:
    """The rows of the `influence` table. `unit` stands in for the properties' own."""
    inputs, rows = study.model.inputs, []
    judge = _Judge(study, effects)
    for column, output in enumerate(study.model.properties):
        judged = zip(inputs, effects, judge.verdicts(column), strict=True)
        for variable, effect, (verdict, partners) in judged:
            moves = verdict != "no_evidence" and effect.rise[column] > 0
            figures = {
                "value": effect.value,
                "low": None if study.single_fit else effect.low,
                "high": None if study.single_fit else effect.high,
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
                    "note": _note(study, output),
                }
            )
    texts = dict.fromkeys(("unit", "partners", "note"), pl.String)
    numbers = pl.col(pl.Float64)
    rank = pl.col("value").fill_null(0).rank("ordinal", descending=True).over("property")
    return (
        pl.DataFrame(rows, schema_overrides=texts)
        .with_columns(pl.when(numbers.is_finite()).then(numbers).name.keep())
        .with_columns(rank=rank.cast(pl.Int64))
    )


def _note(study: Study, output: Variable) -> str | None:
    if output.low == output.high:
        return f"{output.name} is {output.low:g} in every training sample, so nothing moves it."
    if output.name not in study.learned:
        return (
            f"On held-out heats the model does not predict {output.name} clearly better than the"
            " mean does, so no influence on it is supported."
        )
    return _SINGLE_FIT if study.single_fit else None


class _Judge:
    def __init__(self, study: Study, effects: list[Effect]) -> None:
        self._study, x = study, study.training.x
        self._pairs = x[np.random.default_rng(0).integers(len(x), size=(2, _SWAPS))]
        self._swapped = cache(self._members_after_swap)
        # Both are (inputs, properties). A clear effect stands beside all the other inputs, and a
        # visible one is at least above the error that it would have as the only input.
        rises, nothing = np.array([effect.rise for effect in effects]), np.zeros(len(effects), bool)
        steady = np.array([effect.steady for effect in effects])
        self._clear = steady & (rises > _CLEAR * study.resolution)
        self._visible = rises > [study.resolve(at, nothing) for at in range(len(effects))]

    def verdicts(self, column: int) -> list[tuple[str, list[str]]]:
        """For one property, each input's verdict and partners."""
        study = self._study
        judged = not study.single_fit and study.model.properties[column].name in study.learned
        groups = self._carriers(column) if judged else np.zeros_like(study.ties.tight)
        found = []
        for position, (group, tight) in enumerate(zip(groups, study.ties.tight, strict=True)):
            partners = self._partners(position, group | tight)
            if group.any():
                verdict = "inseparable" if partners else "supported"
            elif study.single_fit or self._visible[position, column]:
                verdict = "uncertain"
            else:
                verdict = "no_evidence"
            found.append((verdict, partners))
        return found

    def _carriers(self, column: int) -> Mask:
        """(inputs, inputs): with whom each input shares an established effect, itself included."""
        ties = self._study.ties
        clear = ties.tight @ self._clear[:, column]
        groups = ties.tight & clear
        for position in np.flatnonzero(~clear).tolist():
            # A neighbour whose own effect is clear has been told apart from this input.
            group = ties.loose[position] & ~clear
            if self._matters(position, group, column):
                groups[position] = group
        return np.asarray(groups | groups.T)

    def _partners(self, position: int, group: Mask) -> list[str]:
        inputs, dropped = self._study.model.inputs, self._study.dropped
        names = [inputs[at].name for at in np.flatnonzero(group)]
        names += [twin for name in names for twin in dropped.get(name, ())]
        return [name for name in dict.fromkeys(names) if name != inputs[position].name]

    def _matters(self, position: int, group: Mask, column: int) -> bool:
        """Whether the property follows a group of inputs as they move from sample to sample."""
        if group.sum() == 1 or not self._visible[group, column].any():
            return False
        study, (start, donors) = self._study, self._pairs
        by_member = self._swapped(tuple(group)) - self._swapped((False,) * len(group))
        changes = by_member.mean(axis=0)
        size = rise(study.model.inputs[position], start[:, position], donors[:, position], changes)
        large = size > _CLEAR * study.resolve(position, ~group)
        return bool((large & is_steady(study.model, along(changes, by_member)))[column])

    def _members_after_swap(self, group: tuple[bool, ...]) -> Floats:
        start, donors = self._pairs
        return self._study.predictor.members(np.where(group, donors, start))
