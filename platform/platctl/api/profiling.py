"""What if? Every property around one setting, quickly enough to follow a drag."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.arguments import Id, Text
from platctl.decisions.profiling.opening import opened_profile
from platctl.decisions.profiling.profile import Profile
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Store


@use_case
def open_profile(
    store: Store,
    model: ModelChoice = None,
    *,
    grade: Text | None = None,
    heat: Text | None = None,
    billet: Text | None = None,
    sample_id: Id | None = None,
) -> Profile:
    """Open some steel for what-ifs, which then neither read nor write the store.

    `profile.at({"C": 0.52})` is a setting. Its `found` has the figures of `predict`, and it gives
    `curves` and a `map` over ranges like {"V": (0.1, 0.2)}. Without a start, the profile is of the
    commonest grade's typical heat, or of the typical sample where there are no grades.

    Args:
        grade: Start from this grade's typical heat.
        heat: Start from this heat, sample or "row 12".
        billet: Of the heat. By default it is the one that is least likely to pass.
        sample_id: Start from the sample that is stored under this ID.
    """
    with store.reading() as connection:
        return opened_profile(connection, model, grade, heat, billet, sample_id)
