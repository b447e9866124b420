"""`platctl sql`"""

from itertools import islice
from typing import Annotated, Any

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import FormatOption, store_of
from platctl_cli.output import Format

app = typer.Typer()

_MOST_TABLE_ROWS = 10_000


@app.command(rich_help_panel="Answers")
def sql(
    context: typer.Context,
    query: Annotated[
        str | None,
        typer.Argument(help="A SELECT statement, or a query's name. Without it, lists the names."),
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Print a named query's SQL.")] = False,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Stop a query that takes longer. Default: 60."),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Run a read-only query on the store."""
    if query is None:
        output.rows(["name", "question"], platctl.named_queries().items(), form)
        return
    if show:
        output.say(platctl.query_text(query).rstrip())
        return
    store = store_of(context)
    limit: dict[str, Any] = {} if timeout is None else {"timeout": timeout}
    with platctl.run_query(store, query, **limit) as answer:
        if platctl.holds_simulated_data(store):
            output.note("This store holds simulated data.")
        most = _MOST_TABLE_ROWS if form == Format.TABLE else None
        output.rows(answer.columns, islice(answer.rows, most), form)
        if next(answer.rows, None):
            output.warn(f"Only the first {most:,} rows are shown. --format csv gives them all.")
