"""Which recent heats that await the lab may fail."""

from functools import partial

import polars as pl

from platctl.decisions.attention.check import Check, Remark, recent
from platctl.decisions.attention.failures import NO_GRADES, SET_LIMITS
from platctl.decisions.heats.composition import records_of, with_faults
from platctl.decisions.heats.heat_list import heat_list
from platctl.decisions.heats.outlook import (
    BY_URGENCY,
    RISK,
    SAFE_CHANCE,
    in_each_case,
    left_out,
    without_asking_for_limits,
)
from platctl.decisions.prediction.answer import Predictions
from platctl.decisions.prediction.for_stored_heats import pending
from platctl.decisions.requests import PredictRequest
from platctl.errors import Code, PlatctlError, listing
from platctl.plant.specs import Specs, percent
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.store.connection import Connection, Store
from platctl.store.plant.specs import read_specs

_MOST_HEATS = 500
_PREDICTED = pl.Schema(
    {"heat": str, "sample_id": int, "billet": str, "dimension": float, "condition": str}
    | {"chance": float, "tightest": str, "extrapolation": bool, "extrapolated": str}
    | {"filled": str, "off_spec": str, "left_out": str, "model_id": int}
)
_TRAIN = "Make a model with `platctl.train()`."


def risks(store: Store, span: int, progress: Progress) -> Check:
    with store.reading() as connection:
        listed = heat_list(connection)
    (rows, period), noun = recent(listed, span), listed.noun
    waiting = rows.filter(verdict="awaiting")
    older = len(listed.rows.filter(verdict="awaiting")) - len(waiting)
    notes = [f"The check leaves out {counted(older, f'older {noun}')} with no test."] * bool(older)
    if waiting.is_empty():
        text = f"No recent {noun} awaits the lab, so there is nothing to predict."
        remedy = f"To be warned in time, load each {noun}'s process values before its results."
        return Check([Remark("unchecked", text, remedy)], notes=notes, period=period)
    findings, waiting = [], waiting.select("name", "heat_id", "sample_id", "grade", "time")
    if len(waiting) > _MOST_HEATS:
        text = f"Of {len(waiting):,} {noun}s that await the lab, the newest {_MOST_HEATS} count."
        findings.append(Remark("unchecked", text, "Check that the lab's results still arrive."))
        waiting = waiting.head(_MOST_HEATS)
    answers, remedy = _predictions(store, waiting, progress)
    with store.reading() as connection:
        judged = _judged(connection, waiting, answers)
    unfitted = list(dict.fromkeys(text for answer in answers for text in answer.unfitted))
    if not unfitted and (count := judged["model_id"].null_count()):
        unfitted = [f"No model predicts {counted(count, noun)} awaiting the lab."]
    findings += [Remark("unchecked", text, remedy) for text in unfitted]
    findings += _at_risk(judged, noun) + _without_chance(judged, noun) + _partly(judged, noun)
    told = [note for answer in answers for note in answer.notes if note not in unfitted]
    notes += without_asking_for_limits(told)
    return Check(findings, judged, list(dict.fromkeys(notes)), period)


def _predictions(
    store: Store, waiting: pl.DataFrame, progress: Progress
) -> tuple[list[Predictions], str]:
    """With the remedy for those that get none."""
    with store.reading() as connection:
        parts = records_of(connection, waiting)
    request, answers, remedy = PredictRequest(pending=True, save=False), [], _TRAIN
    for part in parts:
        try:
            answers += in_each_case(partial(pending, store, progress=progress, among=part), request)
        except PlatctlError as error:
            if error.code == Code.AMBIGUOUS:
                remedy = f"{error.cause} Choose one with `platctl.promote()`."
            elif error.code != Code.NO_MODEL:
                raise
    return answers, remedy


