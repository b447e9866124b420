"""The tables on a heat's page."""

from functools import partial

import polars as pl

import platctl
from platctl_web.pages.today import words
from platctl_web.shell import figures, marks, wording
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table


def of_results(sheet: platctl.HeatSheet) -> Table:
    rows = sheet.results.sort("sample_id", maintain_order=True)
    columns = [
        Column(
            "sample", show=words.sample_name, link=lambda r: address("/sample", id=r["sample_id"])
        ),
        Column("billet"),
        Column("dimension", unit="mm"),
        Column("condition"),
        Column("tested_at", "Tested"),
        Column("property"),
        Column("value", "Result", show=words.result),
        Column("unit"),
        Column("minimum", show=lambda row: words.recorded(row["minimum"])),
        Column("maximum", show=lambda row: words.recorded(row["maximum"])),
        Column("band", "Limit for", show=lambda row: wording.inequalities(row["band"] or "")),
        Column("verdict", show=lambda row: marks.tag(*words.VERDICTS[row["verdict"]])),
    ]
    return Table("results", "Lab results", rows, _filled(columns, rows), "There is no result yet.")


def of_predictions(outlook: platctl.Outlook) -> Table:
    flags = outlook.rows.select(
        *(keys := ["billet", "grade", "dimension", "model_id"]),
        *("extrapolated", "filled", "off_spec"),
        overall="chance",
    )
    rows = outlook.figures.join(flags, keys, "left", nulls_equal=True, maintain_order="left")
    columns = [
        Column("billet"),
        Column("dimension", unit="mm"),
        Column("condition"),
        Column("property"),
        Column("predicted", show=lambda r: figures.within(r["predicted"], r["low"], r["high"])),
        Column(
            "low", f"{outlook.level:.0%} interval", show=lambda r: figures.span(r["low"], r["high"])
        ),
        Column("unit"),
        Column(
            "chance", "Meets its limit", show=lambda r: figures.chance(r["chance"]), percent=True
        ),
        Column(
            "overall", "Meets all", show=lambda row: figures.chance(row["overall"]), percent=True
        ),
        Column("extrapolated", "Outside the data", hint=platctl.TERMS["extrapolation"]),
        Column("filled", "Not recorded", hint=platctl.TERMS["filled"]),
        Column("model_id", "Model", link=lambda row: f"/models/{row['model_id']}"),
    ]
    return Table("predictions", "Predictions", rows, _filled(columns, rows))


def of_similar(outlook: platctl.Outlook, listed: platctl.HeatList) -> Table:
    """The results are those of each heat's nearest sample, and the verdict is the whole heat's."""
    found = outlook.similar
    rows = found.drop("property", "measured").unique("rank", maintain_order=True)
    owner = pl.when(pl.col("heat").is_null()).then("sample_id")
    known = listed.rows.select(
        *("name", "time", "verdict"),
        heat=pl.when(pl.col("sample_id").is_null()).then("name"),
        lone="sample_id",
    )
    rows = rows.with_columns(lone=owner).join(
        known, ["heat", "lone"], "left", nulls_equal=True, maintain_order="left"
    )
    columns = [
        Column("name", listed.noun.capitalize(), link=_page),
        Column("verdict", show=lambda row: marks.tag(*words.VERDICTS[row["verdict"] or "void"])),
        Column("time"),
        Column("grade"),
        Column("sample", "Nearest sample", link=lambda r: address("/sample", id=r["sample_id"])),
        Column("distance", hint=platctl.TERMS["distance"], show=lambda r: f"{r['distance']:.1f}"),
    ]
    for each in listed.properties:
        name = f"measured {each.name}"
        own = found.filter(property=each.name).select("rank", pl.col("measured").alias(name))
        rows = rows.join(own, "rank", "left", maintain_order="left")
        columns.append(Column(name, each.name, each.unit, partial(_measured, name)))
    title = f"The most similar past {listed.noun}s, as measured"
    return Table("similar", title, rows.drop("lone"), _filled(columns, rows), "There is none.")


def _measured(name: str, row: Row) -> str:
    return (words.recorded if row["verdict"] == "failed" else words.measured)(row[name])


def _page(row: Row) -> str:
    return address("/heat", name=row["heat"], sample=row["sample_id"])


def _filled(columns: list[Column], rows: pl.DataFrame) -> list[Column]:
    return [column for column in columns if rows[column.name].count()]
