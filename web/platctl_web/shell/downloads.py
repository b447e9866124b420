"""A page's table as a file."""

from collections.abc import Iterator, Mapping, Sequence

from fastapi.responses import Response
from starlette.datastructures import URL

import platctl
from platctl_web.shell import wording
from platctl_web.shell.forms import refusal
from platctl_web.shell.tables import Table, View

_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def table_among(facts: Mapping[str, object], key: str) -> Table:
    for table in _tables(facts):
        if table.key == key:
            return table
    raise refusal(f"This page has no table “{key}”.", "Open it afresh.", "download")


def as_csv(view: View) -> Response:
    return Response(view.csv(), 200, _named(f"{view.table.key}.csv"), "text/csv")


def as_workbook(
    view: View, store: platctl.Store, url: URL, facts: Mapping[str, object], notes: Sequence[str]
) -> Response:
    """`facts` are the page's. Where the server keeps its store is not a visitor's to know."""
    about: dict[str, object] = {
        "Table": view.table.title,
        "Page": str(url.remove_query_params(["download", "token"])),
        "Query": facts.get("text") if view.table.from_query else None,
        "Filter": view.filter,
        "Store": store.path.name if store.path else "PostgreSQL",
    }
    if models := _models(facts):
        about["Model"] = "; ".join(models)
    worded = [wording.plain(note) for note in dict.fromkeys(notes)]
    content = platctl.save_workbook(view.worksheet(), None, store, facts=about, notes=worded)
    return Response(content, 200, _named(f"{view.table.key}.xlsx"), _WORKBOOK)


def _models(facts: Mapping[str, object]) -> list[str]:
    """Those that the page, or an answer on it, is about."""
    found = [getattr(fact, name, fact) for fact in facts.values() for name in ("record", "model")]
    for fact in facts.values():
        found += several if isinstance(several := getattr(fact, "models", None), list) else []
    records = (each.record if isinstance(each, platctl.StoredModel) else each for each in found)
    return [*dict.fromkeys(str(each) for each in records if isinstance(each, platctl.ModelRecord))]


def _named(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _tables(fact: object) -> Iterator[Table]:
    if isinstance(fact, Table):
        yield fact
    elif isinstance(fact, list | tuple | dict):
        for each in fact.values() if isinstance(fact, dict) else fact:
            yield from _tables(each)
