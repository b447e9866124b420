"""`platctl demo`"""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl_cli import demo_tour, output
from platctl_cli.options import argument, conflict, option
from platctl_cli.wording import joined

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
    heats: Annotated[
        int | None,
        option(
            "--cast HEATS",
            "Let the plant that is already there make so many more heats, and stop. It follows the"
            " trials and adopted proposals of the folder's plant.db.",
        ),
    ] = None,
) -> None:
    """Simulate a spring-steel plant, train on it, and follow one saving into practice.

    platctl demo
    platctl demo . --cast 60
    """
    if heats is not None:
        if sources_only:
            raise conflict(
                "--cast goes on with a plant, and --sources-only makes one.", "Give one."
            )
        return _cast(directory, heats)
    plant = platctl.write_demo_plant(directory)
    output.say(
        f"Wrote a simulated plant to {directory}: the databases of its melt shop, caster, mill and"
        f" lab, and the mapping {plant.mapping}. Every number that comes of it is simulated."
    )
    if sources_only:
        return None
    # matplotlib would keep its list of fonts in the home folder.
    os.environ.setdefault("MPLCONFIGDIR", str(directory.absolute() / ".matplotlib"))
    later = demo_tour.later_folder(directory)
    for arguments in demo_tour.commands(plant, later):
        output.say()
        output.command_line(f"$ platctl {joined(arguments)}", "", "bold green")
        context.find_root().command.main(arguments, "platctl", standalone_mode=False)
    # As it was started: `make demo` runs a platctl that is not on the path.
    is_on_path = shutil.which("platctl") or Path(sys.argv[0]).stem != "platctl"
    program = "platctl" if is_on_path else sys.argv[0]
    output.say()
    output.say(f"{later / 'plant.db'} holds the plant after the trial and the saving.")
    output.say("Now explore the simulated plant in your browser:")
    return output.command_line(joined([program, "--db", str(plant.store), "serve"]))


def _cast(directory: Path, count: int) -> None:
    heats = platctl.cast_demo_heats(directory, count)
    first, last = heats.row(0, named=True), heats.row(-1, named=True)
    output.say(
        f"The simulated plant made and tested {platctl.counted(count, 'heat')}, from"
        f" {first['heat']} on {first['time'].date()} to {last['heat']} on {last['time'].date()}."
    )
    for column, why in ("trial", "for a trial"), ("adopted", "to adopted aims"):
        if made := heats[column].sum():
            output.say(f"It made {made} of them {why}.")
    output.say(f"Ingest {directory / 'plant.toml'} again to load them.")
