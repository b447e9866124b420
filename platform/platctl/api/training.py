"""Training a model, verifying it and registering it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

from platctl.api.use_case import use_case
from platctl.arguments import Text, give
from platctl.datasets.request import Request
from platctl.progress import Progress, silent
from platctl.store.connection import Store
from platctl.training.recipes import recipe_named
from platctl.training.train_model import Trained, train_model

__all__ = ["GivenSettings", "Request", "train"]

GivenSettings = Annotated[
    Mapping[str, Any] | None, give('a dict of settings, such as {"learning_rate": 0.01}')
]


@use_case
def train(
    store: Store,
    request: Request | None = None,
    *,
    recipe: Text = "committee",
    settings: GivenSettings = None,
    name: Text | None = None,
    progress: Progress = silent,
) -> Trained:
    """Train a model, verify it on held-out heats, and store it with its dataset and its swings.

    The same data, settings and seed give the same model. No lock is held until it is stored.

    Args:
        request: The samples and parameters to learn from, and the seed.
        recipe: "committee", or "paper" for the paper's single network.
        settings: Changes to the defaults, by the names in `Settings` or `PaperSettings`.
        name: A name by which to choose the model later.

    Returns:
        The model, with its accuracy and any warnings.
    """
    request, given = request or Request(), dict(settings or {})
    return train_model(store, request, recipe_named(recipe), given, name, progress)
