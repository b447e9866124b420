"""The simulated plant that shows the product at work."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from platctl.errors import PlatctlError
from platctl.simulation.plant import simulate
from platctl.simulation.systems import write_systems
from platctl.store.schema.revisions import open_store
from platctl.store.tables.plant import load


@dataclass(frozen=True)
class DemoPlant:
    mapping: Path
    specs: Path
    store: Path  # where the demo's store belongs; ingest makes it
    waiting_heat: str  # a rolled 140 mm heat that awaits the lab


def write_demo_plant(directory: str | Path) -> DemoPlant:
    """Write the simulated plant's four databases, their mapping and its specifications."""
    store = Path(directory) / "plant.db"
    if store.exists():
        with open_store(store).reading() as connection:
            if source := connection.scalar(select(load.c.source).where(~load.c.simulated)):
                raise PlatctlError(
                    f"{store} holds real data, from {source}, which simulated data must not join."
                    " Give the demo another folder."
                )
    plant = simulate()
    sizes = plant.billets.filter(plant.billets["heat"].is_in(plant.pending))
    other_sizes = set(sizes.filter(sizes["dimension"] != 140)["heat"])
    waiting = next(heat for heat in plant.pending if heat not in other_sizes)
    mapping = write_systems(plant, Path(directory))
    return DemoPlant(mapping, mapping.with_name("specs.toml"), store, waiting)
