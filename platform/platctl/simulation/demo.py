"""The demo's folder."""

from dataclasses import dataclass
from pathlib import Path

from platctl.errors import Code, PlatctlError
from platctl.simulation.plant import simulate
from platctl.simulation.systems import write_systems
from platctl.store.loads.simulated import a_source
from platctl.store.schema.revisions import open_store


@dataclass(frozen=True)
class DemoPlant:
    """The demo's files, and a heat to ask about."""

    mapping: Path
    specs: Path
    store: Path  # where the demo's store belongs; ingest makes it
    waiting_heat: str  # a rolled 140 mm heat that awaits the lab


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
    return DemoPlant(mapping, mapping.with_name("specs.toml"), store, waiting)
