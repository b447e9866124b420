"""`platctl sql`"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import FormatOption, argument, given, option, store_of
from platctl_cli.output import Format

app = typer.Typer()

_MOST_TABLE_ROWS = 10_000
# The columns of named queries that hold our own words.
_CODED = ("method", "verdict", "recipe", "split")


@app.command()
def sql(
    context: typer.Context,
    query: Annotated[
        str | None,
        argument("QUERY", "A SELECT statement, or a query's name. Without it, lists the names."),
    ] = None,
    show: Annotated[bool, option("--show", "Print a named query's SQL.")] = False,
    timeout: Annotated[
        float | None,
        option("--timeout SECONDS", "Stop a query that takes longer.", default="60"),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Run a read-only query on the store.

    platctl sql top_three
    platctl sql "SELECT * FROM model_accuracy" --format csv
    """
    if query is None:
        output.rows(["name", "question"], platctl.named_queries().items(), form)
        return
    if show:
        output.say(platctl.query_text(query).rstrip())
        return
    store = store_of(context)
    with platctl.run_query(store, query, **given(timeout=timeout)) as answer:
        if platctl.holds_simulated_data(store):
            output.note("This store holds simulated data.")
        most = _MOST_TABLE_ROWS if form == Format.TABLE else None
        rows: Iterable[Sequence[object]] = islice(answer.rows, most)
        if form == Format.TABLE and query in platctl.named_queries():
            output.rows(answer.columns, rows := list(rows), whole=True)
            coded = [at for at, name in enumerate(answer.columns) if name in _CODED]
            headers = [(name, name.removesuffix("_mae")) for name in answer.columns]
            output.legend(*headers, *(str(row[at]) for at in coded for row in rows))
        else:
            output.rows(answer.columns, rows, form, whole=True)
        if next(answer.rows, None):
            output.warn(f"Only the first {most:,} rows are shown. --format csv gives them all.")
