"""What a form can offer to choose from."""

import platctl
from platctl_web.shell.visit import Visit


def inventory(visit: Visit) -> platctl.Inventory:
    """Only a load changes it, so it outlasts new models and limits."""
    key = "inventory", visit.state.load
    return visit.workbench.remembered(key, lambda: platctl.inventory(visit.store))
