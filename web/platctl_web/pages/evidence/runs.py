"""Stored answers: the newest of them, and any one with its settings and its tables."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.pages.evidence import columns, records, run_tables
from platctl_web.shell import figures, wording
from platctl_web.shell.tables import Column, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter()
KINDS = {
    "predict": "Prediction",
    "what_if": "What-if prediction",
    "explain": "Explanation",
    "optimize": "Proposal",
    "proposal_page": "Proposal to sign",
    "proposal_check": "Check of an adopted proposal",
    "trial_plan": "Plan of a trial",
    "trial_analysis": "Analysis of a trial",
    "trim": "Ladle trim",
    "window": "Operating window",
    "swing": "Influences by swing",
    "sobol": "Influences by Sobol index",
    "observed": "Observed influences",
    "failures": "Influences on failures",
    "sweep": "What-if curve",
    "sweep_map": "What-if map",
    "sweep_line": "Curve between two heats",
    "drift": "Drift check",
    "compare": "Comparison of models",
    "audit": "Audit",
    "capability": "Capability",
    "chart": "Control chart",
    "variance": "Sources of scatter",
    "explain_period": "What changed",
    "review": "Quality review",
}
_SETTINGS = {
    "spec_version": "Version of the limits",
    "require": "Further limits",
    "vary": "Free to change",
    "set": "Changed values",
    "level": "Level of the intervals",
    "last_load_id": "Newest load",
    "other_model_id": "Other model",
    "proposal_run": "Search",
}
_GRAVE = "no_skill", "untested", "only_passes"
_LISTED = 500


@routes.get("/runs")
def runs_page(visit: Visiting, method: str = "", before: int | None = None) -> Response:
    model = visit.query.get("model") or None
    runs = platctl.list_runs(
        visit.store, model, method=method or None, before=before, count=_LISTED + 1
    )
    frame = runs.head(_LISTED).with_columns(kind=pl.col("method").replace(KINDS))
    shown = [
        Column("kind", "Answer", link=lambda row: f"/runs/{row['id']}"),
        Column("id", "Number"),
        Column("subject", "About"),
        Column("created_at", "When", show=lambda row: figures.stamp(row["created_at"])),
        Column("author", "Asked by"),
        Column(
            "model_id", "Model", link=lambda row: row["model_id"] and f"/models/{row['model_id']}"
        ),
    ]
    title = "Older answers" if before else "The newest answers"
    return visit.page(
        "evidence/runs.html",
        kinds=KINDS,
        method=method,
        older=frame["id"][-1] if len(runs) > _LISTED else None,
        runs=Table("runs", title, frame, columns.filled(frame, shown), "No such answer is stored."),
    )


@routes.get("/runs/{run_id}")
def run_page(visit: Visiting, run_id: int, table: str = "") -> Response:
    run = visit.remembered(
        ("run", run_id, table), lambda: platctl.show_run(visit.store, run_id, table or None)
    )
    settings = {
        _SETTINGS.get(name) or wording.label(name): text
        for name, value in run.settings.items()
        if name != "notes"
        if (text := "\n".join(map(_varied, value)) if name == "vary" else _worded(value))
    }
    verdicts = records.verdicts_on(visit, run.model.id) if run.model else []
    warnings = [each.text for each in verdicts if each.kind in _GRAVE]
    return visit.page(
        "evidence/run.html",
        run=run,
        kind=KINDS.get(run.method) or wording.label(run.method),
        settings=settings,
        titles={name: run_tables.title(name) for name in run.tables},
        notes=[*run.notes, *warnings, *run_tables.notes(run)],
        table=run_tables.table(run),
    )


def _varied(lever: Mapping[str, Any]) -> str:
    ranges = lever.get("ranges") or [(lever["low"], lever["high"])]
    spans = ", or ".join(" to ".join(map(figures.number, ends)) for ends in ranges)
    return f"{lever['parameter']} from {spans} {lever['unit'] or ''}"


def _worded(value: object) -> str:
    if isinstance(value, Mapping):
        parts = ((name, _worded(each)) for name, each in value.items())
        return ", ".join(f"{name} {text}" for name, text in parts if text)
    if isinstance(value, list):
        is_nested = any(isinstance(each, Mapping | list) for each in value)
        return ("\n" if is_nested else ", ").join(filter(None, map(_worded, value)))
    if isinstance(value, float):
        return figures.number(value, 6)
    return "" if value is None else figures.cell(value)
