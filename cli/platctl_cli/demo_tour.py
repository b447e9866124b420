"""The commands of `platctl demo`. Each is worked out once the one before it has run."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import platctl

Command = list[str]
_GRADE, _TONNAGE = "51CrV4", "20000"
_TRIAL_HEATS, _HEATS_AFTER = 16, 240


def later_folder(directory: Path) -> Path:
    """The saving needs months of new heats. They go to a copy, so that the plant itself stays as
    the manual describes it."""
    return directory / "later"


def commands(plant: "platctl.DemoPlant", later: Path) -> Iterator[Command]:
    folder, store = plant.store.parent, ["--db", str(plant.store)]
    vary = [word for name in ("V", "Cr", "Mn", "C") for word in ("--vary", name)]
    for command in (
        ["ingest", str(plant.mapping)],
        ["specs", "load", str(plant.specs)],
        ["train", "--dimension", "140"],
        ["sweep", "C", "HB", "--dimension", "140"],
        ["predict", "--heat", plant.waiting_heat],
        ["report", "--dimension", "140", "-o", str(folder / "report.html")],
        ["review", "-o", str(folder / "review.html")],
        ["optimize", "--grade", _GRADE, *vary, "--dimension", "140"],
    ):
        yield store + command
    newest = platctl.list_proposals(platctl.open_store(plant.store)).head(2)
    # The cheapest proposal passes less often than today's practice, and the next does not.
    run, rank = map(str, newest.filter(run_id=newest["run_id"][0])["run_id", "rank"].row(-1))
    proposal = [run, "--rank", rank, "--tonnage", _TONNAGE]
    yield [*store, "proposals", "show", *proposal, "-o", str(folder / "proposal.html")]

    copy = platctl.write_demo_plant(later)  # which refuses a store with real data
    for ending in "", "-wal", "-shm":
        Path(f"{copy.store}{ending}").unlink(missing_ok=True)
    platctl.back_up_store(platctl.open_store(plant.store), copy.store)
    for command in _into_practice(copy, proposal):
        yield command if command[0] == "demo" else ["--db", str(copy.store), *command]


def _into_practice(plant: "platctl.DemoPlant", proposal: Command) -> Iterator[Command]:
    run = proposal[0]
    folder, name, steel = plant.store.parent, f"proposal-{run}", ["--grade", _GRADE]
    steel += ["--dimension", "140"]
    trial = ["--vary", "V", "--property", "Rm", "--heats", str(_TRIAL_HEATS), "--name", name]
    yield ["trials", "plan", *steel, *trial]
    yield ["trials", "assign", name, *plant.coming_heats[:_TRIAL_HEATS]]
    yield ["demo", str(folder), "--cast", str(_TRIAL_HEATS)]
    yield ["ingest", str(plant.mapping)]
    yield ["trials", "analyse", name]

    last_day = platctl.quality_choices(platctl.open_store(plant.store)).last_day
    since = last_day and last_day + timedelta(days=1)
    yield ["proposals", "adopt", *proposal, "--since", str(since), "--by", "demo"]
    ranges = ["--vary", "V", "--vary", "Cr", "--confidence", "0.75"]
    yield ["window", *steel, *ranges, "-o", str(folder / "window.html")]
    yield ["trim", "--heat", plant.newest_heat, "--set", "C=0.45", "--tonnes", "50"]
    yield ["demo", str(folder), "--cast", str(_HEATS_AFTER)]
    yield ["ingest", str(plant.mapping)]
    yield ["proposals", "check", run]
    yield ["review", "-o", str(folder / "review.html")]
