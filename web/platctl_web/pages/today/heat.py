"""One heat's page. What needs a model comes later, in three fragments."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from fastapi.responses import RedirectResponse, Response

import platctl
from platctl import Code
from platctl_web.pages.today import contributions, heat_tables, route, strips, words
from platctl_web.shell.forms import refusal
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(prefix="/heat")

# The rest of the page is still of use after these.
_NO_ANSWER = Code.NO_MODEL, Code.AMBIGUOUS, Code.UNKNOWN_NAME, Code.INVALID_ARGUMENT
SampleId = Annotated[int | None, Query(ge=0, lt=2**31)]


class Asked:
    """A `name` says which heat. Without one, `sample` does; with one, it is the test to explain."""

    def __init__(self, visit: Visiting, name: str = "", sample: SampleId = None) -> None:
        self.visit, self.name, self.sample = visit, name.strip() or None, sample
        self.model = visit.query.get("model") or None

    def sheet(self) -> platctl.HeatSheet:
        store, name, sample = self.visit.store, self.name, None if self.name else self.sample
        return self.visit.remembered(
            ("heat", name, sample), lambda: platctl.show_heat(store, name, sample_id=sample)
        )

    def outlook(self, sheet: platctl.HeatSheet) -> dict[str, Any]:
        heat, sample = sheet.name if sheet.sample_id is None else None, sheet.sample_id
        try:
            found = self.visit.remembered(
                ("outlook", heat, sample, self.model),
                lambda: platctl.heat_outlook(
                    self.visit.store, heat, sample_id=sample, model=self.model
                ),
            )
        except platctl.PlatctlError as error:
            return {"outlook": None, "fault": _shown(error)}
        return {"outlook": found, "fault": None}

    def page(self, template: str, sheet: platctl.HeatSheet, **facts: Any) -> Response:
        is_heat = sheet.sample_id is None
        keys = {"heat": sheet.name if is_heat else None, "sample": sheet.sample_id}
        here = {"name": keys["heat"], "sample": sheet.sample_id, "model": self.model}
        return self.visit.page(
            f"today/{template}", sheet=sheet, keys=keys, here=here, words=words, **facts
        )


Asking = Annotated[Asked, Depends()]


@routes.get("")
def heat(asked: Asking) -> Response:
    if asked.name is None and asked.sample is None:
        return RedirectResponse("/heats", 303)
    try:
        sheet = asked.sheet()
    except platctl.PlatctlError as error:
        if error.code != Code.UNKNOWN_NAME or asked.name is None:
            raise
        return _unknown(asked.visit, asked.name)
    steps = route.shown_steps(sheet)
    return asked.page(
        "heat.html",
        sheet,
        outlook=None,
        fault=None,
        panels=strips.result_panels(sheet, None),
        composition=strips.composition_panels(sheet),
        steps=steps,
        results=heat_tables.of_results(sheet),
        tables=[step.table for step in steps],
    )


@routes.get("/outlook")
def outlook(asked: Asking) -> Response:
    sheet = asked.sheet()
    found = asked.outlook(sheet)
    return asked.page(
        "outlook.html",
        sheet,
        **found,
        panels=strips.result_panels(sheet, found["outlook"]),
        predictions=found["outlook"] and heat_tables.of_predictions(found["outlook"]),
    )


@routes.get("/similar")
def similar(asked: Asking) -> Response:
    sheet, listed = asked.sheet(), platctl.list_heats(asked.visit.store)
    found = asked.outlook(sheet)["outlook"]
    return asked.page("similar.html", sheet, table=found and heat_tables.of_similar(found, listed))


@routes.get("/explanation")
def explanation(asked: Asking, property: str = "", billet: str = "") -> Response:
    visit, sheet = asked.visit, asked.sheet()
    wanted: dict[str, Any] = {"properties": property, "model": asked.model}
    if asked.sample is None:
        wanted |= {"heat": sheet.name, "billet": billet or None}
    else:
        wanted |= {"sample_id": asked.sample}
    try:
        if asked.sample is not None and asked.sample not in sheet.samples["sample_id"]:
            raise refusal("That sample is not of this heat.", "Choose another.", "sample")
        found = visit.remembered(
            ("explanation", *wanted.items()), lambda: _explained(asked, wanted)
        )
    except platctl.PlatctlError as error:
        return asked.page("explanation.html", sheet, fault=_shown(error), why=None)
    ranking = visit.remembered(
        ("swings", found.model.id), lambda: platctl.ranking(visit.store, found.model)
    )
    why = contributions.picture(found, ranking, sheet)
    return asked.page("explanation.html", sheet, fault=None, why=why, table=why.table)


def _explained(asked: Asked, wanted: dict[str, Any]) -> platctl.Explanation:
    """Where several models may apply to an untested heat, it is the one behind its verdict."""
    try:
        return platctl.explain(asked.visit.store, since=None, save=False, **wanted)
    except platctl.UsageError as error:
        if error.code != Code.AMBIGUOUS or not (found := asked.outlook(asked.sheet())["outlook"]):
            raise
        riskiest = {"model": found.rows["model_id"][0]}
        return platctl.explain(asked.visit.store, since=None, save=False, **wanted | riskiest)


def _shown(error: platctl.PlatctlError) -> platctl.PlatctlError:
    if error.code not in _NO_ANSWER:
        raise error
    return error


def _unknown(visit: Visit, name: str) -> Response:
    listed = platctl.list_heats(visit.store)
    if len(named := listed.named(name)) == 1:
        return RedirectResponse(words.page_of(named.row(0, named=True)), 303)
    nearest = listed.nearest(name).to_dicts()
    return visit.page(
        "today/unknown.html", 404, listed=listed, find=name, nearest=nearest, words=words
    )
