"""A proposal's way through the plant: the page to sign, its adoption, and what came of it."""

from __future__ import annotations

from datetime import date
from typing import Annotated

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import AS_IT_IS, Count, Day, FilePath, Id, Text, Tonnage
from platctl.decisions.practice.proposals.adopting import Adopted, adopt, end
from platctl.decisions.practice.proposals.check.answer import ProposalCheck, checked
from platctl.decisions.practice.proposals.listing import listed_proposals
from platctl.decisions.practice.proposals.sheet.answer import ProposalSheet, sheet_of
from platctl.files import write_whole
from platctl.progress import Progress, silent
from platctl.report.charts.drawing import inline_svg
from platctl.report.charts.quality.trace import trace_chart
from platctl.report.files import PAGES, checked_path
from platctl.report.proposal_page import ProposalPage, proposal_page_of
from platctl.store.connection import Store


@use_case
def list_proposals(store: Store, searches: Count = 20) -> pl.DataFrame:
    """The proposals of so many of the newest searches by `optimize`, and of all adopted ones.

    An adopted proposal has the days `since` and `until` which it holds.
    """
    with store.reading() as connection:
        return listed_proposals(connection, searches)


@use_case
def show_proposal(
    store: Store,
    run_id: Id,
    path: FilePath | None = None,
    *,
    rank: Count = 1,
    tonnage: Tonnage | None = None,
    save: bool = True,
    progress: Progress = silent,
) -> ProposalSheet:
    """Set out one proposal of a stored search for those who must sign it.

    `tonnage` is what the plant makes of this steel in a year. With a `path`, it is also written as
    one offline HTML page. With `save=False` nothing is stored.
    """
    checked_page = None if path is None else checked_path(path, PAGES, store.path)
    sheet = sheet_of(store, run_id, rank, tonnage, save, progress)
    if checked_page:
        write_whole({checked_page: proposal_page(sheet).html.encode()})
    return sheet


@use_case
def proposal_page(sheet: Annotated[ProposalSheet, AS_IT_IS]) -> ProposalPage:
    """A proposal's page to sign as text, and its picture."""
    return proposal_page_of(sheet)


@use_case
def adopt_proposal(
    store: Store,
    run_id: Id,
    *,
    rank: Count | None = None,
    since: Day | None = None,
    tonnage: Tonnage | None = None,
    author: Text | None = None,
    reason: Text | None = None,
    progress: Progress = silent,
) -> Adopted:
    """Record that heats are made to a proposal: by default the best, and from today.

    Adopting it again corrects what is given, and the earlier record stays in the view `adoptions`.
    But a day after its end, or another `rank` from a later day, begins a new period. `tonnage` is
    what the plant makes of this steel in a year.
    """
    stated = {"rank": rank, "since": since, "tonnage": tonnage, "reason": reason}
    return adopt(store, run_id, stated, author, progress)


@use_case
def end_proposal(
    store: Store,
    run_id: Id,
    *,
    rank: Count | None = None,
    until: Day | None = None,
    author: Text | None = None,
    reason: Text | None = None,
    progress: Progress = silent,
) -> Adopted:
    """Record the last day of an adopted proposal, which is today by default.

    A day before its first withdraws the adoption. Where several of the search's proposals were
    adopted in turn, it is the newest, or that of this `rank`.
    """
    return end(store, run_id, rank, until or date.today(), author, reason, progress)


@use_case
def check_proposal(
    store: Store,
    run_id: Id,
    *,
    rank: Count | None = None,
    until: Day | None = None,
    save: bool = True,
    progress: Progress = silent,
) -> ProposalCheck:
    """Say whether the plant followed a search's adopted proposal, and what came of it.

    The saving and the pass rate are measured on the stored heats, up to the day `until`, and stand
    with 90% intervals beside those promised. `rank` picks an earlier one of several that were
    adopted in turn. With `save=False` nothing is stored.
    """
    return checked(store, run_id, rank, until, save, progress)


@use_case
def check_pictures(found: Annotated[ProposalCheck, AS_IT_IS]) -> list[tuple[str, str]]:
    """Each moved parameter of a check heat by heat, as an SVG document with its caption."""
    charts = [trace_chart(each) for each in found.traces if each.points["value"].count()]
    return [(inline_svg(each, "Simulated data" * found.simulated), each.caption) for each in charts]
