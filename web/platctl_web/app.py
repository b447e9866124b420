"""All routes on one store."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool

from platctl_web.pages import assets, jobs, sql
from platctl_web.pages.data import routes as data
from platctl_web.pages.evidence import routes as evidence
from platctl_web.pages.limits import routes as limits
from platctl_web.pages.models import routes as models
from platctl_web.pages.practice import routes as practice
from platctl_web.pages.profiler import routes as profiler
from platctl_web.pages.quality import routes as quality
from platctl_web.pages.today import routes as today
from platctl_web.service import routes as service
from platctl_web.shell.failures import answer_failures
from platctl_web.shell.workbench import Workbench


def app_of(workbench: Workbench) -> FastAPI:
    """It has no guard yet: `server.py` puts that around it."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(workbench.close)

    app = FastAPI(
        title="platctl",
        version=version("platctl"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both would fetch their scripts from the internet
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lifespan,
    )
    app.state.workbench = workbench
    answer_failures(app)
    app.include_router(service.routes)
    screens = today, quality, profiler, practice, evidence, models, data, limits, sql
    for pages in (*screens, jobs, assets):
        app.include_router(pages.routes, include_in_schema=False)
    app.mount("/static", assets.Assets())
    return app
