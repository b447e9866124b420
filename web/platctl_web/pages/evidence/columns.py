"""Cells and columns that several tables of evidence share."""

from collections.abc import Iterable
from typing import Any

import polars as pl
from markupsafe import Markup

import platctl
from platctl_web.shell import figures, marks
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row

SPLITS = {
    "verification": "Verification",
    "cross_validation": "Cross-validation",
    "calibration": "Calibration",
    "training": "Training",
}


def filled(frame: pl.DataFrame, columns: Iterable[Column]) -> list[Column]:
    """Those that hold anything: a plant without billets needs no column of dashes."""
    return [column for column in columns if frame.get_column(column.name).count()]


def exact(value: float | None, text: str | None = None, qualifier: str | None = None) -> str:
    """A value as the plant recorded it, with all of its digits."""
    if value is None:
        return figures.BLANK if text is None else text
    return (qualifier or "") + f"{value + 0.0:.12g}".replace("-", "−")


def term(name: str, label: str = "", unit: str | None = None, **more: Any) -> Column:
    return Column(name, label, unit, hint=platctl.TERMS[name], **more)


def sample_address(row: Row, model_id: int | None) -> str:
    return address("/sample", id=row["sample_id"], model=model_id)


def naming(frame: pl.DataFrame, model_id: int | None) -> list[Column]:
    """What the plant knows each sample by. The first of these leads to its values."""
    is_named = "sample" in frame and frame["sample"].is_not_null().all()
    labels = {"heat": "Heat", "sample": "Sample"}
    labels |= {} if is_named else {"billet": "Billet", "source_row": "Row in the file"}
    names = [name for name in labels if name in frame and frame[name].count()] or ["sample_id"]
    first, label = names[0], labels.get(names[0], "Sample ID")

    def shown(row: Row) -> str:
        return f"ID {row['sample_id']}" if row[first] is None else str(row[first])

    return [
        Column(first, label, show=shown, link=lambda row: sample_address(row, model_id)),
        *(Column(name, labels[name]) for name in names[1:]),
    ]


def measured(unit: str | None) -> Column:
    return Column("measured", unit=unit, show=lambda row: exact(row["measured"]))


def prediction(unit: str | None, hint: str = "") -> list[Column]:
    def value(row: Row) -> str:
        return figures.within(row["predicted"], row["low"], row["high"])

    return [
        Column("predicted", unit=unit, show=value, hint=hint),
        Column("low", "90% interval", unit, lambda row: figures.span(row["low"], row["high"])),
    ]


def held_out(unit: str | None) -> list[Column]:
    return [
        measured(unit),
        *prediction(unit, "by a fit that had not seen this sample's heat"),
        Column("miss", "Miss", unit, _miss, hint="measured minus predicted"),
    ]


def _miss(row: Row) -> str:
    if row["miss"] is None or row["low"] is None or row["high"] is None:
        return figures.signed(row["miss"])
    text = figures.within(row["miss"], row["low"], row["high"])
    return "+" * (row["miss"] > 0 and bool(text.strip("0."))) + text


STEP = Column(
    "step", "Process step", show=lambda row: marks.step(row["step"]) if row["step"] else "Details"
)
EVIDENCE = Column(
    "reading",
    "Verdict",
    show=lambda row: marks.influence(row),
    wraps=True,
)


def in_words(frame: pl.DataFrame, *names: str) -> pl.DataFrame:
    """Splits as they read, so that a filter finds what the table shows."""
    return frame.with_columns(pl.col(*names).replace(SPLITS))


def decision(*, excluded: bool | None = None) -> Column:
    """A button that static/js/evidence/exclusions.js brings to life."""

    def button(row: Row) -> str:
        is_out = row["excluded"] if excluded is None else excluded
        if row["sample_id"] is None:
            return ""
        return Markup(
            '<button type="button" class="small" data-sample="{}" data-property="{}"'
            ' data-about="{}"{}>{}</button>'
        ).format(
            row["sample_id"],
            row["property"],
            f"{row['property']} of {_name(row)}",
            " data-undo" * is_out,
            "Take back" if is_out else "Exclude",
        )

    return Column("sample_id", "Decision", show=button)


def _name(row: Row) -> str:
    names = [f"{key} {row[key]}" for key in ("heat", "sample") if row.get(key)]
    row_in_file = row.get("source_row")
    return ", ".join(names) or (f"row {row_in_file}" if row_in_file else f"ID {row['sample_id']}")


def hinted(text: str, hint: str) -> str:
    return Markup('<span title="{}">{}</span>').format(hint, text) if hint else text
