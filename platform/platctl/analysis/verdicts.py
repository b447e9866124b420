"""Ranking the inputs' effects, and saying how far each can be trusted."""

from functools import cache

import numpy as np
import polars as pl

from platctl.analysis.effects import Effect, along, is_steady, rise
from platctl.analysis.study import Study
from platctl.datasets.table import Mask, Variable

# How many times `Study.resolve` an effect must be.
_CLEAR = 3.0
_SWAPS = 96

_SINGLE_FIT = "The model is a single fit, so nothing shows how its influences vary with the heats."


def ranked(study: Study, effects: list[Effect], unit: str | None = None) -> pl.DataFrame:
    """The rows of the `influence` table. `unit` stands in for the properties' own."""
    inputs, rows = study.model.inputs, []
    judge = _Judge(study, effects)
    for column, output in enumerate(study.model.properties):
        for position, (variable, effect) in enumerate(zip(inputs, effects, strict=True)):
            verdict, partners = judge.verdict(position, column)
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
        return (
            f"{output.name} is {output.low:g} in every training sample: nothing moves it, and"
            " shares of its variance are undefined."
        )
    if output.name not in study.learned:
        return (
            f"On held-out heats the model does not predict {output.name} clearly better than the"
            " mean does, so no influence on it is supported."
        )
    return _SINGLE_FIT if study.single_fit else None


class _Judge:
    def __init__(self, study: Study, effects: list[Effect]) -> None:
        self._study, self._effects = study, effects
        self._matter = cache(self._matter_together)
        self._visible = cache(self._is_visible)
        # (inputs, properties): an effect that stands even beside all the other inputs
        self._clear = np.zeros((len(effects), len(study.model.properties)), dtype=bool)
        if not study.single_fit:
            rises = np.array([effect.rise for effect in effects])
            steady = np.array([effect.steady for effect in effects])
            self._clear = steady & (rises > _CLEAR * study.resolution)

    def verdict(self, position: int, column: int) -> tuple[str, list[str]]:
        """The verdict on one input and property, and the input's partners."""
        study, clear = self._study, self._clear[:, column]
        tight, output = study.ties.tight[position], study.model.properties[column]
        partners = self._partners(position, tight)
        if study.single_fit:
            return "uncertain", partners
        if output.name in study.learned:
            if clear[tight].any():
                return "inseparable" if partners else "supported", partners
            # A neighbour whose own effect is clear has been told apart from this input.
            group = tight | (study.ties.loose[position] & ~clear)
            if group.sum() > 1 and self._matter(position, tuple(np.flatnonzero(group)))[column]:
                return "inseparable", self._partners(position, group)
        return "uncertain" if self._visible(position)[column] else "no_evidence", partners

    def _partners(self, position: int, group: Mask) -> list[str]:
        inputs, dropped = self._study.model.inputs, self._study.dropped
        names = [inputs[at].name for at in np.flatnonzero(group)]
        names += [twin for name in names for twin in dropped.get(name, ())]
        return [name for name in dict.fromkeys(names) if name != inputs[position].name]

    def _is_visible(self, position: int) -> Mask:
        """Whether the effect is above the error that it would have as the only input."""
        alone = self._study.resolve(position, np.zeros(len(self._effects), dtype=bool))
        return np.asarray(self._effects[position].rise > alone)

    def _matter_together(self, position: int, group: tuple[int, ...]) -> Mask:
        """Whether each property follows a group of inputs as they move from sample to sample."""
        study, x = self._study, self._study.training.x
        inside = np.isin(np.arange(x.shape[1]), group)
        start, donors = x[np.random.default_rng(0).integers(len(x), size=(2, _SWAPS))]
        end = np.where(inside, donors, start)
        by_member = study.predictor.members(end) - study.predictor.members(start)
        changes = by_member.mean(axis=0)
        size = rise(study.model.inputs[position], start[:, position], end[:, position], changes)
        large = size > _CLEAR * study.resolve(position, ~inside)
        return np.asarray(large & is_steady(study.model, along(changes, by_member)))
