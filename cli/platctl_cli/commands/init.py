"""`platctl init`."""

import re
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
        text = draft_mapping(sources, target, progress)
    lines = text.splitlines()
    count = lines.count("[[source]]")
    output.say(f"Wrote {target} with {count} {'source' if count == 1 else 'sources'}.")
    if unsure := lines.count("# [[source]]"):
        output.say(f"{unsure} more are commented out: no heat number or no values were found.")
    for line in lines:
        if line.startswith("# Left out: "):
            output.warn(line.removeprefix("# "))
    if variables := sorted(set(re.findall(r"\$\{(\w+)\}", text))):
        output.say(f"Set these in the environment: {', '.join(variables)}.")
    output.say(f"Check its guesses, then run: platctl ingest {target} --dry-run")
