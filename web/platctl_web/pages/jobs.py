"""Following a job, and cancelling it."""

from dataclasses import asdict

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

import platctl
from platctl_web.shell.failures import as_json
from platctl_web.shell.visit import Visiting

routes = APIRouter(prefix="/jobs")


@routes.get("/{key}")
def job_page(visit: Visiting, key: str) -> Response:
    return visit.page("job.html", job=visit.workbench.jobs.find(key))


@routes.get("/{key}/progress")
async def job_progress(visit: Visiting, key: str) -> Response:
    job = visit.workbench.jobs.find(key)
    facts = {"state": job.state, "cancelling": job.is_cancelled, **asdict(job.step)}
    if job.outcome:
        facts |= {"go": job.outcome.address, "notice": job.outcome.notice}
    return JSONResponse(facts | {"error": job.error and as_json(job.error)})


@routes.post("/{key}/cancel")
async def cancel_job(visit: Visiting, key: str) -> Response:
    job = visit.workbench.jobs.find(key)
    if not visit.visitor.may_cancel(job.author):
        cause, remedy = "This token may cancel only its own jobs.", f"Ask {job.author}."
        raise platctl.PlatctlError(cause, remedy, code=platctl.Code.NOT_ALLOWED)
    job.cancel()
    return JSONResponse({})