def _judged(
    connection: Connection, waiting: pl.DataFrame, answers: list[Predictions]
) -> pl.DataFrame:
    """Each waiting heat with its riskiest prediction, if it has any. The riskiest is first."""
    specs, keys = read_specs(connection), ["heat", "sample_id"]
    predicted = pl.concat([_PREDICTED.to_frame(), *(_predicted(each, specs) for each in answers)])
    rows = with_faults(connection, specs, waiting)  # also of a billet that is not the riskiest
    rows = rows.join(predicted, keys, "left", nulls_equal=True, maintain_order="left")
    rows = rows.with_columns(pl.coalesce("off_spec", "fault")).with_columns(risk=RISK)
    urgency = pl.col("risk").cast(BY_URGENCY), "chance", pl.col("model_id").is_null()
    rows = rows.sort(urgency, nulls_last=True, maintain_order=True)
    return rows.unique(keys, keep="first", maintain_order=True).drop("heat", "fault", "unjudged")


def _predicted(answer: Predictions, specs: Specs) -> pl.DataFrame:
    """`tightest` is the property that is least likely to pass."""
    names = {name for record in answer.models for name in record.request.properties}
    rows, models = [], {record.id: record for record in answer.models}
    for row in answer.rows.iter_rows(named=True):
        chances = [(row[key], n) for n in names if row.get(key := f"{n}_chance") is not None]
        row |= {"tightest": min(chances)[1] if chances else None}
        if record := models.get(row.get("model_id", 0)):
            row["left_out"] = left_out(specs, record, row["grade"])
        rows.append([row.get(name) for name in _PREDICTED])
    return pl.DataFrame(rows, _PREDICTED, orient="row")


def _at_risk(judged: pl.DataFrame, noun: str) -> list[Remark]:
    risky, waiting = judged.filter(pl.col("risk").is_in(["alarm", "watch"])), len(judged)
    if risky.is_empty():
        if not (safe := len(judged.filter(risk="clear"))):
            return []
        text = f"A pass is at least {SAFE_CHANCE:.0%} likely for {counted(safe, noun)} awaiting the"
        return [Remark("clear", f"{text} lab, and none is off-spec or outside the model's data.")]
    counts = {
        f"with a pass chance under {SAFE_CHANCE:.0%}": (risky["chance"] < SAFE_CHANCE).sum(),
        "outside the grade's composition": risky["off_spec"].count(),
        "unlike the model's data": risky["extrapolation"].sum(),
    }
    causes = listing(f"{count:,} {cause}" for cause, count in counts.items() if count)
    worst = risky.row(0, named=True)
    chance = "" if worst["chance"] is None else f", whose pass chance is {percent(worst['chance'])}"
    return [
        Remark(
            worst["risk"],
            f"{len(risky):,} of {counted(waiting, noun)} awaiting the lab"
            f" {'is' if len(risky) == 1 else 'are'} at risk: {causes}.",
            f"Look first at {worst['name']}{chance}.",
            worst["name"] if worst["sample_id"] is None else None,
            worst["sample_id"],
        )
    ]


def _partly(judged: pl.DataFrame, noun: str) -> list[Remark]:
    if (rows := judged.drop_nulls(["chance", "left_out"])).is_empty():
        return []
    names = listing(rows["left_out"].unique().sort())
    text = f"For {counted(len(rows), noun)} awaiting the lab, the chance leaves out the limit on"
    remedy = "Make a model of every limited property with `platctl.train()`."
    return [Remark("unchecked", f"{text} {names}, which the model does not predict.", remedy)]


def _without_chance(judged: pl.DataFrame, noun: str) -> list[Remark]:
    if (bare := judged.drop_nulls("model_id").filter(pl.col("chance").is_null())).is_empty():
        return []
    grades = listing(bare["grade"].drop_nulls().unique().sort())
    text = f"There is no pass chance for {counted(len(bare), noun)} awaiting the lab"
    cause = f": the model can judge no limit of {grades}." if grades else "."
    remedy = f"{SET_LIMITS} If they are there, the model needs more results to learn from."
    return [Remark("unchecked", text + cause, remedy if grades else NO_GRADES)]
