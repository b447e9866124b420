"""`platctl audit`"""

from typing import TYPE_CHECKING, Annotated

import typer

from platctl.errors import listing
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

if TYPE_CHECKING:
    pass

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
    from platctl.api.auditing import audit
    from platctl.api.models import list_models

    store = store_of(context)
    with output.progress() as progress:
        findings = audit(store, model, dimension, condition, retrain=retrain, progress=progress)
    audited = (record for record in list_models(store) if record.id in findings["model_id"])
    output.note(f"Audited model {listing(audited)}.")
    output.table(findings, form)
    if "mismatch" in findings["status"]:
        raise typer.Exit(FOUND_SOMETHING)
