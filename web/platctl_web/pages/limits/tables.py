"""The overview of all grades, and the versions."""

from collections.abc import Collection
from typing import Any

import polars as pl

import platctl
from platctl_web.pages.limits.grid import exact
from platctl_web.shell import figures, wording
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table


def grades(specs: platctl.SpecsVersion, stock: platctl.Inventory) -> Table:
    """A row for each grade, and one for each condition and band that has limits of its own."""
    version = None if specs.is_in_force else specs.number
    counts = dict(stock.steels.group_by("grade").agg(pl.sum("samples")).rows())
    limits = specs.entries.drop_nulls("grade")
    names = sorted({*stock.grades, *limits["grade"]}, key=lambda g: (-counts.get(g, 0), g))
    rows: dict[str, dict[tuple[str | None, str | None], dict[str, Any]]] = {n: {} for n in names}
    composition: dict[str, list[str]] = {name: [] for name in names}
    for entry in limits.to_dicts():
        if entry["kind"] == "composition":
            composition[entry["grade"]].append(entry["name"])
        else:
            own = rows[entry["grade"]].setdefault((entry["condition"], entry["band"]), {})
            own |= {f"{entry['name']} {end}": entry[end] for end in ("minimum", "maximum")}
    limited = limits.filter(kind="property")["name"].to_list()
    known = [each.name for each in stock.properties if each.name in limited]
    properties = list(dict.fromkeys(known + limited))
    ends = {f"{name} {end}": float for name in properties for end in ("minimum", "maximum")}
    frame = pl.DataFrame(
        [
            {"grade": grade, "condition": condition, "band": band, **own}
            | {"samples": None if band and at else counts.get(grade, 0)}
            | {
                "composition": ", ".join(dict.fromkeys(composition[grade])) * (not band or not at)
                or None
            }
            for grade, steels in rows.items()
            for at, ((condition, band), own) in enumerate(_general_first(steels))
        ],
        {"grade": str, "condition": str, "band": str, "samples": int, **ends, "composition": str},
    )
    columns = [
        Column("grade", link=lambda row: address("/limits", grade=row["grade"], version=version)),
        *[Column("condition", show=lambda row: row["condition"] or "any other")]
        * bool(frame["condition"].count()),
        *[_band_column({*frame.drop_nulls("band")["grade"]})] * bool(frame["band"].count()),
        Column("samples", "Lab samples"),
        *(_limit_column(frame, name, specs.units["property"].get(name)) for name in properties),
        Column("composition", "Composition limits"),
    ]
    return Table("grades", "Grades", frame, columns, "No grade has limits.", 50)


def _general_first(steels: dict[Any, dict[str, Any]]) -> list[tuple[Any, dict[str, Any]]]:
    """A grade whose limits are all for one condition or another gets a bare row too."""
    bare: dict[Any, dict[str, Any]] = {(None, None): {}}
    every = steels if any(not condition for condition, _ in steels) else bare | steels
    return sorted(every.items(), key=lambda each: (each[0][0] or "", bool(each[0][1])))


def _band_column(banded: Collection[str] = ()) -> Column:
    def shown(row: Row) -> str:
        return wording.inequalities(row["band"] or "any other" * (row["grade"] in banded))

    return Column("band", show=shown)


def _limit_column(frame: pl.DataFrame, name: str, unit: str | None) -> Column:
    ends = f"{name} minimum", f"{name} maximum"

    def shown(row: Row) -> str:
        low, high = (exact(row[end]) for end in ends)
        if low and high:
            return f"{low} to {high}"
        return f"≥ {low}" if low else f"≤ {high}" if high else figures.BLANK

    return Column(max(ends, key=lambda end: frame[end].count()), name, unit, shown)


def versions(specs: platctl.SpecsVersion) -> Table:
    newest = specs.versions["version"].max()
    columns = [
        Column(
            "version",
            show=lambda row: (
                f"Version {row['version']}" + ", in force" * (row["version"] == newest)
            ),
            link=lambda row: address("/limits/versions", version=row["version"]),
        ),
        Column("created_at", "When", show=lambda row: figures.stamp(row["created_at"])),
        Column("author", "Who"),
        Column("source", "From"),
    ]
    return Table("versions", "All versions", specs.versions, columns, "None is saved yet.", 10)


def changes(specs: platctl.SpecsVersion) -> Table:
    columns = [
        Column("kind", show=lambda row: wording.label(row["kind"])),
        *(Column(name) for name in ("grade", "condition") if specs.changes[name].count()),
        Column("name"),
        *[_band_column()] * bool(specs.changes["band"].count()),
        Column("before"),
        Column("after", show=lambda row: row["after"] or "removed"),
    ]
    return Table(
        "changes", f"What version {specs.number} changed", specs.changes, columns, page_size=10
    )
