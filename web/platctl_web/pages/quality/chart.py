"""The control charts of one property, parameter or formula."""

from datetime import timedelta
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.pages.evidence.columns import filled
from platctl_web.pages.quality.filters import chosen
from platctl_web.shell import figures
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter()
_OWN = "reference_since", "reference_until", "model"
_REFERENCE = timedelta(days=365)  # before the year on which a long history opens
_DRAWN = "heat", "time", "grade", "value", "low", "high", "ewma", "error", "bound", "sample_id"


@routes.get("/quality/chart")
def chart_page(visit: Visiting) -> Response:
    filters = chosen(visit, lately=True)
    first = next(iter(filters.choices.properties | filters.choices.parameters), "")
    name = visit.query.get("name", "").strip() or first
    asked: dict[str, Any] = {
        key: text for key in _OWN if (text := visit.query.get(key, "").strip())
    }
    is_opening, opening = filters.given != filters.carried, filters.choices.opening_day
    if opening and is_opening and not any(key in visit.query for key in _OWN[:2]):
        asked["reference_since"] = str(opening - _REFERENCE)
    facts: dict[str, Any] = {"chosen": filters, "name": name, "asked": asked, "found": None}
    if name:
        try:
            found = visit.remembered(
                ("chart", name, filters.key, *asked.items()),
                lambda: platctl.chart(visit.store, name, **filters.given, **asked, save=False),
            )
            facts |= _answer(found)
        except platctl.PlatctlError as fault:
            facts["fault"] = fault
    return visit.page("quality/chart.html", **facts)


def _answer(found: platctl.ControlChart) -> dict[str, Any]:
    def figure(name: str, label: str = "", sign: str = "") -> Column:
        def show(row: Row) -> str:
            bound = row["bound"] or "" if name == "value" else ""
            return bound + found.figure(row[name], sign).replace("-", "−") or figures.BLANK

        return Column(name, label, found.unit, show)

    heat = [Column("heat", link=_heat_address), Column("time"), Column("grade"), figure("value")]
    limits = [figure("centre"), figure("low", "Lower limit"), figure("high", "Upper limit")]
    error, kinds = figure("error", "Model’s error", "+"), [Column("dimension", unit="mm")]
    signals, rows = found.signals, found.rows
    why = [Column("outside", "Outside its limits"), Column("why", "Put down to")]
    flagged = [*heat, *limits[1:], error, *why * bool(found.models)]
    usual = [Column("grade"), *kinds, Column("heats"), *limits, Column("signals")]
    every = [*heat, *limits, Column("signal"), figure("ewma", "EWMA"), error, Column("tests")]
    reference = rows["reference"].arg_true()
    return {
        "name": found.name,
        "found": found,
        "signals": Table(
            "signals",
            "Heats that signal, newest first",
            signals,
            filled(signals, flagged),
            "No heat lies outside its limits.",
            page_size=10,
        ),
        "limits": Table(
            "limits", "The usual limits", found.limits, filled(found.limits, usual), page_size=10
        ),
        "heats": Table("heats", "Every heat", rows, filled(rows, every)),
        "drawn": {
            "name": found.name,
            "unit": found.unit,
            "panels": found.panels(),
            "heats": rows.select(_DRAWN).to_dict(as_series=False),
            "reference": reference[[0, -1]].to_list() if len(reference) else None,
            "steps": found.steps["position", "size", "gradual"].to_dicts(),
        },
    }


def _heat_address(row: Row) -> str:
    if row["sample_id"] is None:
        return address("/heat", name=row["heat"])
    return address("/sample", id=row["sample_id"])
