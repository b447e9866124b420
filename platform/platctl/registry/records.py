"""Models in the store: adding one, loading one, and listing them."""

from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Any

import polars as pl
from sqlalchemy import Connection, insert, select

from platctl.datasets.request import NO_CONDITION, Request
from platctl.errors import PlatctlError, UsageError
from platctl.registry.model import Fit
from platctl.store.digests import digest_of
from platctl.store.frames import write_frame
from platctl.store.tables import models as stored
from platctl.store.tables.datasets import dataset

_PACKAGES = (
    *("platctl", "torch", "pytorch-lightning", "numpy", "scipy", "numba"),
    *("polars", "duckdb", "onnx", "onnxruntime"),
)


@dataclass(frozen=True)
class ModelRecord:
    """A registered model, without its weights."""

    id: int
    name: str | None
    recipe: str
    dataset_id: int
    dimension: float | None
    grade: str | None
    condition: str | None
    simulated: bool
    seed: int
    settings: dict[str, Any]
    versions: dict[str, str]
    digest: str
    created_at: datetime
    production: bool
    request: Request

    @property
    def tested_in(self) -> str:
        """The condition, as --condition takes it."""
        return self.condition or NO_CONDITION

    @property
    def is_back_test(self) -> bool:
        return self.request.until is not None or self.request.split == "time"

    def __str__(self) -> str:
        facts = (
            self.name,
            self.recipe,
            self.dimension and f"{self.dimension:g} mm",
            self.grade,
            self.condition,
            self.request.until and f"until {self.request.until}",
            self.production and "in production",
            self.simulated and "simulated data",
        )
        return f"{self.id} ({', '.join(str(fact) for fact in facts if fact)})"


def check_name(connection: Connection, name: str | None) -> None:
    if name is None:
        return
    if not name.strip() or name.strip().isdecimal():
        raise UsageError(f"--name '{name}' could be taken for an id. Give a name with a letter.")
    if connection.scalar(select(stored.model.c.id).where(stored.model.c.name == name)):
        raise PlatctlError(f"A model is named {name} already. Choose another --name.")


def register(
    connection: Connection,
    fit: Fit,
    *,
    dataset_id: int,
    recipe: str,
    settings: dict[str, Any],
    seed: int,
    name: str | None,
) -> int:
    check_name(connection, name)
    description = fit.model.description()
    statement = insert(stored.model).values(
        name=name,
        dataset_id=dataset_id,
        recipe=recipe,
        settings=settings,
        choices=fit.choices,
        seed=seed,
        versions={package: version(package) for package in _PACKAGES},
        digest=digest_of(fit.model.graph, description),
        description=description,
        graph=fit.model.graph,
    )
    key: int = connection.execute(statement.returning(stored.model.c.id)).scalar_one()
    write_frame(connection, stored.convergence, pl.DataFrame(fit.curve), model_id=key)
    connection.execute(insert(stored.model_event).values(model_id=key, event="registered"))
    return key


def model_records(connection: Connection) -> list[ModelRecord]:
    """Every model, oldest first."""
    model, event = stored.model, stored.model_event
    query = select(
        *model.c["id", "name", "recipe", "dataset_id", "seed", "settings", "versions", "digest"],
        model.c.created_at,
        *dataset.c["dimension", "grade", "condition", "simulated", "request"],
    ).join_from(model, dataset)
    rows = connection.execute(query.order_by(model.c.id)).mappings().all()
    appointed = select(*event.c["model_id", "replaced_model_id"]).where(
        event.c.event != "registered"
    )
    production: set[int] = set()
    for key, replaced in connection.execute(appointed.order_by(event.c.id)):
        production = production - {replaced} | {key}
    return [
        ModelRecord(
            **{**row, "request": Request.from_record(row.request)}, production=row.id in production
        )
        for row in rows
    ]
