"""`platctl init`."""

from pathlib import Path
from typing import Annotated

import typer

from platctl_cli import output

app = typer.Typer()


@app.command(rich_help_panel="Data")
def init(
    sources: Annotated[
        list[str], typer.Argument(metavar="URL_OR_FILE...", help="Databases, files or globs.")
    ],
    target: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The mapping to write.")
    ] = Path("plant.toml"),
) -> None:
    """Inspect databases and files, and write a commented draft of their mapping."""
    from platctl.api.drafting import draft_mapping

    with output.progress() as progress:
        draft = draft_mapping(sources, target, progress)
    output.say(f"Wrote {target} with {draft.sources} source{'s' * (draft.sources != 1)}.")
    if unsure := draft.commented_out:
        output.say(f"{unsure} more are commented out: no heat number or no values were found.")
    for warning in draft.warnings:
        output.warn(warning)
    if draft.variables:
        output.say(f"Set these in the environment: {', '.join(draft.variables)}.")
    output.say(f"Check its guesses, then run: platctl ingest {target} --dry-run")
