"""`platctl audit`"""

from typing import Annotated

import typer

import platctl
from platctl import listing
from platctl_cli import output
from platctl_cli.options import (
    FOUND_SOMETHING,
    WHICH_MODEL,
    ConditionOption,
    DimensionOption,
    FormatOption,
    option,
    store_of,
)
from platctl_cli.output import Format

app = typer.Typer()


@app.command()
def audit(
    context: typer.Context,
    model: Annotated[
        str | None, option("--model ID_OR_NAME", "This model alone.", WHICH_MODEL, "every model")
    ] = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    retrain: Annotated[
        bool, option("--retrain", "Also train one model again from its dataset, and compare.")
    ] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Check that stored models are intact, and recompute their errors and influences.

    On a mismatch, the exit status is 3.

    platctl audit
    """
    store = store_of(context)
    with output.progress() as progress:
        findings = platctl.audit(
            store, model, dimension, condition, retrain=retrain, progress=progress
        )
    audited = (record for record in platctl.list_models(store) if record.id in findings["model_id"])
    output.note(f"Audited model {listing(audited)}.")
    output.answer(findings := output.with_messages(findings, "detail"), form)
    if form == Format.TABLE:
        output.table(findings)
        output.legend(("digests", "digest"), *(s.partition(" ")[0] for s in findings["subject"]))
    if "mismatch" in findings["status"]:
        raise typer.Exit(FOUND_SOMETHING)
