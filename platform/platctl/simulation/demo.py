"""The demo's folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from platctl.errors import Code, PlatctlError
from platctl.simulation.orders import NewPractice, Orders, TrialHeat, as_ordered
from platctl.simulation.plant import SimulatedPlant, calendar_of, simulate
from platctl.simulation.systems import add_to_systems, newest_heat, write_systems
from platctl.store.loads.simulated import a_source
from platctl.store.schema.revisions import open_store

_COMING = 24


@dataclass(frozen=True)
class DemoPlant:
    """The demo's files, and a heat to ask about."""

    mapping: Path
    specs: Path
    store: Path  # where the demo's store belongs; ingest makes it
    waiting_heat: str  # a rolled 140 mm heat that awaits the lab
    newest_heat: str  # of 51CrV4, and not yet rolled
    coming_heats: tuple[str, ...]  # the numbers that the next ones will have


def write_demo(directory: Path) -> DemoPlant:
    store = directory / "plant.db"
    if store.exists():
        with open_store(store).reading() as connection:
            if source := a_source(connection, simulated=False):
                raise PlatctlError(
                    f"{store} holds real data, from {source}, which simulated data must not join.",
                    "Give the demo another folder.",
                    code=Code.NAME_TAKEN,
                    argument="directory",
                )
    plant = simulate()
    sizes = plant.billets.filter(plant.billets["heat"].is_in(plant.pending))
    other_sizes = set(sizes.filter(sizes["dimension"] != 140)["heat"])
    waiting = next(heat for heat in plant.pending if heat not in other_sizes)
    mapping = write_systems(plant, directory)
    coming = tuple(calendar_of(_COMING, plant)["heat"])
    return DemoPlant(
        mapping, mapping.with_name("specs.toml"), store, waiting, plant.pending[-1], coming
    )


def cast_more(
    directory: Path,
    count: int,
    trial_heats: Mapping[str, TrialHeat],
    practices: Sequence[NewPractice],
) -> pl.DataFrame:
    """Adds tested heats to the plant's databases. Gives each one's name, grade, dimension and
    time, and whether it was made for a `trial` or to an `adopted` aim."""
    heat, time = newest_heat(directory)
    orders = Orders(trial_heats, practices, _usual() if trial_heats or practices else {})
    newest, none = pl.DataFrame({"heat": [heat], "time": [time]}), pl.DataFrame()
    last = SimulatedPlant(newest, none, none, none)
    plant = simulate(heats=count, pending=0, corrupt=False, after=last, orders=orders)
    add_to_systems(plant, directory)
    heats = as_ordered(plant.heats, plant.billets)
    is_ordered = pl.Series([bool(orders.aims_of(*row)) for row in heats.rows()])
    is_tried = heats["heat"].is_in([*trial_heats])
    return heats.with_columns(trial=is_tried, adopted=is_ordered & ~is_tried)


def _usual() -> dict[str, dict[str, float]]:
    past = simulate(corrupt=False)
    made = past.heats.join(past.billets, "heat").group_by("grade").agg(pl.median(*past.recorded))
    return {row.pop("grade"): row for row in made.to_dicts()}
