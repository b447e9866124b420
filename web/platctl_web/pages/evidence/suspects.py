"""Lab results that look wrong, and the decision to leave one out of later training."""

from functools import partial

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.evidence import columns
from platctl_web.shell import figures, forms
from platctl_web.shell.addresses import address
from platctl_web.shell.short_writes import write_soon
from platctl_web.shell.tables import Column, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter()
_LISTED = 50


@routes.get("/accuracy/suspects")
def suspects_part(visit: Visiting) -> Response:
    model, may_write = visit.model(), visit.visitor.may_write
    key = model.record.id
    units = {each.name: each.unit for each in model.predictor.model.properties}
    ranked = visit.remembered(
        ("suspects", key), lambda: platctl.suspects(visit.store, key, _LISTED)
    )
    ranked = ranked.with_columns(
        unit=pl.col("property").replace_strict(units, return_dtype=pl.String)
    )
    shown = [
        *columns.naming(ranked, key),
        Column("property"),
        columns.measured(None),
        *columns.prediction(None),
        Column("unit"),
        columns.term("surprise", show=lambda row: f"{row['surprise']:.1f}"),
        *[Column("excluded")] * ranked["excluded"].any(),
        *[columns.decision()] * may_write,
    ]
    empty = "The model has no held-out result to judge."
    return visit.page(
        "evidence/suspects.html",
        note=platctl.SURPRISE_NOTE.replace("`surprise`", "The surprise"),
        suspects=Table("suspects", "Suspect results, of all properties", ranked, shown, empty, 10),
        exclusions=_exclusions(platctl.list_exclusions(visit.store), key, may_write),
    )


@routes.post("/exclusions")
def decide(visit: Visiting, form: forms.Form) -> Response:
    typed, name, undo = form.text("sample_id") or "", form.text("property"), bool(form.text("undo"))
    if not typed.isdecimal() or len(typed) > 10 or name is None:
        raise forms.refusal("No result is named.", "Open the page afresh.", "sample_id")
    if (reason := form.text("reason")) is None:
        raise forms.refusal("The reason is missing.", "Say why, for whoever audits this.", "reason")
    work = partial(_decide, int(typed), name, reason, undo, visit.visitor.name)
    return write_soon(visit, f"Deciding on a result of {name}", work, stay=True)


def _decide(
    key: int,
    name: str,
    reason: str,
    undo: bool,
    author: str,
    store: platctl.Store,
    progress: platctl.Progress,
) -> Outcome:
    platctl.exclude(
        store, key, reason=reason, properties=[name], author=author, undo=undo, progress=progress
    )
    done = "counts again in" if undo else "is left out of"
    notice = f"This result of {name} {done} later training. No stored model changes."
    return Outcome(address("/sample", id=key), notice)


def _exclusions(excluded: pl.DataFrame, model_id: int, may_write: bool) -> Table:
    shown = [
        *columns.naming(excluded, model_id),
        Column("property"),
        Column("value", show=lambda row: columns.exact(row["value"], None, row["qualifier"])),
        Column("unit"),
        Column("reason", wraps=True),
        Column("author", "By"),
        Column("excluded_at", "When", show=lambda row: figures.stamp(row["excluded_at"])),
        *[columns.decision(excluded=True)] * may_write,
    ]
    return Table("exclusions", "Results left out of later training", excluded, shown, page_size=10)
