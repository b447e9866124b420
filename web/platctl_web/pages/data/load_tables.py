"""The tables of a load, whether it is stored or only tried."""

from collections.abc import Callable

import polars as pl

import platctl
from platctl_web.pages.data import words
from platctl_web.shell import figures, wording
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table


def of_report(report: platctl.LoadReport) -> list[Table]:
    """Those that have rows."""
    tables = rejected(report.rejections, report.id), _corrections(report), _lost(report.lost)
    return [table for table in tables if len(table.frame)]


def of_columns(columns: pl.DataFrame) -> Table:
    frame = columns.with_columns(pl.col("role").replace(words.ROLES), in_words("step"))
    shown = [
        Column("column"),
        Column("role"),
        Column("stored_as"),
        Column("unit", "Stated unit", hint="The unit that the source or its user gave the cells"),
        Column("stored_in"),
        Column("step", "Process step"),
    ]
    return Table("columns", "Columns", frame, shown, "It read no columns.")


def of_row(values: pl.DataFrame) -> Table:
    is_detail = pl.col("kind") == "detail"
    name = pl.when(is_detail).then(pl.col("name").replace(words.ROLES)).otherwise("name")
    frame = values.with_columns(in_words("step"), name=name)
    since = Column("replaced_by", "Since then", show=_since, link=link_to_load("replaced_by"))
    shown = [
        *([Column("file")] if frame["file"].n_unique() > 1 else []),
        *(owners(frame) if frame.select("heat", "billet", "sample").n_unique() > 1 else []),
        Column("name"),
        Column("value", show=content),
        Column("unit"),
        Column("step", "Process step"),
        *([since] if frame["replaced_by"].count() else []),
    ]
    empty = (
        "This load stored nothing from that row. It may be a header, a rejected row, or one whose"
        " values the store had already."
    )
    return Table("values", "Stored values", frame, shown, empty, page_size=200)


def rejected(rejections: pl.DataFrame, load_id: int | None) -> Table:
    several = rejections["place"].n_unique() > 1

    def link(row: Row) -> str | None:
        file = row["place"] if several else None
        return address(f"/loads/{load_id}", row=row["source_row"], file=file) if load_id else None

    shown = [
        *([Column("place", "File")] if several else []),
        Column("source_row", "Row", link=link),
        Column("source_column", "Column", show=lambda row: row["source_column"] or "whole row"),
        Column("cell"),
        Column("reason", show=lambda row: wording.plain(words.worded(row["reason"])), wraps=True),
    ]
    return Table("rejected", "Rejected cells", rejections, shown)


def owners(frame: pl.DataFrame) -> list[Column]:
    """The heat, billet and sample, where any row has one."""

    def heat(row: Row) -> str | None:
        return row["heat"] and address("/heat", name=row["heat"])

    columns = Column("heat", link=heat), Column("billet"), Column("sample")
    return [each for each in columns if each.name in frame.schema and frame[each.name].count()]


def in_words(name: str) -> pl.Expr:
    return pl.col(name).replace(words.STEPS | {"lab": "Lab"})


def link_to_load(column: str) -> Callable[[Row], str | None]:
    return lambda row: row[column] and f"/loads/{row[column]}"


def content(row: Row, prefix: str = "") -> str:
    """With every digit that was stored, since this is what the source said."""
    parts = (row[prefix + name] for name in ("qualifier", "value", "text_value"))
    return "".join(figures.number(p, 12) if isinstance(p, float) else p or "" for p in parts)


def _since(row: Row) -> str:
    if not row["replaced_by"]:
        return "Still stands"
    fate = f"Corrected to {new}" if (new := content(row, "new_")) else "Removed"
    return f"{fate} by load {row['replaced_by']}"


def _corrections(report: platctl.LoadReport) -> Table:
    frame, counts = report.corrections, report.counts
    shown = [
        *owners(frame),
        Column("parameter", "Name"),
        Column("value", "Was", show=content),
        Column("new_value", "Now", show=lambda row: content(row, "new_") or "removed"),
        Column("load_id", "From load", link=link_to_load("load_id")),
    ]
    is_part = len(frame) < counts.values_corrected + counts.values_removed
    title = "Corrected and removed values" + f" (the first {len(frame):,})" * is_part
    return Table("corrections", title, frame, shown)


def _lost(frame: pl.DataFrame) -> Table:
    shown = [*owners(frame), Column("fate", wraps=True), Column("stored", wraps=True)]
    return Table("lost", "Rows that the source lost", frame, shown)
