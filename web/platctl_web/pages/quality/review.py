"""The weekly review: on screen, as its offline page, and stored for the record."""

from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, RedirectResponse, Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.quality import filters
from platctl_web.shell import figures, forms
from platctl_web.shell.addresses import address
from platctl_web.shell.pictures import as_image
from platctl_web.shell.receipts import stored_run
from platctl_web.shell.tables import Column, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(prefix="/quality")


@routes.get("")
def quality_page() -> Response:
    return RedirectResponse("/quality/review", 303)


@routes.get("/review")
def review_page(visit: Visiting) -> Response:
    return visit.page("quality/review.html", chosen=filters.chosen(visit))


@routes.get("/review/findings")
def findings(visit: Visiting) -> Response:
    found, page = _reviewed(visit)
    return visit.page(
        "quality/review_findings.html",
        given=filters.given(visit),
        review=found,
        pictures=list(map(as_image, page.pictures)),
        tables=list(filter(None, (_grades(found), _failures(found)))),
    )


@routes.get("/review.html")
def review_file(visit: Visiting) -> Response:
    found, page = _reviewed(visit)
    name = f"review-{found.until}.html" if found.until else "review.html"
    return HTMLResponse(
        page.html, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )


@routes.post("/review")
def store_review(visit: Visiting) -> Response:
    return forms.follow(visit.start("Storing the review", partial(_store, filters.given(visit))))


def _reviewed(visit: Visit) -> tuple[platctl.Review, platctl.ReviewPage]:
    given = filters.given(visit)

    def reviewed() -> tuple[platctl.Review, platctl.ReviewPage]:
        found = platctl.review(visit.store, save=False, **given)
        return found, platctl.review_page(found)

    return visit.remembered(("review", *given.items()), reviewed)


def _store(given: dict[str, Any], store: platctl.Store, progress: platctl.Progress) -> Outcome:
    receipt = platctl.review(store, **given, progress=progress).receipt
    return Outcome(f"/runs/{stored_run(receipt)}", "The review is stored.")


def _grades(found: platctl.Review) -> Table | None:
    if found.grades.is_empty():
        return None
    shown = [Column("grade"), Column("heats"), Column("tested")]
    shown += [Column("failed")] * bool(found.grades["judged"].sum())
    return Table("grades", "The period’s heats", found.grades, shown)


def _failures(found: platctl.Review) -> Table | None:
    if found.failures.is_empty():
        return None
    shown = [
        Column("heat", link=lambda row: address("/heat", name=row["heat"])),
        Column("time", "Cast", show=lambda row: figures.when(row["time"])),
        Column("grade"),
        Column("name", "Limit on"),
        Column("value", show=lambda row: f"{row['qualifier'] or ''}{row['value']:.6g}"),
        *(Column(name) for name in ("minimum", "maximum", "unit")),
    ]
    return Table("failures", "Values beyond a limit", found.failures, shown)
