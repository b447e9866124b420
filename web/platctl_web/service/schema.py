"""The OpenAPI schema: what FastAPI finds, with the bodies, the failures and the token."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from platctl_web.service.answers import Failure
from platctl_web.service.bodies import BODIES

_ABOUT = (
    "Predictions and records of one platctl store. Chances and shares are fractions, and a number"
    " that does not exist is null. A GET stores nothing, and a POST stores its answer."
)


def schema_of(app: FastAPI) -> dict[str, Any]:
    """It is made when first asked for, since it loads every use case."""
    if app.openapi_schema:
        return app.openapi_schema
    schema = get_openapi(
        title=app.title, version=app.version, description=_ABOUT, routes=app.routes
    )
    shapes = schema["components"]["schemas"]
    for unused in ("HTTPValidationError", "ValidationError"):
        shapes.pop(unused, None)
    shapes["Failure"] = TypeAdapter(Failure).json_schema()
    for path, body in BODIES.items():
        shapes[name := f"{body.use_case.title().replace('_', '')}Request"] = body.schema()
        schema["paths"][f"/api/{path}"]["post"]["requestBody"] = _content(name, required=True)
    for operations in schema["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"] |= {
                "4XX": _content("Failure", description="The request is refused"),
                "5XX": _content("Failure", description="The store or the server failed"),
            }
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    app.openapi_schema = schema | {"security": [{"token": []}]}
    return app.openapi_schema


def _content(shape: str, **facts: object) -> dict[str, object]:
    reference = {"schema": {"$ref": f"#/components/schemas/{shape}"}}
    return {"content": {"application/json": reference}, **facts}
