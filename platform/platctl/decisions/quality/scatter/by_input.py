"""A model's account of the scatter within a grade, by process step and by input."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from platctl.analysis.forecast.pass_chance import HEATS_FOR_A_CHANCE
from platctl.analysis.quality.scatter.inputs import ModelledTests, aims_of
from platctl.decisions.influence.rankings import stored_ranking
from platctl.decisions.quality.history.models import Modelled
from platctl.decisions.quality.scatter.sources import Sources
from platctl.numerics.arrays import Floats, Mask
from platctl.progress import Progress
from platctl.store.connection import Connection

UNEXPLAINED = "unexplained"
STEPS = pl.Schema({"step": str, "share": float})
INPUTS = pl.Schema(
    {"parameter": str, "step": str, "share": float, "scatter": float, "parameter_unit": str}
    | {"sd": float, "halved_sd": float, "failure_chance": float, "halved_failure_chance": float}
    | {"verdict": str, "partners": str}
)
_VERDICTS = None, "no_evidence", "uncertain", "inseparable", "supported"  # the weakest first
_LEADING, _WORTH_HALVING = 8, 0.005
_MOST_TESTS = 5000


@dataclass(frozen=True, eq=False)
class Part:
    """The tests that one model is for, or evenly spread ones of very many."""

    modelled: Modelled
    tests: ModelledTests
    verdicts: dict[str, tuple[str | None, str | None]]

    @classmethod
    def of(
        cls, connection: Connection, sources: Sources, modelled: Modelled, limits: Floats
    ) -> "Part":
        adviser, history, name = modelled.adviser, sources.tests, sources.measure.name
        forecaster, output = adviser.forecaster, adviser.properties.index(name)
        aims = aims_of(modelled.x, forecaster.model.inputs, sources.used.kinds[modelled.at])
        some = np.linspace(0, len(aims) - 1, min(len(aims), _MOST_TESTS)).round().astype(int)
        at, x = modelled.at[some], np.where(np.isnan(modelled.x), aims, modelled.x)[some]
        grades = history.samples["grade"].gather(at).to_list()
        has_chance = forecaster.scatter.heats[output] >= HEATS_FOR_A_CHANCE
        tests = ModelledTests(
            *(forecaster.predictor, forecaster.scatter, output, x, aims[some]),
            sources.used.kinds[at],
            history.values(sources.measure)[at],
            _judges(sources, modelled)[:, some],
            forecaster.standing(x, grades, history.times[at]),
            np.where(has_chance, limits[at], [-np.inf, np.inf]),
        )
        ranked = stored_ranking(connection, adviser.model, "swing").filter(property=name)
        verdicts = {row[0]: row[1:] for row in ranked["parameter", "verdict", "partners"].rows()}
        return cls(modelled, tests, verdicts)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {each.name: at for at, each in enumerate(self.tests.predictor.model.inputs)}

    @property
    def weight(self) -> float:
        return len(self.modelled.at) / len(self.tests.x)


def input_table(parts: Sequence[Part], progress: Progress) -> pl.DataFrame:
    """Largest share first, and empty where the inputs explain nothing of these tests."""
    total = sum(part.weight * part.tests.squares() for part in parts)
    freedom = sum(p.weight * (len(p.tests.x) - len(np.unique(p.tests.kinds))) for p in parts)
    limited = sum(p.weight * np.isfinite(p.tests.limits).any(axis=1).sum() for p in parts) or np.nan
    variables = {v.name: v for part in parts[::-1] for v in part.tests.predictor.model.inputs}
    explained, spread, far = dict.fromkeys(variables, 0.0), dict.fromkeys(variables, 0.0), set()
    for done, part in enumerate(parts):
        progress("Sharing the scatter among the inputs", done, len(parts))
        tests, names = part.tests, list(part.columns)
        squares = ((tests.x - tests.aims) ** 2).sum(axis=0)
        for name, gain, own in zip(names, tests.explained(), squares, strict=True):
            explained[name] += part.weight * gain
            spread[name] += part.weight * own
        tails = (t for t in tests.predictor.model.tails if t.output == tests.output)
        far |= {names[term.column] for tail in tails for term in tail.terms}
    if not total or sum(explained.values()) <= 0:
        return pl.DataFrame(schema=INPUTS)

    def figures(halved: str | None) -> tuple[float, float]:
        own = [(part, part.columns.get(halved or "")) for part in parts]
        squares = sum(part.weight * part.tests.squares(at) for part, at in own)
        failed = limited > 0 and sum(part.weight * part.tests.failures(at) for part, at in own)
        return (squares / freedom) ** 0.5, failed / limited

    ranked = sorted(variables, key=lambda name: -explained[name])
    numeric = [name for name in ranked if not variables[name].levels]
    leading = {name for name in numeric[:_LEADING] if explained[name] >= _WORTH_HALVING * total}
    leading |= far.intersection(numeric) if limited > 0 else set()
    (sd, chance), rows = figures(None), []
    for done, name in enumerate(ranked):
        progress("Halving each leading input's scatter", done, len(ranked))
        variable, halved = variables[name], figures(name) if name in leading else (None, None)
        verdicts = (part.verdicts.get(name, (None, None)) for part in parts if name in part.columns)
        scatter = None if variable.levels else (spread[name] / freedom) ** 0.5
        about = name, str(variable.step), explained[name] / total, scatter, variable.unit
        weakest = min(verdicts, key=lambda pair: _VERDICTS.index(pair[0]))
        rows.append((*about, sd, halved[0], chance, halved[1], *weakest))
    return pl.DataFrame(rows, INPUTS, orient="row").fill_nan(None)


def step_table(inputs: pl.DataFrame) -> pl.DataFrame:
    """The shares add up to 1, with the unexplained last."""
    if inputs.is_empty():
        return pl.DataFrame(schema=STEPS)
    steps = inputs.group_by("step", maintain_order=True).agg(pl.col("share").sum())
    rest = pl.DataFrame([(UNEXPLAINED, 1 - steps["share"].sum())], STEPS, orient="row")
    return pl.concat([steps.sort("share", descending=True, maintain_order=True), rest])


def _judges(sources: Sources, modelled: Modelled) -> Mask:
    """(members, tests): those that learned from no test of the heat."""
    forecaster, samples = modelled.adviser.forecaster, sources.tests.whole.samples
    known = forecaster.past.keys.select("sample_id", code=pl.Series(forecaster.past.table.heats))
    codes = samples.join(known, "sample_id").group_by("heat_group").agg(pl.col("code").min())
    own = sources.tests.samples[modelled.at].join(
        codes, "heat_group", "left", maintain_order="left"
    )
    return forecaster.model.out_of_bag(own["code"].fill_null(-1).to_numpy())
