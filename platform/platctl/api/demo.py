"""The simulated plant that shows the product at work."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import polars as pl
from pydantic import Field

from platctl.api.use_case import use_case
from platctl.arguments import FilePath, give
from platctl.decisions.practice.orders import adopted_orders, trial_orders
from platctl.progress import Progress, silent
from platctl.simulation.demo import DemoPlant, cast_more, write_demo
from platctl.simulation.orders import NewPractice, TrialHeat
from platctl.simulation.plant import DEMO_HEATS
from platctl.store.connection import Store
from platctl.store.schema.emptying import empty_if_simulated
from platctl.store.schema.revisions import open_store

DemoHeats = Annotated[int, Field(ge=1, le=DEMO_HEATS), give(f"1 to {DEMO_HEATS} heats")]


@use_case
def write_demo_plant(directory: FilePath) -> DemoPlant:
    """Write the simulated plant's four databases, their mapping and its specifications."""
    return write_demo(Path(directory))


@use_case
def cast_demo_heats(directory: FilePath, heats: DemoHeats) -> pl.DataFrame:
    """Let the simulated plant in this folder make and test more heats, about one a day.

    It follows the trials and the adopted proposals of the folder's plant.db. The heats are added
    to its four databases, for the next ingest to load. Each is returned with its `grade` and
    `time`, and with whether it was made for a `trial` or to an `adopted` aim.
    """
    folder, trial_heats, practices = Path(directory), {}, []
    if (folder / "plant.db").exists():
        with open_store(folder / "plant.db").reading() as connection:
            trial_heats = {each[0]: TrialHeat(*each[1:]) for each in trial_orders(connection)}
            practices = [NewPractice(*each) for each in adopted_orders(connection)]
    return cast_more(folder, heats, trial_heats, practices)


@use_case
def remove_demo_plant(store: Store, *, progress: Progress = silent) -> None:
    """Empty a store whose loads are all simulated, of everything but its tokens.

    Its models, limits and answers go too. A store that ever had a real load is refused.
    """
    empty_if_simulated(store, progress)
