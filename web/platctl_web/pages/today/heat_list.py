"""Finding a heat, and the list of them all."""

from functools import partial
from typing import Literal

import polars as pl
from fastapi import APIRouter
from fastapi.responses import RedirectResponse, Response
from markupsafe import Markup

import platctl
from platctl_web.pages.today import words
from platctl_web.shell import figures, marks
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter()

Shown = Literal["failed", "awaiting", "passed", "incomplete", "no_limits", "void"]


@routes.get("/heats")
def heats(visit: Visiting, find: str = "", grade: str = "", show: Shown | None = None) -> Response:
    listed, find = platctl.list_heats(visit.store), find.strip()
    if find and len(named := listed.named(find)) == 1:
        return RedirectResponse(words.page_of(named.row(0, named=True)), 303)
    found = listed.matching(find) if find else listed.rows
    rows = found.filter(grade=grade) if grade else found
    counts = dict(rows["verdict"].value_counts().rows())
    title, empty = f"{listed.noun.capitalize()}s", f"No {listed.noun} fits this choice."
    shown = rows.filter(verdict=show) if show else rows
    return visit.page(
        "today/heats.html",
        listed=listed,
        table=Table("heats", title, shown, columns(listed.rows, listed), empty, 50),
        nearest=listed.nearest(find).to_dicts() if find and found.is_empty() else None,
        counts={kind: counts.get(kind, 0) for kind in words.VERDICTS if kind in {*counts, show}},
        grades=listed.rows["grade"].drop_nulls().unique().sort().to_list(),
        find=find,
        grade=grade,
        show=show,
        words=words,
    )


def columns(rows: pl.DataFrame, listed: platctl.HeatList) -> list[Column]:
    """For some of the list's rows. What none of them has is left out."""
    about = [
        Column("name", listed.noun.capitalize(), link=words.page_of),
        Column("verdict", show=_verdict),
        Column("time"),
        Column("grade"),
        *[Column("tests")] * (listed.noun == "heat"),
    ]
    results = [
        Column(
            f"lowest {each.name}",
            each.name,
            each.unit,
            partial(_results, each.name),
            hint="From the lowest result to the highest. It sorts and filters by the lowest.",
        )
        for each in listed.properties
    ]
    return [column for column in about if rows[column.name].count()] + results


def _verdict(row: Row) -> str:
    kind, text = words.VERDICTS[row["verdict"]]
    return marks.tag(kind, f"{text} {platctl.listing(row['failed'] or (), 3)}".strip())


def _results(name: str, row: Row) -> str:
    has_failed = name in (row["failed"] or ())
    ends = [row[f"{end} {name}"] for end in ("lowest", "highest")]
    shown = map(words.recorded if has_failed else words.measured, ends)
    exact = None if ends[0] is None else words.between(*shown)
    text = ", ".join(filter(None, (exact, row[f"bounds {name}"]))) or figures.BLANK
    return Markup('<b class="beyond">{}</b>').format(text) if has_failed else text
