"""`platctl init`."""

from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import argument, option

app = typer.Typer()


@app.command()
def init(
    sources: Annotated[
        list[str], argument("URL_OR_FILE...", "Databases, files, or patterns such as lab/*.csv.")
    ],
    target: Annotated[Path, option("-o --output FILE", "The mapping to write.")] = Path(
        "plant.toml"
    ),
) -> None:
    """Draft a mapping: the file that tells `platctl ingest` what each column is.

    platctl init melt_shop.db lab.db -o draft.toml
    """
    with output.progress() as progress:
        draft = platctl.draft_mapping(sources, target, progress)
    output.say(f"Wrote {target} with {draft.sources} source{'s' * (draft.sources != 1)}.")
    if unsure := draft.commented_out:
        output.say(f"{unsure} more are commented out: no heat number or no values were found.")
    for warning in draft.warnings:
        output.warn(warning)
    if draft.variables:
        output.say(f"Set these in the environment: {', '.join(draft.variables)}.")
    output.say(f"Check its guesses, then run `platctl ingest {target} --dry-run`.")
