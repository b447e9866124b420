"""How a window's ranges and the record of its past heats read on the screen."""

import polars as pl

import platctl
from platctl_web.pages.evidence import columns
from platctl_web.shell import figures
from platctl_web.shell.tables import Column, Row, Table


def ranges(found: platctl.Window) -> Table:
    def in_full(name: str, label: str) -> Column:
        return Column(name, label, show=lambda row: figures.number(row[name], 12))

    shown = [
        Column("parameter"),
        Column("unit"),
        *map(in_full, ("low", "aim", "high"), ("Lowest", "Aim", "Highest")),
        Column("present_aim", "Usual so far"),
        Column("scatter", hint=platctl.TERMS["scatter"]),
        Column(
            "lands_inside",
            "Land in range",
            show=lambda row: figures.chance(row["lands_inside"]),
            hint=platctl.TERMS["lands_inside"],
            percent=True,
        ),
        Column("low_set_by", "Lowest set by"),
        Column("high_set_by", "Highest set by"),
    ]
    return Table(
        "window", f"Window for {found.steel}", found.rows, columns.filled(found.rows, shown)
    )


def record(found: platctl.Window) -> Table:
    def place(row: Row) -> str:
        unseen = ", not learned from" if row["among"] == "unseen" else ""
        return f"{row['place'].capitalize()}{unseen}"

    def interval(row: Row) -> str:
        return f"{row['low']:.0%} to {row['high']:.0%}" if row["heats"] else figures.BLANK

    shown = [
        Column("place", show=place),
        Column("heats", f"{found.heat_word.capitalize()}s"),
        Column("share", percent=True),
        Column("failed_heats", "With a failed test"),
        Column("tests"),
        Column("failed_tests"),
        Column("passed", "Pass rate", percent=True),
        Column("low", "90% interval", show=interval, percent=True),
    ]
    frame = found.record.filter((pl.col("heats") > 0) | (pl.col("among") == "all"))
    return Table("past", f"How past {found.heat_word}s fared against these limits", frame, shown)
