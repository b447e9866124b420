"""Models in the store: adding one, and listing them."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.metadata import version
from typing import Any

import polars as pl

from platctl.datasets.request import NO_CONDITION, Request
from platctl.errors import Code, PlatctlError, UsageError
from platctl.notebook import as_html
from platctl.registry.model import Fit, Model
from platctl.store.connection import Connection
from platctl.store.digests import digest_of
from platctl.store.models.events import add_event, appointments
from platctl.store.models.trained import add_model, add_refreshed_model, model_facts, name_is_taken

# Of training. Raise it when the same dataset, settings and seed come to give another model.
METHOD_VERSION = 4
_FIRST_WITH_GRADES_AND_TIMES = 2

_PACKAGES = (
    *("platctl", "torch", "pytorch-lightning", "numpy", "scipy", "numba"),
    *("polars", "duckdb", "onnx", "onnxruntime"),
)
_LISTED = {
    **{"id": int, "name": str, "recipe": str, "dimension": float, "grade": str, "condition": str},
    **{"dataset_id": int, "seed": int, "created_at": datetime, "production": bool},
    **{"simulated": bool, "parent_id": int},
}
_log = logging.getLogger(__name__)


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
    method_version: int
    has_verification_fit: bool  # then the model itself learned from the verification heats too
    parent_id: int | None  # the model that this one is a refresh of
    trained_id: int  # the model whose training it rests on: its own, unless it is a refresh

    @property
    def identity(self) -> tuple[int, str, datetime]:
        """More than its ID, which a restored store gives out again."""
        return self.id, self.digest, self.created_at

    @property
    def tested_in(self) -> str:
        """The condition, as `condition=` takes it."""
        return self.condition or NO_CONDITION

    @property
    def is_of_older_method(self) -> bool:
        """Whether it is of a method that knew nothing of grades and times."""
        return self.method_version < _FIRST_WITH_GRADES_AND_TIMES

    @property
    def is_back_test(self) -> bool:
        return self.request.until is not None or self.lacks_newest_heats

    @property
    def lacks_newest_heats(self) -> bool:
        return self.request.split == "time" and not self.has_verification_fit

    def __str__(self) -> str:
        facts = (
            self.name,
            self.recipe,
            self.dimension and f"{self.dimension:g} mm",
            self.grade,
            self.condition,
            self.request.until and f"until {self.request.until}",
            self.parent_id and f"refreshed from {self.parent_id}",
            self.production and "in production",
            self.simulated and "simulated data",
        )
        return f"{self.id} ({', '.join(str(fact) for fact in facts if fact)})"

    def _repr_html_(self) -> str:
        return ModelList([self])._repr_html_()


class ModelList(list[ModelRecord]):
    """A list of models, which can also be had as a table."""

    def frame(self) -> pl.DataFrame:
        rows = [[getattr(record, name) for name in _LISTED] for record in self]
        return pl.DataFrame(rows, schema=_LISTED, orient="row")

    def _repr_html_(self) -> str:
        return as_html(self.frame())


def check_name(connection: Connection, name: str | None) -> None:
    if name is None:
        return
    if not name.strip() or name.strip().isdecimal():
        raise UsageError(
            f"`name=` '{name}' could be taken for an id.",
            "Give a name with a letter.",
            code=Code.INVALID_ARGUMENT,
            argument="name",
        )
    if name_is_taken(connection, name):
        raise PlatctlError(
            f"A model is named {name} already.",
            "Choose another `name=`.",
            code=Code.NAME_TAKEN,
            argument="name",
        )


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
    model, verified = fit.model, dict[str, Any]()
    if fit.verified:
        graph, description = fit.verified.graph, fit.verified.description()
        verified = {"verification_graph": graph, "verification_description": description}
        model = replace(model, verification_digest=digest_of(graph, description))
    description = model.description()
    key = add_model(
        connection,
        pl.DataFrame(fit.curve),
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
        method_version=METHOD_VERSION,
        **verified,
    )
    add_event(connection, key, "registered")
    _log.info("Registering model %d (%s) on dataset %d", key, recipe, dataset_id)
    return key


def register_refreshed(
    connection: Connection, model: Model, parent: ModelRecord, results: bytes, name: str | None
) -> int:
    check_name(connection, name)
    description = model.description()
    key = add_refreshed_model(
        connection,
        parent.id,
        results,
        name=name,
        digest=digest_of(model.graph, description),
        description=description,
        graph=model.graph,
        method_version=METHOD_VERSION,
    )
    add_event(connection, key, "registered")
    _log.info("Registering model %d, a refresh of model %d", key, parent.id)
    return key


def model_records(connection: Connection) -> ModelList:
    """Every model, oldest first."""
    production, records = standing_promotions(connection), dict[int, ModelRecord]()
    for facts in model_facts(connection):
        facts |= {"request": Request.from_record(facts["request"]), "trained_id": facts["id"]}
        if parent := records.get(facts["parent_id"]):
            facts |= {key: getattr(parent, key) for key in ("trained_id", "has_verification_fit")}
        records[facts["id"]] = ModelRecord(**facts, production=facts["id"] in production)
    return ModelList(records.values())


def standing_promotions(connection: Connection) -> dict[int, list[tuple[int, int]]]:
    """For each production model, the event and the model of each promotion that led up to it."""
    lines: dict[int, list[tuple[int, int]]] = {}
    for key, event, model_id, replaced in appointments(connection):
        before = lines.pop(replaced, []) if replaced else []
        if event == "promoted":
            lines[model_id] = [*before, (key, model_id)]
        else:
            lines.setdefault(model_id, before[:-1])
    return lines
