"""The ladle trim: a heat's analysis and weight go in, and kilograms come out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.shell import figures, forms
from platctl_web.shell.addresses import address
from platctl_web.shell.inventory import inventory
from platctl_web.shell.short_writes import write_soon
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()
_PAGE, _ELEMENT = "/practice/trim", "set."
_TEXTS = "heat", "grade", "model", "condition"
_FIELDS = *_TEXTS, "tonnes", "changes", "require", "confidence", "dimension"


@routes.get(_PAGE)
def trim_page(visit: Visiting) -> Response:
    specs = visit.remembered(("specs", None), lambda: platctl.show_specs(visit.store))
    stock, entries, typed = inventory(visit), specs.entries, _typed(visit)
    named = {*entries.filter(kind="composition")["name"], *entries["element"]}
    named |= {name.removeprefix(_ELEMENT) for name in typed if name.startswith(_ELEMENT)}
    facts: dict[str, Any] = {
        "typed": typed,
        "grades": sorted({*stock.grades, *entries["grade"].drop_nulls()}),
        "elements": [each for each in stock.parameters if each.name in named],
        "has_additions": bool(entries["element"].count()),
        "found": None,
        "others": None,
    }
    if not typed:
        return visit.page("practice/trim.html", **facts)
    try:
        found = platctl.trim(visit.store, save=False, **_asked(typed))
    except platctl.PlatctlError as fault:
        told: dict[str, Any] = fault.fields
        facts["others"] = _others(told.get("grades", []), typed)
        status = 200 if fault.code == platctl.Code.INFEASIBLE else 422
        return visit.page("practice/trim.html", status, refusal=fault, **facts)
    facts |= {"found": found, "present": dict(found.analysis["name", "present"].rows())}
    tables = {"additions": _additions, "analysis": _analysis, "properties": _properties}
    facts |= {name: table(found) for name, table in tables.items()}
    return visit.page("practice/trim.html", **facts)


@routes.post(_PAGE)
def store_trim(visit: Visiting) -> Response:
    return write_soon(visit, "Storing a trim", partial(_store, _asked(_typed(visit))))


def _store(asked: dict[str, Any], store: platctl.Store, progress: platctl.Progress) -> Outcome:
    receipt = platctl.trim(store, progress=progress, **asked).receipt
    if receipt.failure:
        cause = f"The trim was not stored. {receipt.failure}"
        raise platctl.PlatctlError(cause, code=platctl.Code.STORE_FAILED)
    return Outcome(f"/runs/{receipt.run_ids[0]}", "The trim is stored.")


def _typed(visit: Visit) -> dict[str, str]:
    given = ((name, text.strip()) for name, text in visit.query.items())
    return {n: text for n, text in given if text and (n in _FIELDS or n.startswith(_ELEMENT))}


def _asked(typed: dict[str, str]) -> dict[str, Any]:
    if "tonnes" not in typed:
        raise forms.refusal("The weight is missing.", "Give it in tonnes.", "tonnes")
    asked: dict[str, Any] = {name: typed[name] for name in _TEXTS if name in typed}
    asked |= {n: forms.number(typed[n], n) for n in ("tonnes", "dimension") if n in typed}
    if "confidence" in typed:
        percent = forms.number(typed["confidence"].removesuffix("%"), "confidence")
        if not 50 <= percent < 100:
            cause = f"The least pass chance is {percent:g}%."
            raise forms.refusal(cause, "Give 50 or more and under 100.", "confidence")
        asked["confidence"] = percent / 100
    changes: dict[str, float | str] = {
        name.removeprefix(_ELEMENT): forms.number(text, name)
        for name, text in typed.items()
        if name.startswith(_ELEMENT)
    }
    for part in _parts(typed.get("changes", "")):
        name, _, value = map(str.strip, part.rpartition("="))
        if not (name and value) or name in changes:
            remedy = "Give each once, like thickness=20; Cu=0.15."
            raise forms.refusal(f"“{part}” sets no further value.", remedy, "changes")
        changes[name] = value
    return asked | {"changes": changes, "require": _parts(typed.get("require", ""))}


def _parts(text: str) -> list[str]:
    return [*filter(None, map(str.strip, text.split(";")))]


def _money(row: Row) -> str:
    return f"{row['cost']:,.2f}"


def _chance(name: str, label: str) -> Column:
    return Column(name, label, show=lambda row: figures.chance(row[name]), percent=True)


def _figure(name: str) -> Callable[[Row], str]:
    return lambda row: figures.number(row[name], 5)


def _additions(found: platctl.Trim) -> Table:
    shown = [
        Column("addition"),
        Column("kg", "Weight", "kg", lambda row: f"{row['kg']:.12g}"),
        Column("price", "Price of a kg"),
        Column("cost", show=_money),
    ]
    return Table("additions", "Additions", found.rows.filter(pl.col("kg") > 0), shown, "None.")


def _analysis(found: platctl.Trim) -> Table:
    shown = [
        Column("name", "Element"),
        Column("unit"),
        Column("present", "Before", show=_figure("present")),
        Column("trimmed", "After", show=_figure("trimmed")),
        *(Column(name, show=_figure(name)) for name in ("minimum", "maximum")),
    ]
    return Table("analysis", "Analysis", found.analysis, shown, "No element has a limit.")


def _properties(found: platctl.Trim) -> Table:
    def after(row: Row) -> str:
        return figures.within(row["predicted"], row["low"], row["high"])

    shown = [
        Column("property"),
        Column("unit"),
        Column(
            "present", "Before", show=lambda r: figures.within(r["present"], r["low"], r["high"])
        ),
        Column("predicted", "After", show=after),
        Column("low", "90% interval", show=lambda row: figures.span(row["low"], row["high"])),
        *map(Column, ("minimum", "maximum")),
        _chance("present_chance", "Chance before"),
        _chance("chance", "Chance after"),
    ]
    return Table("properties", "Properties", found.properties, shown)


def _others(grades: list[dict[str, Any]], typed: dict[str, str]) -> Table | None:
    def link(row: Row) -> str:
        return address(_PAGE, **typed | {"grade": row["grade"], "require": None})

    if not grades:
        return None
    shown = [
        Column("grade", link=link),
        Column("cost", show=_money),
        _chance("chance", "Chance to pass"),
        Column("note", wraps=True),
    ]
    frame = pl.DataFrame(grades, {"grade": str, "cost": float, "chance": float, "note": str})
    return Table("grades", "Other grades within reach", frame, shown)
