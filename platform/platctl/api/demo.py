"""The simulated plant that shows the product at work."""

from __future__ import annotations

from pathlib import Path

from platctl.api.use_case import use_case
from platctl.arguments import FilePath
from platctl.simulation.demo import DemoPlant, write_demo


@use_case
def write_demo_plant(directory: FilePath) -> DemoPlant:
    """Write the simulated plant's four databases, their mapping and its specifications."""
    return write_demo(Path(directory))
