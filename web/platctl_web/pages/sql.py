"""Asking the store in SQL. The query stands in the address, so an answer can be sent on."""

from collections.abc import Callable
from functools import partial
from threading import BoundedSemaphore

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl import Code
from platctl_web.shell import figures
from platctl_web.shell.addresses import address
from platctl_web.shell.failures import status_of
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()

SECONDS = 10
_TURNS = BoundedSemaphore(3)  # slow queries must leave the server to the other pages
_TYPED_DIGITS = 7
_LINKS: dict[str, Callable[[object], str]] = {
    "heat": lambda name: address("/heat", name=name),
    "sample_id": lambda key: address("/sample", id=key),
    **dict.fromkeys(["model_id", "other_model_id"], "/models/{}".format),
    "run_id": "/runs/{}".format,
    "load_id": "/loads/{}".format,
}
# The columns of named queries that hold our own words.
_CODED = ("method", "verdict", "recipe", "split")


@routes.get("/sql")
def sql_page(visit: Visiting, query: str = "") -> Response:
    questions = visit.workbench.remembered("named queries", platctl.named_queries)
    name = query.strip() if query.strip() in questions else None
    text, answer, fault, status = query, None, None, 200
    notes: tuple[str, ...] = ()
    try:
        if query.strip():
            text = platctl.query_text(query)
            frame, notes = _asked(visit, text)
            answer = _table(frame, is_ours=name is not None)
    except platctl.PlatctlError as error:
        if error.argument not in ("query", "timeout"):
            raise
        if "text/html" not in visit.request.headers.get("accept", ""):
            raise  # a table that sorts itself, or a download
        fault, status = error, 422 if error.code == Code.UNKNOWN_NAME else status_of(error)
    return visit.page(
        "sql/page.html",
        status,
        text=text,
        name=name,
        answer=answer,
        notes=notes,
        terms=_terms(answer.frame) if answer and name else {},
        fault=fault,
        seconds=SECONDS,
        questions=questions,
        relations=visit.workbench.remembered(
            "relations", partial(platctl.list_relations, visit.store)
        ),
    )


def _asked(visit: Visit, text: str) -> tuple[pl.DataFrame, tuple[str, ...]]:
    if not _TURNS.acquire(timeout=3):
        cause, remedy = "Other queries are keeping the server busy.", "Try again in a moment."
        raise platctl.PlatctlError(cause, remedy, code=Code.STORE_BUSY, argument="query")
    try:
        with platctl.run_query(visit.store, text, timeout=SECONDS, confined=True) as answer:
            return answer.frame(), answer.notes
    finally:
        _TURNS.release()


def _table(frame: pl.DataFrame, *, is_ours: bool) -> Table:
    columns = [
        Column(
            name,
            name,
            show=partial(_shown, name),
            link=partial(_link, name) if _is_linked(name, kind) else None,
            hint=platctl.TERMS.get(name.removesuffix("_mae"), "") if is_ours else "",
        )
        for name, kind in frame.schema.items()
    ]
    empty = "The query ran, and found no rows."
    return Table("answer", "Answer", frame, columns, empty, own_words=is_ours, from_query=True)


def _is_linked(name: str, kind: pl.DataType) -> bool:
    return name in _LINKS and (kind == pl.String if name == "heat" else kind.is_integer())


def _link(name: str, row: Row) -> str | None:
    return None if row[name] is None else _LINKS[name](row[name])


def _shown(name: str, row: Row) -> str:
    """A number as short as one that was typed stays whole: a limit of 1062.5 is not 1062."""
    value = row[name]
    is_typed = isinstance(value, float) and float(f"{value:.{_TYPED_DIGITS}g}") == value
    return figures.number(value, _TYPED_DIGITS) if is_typed else figures.cell(value)


def _terms(frame: pl.DataFrame) -> dict[str, str]:
    headers = {name: name.removesuffix("_mae") for name in frame.columns}
    coded = {str(word): str(word) for name in _CODED if name in headers for word in frame[name]}
    words = (headers | coded).items()
    return {word: platctl.TERMS[term] for word, term in words if term in platctl.TERMS}
