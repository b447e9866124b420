"""Everything for programs: JSON under /api, and the Open Inference Protocol under /v2."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fastapi import APIRouter, FastAPI

from platctl_web.service import questions, records
from platctl_web.service.asking import Lanes
from platctl_web.service.inference import routes as inference
from platctl_web.service.schema import schema_of


@asynccontextmanager
async def _serving(app: FastAPI) -> AsyncIterator[None]:
    app.state.lanes = Lanes()
    app.openapi = partial(schema_of, app)  # type: ignore[method-assign]
    with app.state.workbench.store.serving():
        yield


routes = APIRouter(lifespan=_serving, generate_unique_id_function=lambda route: route.name)
routes.include_router(questions.routes, prefix="/api")
routes.include_router(records.routes, prefix="/api")
routes.include_router(inference.routes, prefix="/v2")


@routes.get("/api/health", summary="Whether the server runs", openapi_extra={"security": []})
async def health() -> dict[str, str]:
    return {"status": "ok"}
