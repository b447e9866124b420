"""The commands of `platctl demo`. Each is worked out once the one before it has run."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import platctl

Command = list[str]
_GRADE, _TONNAGE = "51CrV4", "20000"
_TRIAL_HEATS, _HEATS_AFTER = 16, 120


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
    run = str(platctl.list_proposals(platctl.open_store(plant.store))["run_id"][0])
    page = str(folder / "proposal.html")
    yield [*store, "proposals", "show", run, "--tonnage", _TONNAGE, "-o", page]

    copy = platctl.write_demo_plant(later)  # which refuses a store with real data
    for earlier in later.glob(f"{copy.store.name}*"):
        earlier.unlink()
    platctl.back_up_store(platctl.open_store(plant.store), copy.store)
    for command in _into_practice(copy, run):
        yield command if command[0] == "demo" else ["--db", str(copy.store), *command]


def _into_practice(plant: "platctl.DemoPlant", run: str) -> Iterator[Command]:
    folder, name, steel = plant.store.parent, f"proposal-{run}", ["--grade", _GRADE]
    steel += ["--dimension", "140"]
    trial = ["--vary", "V", "--property", "Rm", "--heats", str(_TRIAL_HEATS), "--name", name]
    yield ["trials", "plan", *steel, *trial]
    yield ["trials", "assign", name, *plant.coming_heats[:_TRIAL_HEATS]]
    yield ["demo", str(folder), "--cast", str(_TRIAL_HEATS)]
    yield ["ingest", str(plant.mapping)]
    yield ["trials", "analyse", name]

    card = ["-o", str(folder / "window.html")]
    yield ["window", *steel, "--vary", "V", "--vary", "Cr", *card]
    yield ["trim", "--heat", plant.newest_heat, "--set", "C=0.45", "--tonnes", "50"]

    last_day = platctl.quality_choices(platctl.open_store(plant.store)).last_day
    since = last_day and last_day + timedelta(days=1)
    yield ["proposals", "adopt", run, "--since", str(since), "--tonnage", _TONNAGE, "--by", "demo"]
    yield ["demo", str(folder), "--cast", str(_HEATS_AFTER)]
    yield ["ingest", str(plant.mapping)]
    yield ["proposals", "check", run]
    yield ["review", "-o", str(folder / "review.html")]
