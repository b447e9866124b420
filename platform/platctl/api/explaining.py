"""Why did it fail? A heat's gap from its grade's typical heat, split among the parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.explanation import contributions
from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS
from platctl.analysis.forecast.predictions import Forecast
from platctl.datasets.assembly.joins import lab_samples, sample_matrix
from platctl.datasets.matrix import Matrix, encode
from platctl.datasets.table import Floats, Variable
from platctl.decisions.adviser import Adviser
from platctl.decisions.model_for_rows import (
    asked_condition,
    billets_in_condition,
    models_for,
    stated_conditions,
)
from platctl.decisions.stored_heats import heat_records, inputs_at
from platctl.errors import listing
from platctl.plant.lists import as_names
from platctl.plant.spelling import resolve_name
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Connection, Store
from platctl.store.plant.samples import Records


@dataclass(frozen=True)
class Explanation:
    """`rows` has the columns of the `explanations` view, and `step_contribution`."""

    rows: pl.DataFrame
    model: ModelRecord
    notes: list[str]
    receipt: Receipt


@dataclass(frozen=True)
class _Case:
    """A sample or, where the lab has no result, a billet."""

    adviser: Adviser
    keys: pl.DataFrame  # one row: heat, billet, sample, grade
    sample_id: int | None
    found: Forecast
    measured: Floats
    properties: list[int]  # those to explain
    urgency: tuple[float, ...]  # the least is explained
    failing: bool
    off_spec: str | None


def explain(
    store: Store,
    heat: str,
    *,
    properties: Sequence[str] = (),
    billet: str | None = None,
    sample: str | None = None,
    require: Sequence[str] = (),
    model: int | str | None = None,
    dimension: float | None = None,
    condition: str | None = None,
) -> Explanation:
    """Explain the result that fails worst, else the one nearest a limit, else the least typical."""
    properties = as_names(properties)
    with store.reading() as connection:
        records = heat_records(connection, heat)
        chooser = Chooser(connection, model, Scope(dimension, condition))
        matrix = _candidates(connection, chooser, records, billet, sample)
        models, notes = models_for(connection, chooser, _as_asked(chooser, matrix.samples))
        cases = [
            case
            for chosen, rows in models
            for case in _cases(Adviser.load(connection, chosen, require), matrix, rows, properties)
        ]
    case = min(cases, key=lambda case: case.urgency)
    adviser, grade = case.adviser, case.keys["grade"][0]
    predictor, past, x = adviser.forecaster.predictor, adviser.forecaster.past, case.found.x[0]
    typical, typical_row = past.peers(grade).typical(predictor)
    typical_id = None if typical_row is None else past.keys["sample_id"][typical_row]
    shares = contributions.contributions(
        predictor, typical, x, case.found.value[0], case.measured, case.properties
    )
    gaps = _gaps(case, predictor.values(typical[None])[0])
    usual, own = (_point(predictor.model.inputs, point) for point in (typical, x))
    points = pl.concat(
        point.with_columns(point=number, sample_id=pl.lit(key, pl.Int64))
        for number, point, key in ((1, usual, typical_id), (2, own, case.sample_id))
    )
    settings = adviser.settings() | {"heat": heat.strip(), "orders": contributions.ORDERS}
    results = {"explained_gap": gaps, "contribution": shares, "base_point": points}
    record = adviser.model.record
    return Explanation(
        _rows(shares, gaps, usual, own).with_columns(model_id=record.id),
        record,
        notes + _cautions(case, cases, typical_row),
        save_answers(store, [Run(record.id, "explain", settings, results)]),
    )


def _candidates(
    connection: Connection,
    chooser: Chooser,
    records: Records,
    billet: str | None,
    sample: str | None,
) -> Matrix:
    """The heat's valid samples, else its billets."""
    heat = records.heats["name"][0]
    samples = lab_samples(connection, records).filter(~pl.col("void"))
    samples = samples.with_columns(pl.col("sample").fill_null(pl.format("row {}", "source_row")))
    if billet is not None:
        billet = resolve_name(
            billet, records.billets["name"].to_list(), f"billet of heat {heat} named"
        )
        samples = samples.filter(billet=billet)
    if sample is not None:
        named = samples["sample"].drop_nulls().unique(maintain_order=True).to_list()
        samples = samples.filter(sample=resolve_name(sample, named, "valid sample here named"))
    if len(placed := samples.filter(~pl.col("ambiguous_dimension"))) or sample is not None:
        return sample_matrix(connection, records, placed if len(placed) else samples)[0]
    if billet is not None:
        records = replace(records, billets=records.billets.filter(name=billet))
    blank = {"sample": pl.String, "sample_id": pl.Int64}
    return billets_in_condition(connection, chooser, records)[1].with_samples(
        *(pl.lit(None, dtype).alias(name) for name, dtype in blank.items())
    )


def _as_asked(chooser: Chooser, samples: pl.DataFrame) -> pl.DataFrame:
    """Each sample goes to the model of its own condition, unless the options ask about one."""
    if asked_condition(chooser):
        return samples.drop("condition")
    if samples["sample_id"].has_nulls():
        return samples.drop("sample")
    return samples.with_columns(stated_conditions(chooser, samples["condition"]))


