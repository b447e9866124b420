"""The tables behind Today's checks."""

import polars as pl

import platctl
from platctl_web.pages.today import heat_list, words
from platctl_web.shell import figures, marks
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table

_FEW = 5


def of_failures(check: platctl.Check, listed: platctl.HeatList) -> list[Table]:
    if check.rows.is_empty():
        return []
    columns = heat_list.columns(check.rows, listed)
    return [Table("failures", f"Failed {listed.noun}s", check.rows, columns, page_size=_FEW)]


def of_risks(check: platctl.Check, listed: platctl.HeatList) -> list[Table]:
    if (rows := check.rows).is_empty():
        return []
    columns = [
        Column("name", listed.noun.capitalize(), link=words.page_of),
        Column("risk", "Outlook", show=lambda row: marks.tag(*words.RISKS[row["risk"]])),
        Column("time"),
        Column("grade"),
        Column("billet", "Riskiest billet"),
        Column("condition"),
        Column("chance", "Pass chance", show=lambda r: figures.chance(r["chance"]), percent=True),
        Column("tightest", "Tightest limit", hint="The property that is least likely to pass"),
        Column("left_out", "Chance leaves out", hint="Limited, but not predicted by the model"),
        Column("off_spec", "Off-spec", hint=platctl.TERMS["off_spec"], wraps=True),
        Column("extrapolated", "Outside the data", hint=platctl.TERMS["extrapolation"], wraps=True),
        Column("filled", "Not yet recorded", show=_filled, hint=platctl.TERMS["filled"]),
    ]
    shown = [column for column in columns if rows[column.name].count()]
    return [Table("risks", "Awaiting the lab, riskiest first", rows, shown, page_size=_FEW)]


def of_models(check: platctl.Check, _: platctl.HeatList) -> list[Table]:
    tables = []
    for drift in check.drifts:
        if not drift.inputs.width:
            continue
        key, errors = drift.model.id, drift.results.drop_nulls("property")
        errors = errors.sort(pl.col("drift").is_null(), maintain_order=True)
        title = f"Errors of model {key} on later heats"
        tables.append(Table(f"errors{key}", title, errors, _error_columns(key), page_size=10))
        title, moved = f"Inputs of model {key} that moved", drift.inputs.filter("moved")
        tables.append(Table(f"moved{key}", title, moved, _MOVED, "No input has moved.", 10))
    return tables


def of_sources(check: platctl.Check, _: platctl.HeatList) -> list[Table]:
    columns = [
        Column("source", link=lambda row: f"/loads/{row['load_id']}"),
        Column("verdict", "State", show=lambda row: marks.tag(*words.SOURCES[row["verdict"]])),
        Column("last_news", "Last brought news", show=lambda row: figures.stamp(row["last_news"])),
        Column(
            "usual_days", "Usual pause", "days", lambda row: figures.number(row["usual_days"], 2)
        ),
        Column("newest_heat", "Its newest heat"),
        Column("heats_behind", "Heats since then"),
    ]
    shown = [column for column in columns if check.rows[column.name].count()]
    return [Table("sources", "Sources", check.rows, shown)] if shown else []


def _filled(row: Row) -> str:
    return (
        platctl.counted(row["filled"].count(", ") + 1, "input") if row["filled"] else figures.BLANK
    )


def _error_columns(model: int) -> list[Column]:
    def drift(row: Row) -> str:
        kind = {"bias": "Leans to one side", "error": "Has grown"}.get(row["drift"])
        return marks.tag("bad", kind) if kind else figures.BLANK

    terms = platctl.TERMS
    return [
        Column(
            "property", link=lambda r: address("/accuracy", model=model, property=r["property"])
        ),
        Column("unit"),
        Column("part", "Heats meant"),
        Column("heats"),
        Column("bias", "Measured − predicted", show=lambda row: figures.signed(row["bias"])),
        Column("mae", "Error", show=lambda row: figures.number(row["mae"], 3), hint=terms["mae"]),
        Column(
            "expected_mae",
            "Expected",
            show=lambda row: figures.number(row["expected_mae"], 3),
            hint=terms["expected_mae"],
        ),
        Column("coverage", "In the 90% interval", percent=True, hint=terms["coverage"]),
        Column("drift", show=drift),
    ]


_MOVED = [
    Column("parameter"),
    Column("unit"),
    Column("training_mean"),
    Column("later_mean"),
    Column("shift", unit="standard deviations", show=lambda row: figures.signed(row["shift"], 2)),
    Column("out_of_range", "Outside the training range", percent=True),
]
