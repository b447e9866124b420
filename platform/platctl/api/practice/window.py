"""Which ranges may the operator use? The widest window in which every heat is likely to pass."""

from __future__ import annotations

from typing import Annotated

from platctl.api.use_case import use_case
from platctl.arguments import AS_IT_IS, Dimension, FilePath, Names, Text
from platctl.decisions.practice.window.answer import Window, window_of
from platctl.decisions.practice.window.request import WindowRequest
from platctl.decisions.practice.window.steel import WindowSteel
from platctl.decisions.requests import Confidence, Row, Scatters
from platctl.files import write_whole
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.report.files import PAGES, checked_path
from platctl.report.window_card import card_of
from platctl.store.connection import Store


@use_case
def window(
    store: Store,
    path: FilePath | None = None,
    *,
    grade: Text | None = None,
    heat: Text | None = None,
    sample: Text | None = None,
    row: Row | None = None,
    file: Text | None = None,
    vary: Names,
    require: Names = (),
    constraints: Names = (),
    scatter: Scatters | None = None,
    confidence: Confidence = 0.9,
    as_given: bool = False,
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    save: bool = True,
    progress: Progress = silent,
) -> Window:
    """Find the widest ranges in which every heat passes with a chance of `confidence`.

    The other inputs scatter as in the `grade`. A `heat`, or a sample that `sample` or its `row` in
    a loaded `file` names, stands for the heats of its recipe. With none of these, it takes the
    model's only grade, or the commonest steel where there are no grades.

    `vary` holds entries like "V" or "Cr=0.9:1.2", and the window keeps inside such a range. With
    `as_given`, those ranges are the window, which is only judged. `require`, `constraints` and
    `scatter` are those of `optimize`. With a `path`, the window is also written as a one-page
    card. With `save=False` nothing is stored.

    Where there is no window, an `InfeasibleError` gives the best chance in reach.
    """
    checked = None if path is None else checked_path(path, PAGES, store.path)
    found = window_of(store, WindowRequest.among(locals()), save, progress)
    if checked:
        write_whole({checked: card_of(found).encode()})
    return found


@use_case
def window_card(found: Annotated[Window, AS_IT_IS]) -> str:
    """A window's card for the control room: one offline HTML page, as text."""
    return card_of(found)


@use_case
def open_window(store: Store, request: WindowRequest, progress: Progress = silent) -> WindowSteel:
    """Open a steel for judging many windows, which then neither read nor write the store.

    `steel.at({"V": (0.14, 0.2)})` gives a window's worst `chance` and its `mean_chance`, quickly
    enough to follow a drag.
    """
    with one_blas_thread(), store.reading() as connection:
        return WindowSteel(connection, request, progress)
