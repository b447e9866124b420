"""What the service answers. The schema describes these classes."""

import json
import sys
from collections.abc import Iterable
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from fastapi import Response
from typing_extensions import TypedDict  # before Python 3.12, pydantic takes no other

import platctl
from platctl_web.shell import wording
from platctl_web.shell.rendering import finite

if TYPE_CHECKING:
    import polars as pl

Rows = list[dict[str, Any]]


class Failure(TypedDict):
    """`code` keeps its meaning in later versions, and `message` may change. `argument` is the
    request's key at fault, and `candidates` are values that it could take. A faulty value has its
    `row`, from 1, and its `key`."""

    code: str
    message: str
    argument: str | None
    candidates: list[str | float]
    row: int | None
    key: str | None


class Model(TypedDict):
    """`dimension` is in mm. `parent_id` is the model that this one is a refresh of."""

    id: int
    name: str | None
    recipe: str
    dimension: float | None
    condition: str | None
    grade: str | None
    production: bool
    simulated: bool
    parent_id: int | None
    dataset_id: int
    digest: str
    created_at: datetime


class Table(TypedDict):
    """The rows that the command of the same name prints with `--format json`."""

    rows: Rows


class ModelTable(Table):
    model: Model
    notes: list[str]


class Stored(TypedDict):
    """Where `stored` is false, the store has no record of this answer. Unless the request was a
    GET, which never stores, the first of the `notes` then says why."""

    stored: bool
    run_ids: list[int]
    notes: list[str]


class Predictions(Table, Stored):
    """Each row has, for each property P, `P`, `P_low`, `P_high` and with a limit `P_chance`. Then
    come the `chance` of meeting all limits, and what makes the row less sure: `extrapolation`,
    `extrapolated`, `filled` and `off_spec`. `similar` are the past heats nearest a stored one."""

    limits: list[str]
    level: float
    models: list[Model]
    similar: Rows


def predictions(found: "platctl.Predictions") -> Predictions:
    return {
        "rows": rows(found.rows),
        **stored(found.receipt, found.notes),
        "limits": worded(found.limits),
        "level": found.level,
        "models": [model(record) for record in found.models],
        "similar": [] if found.similar is None else rows(found.similar),
    }


def stored(receipt: "platctl.Receipt", notes: Iterable[str]) -> Stored:
    unstored = [f"THIS ANSWER WAS NOT STORED. {receipt.failure}"] * bool(receipt.failure)
    for note in unstored:
        print(f"{datetime.now():%Y-%m-%d %H:%M:%S} {wording.plain(note)}", file=sys.stderr)
    run_ids = list(receipt.run_ids)
    return {"stored": bool(run_ids), "run_ids": run_ids, "notes": worded([*unstored, *notes])}


def model(record: "platctl.ModelRecord") -> Model:
    return {name: getattr(record, name) for name in Model.__annotations__}  # type: ignore[return-value]


def rows(frame: "pl.DataFrame") -> Rows:
    return frame.to_dicts()


def worded(messages: Iterable[str]) -> list[str]:
    return [wording.for_programs(message) for message in messages]


def encoded(content: object) -> bytes:
    text = json.dumps(finite(content), ensure_ascii=False, separators=(",", ":"), default=_text)
    return text.encode(errors="replace")


def reply(content: object, status: int = 200) -> Response:
    return Response(encoded(content), status, media_type="application/json")


def shaped(answer: type) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`."""
    return {200: {"model": answer, "description": "The answer"}}


def _text(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)
