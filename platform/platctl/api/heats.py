"""The stored heats: a list with their verdicts, and all that is known of one. Nothing is stored."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.arguments import Id, Text
from platctl.decisions.heats.heat_list import HeatList, heat_list
from platctl.decisions.heats.heat_sheet import HeatSheet, heat_sheet
from platctl.decisions.heats.outlook import Outlook, outlook
from platctl.errors import conflict
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Store


@use_case
def list_heats(store: Store) -> HeatList:
    """Every heat with its results and its verdict by the limits in force, newest first.

    Void tests and excluded results do not count. A retest counts like any other test, so it does
    not undo a failure. A bound such as >45 passes or fails only where it proves that.
    """
    with store.reading() as connection:
        return heat_list(connection)


@use_case
def show_heat(store: Store, heat: Text | None = None, *, sample_id: Id | None = None) -> HeatSheet:
    """A heat's results and composition against its limits, and its route through the plant.

    A `sample_id` stands for that sample's heat, or for the sample itself if it has none.
    """
    _check_one(heat, sample_id)
    with store.reading() as connection:
        return heat_sheet(connection, heat, sample_id)


@use_case
def heat_outlook(
    store: Store,
    heat: Text | None = None,
    *,
    sample_id: Id | None = None,
    model: ModelChoice = None,
    progress: Progress = silent,
) -> Outlook:
    """What `predict_heat` gives, with each billet's risk, in every condition that may apply.

    With a `sample_id`, it is that sample's prediction from its inputs alone, as in `explain`.
    """
    _check_one(heat, sample_id)
    return outlook(store, heat, sample_id, model, progress)


def _check_one(heat: str | None, sample_id: int | None) -> None:
    if (heat is None) == (sample_id is None):
        raise conflict("It is not clear what to show.", "Give `heat=` or `sample_id=`.", "heat")
