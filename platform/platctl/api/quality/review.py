"""The weekly quality review, and its page."""

from __future__ import annotations

from typing import Annotated

from platctl.api.use_case import use_case
from platctl.arguments import AS_IT_IS, Day, Dimension, FilePath, Text
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.review.answer import Review, reviewed
from platctl.files import write_whole
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.report.files import PAGES, checked_path
from platctl.report.review_page import ReviewPage, review_page_of
from platctl.store.connection import Store


@use_case
def review(
    store: Store,
    path: FilePath | None = None,
    *,
    since: Day | None = None,
    until: Day | None = None,
    grade: Text | None = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    model: ModelChoice = None,
    save: bool = True,
    progress: Progress = silent,
) -> Review:
    """Screen every grade, property and parameter, and rank what is found by what is at stake.

    The period is by default the newest week that has results, made longer until it has those of
    20 heats. It needs no model, and uses one where there is one. With a `path`, the review is also
    written as one offline HTML page. With `save=False` nothing is stored.
    """
    checked = None if path is None else checked_path(path, PAGES, store.path)
    found = reviewed(store, Filters.among(locals()), model, save, progress)
    if checked:
        write_whole({checked: review_page_of(found, progress).html.encode()})
    return found


@use_case
def review_page(found: Annotated[Review, AS_IT_IS], progress: Progress = silent) -> ReviewPage:
    """A review's offline page as text, and its pictures."""
    return review_page_of(found, progress)
