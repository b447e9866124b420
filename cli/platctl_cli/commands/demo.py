"""`platctl demo`"""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import argument, option

app = typer.Typer()


@app.command()
def demo(
    context: typer.Context,
    directory: Annotated[
        Path, argument("FOLDER", "Where to put it. Nothing is written elsewhere.")
    ] = Path("demo"),
    sources_only: Annotated[
        bool, option("--sources-only", "Write the plant's databases, and stop.")
    ] = False,
) -> None:
    """Simulate a spring-steel plant, then ingest, train, report and review.

    platctl demo
    """
    plant = platctl.write_demo_plant(directory)
    output.say(
        f"Wrote a simulated plant to {directory}: the databases of its melt shop, caster, mill and"
        f" lab, and the mapping {plant.mapping}. Every number that comes of it is simulated."
    )
    if sources_only:
        return
    # matplotlib would keep its list of fonts in the home folder.
    os.environ.setdefault("MPLCONFIGDIR", str(directory.absolute() / ".matplotlib"))
    store = ["--db", str(plant.store)]
    for arguments in (
        ["ingest", str(plant.mapping)],
        ["specs", "load", str(plant.specs)],
        ["train", "--dimension", "140"],
        ["sweep", "C", "HB", "--dimension", "140"],
        ["predict", "--heat", plant.waiting_heat],
        ["report", "--dimension", "140", "-o", str(directory / "report.html")],
        ["review", "-o", str(directory / "review.html")],
    ):
        output.say()
        output.command_line(f"$ platctl {shlex.join(store + arguments)}", "", "bold green")
        context.find_root().command.main(store + arguments, "platctl", standalone_mode=False)
    output.say()
    output.say("Now explore the simulated plant in your browser:")
    # As it was started: `make demo` runs a platctl that is not on the path.
    is_on_path = shutil.which("platctl") or Path(sys.argv[0]).stem != "platctl"
    output.command_line(shlex.join(["platctl" if is_on_path else sys.argv[0], *store, "serve"]))
