"""The pages of one version, by default the one in force, and the forms that make the next."""

from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response
from starlette.datastructures import UploadFile

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.limits import additions, grid, tables
from platctl_web.shell import forms
from platctl_web.shell.addresses import address
from platctl_web.shell.inventory import inventory
from platctl_web.shell.short_writes import write_soon
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(prefix="/limits")
_MOST_MEGABYTES = 5
_SAVING = "Saving limits and prices"


@routes.get("")
def grades_page(visit: Visiting, grade: str = "", version: int | None = None) -> Response:
    specs, stock = _specs(visit, version), inventory(visit)
    if not grade.strip():
        return _page(visit, "grades", specs, stock=stock, table=tables.grades(specs, stock))
    grades = sorted({*stock.grades, *specs.entries["grade"].drop_nulls()})
    alike = (name for name in grades if name.casefold() == grade.strip().casefold())
    grade = grade if grade in grades else next(alike, grade.strip())
    rows, edits = grid.Grid(specs, grade), _edits(visit, specs)
    properties = [each.name for each in stock.properties if edits]
    limited = specs.entries.filter(grade=grade)["condition"].drop_nulls()
    tested = stock.steels.filter(grade=grade)["condition"]
    several = stock.steels["condition"].n_unique() > 1
    is_new = edits and not rows.stored("composition")
    return _page(
        visit,
        "grade",
        specs,
        grade=grade,
        grades=grades,
        is_made=grade in stock.grades,
        has_limits=grade in specs.entries["grade"],
        properties=rows.rows("property", properties),
        conditions={
            name: (name in limited, rows.rows("property", properties, name))
            for name in sorted({*limited, *(tested if several and edits else ())})
        },
        composition=rows.rows("composition", _elements(stock) if is_new else ()),
        offers=_offers(specs, stock, "composition"),
    )


@routes.get("/ranges")
def ranges(visit: Visiting, grade: str = "") -> Response:
    """A grade that has no samples is held against all grades."""
    own = grade if grade in inventory(visit).steels["grade"] else None
    found = visit.remembered(("ranges", own), lambda: platctl.usual_ranges(visit.store, own))
    return JSONResponse({"own": own is not None, "ranges": found.to_dicts()})


@routes.get("/prices")
def prices_page(visit: Visiting, version: int | None = None) -> Response:
    specs, stock = _specs(visit, version), inventory(visit)
    rows = grid.Grid(specs)
    is_new = _edits(visit, specs) and not rows.stored("price")
    prices = rows.rows("price", _elements(stock) if is_new else ())
    return _page(visit, "prices", specs, rows=prices, offers=_offers(specs, stock, "price"))


@routes.get("/additions")
def additions_page(visit: Visiting, version: int | None = None) -> Response:
    specs = _specs(visit, version)
    return _page(visit, "additions", specs, rows=additions.rows(specs))


@routes.get("/formulas")
def formulas_page(visit: Visiting, version: int | None = None) -> Response:
    specs = _specs(visit, version)
    names = [each.name for each in inventory(visit).parameters if not each.is_text]
    return _page(visit, "formulas", specs, rows=grid.Grid(specs).rows("formula"), names=names)


@routes.get("/versions")
def versions_page(visit: Visiting, version: int | None = None) -> Response:
    specs = _specs(visit, version)
    listed = {"versions": tables.versions(specs), "changes": tables.changes(specs)}
    return _page(visit, "versions", specs, most=_MOST_MEGABYTES, **listed)


@routes.get("/specs.toml")
def specs_file(visit: Visiting, version: int | None = None) -> Response:
    named = {"Content-Disposition": 'attachment; filename="specs.toml"'}
    return Response(_specs(visit, version).text, 200, named, "application/toml; charset=utf-8")


@routes.post("")
def save_grade(visit: Visiting, form: forms.Form, grade: str, based_on: int) -> Response:
    entries, page = grid.typed_entries(form, grade), address("/limits", grade=grade)
    return write_soon(visit, _SAVING, partial(grid.save, entries, based_on, page))


@routes.post("/prices")
@routes.post("/formulas")
def save_others(visit: Visiting, form: forms.Form, based_on: int) -> Response:
    work = partial(grid.save, grid.typed_entries(form, None), based_on, visit.request.url.path)
    return write_soon(visit, _SAVING, work)


@routes.post("/additions")
def save_additions(visit: Visiting, form: forms.Form, based_on: int) -> Response:
    work = partial(grid.save, additions.typed_entries(form), based_on, "/limits/additions")
    return write_soon(visit, _SAVING, work)


@routes.post("/remove")
def remove_grade(visit: Visiting, grade: str, based_on: int) -> Response:
    seen = _specs(visit, based_on).entries.filter(grade=grade)["kind", "name", "condition", "band"]
    entries = [
        (str(key), platctl.SpecEntry(kind, name, grade, condition, band=band))
        for key, (kind, name, condition, band) in enumerate(seen.rows())
    ]
    return write_soon(visit, _SAVING, partial(grid.save, entries, based_on, "/limits"))


@routes.post("/upload")
def upload(visit: Visiting, form: forms.Form) -> Response:
    file = form.fields.get("path")
    if not isinstance(file, UploadFile) or not file.filename:
        raise forms.refusal("No file is chosen.", "Choose a file such as specs.toml.", "path")
    if len(content := file.file.read((_MOST_MEGABYTES << 20) + 1)) > _MOST_MEGABYTES << 20:
        cause = f"The file is larger than {_MOST_MEGABYTES} MB."
        raise forms.refusal(cause, "Is it a file of specifications?", "path")
    name = PureWindowsPath(file.filename).name
    return write_soon(visit, _SAVING, partial(_load, content, name, form.is_ticked("replace")))


def _load(
    content: bytes, name: str, replace: bool, store: platctl.Store, progress: platctl.Progress
) -> Outcome:
    saved = platctl.load_specs(store, content, progress, name=name, replace=replace)
    return Outcome("/limits/versions", grid.told(saved))


def _specs(visit: Visit, version: int | None) -> platctl.SpecsVersion:
    return visit.remembered(("specs", version), lambda: platctl.show_specs(visit.store, version))


def _edits(visit: Visit, specs: platctl.SpecsVersion) -> bool:
    return visit.visitor.may_write and specs.is_in_force


def _page(visit: Visit, name: str, specs: platctl.SpecsVersion, **facts: Any) -> Response:
    version = None if specs.is_in_force else specs.number
    facts |= {"specs": specs, "version": version, "edits": _edits(visit, specs), "tab": name}
    return visit.page(f"limits/{name}.html", **facts)


def _elements(stock: platctl.Inventory) -> list[str]:
    return [q.name for q in stock.parameters if q.step == "composition" and not q.is_text]


def _offers(
    specs: platctl.SpecsVersion, stock: platctl.Inventory, kind: str
) -> dict[str, dict[str, str | None]]:
    """What else an entry can be added for, in groups, with the units."""
    units, formulas = specs.units[kind], [*specs.built_in, *grid.Grid(specs).stored("formula")]
    groups = {"Elements": _elements(stock), "Formulas": formulas * (kind != "price")}
    taken = {name for names in groups.values() for name in names}
    groups["Other parameters"] = [q.name for q in stock.parameters if q.name not in taken]
    return {
        group: {name: units[name] for name in names if name in units}
        for group, names in groups.items()
    }
