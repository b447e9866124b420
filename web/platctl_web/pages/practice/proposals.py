"""The stored proposals: their list, the page to sign, adopting one, and what came of it."""

from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, RedirectResponse, Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.practice import proposal_tables as tables
from platctl_web.shell import forms
from platctl_web.shell.addresses import address
from platctl_web.shell.pictures import as_image
from platctl_web.shell.receipts import stored_run
from platctl_web.shell.short_writes import write_soon
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(prefix="/practice")


@routes.get("")
def practice_page() -> Response:
    return RedirectResponse("/practice/proposals", 303)


@routes.get("/proposals")
def listed(visit: Visiting) -> Response:
    rows = platctl.list_proposals(visit.store)
    adopted = rows.drop_nulls("adoption_id").sort("since", descending=True)
    return visit.page(
        "practice/proposals/list.html",
        adopted=tables.adopted(adopted) if len(adopted) else None,
        searched=tables.searched(rows) if len(rows) else None,
    )


@routes.get("/proposals/{run_id}")
def sheet_page(visit: Visiting, run_id: str) -> Response:
    asked, fault = _asked(visit, run_id), None
    try:
        asked["tonnage"] = _tonnage(visit)
        sheet = platctl.show_proposal(visit.store, **asked, save=False)
    except platctl.UsageError as error:
        if error.argument != "tonnage":
            raise
        fault, asked["tonnage"] = error, None
        sheet = platctl.show_proposal(visit.store, **asked, save=False)
    picture = platctl.proposal_page(sheet).picture
    return visit.page(
        "practice/proposals/sheet.html",
        sheet=sheet,
        typo=fault,
        picture=picture and as_image(picture),
        tables=[tables.change(sheet), tables.results(sheet), tables.nearest(sheet)],
        money=platctl.money,
    )


@routes.get("/proposals/{run_id}/page.html")
def sheet_file(visit: Visiting, run_id: str) -> Response:
    asked = _asked(visit, run_id)
    sheet = platctl.show_proposal(visit.store, **asked, tonnage=_tonnage(visit), save=False)
    saved = f'attachment; filename="proposal-{sheet.run_id}-{sheet.rank}.html"'
    return HTMLResponse(platctl.proposal_page(sheet).html, headers={"Content-Disposition": saved})


@routes.post("/proposals/{run_id}/adopt")
def adopt(visit: Visiting, run_id: str, form: forms.Form) -> Response:
    if not (since := form.text("since")):
        raise forms.refusal("The first day is missing.", "Choose one.", "since")
    given = {"since": since, "tonnage": form.number("tonnage"), "reason": form.text("reason")}
    work = partial(_adopt, _asked(visit, run_id), given | {"author": visit.visitor.name})
    return write_soon(visit, "Adopting the proposal", work)


@routes.get("/proposals/{run_id}/check")
def check_page(visit: Visiting, run_id: str) -> Response:
    try:
        found = platctl.check_proposal(visit.store, **_asked(visit, run_id), save=False)
    except platctl.PlatctlError as error:
        if error.code != platctl.Code.NOT_ENOUGH_DATA:
            raise
        return visit.page("practice/proposals/check.html", fault=error)
    return visit.page(
        "practice/proposals/check.html",
        found=found,
        figures=tables.check(found),
        pictures=list(map(as_image, platctl.check_pictures(found))),
    )


@routes.post("/proposals/{run_id}/check")
def store_check(visit: Visiting, run_id: str) -> Response:
    return forms.follow(
        visit.start("Storing the check", partial(_store_check, _asked(visit, run_id)))
    )


@routes.post("/proposals/{run_id}/end")
def end(visit: Visiting, run_id: str, form: forms.Form) -> Response:
    if not (until := form.text("until")):
        raise forms.refusal("The last day is missing.", "Choose one.", "until")
    given = {"until": until, "reason": form.text("reason"), "author": visit.visitor.name}
    return write_soon(visit, "Ending the proposal", partial(_end, _asked(visit, run_id) | given))


def _asked(visit: Visit, run_id: str) -> dict[str, Any]:
    return {"run_id": run_id} | ({"rank": rank} if (rank := visit.query.get("rank")) else {})


def _tonnage(visit: Visit) -> float | None:
    typed = visit.query.get("tonnage", "").strip()
    return forms.number(typed, "tonnage") if typed else None


def _adopt(
    asked: dict[str, Any], given: dict[str, Any], store: platctl.Store, progress: platctl.Progress
) -> Outcome:
    """The page is stored too, so that what was agreed to can be read later."""
    adopted = platctl.adopt_proposal(store, **asked, **given, progress=progress)
    record = adopted.record
    platctl.show_proposal(store, record.run_id, rank=record.rank)
    notice = " ".join([adopted.text, *adopted.warnings, *adopted.notes])
    return Outcome(address(f"/practice/proposals/{record.run_id}/check", rank=record.rank), notice)


def _store_check(
    asked: dict[str, Any], store: platctl.Store, progress: platctl.Progress
) -> Outcome:
    receipt = platctl.check_proposal(store, **asked, progress=progress).receipt
    return Outcome(f"/runs/{stored_run(receipt)}", "The check is stored.")


def _end(given: dict[str, Any], store: platctl.Store, progress: platctl.Progress) -> Outcome:
    ended = platctl.end_proposal(store, **given, progress=progress)
    return Outcome("/practice/proposals", ended.text)
