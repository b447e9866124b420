"""The samples behind a model, and those that it left out."""

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.pages.evidence import columns, records
from platctl_web.shell import figures
from platctl_web.shell.forms import refusal
from platctl_web.shell.tables import Column, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter()
_PARTS = {
    "": ("All that were used", pl.col("split").is_not_null()),
    "training": ("Training", pl.col("split") == "training"),
    "verification": ("Verification", pl.col("split") == "verification"),
    "cross_validation": ("Cross-validation", pl.col("held_out_in") == "cross_validation"),
    "calibration": ("Calibration", pl.col("held_out_in") == "calibration"),
    "left_out": ("Left out", pl.col("split").is_null()),
}


@routes.get("/samples")
def samples_page(visit: Visiting, split: str = "", grade: str = "") -> Response:
    if split not in _PARTS:
        remedy = "Choose training, verification or the samples that were left out."
        raise refusal(f"A model has no samples called “{split}”.", remedy, "split")
    model = visit.model()
    found = records.samples_of(visit, model)
    samples = found.samples.filter(grade=grade) if grade else found.samples
    parts = {name: (label, samples.filter(fits)) for name, (label, fits) in _PARTS.items()}
    tabs = {
        name: (label, len(part))
        for name, (label, part) in parts.items()
        if name in ("", "training", "verification", "left_out", split)
    }
    return visit.page(
        "evidence/samples.html",
        model=model,
        found=found,
        split=split,
        grade=grade or None,
        tabs=tabs,
        samples=_samples(parts[split][1], found, model.record.id, split == "left_out"),
        loads=_loads(found.loads),
    )


def _samples(
    samples: pl.DataFrame, found: platctl.ModelSamples, model_id: int, are_left_out: bool
) -> Table:
    frame = columns.in_words(samples.drop("heat_group"), "split", "held_out_in")
    shown = [
        Column("grade"),
        Column("time"),
        Column("split"),
        *columns.held_out(found.unit),
        Column("left_out", "Why it was left out", wraps=True),
        Column("note", wraps=True, show=lambda row: row["note"] or ""),
    ]
    return Table(
        "samples",
        "Samples that were left out" if are_left_out else f"Samples, with {found.property}",
        frame,
        [*columns.naming(frame, model_id), *columns.filled(frame, shown)],
        "No sample was left out." if are_left_out else "The model has no such samples.",
    )


def _loads(loads: pl.DataFrame) -> Table:
    shown = [
        Column("source", link=lambda row: f"/loads/{row['id']}"),
        Column("id", "Load"),
        Column("created_at", "Loaded", show=lambda row: figures.stamp(row["created_at"])),
        Column("used", "Values used", show=lambda row: f"{row['used']:,}"),
        Column("undone_by", "Undone by load"),
    ]
    return Table(
        "loads", "Where the values came from", loads, columns.filled(loads, shown), page_size=10
    )
