"""The tables of the pages on proposals."""

from collections.abc import Callable

import polars as pl

import platctl
from platctl_web.shell import figures, marks
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table

_TONES = {"followed": "good", "as promised": "good", "higher": "good", "unclear": "plain"}


def _money(name: str, label: str) -> Column:
    return Column(name, label, show=_or_blank(name, platctl.money))


def _chance(name: str, label: str) -> Column:
    return Column(name, label, show=lambda row: figures.chance(row[name]), percent=True)


def _or_blank(name: str, show: Callable[[float], str]) -> Callable[[Row], str]:
    return lambda row: figures.BLANK if row[name] is None else show(row[name])


def _name(row: Row) -> str:
    return f"Proposal {row['rank']} of search {row['run_id']}"


def sheet_address(row: Row) -> str:
    return address(f"/practice/proposals/{row['run_id']}", rank=row["rank"])


def _check_address(row: Row) -> str:
    return address(f"/practice/proposals/{row['run_id']}/check", rank=row["rank"])


def _about(rows: pl.DataFrame) -> list[Column]:
    named = [Column(name) for name in ("grade", "heat") if rows[name].count()]
    return [
        Column("run_id", "Proposal", show=_name, link=sheet_address),
        *(*named, Column("change", wraps=True), _money("saving", "Saving a tonne")),
    ]


def searched(rows: pl.DataFrame) -> Table:
    shown = [
        *_about(rows),
        *(_chance("present_chance", "Chance now"), _chance("chance", "Chance after")),
        Column("created_at", "Found", show=lambda row: figures.stamp(row["created_at"])),
    ]
    return Table("proposals", "The newest searches", rows, shown)


def adopted(rows: pl.DataFrame) -> Table:
    shown = [
        *_about(rows),
        *(Column("since", "From"), Column("until", "To"), Column("adopted_by", "By")),
        Column("adoption_id", "Result", show=lambda _: "What came of it", link=_check_address),
    ]
    return Table("adopted", "Adopted", rows, shown)


def change(sheet: platctl.ProposalSheet) -> Table:
    shown = [
        *(Column("parameter"), Column("unit"), Column("start_value", "Now")),
        Column("value", "New aim", show=lambda row: figures.number(row["value"], 6)),
        Column("scatter", hint=platctl.TERMS["scatter"]),
        *[_money("own_saving", "Saves a tonne")] * (sheet.saving is not None),
    ]
    return Table("change", "The change", sheet.rows, shown)


def results(sheet: platctl.ProposalSheet) -> Table:
    def figure(name: str, label: str) -> Column:
        return Column(name, label, show=lambda r: figures.within(r[name], r["low"], r["high"]))

    shown = [
        *(Column("property"), Column("unit")),
        Column("minimum", "Limit", show=lambda r: platctl.limit_range(r["minimum"], r["maximum"])),
        *(figure("now", "Now"), figure("predicted", "After")),
        Column("low", "90% interval", show=lambda row: figures.span(row["low"], row["high"])),
        _chance("chance", "Chance"),
    ]
    return Table("results", "The risk, now and after", sheet.results, shown)


def nearest(sheet: platctl.ProposalSheet) -> Table:
    own = "heat", "day", "tests", "failed"
    shown = [Column(c.name, "" if c.name in own else c.name) for c in sheet.nearest if c.count()]
    title = "The nearest real heats, as measured"
    return Table("nearest", title, sheet.nearest, shown, "No heat of this steel has a result.")


def check(found: platctl.ProposalCheck) -> Table:
    """It downloads the numbers at full precision, and shows the library's own texts."""
    texts, rows = found.table.to_dicts(), found.rows.filter(pl.col("heats") > 0)
    keys = rows["figure", "name"].rows()

    def text(heading: str) -> Callable[[Row], str]:
        return lambda row: str(texts[keys.index((row["figure"], row["name"]))][heading])

    def verdict(row: Row) -> str:
        said = text("verdict")(row)
        return said and marks.tag(_TONES.get(said, "bad"), said)

    pairs = zip(
        ("figure", "before", "promised", "actual", "low"), found.table.columns, strict=False
    )
    shown = [Column(name, heading.capitalize(), show=text(heading)) for name, heading in pairs]
    shown += [Column("heats"), Column("verdict", show=verdict)]
    return Table("check", "Promised and measured", rows, shown, "No heat has been made yet.", 50)
