"""Today: the four checks, of which the slow ones come later."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import polars as pl
from fastapi import APIRouter, Query
from fastapi.responses import Response

import platctl
from platctl_web.pages.data.welcome import welcome
from platctl_web.pages.today import check_tables, words
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()

Days = Annotated[int, Query(ge=1, le=3650)]
Subject = Literal["risks", "failures", "models", "sources"]
_TITLES: dict[Subject, str] = {
    "risks": "Before the lab",
    "failures": "Lab results",
    "models": "Models in use",
    "sources": "Data sources",
}
_SPANS = 7, 30, 90


@routes.get("/")
def today(visit: Visiting, days: Days = 30) -> Response:
    if not visit.state.has_loads or (listed := platctl.list_heats(visit.store)).rows.is_empty():
        return welcome(visit)
    return visit.page(
        "today/today.html",
        **_facts(visit, "failures", days),
        titles=_TITLES,
        listed=listed,
        days=days,
        spans=_SPANS if listed.rows.select(pl.col("time").count()).item() else (),
        lacks_limits={*listed.rows["verdict"].unique()} - {"awaiting", "void"} == {"no_limits"},
    )


@routes.get("/today/{subject}")
def one_check(visit: Visiting, subject: Subject, days: Days = 30) -> Response:
    return visit.page("today/check.html", **_facts(visit, subject, days))


def _facts(visit: Visit, subject: Subject, days: int) -> dict[str, Any]:
    store, hour = visit.store, f"{datetime.now(UTC):%F %H}"
    key, ask, tables = {
        "risks": (days, lambda: platctl.check_risks(store, days), check_tables.of_risks),
        "failures": (days, lambda: platctl.check_failures(store, days), check_tables.of_failures),
        "models": (None, lambda: platctl.check_models(store), check_tables.of_models),
        "sources": (hour, lambda: platctl.check_sources(store), check_tables.of_sources),
    }[subject]
    check = visit.remembered(("check", subject, key), ask)
    return {
        "subject": subject,
        "title": _TITLES[subject],
        "check": check,
        "tables": tables(check, platctl.list_heats(store)),
        "words": words,
    }
