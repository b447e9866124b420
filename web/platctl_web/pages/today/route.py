"""A heat's route as its page shows it: what is unusual first, and then a table for each step."""

from dataclasses import dataclass
from functools import partial

import polars as pl

import platctl
from platctl_web.pages.today import words
from platctl_web.shell import figures, marks, wording
from platctl_web.shell.tables import Column, Row, Table

_Owners = dict[tuple[str, int], str]  # the name of each billet and sample, by level and id


@dataclass(frozen=True)
class Oddity:
    """`where` names the billets or samples, unless it is all of them."""

    parameter: str
    description: str
    kind: str
    values: str
    unit: str
    usual: str
    where: str


@dataclass(frozen=True)
class ShownStep:
    step: platctl.RouteStep
    billets: int
    oddities: list[Oddity]
    table: Table


def shown_steps(sheet: platctl.HeatSheet) -> list[ShownStep]:
    owners = {("billet", key): name for key, name in sheet.billets["id", "name"].rows()}
    for row in sheet.samples.to_dicts():
        owners["sample", row["sample_id"]] = words.sample_name(row)
    return [
        ShownStep(
            step,
            step.values.filter(level="billet")["owner_id"].n_unique(),
            _oddities(step.values, owners),
            _table(step, owners),
        )
        for step in sheet.route
    ]


def _oddities(values: pl.DataFrame, owners: _Owners) -> list[Oddity]:
    found = []
    for odd in values.drop_nulls("unusual").partition_by("parameter", "unusual"):
        rows = odd.sort("value").to_dicts()
        first, names = rows[0], [owners.get(key) for key in odd["level", "owner_id"].rows()]
        is_all = len(odd) == len(values.filter(parameter=first["parameter"]))
        found.append(
            Oddity(
                first["parameter"],
                first["description"],
                first["unusual"],
                words.between(_value(first), _value(rows[-1])),
                first["unit"] or "",
                _usual(first),
                "" if is_all else platctl.listing(filter(None, names), 4),
            )
        )
    return found


def _table(step: platctl.RouteStep, owners: _Owners) -> Table:
    """A row for each parameter, and a column for the heat and for each billet or sample."""
    about = "parameter", "description", "unit", "usual_low", "usual_high", "usual_text"
    rows = step.values.select(about).unique("parameter", maintain_order=True)
    columns = [Column("parameter"), Column("unit"), Column("usual_low", "Usual", show=_usual)]
    parts = step.values.sort(pl.col("level") != "heat", "level", "owner_id").partition_by(
        "level", "owner_id", as_dict=True
    )
    for (level, key), part in parts.items():
        label = owners.get((str(level), int(str(key))), "Heat") if len(parts) > 1 else "Value"
        name = label if label not in rows.schema else f"{label} ({level} {key})"
        is_plain = not part["text_value"].count() and not part["qualifier"].count()
        own = part["value"] if is_plain else pl.Series([_value(row) for row in part.to_dicts()])
        cells = part.select("parameter", own.alias(name))
        rows = rows.join(cells, "parameter", "left", maintain_order="left")
        odd = dict(part.drop_nulls("unusual")["parameter", "unusual"].rows())
        columns.append(Column(name, label, show=partial(_cell, name, odd)))
    title = f"Values: {wording.label(step.step)}"
    return Table(step.step, title, rows, columns, page_size=50)


def _cell(column: str, odd: dict[str, str], row: Row) -> str:
    text = figures.cell(row[column])
    return marks.tag(f"care {kind}", text) if (kind := odd.get(row["parameter"])) else text


def _value(row: Row) -> str:
    return str(row["text_value"] or words.measured(row["value"], row["qualifier"]))


def _usual(row: Row) -> str:
    ends = (words.measured(row[end]) for end in ("usual_low", "usual_high"))
    return str(row["usual_text"] or words.between(*ends))
