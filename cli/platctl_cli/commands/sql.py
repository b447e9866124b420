"""`platctl sql`"""

from itertools import islice
from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import FormatOption, argument, given, option, store_of
from platctl_cli.output import Format

app = typer.Typer()

_MOST_TABLE_ROWS = 10_000
_LISTED = ("name", "question")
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
        listed = output.answer_rows(_LISTED, platctl.named_queries().items(), form)
        if form == Format.TABLE:
            output.rows(_LISTED, listed)
        return
    if show:
        output.say(platctl.query_text(query).rstrip())
        return
    store = store_of(context)
    with platctl.run_query(store, query, **given(timeout=timeout)) as answer:
        if platctl.holds_simulated_data(store):
            output.note("This store holds simulated data.")
        is_named = query in platctl.named_queries()
        remaining = output.answer_rows(
            answer.columns, answer.rows, form, own_words=is_named, from_query=True
        )
        if form != Format.TABLE:
            return
        output.rows(answer.columns, rows := list(islice(remaining, _MOST_TABLE_ROWS)), whole=True)
        if is_named:
            coded = [at for at, name in enumerate(answer.columns) if name in _CODED]
            headers = [(name, name.removesuffix("_mae")) for name in answer.columns]
            output.legend(*headers, *(str(row[at]) for at in coded for row in rows))
        if next(remaining, None):
            output.warn(
                f"Only the first {_MOST_TABLE_ROWS:,} rows are shown in the terminal. --format csv"
                " and --save give them all."
            )
