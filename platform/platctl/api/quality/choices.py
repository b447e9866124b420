"""What the questions of quality can be asked about."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.decisions.quality.history.choices import NO_CHOICES, QualityChoices, choices_of
from platctl.errors import Code, PlatctlError
from platctl.progress import Progress, silent
from platctl.store.connection import Store


@use_case
def quality_choices(store: Store, progress: Progress = silent) -> QualityChoices:
    """The store's grades, dimensions, conditions and days, and all that `chart` can show."""
    try:
        with store.reading() as connection:
            return choices_of(connection, progress)
    except PlatctlError as error:
        if error.code != Code.NOT_ENOUGH_DATA:
            raise
        return NO_CHOICES