def _cases(adviser: Adviser, matrix: Matrix, rows: list[int], asked: Sequence[str]) -> list[_Case]:
    predictor, past = adviser.forecaster.predictor, adviser.forecaster.past
    samples, values = matrix.samples[rows], inputs_at(matrix.inputs, rows)
    grades = samples["grade"].to_list()
    found = adviser.forecast(values, grades)
    measured = encode(matrix.results, predictor.model.properties, len(matrix.samples))[rows]
    # The model says nothing of a result in another condition, such as after quenching.
    measured[samples["condition"].ne_missing(adviser.model.record.condition).to_numpy()] = np.nan
    wanted = list(dict.fromkeys(map(adviser.model.property_position, asked)))
    among = np.array(wanted or range(len(adviser.properties)))
    typical = {g: predictor.predict(past.peers(g).typical(predictor)[0][None]) for g in set(grades)}
    cases = []
    for row, off_spec in enumerate(adviser.off_spec(values, grades)):
        untested = np.isnan(measured[row, among]).all()
        results = found.value[row] if untested else measured[row]
        usual, spread = typical[grades[row]].value[0], typical[grades[row]].scale[0]
        inside = contributions.tightness(results, found.bounds[row], spread)[among]
        unusual = np.nanmax((np.abs(results - usual) / spread)[among])
        order = np.argsort(inside, kind="stable")
        tight = among[order[: max((inside < 0).sum(), 1)]] if np.isfinite(inside).any() else among
        cases.append(
            _Case(
                adviser,
                samples["heat", "billet", "sample", "grade"][row],
                samples["sample_id"][row],
                found.take([row]),
                measured[row],
                wanted or tight.tolist(),
                (untested, inside.min(), -unusual),
                not untested and inside.min() < 0,
                off_spec,
            )
        )
    return cases


def _gaps(case: _Case, typical: Floats) -> pl.DataFrame:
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


def _point(inputs: tuple[Variable, ...], x: Floats) -> pl.DataFrame:
    rows = [
        (v.name, None, v.levels[int(value)]) if v.levels else (v.name, value, None)
        for v, value in zip(inputs, x.tolist(), strict=True)
        if not np.isnan(value)
    ]
    return pl.DataFrame(rows, {"parameter": str, "value": float, "text_value": str}, orient="row")


def _rows(
    shares: pl.DataFrame, gaps: pl.DataFrame, usual: pl.DataFrame, own: pl.DataFrame
) -> pl.DataFrame:
    usual = usual.rename({"value": "typical_value", "text_value": "typical_text_value"})
    for frame, key in ((own, "parameter"), (usual, "parameter"), (gaps, "property")):
        shares = shares.join(frame, key, "left", maintain_order="left")
    by_step = pl.col("contribution").sum().over("property", "kind", "step")
    first = "heat", "billet", "sample", "grade"
    return shares.select(*first, pl.exclude(first), step_contribution=by_step)


def _cautions(case: _Case, cases: list[_Case], typical_row: int | None) -> list[str]:
    adviser, (heat, _, _, grade) = case.adviser, case.keys.row(0)
    past, inputs = adviser.forecaster.past, adviser.forecaster.model.inputs
    peers, names = past.peers(grade), [adviser.properties[at] for at in case.properties]
    among = f"{len(peers.x)} training heats" + (f" of {peers.grade}" if peers.grade else "")
    like = None if typical_row is None else past.keys.row(typical_row, named=True)
    others = [c.keys["sample"][0] for c in cases if c.failing and c is not case]
    untested = [adviser.properties[at] for at in case.properties if np.isnan(case.measured[at])]
    weak = [name for name in names if name in adviser.unskilled]
    causes = case.found.extrapolated(inputs)[0]
    blank = [v.name for v, value in zip(inputs, case.found.x[0], strict=True) if np.isnan(value)]
    notes = (
        like
        and f"No heat was like the medians of {among}, so the typical heat is the nearest real one:"
        f" {like['heat'] or 'sample ' + str(like['sample_id'])}.",
        not like and f"The typical heat has the medians of {among}.",
        grade
        and not peers.grade
        and f"Fewer than {FEWEST_HEATS} training heats are of {grade}, so all grades stand in.",
        untested
        and f"There is no result for {listing(untested)} in the model's test condition, so the"
        " prediction alone is explained.",
        others and f"Other samples fail too: {listing(others)}. Choose one with --sample.",
        blank and f"Not recorded, so drawn from comparable heats: {listing(blank, 4)}.",
        weak and f"The model is no better than the mean for {listing(weak)}. Do not act on this.",
        causes and f"The training heats hold nothing like this {causes}, so the split is unsure.",
        case.off_spec and f"The composition is outside its grade's limits: {case.off_spec}.",
        past.trained_on(pl.Series([heat]))[0]
        and "The model learned from this heat, so the unexplained part is on the small side.",
    )
    return [note for note in notes if isinstance(note, str) and note]
