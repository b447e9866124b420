"""The explanation of the worst case, on its way to the user and the store."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.analysis.explanation import contributions
from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS
from platctl.analysis.influence.curves import point_frame
from platctl.decisions.adviser import Adviser
from platctl.decisions.explanation.candidates import candidates
from platctl.decisions.explanation.circumstances import circumstances
from platctl.decisions.explanation.worst_case import Case, cases_of
from platctl.decisions.model_for_rows import in_own_condition, models_for
from platctl.decisions.requests import ExplainRequest
from platctl.errors import listing
from platctl.notebook import as_html
from platctl.numerics.arrays import Floats
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store


@dataclass(frozen=True)
class Explanation:
    """`rows` has the columns of the `explanations` view, and `step_contribution`.

    `failed` holds each explained property whose result or bound is beyond a limit, with the end
    that it fails: "minimum" or "maximum". `sample_id` is None where a billet is explained.
    `warnings` are those of the `notes` that put the whole answer in doubt.
    """

    rows: pl.DataFrame
    failed: dict[str, str]
    model: ModelRecord
    notes: list[str]
    receipt: Receipt
    sample_id: int | None
    warnings: list[str]

    def _repr_html_(self) -> str:
        verdicts = [f"{name} fails its {end}." for name, end in self.failed.items()]
        return as_html(self.rows, [f"Model {self.model}.", *verdicts, *self.notes])


def explanation(store: Store, request: ExplainRequest, progress: Progress) -> Explanation:
    with store.reading() as connection:
        chooser, cases = request.chooser(connection), []
        matrix, notes = candidates(connection, chooser, request, progress)
        models, left_out = models_for(chooser, in_own_condition(chooser, matrix.samples))
        for record, rows in models:
            adviser = Adviser.load(connection, record, request.require)
            cases += cases_of(adviser, matrix, rows, request.properties, progress)
    case = min(cases, key=lambda case: case.urgency)
    adviser, record, x = case.adviser, case.adviser.model.record, case.found.x[0]
    predictor, (standing, apart, remarks) = adviser.model.predictor, circumstances(case)
    typical = adviser.forecaster.typical(case.keys["grade"][0])
    progress("Explaining", 0, None)
    shares = contributions.contributions(
        predictor,
        typical.x,
        standing,
        x,
        apart,
        case.found.value[0],
        case.measured,
        case.properties,
    )
    gaps = _gaps(case, predictor.values(typical.x[None], standing)[0])
    sample_ids = pl.Series([typical.sample_id, case.sample_id], dtype=pl.Int64)
    points = point_frame(predictor.model.inputs, np.array([typical.x, x]), sample_ids)
    points = points.filter(pl.col("value").is_not_null() | pl.col("text_value").is_not_null())
    settings = adviser.settings() | {"heat": case.keys["heat"][0], "orders": contributions.ORDERS}
    results = {"explained_gap": gaps, "contribution": shares, "base_point": points}
    warnings = _warnings(case)
    run = Run(record.id, "explain", settings, results)
    return Explanation(
        _rows(shares, gaps, points).with_columns(model_id=record.id),
        _failed(case),
        record,
        notes + left_out + _on_bands(case) + _cautions(case, cases) + warnings + remarks,
        save_answers(store, [run], progress) if request.save else Receipt(),
        case.sample_id,
        warnings,
    )


def _failed(case: Case) -> dict[str, str]:
    def is_high(at: int) -> bool:
        if at in case.bounds:
            return case.bounds[at][0] == ">"
        return bool(case.measured[at] > case.found.bounds[0, at, 1])

    failed = (at for at in case.properties if at in case.failed)
    return {case.adviser.properties[at]: "maximum" if is_high(at) else "minimum" for at in failed}


def _on_bands(case: Case) -> list[str]:
    notes = []
    for at in case.properties:
        own = case.limits.properties[name := case.adviser.properties[at]][0]
        if own.band:
            notes.append(f"The limit on {name} is that for {own.band}.")
        elif own.doubt:
            notes.append(
                f"Since {own.doubt}, the limit shown for {name} is the strictest that may apply."
                + " A result fails only if it misses every such limit." * (not own.placing.beyond)
                + " No result is judged by it." * own.placing.beyond
            )
    return notes


def _gaps(case: Case, typical: Floats) -> pl.DataFrame:
    properties = case.adviser.forecaster.model.properties
    bounds = np.where(np.isfinite(case.found.bounds[0]), case.found.bounds[0], np.nan)
    gaps = pl.DataFrame(
        {
            "property": [variable.name for variable in properties],
            "unit": pl.Series([variable.unit for variable in properties], dtype=pl.String),
            "typical": typical,
            "predicted": case.found.value[0],
            "measured": case.measured,
            "minimum": bounds[:, 0],
            "maximum": bounds[:, 1],
            "extrapolation": bool(case.found.extrapolation()[0]),
        },
        nan_to_null=True,
    )
    return gaps[case.properties].join(case.keys, how="cross", maintain_order="left")


def _rows(shares: pl.DataFrame, gaps: pl.DataFrame, points: pl.DataFrame) -> pl.DataFrame:
    usual, own = (points.filter(point=number).drop("point", "sample_id") for number in (1, 2))
    usual = usual.rename({"value": "typical_value", "text_value": "typical_text_value"})
    for frame, key in ((own, "parameter"), (usual, "parameter"), (gaps, "property")):
        shares = shares.join(frame, key, "left", maintain_order="left")
    by_step = pl.col("contribution").sum().over("property", "kind", "step")
    first = "heat", "billet", "sample", "grade"
    return shares.select(*first, pl.exclude(first), step_contribution=by_step)


def _warnings(case: Case) -> list[str]:
    adviser, steel = case.adviser, case.adviser.forecaster.words.steel
    weak = [n for n in np.array(adviser.properties)[case.properties] if n in adviser.unskilled]
    causes = case.found.extrapolated(adviser.forecaster.model.inputs)[0]
    notes = (
        weak and f"The model is no better than the mean for {listing(weak)}. Do not act on this.",
        causes
        and f"The training {steel}s hold nothing like this {causes}, so the split is unsure.",
    )
    return [note for note in notes if isinstance(note, str) and note]


def _cautions(case: Case, cases: list[Case]) -> list[str]:
    adviser, (heat, _, _, grade) = case.adviser, case.keys.row(0)
    past, inputs = adviser.forecaster.past, adviser.forecaster.model.inputs
    words = adviser.forecaster.words
    others = [c.keys["sample"][0] for c in cases if c.failing and c is not case]
    unmeasured = {
        at: adviser.properties[at] for at in case.properties if np.isnan(case.measured[at])
    }
    untested = [name for at, name in unmeasured.items() if at not in case.bounds]
    bounds = [f"{name} {case.bounds[at]}" for at, name in unmeasured.items() if at in case.bounds]
    blank = [v.name for v, value in zip(inputs, case.found.x[0], strict=True) if np.isnan(value)]
    key = ("heat", heat) if heat else ("sample_id", case.sample_id)
    notes = (
        adviser.forecaster.typical(grade).origin,
        grade
        and not past.peers(grade).grade
        and f"Fewer than {FEWEST_HEATS} training {words.heat}s are of {grade}, so all grades"
        " stand in.",
        untested
        and f"There is no result for {listing(untested)} in the model's test condition, so the"
        " prediction alone is explained.",
        bounds
        and f"The lab gave only a bound, {listing(bounds)}, so the prediction alone is explained.",
        others and f"Other samples fail too: {listing(others)}. Choose one with `sample=`.",
        blank and f"Not recorded, so drawn from comparable {words.steel}s: {listing(blank, 4)}.",
        case.off_spec and f"The composition is outside its grade's limits: {case.off_spec}.",
        key[1] in past.training[key[0]]
        and f"The model learned from this {'heat' if heat else 'sample'}, so the unexplained part"
        " is on the small side.",
    )
    return [note for note in notes if isinstance(note, str) and note]
