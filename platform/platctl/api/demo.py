"""The simulated plant that shows the product at work."""

from __future__ import annotations

from pathlib import Path

from platctl.api.use_case import use_case
from platctl.arguments import FilePath
from platctl.progress import Progress, silent
from platctl.simulation.demo import DemoPlant, write_demo
from platctl.store.connection import Store
from platctl.store.schema.emptying import empty_if_simulated


@use_case
def write_demo_plant(directory: FilePath) -> DemoPlant:
    """Write the simulated plant's four databases, their mapping and its specifications."""
    return write_demo(Path(directory))


@use_case
def remove_demo_plant(store: Store, *, progress: Progress = silent) -> None:
    """Empty a store whose loads are all simulated, of everything but its tokens.

    Its models, limits and answers go too. A store that ever had a real load is refused.
    """
    empty_if_simulated(store, progress)
