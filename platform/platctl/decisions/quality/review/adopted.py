"""The adopted proposals in a review: what came of each, and those that need the meeting."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from platctl.analysis.practice.savings.following import Following
from platctl.decisions.practice.proposals.check.answer import ProposalCheck, check_of
from platctl.decisions.practice.proposals.in_practice import InPractice, in_practice
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.review.finding import ReviewFinding
from platctl.decisions.quality.review.period import Period
from platctl.errors import Code, PlatctlError
from platctl.mentions import call
from platctl.plant.spelling import bare_grade
from platctl.progress import Progress
from platctl.store.connection import Connection

_STAKE = 2e-3  # where nothing fails, it only ranks: above the scatter of the tests
_TROUBLES = {
    Following.NOT_FOLLOWED: "is not being followed",
    Following.PARTLY: "is followed only in part",
    Following.OVERSHOT: "is being overshot",
}


def adopted_checks(
    connection: Connection,
    period: Period | None,
    filters: Filters,
    progress: Progress,
) -> tuple[list[ProposalCheck], list[str]]:
    """Of those in force in the period or since, each on all its heats up to the period's end.
    The notes are on those that cannot be judged."""
    days = period.since if period else date.min, filters.until or date.max
    adopted = [
        each
        for each in in_practice(connection)
        if each.is_in_force(*days) and _is_asked_for(each, filters)
    ]
    checks, notes = [], []
    for done, each in enumerate(adopted):
        progress("Checking the adopted proposals", done, len(adopted))
        try:
            checks.append(check_of(connection, each, filters.until, progress))
        except PlatctlError as error:
            if error.code != Code.NOT_ENOUGH_DATA:
                raise
            notes.append(error.cause)
    return checks, notes


def _is_asked_for(practice: InPractice, filters: Filters) -> bool:
    proposal = practice.proposal
    pairs = (
        [name and bare_grade(name) for name in (filters.grade, proposal.grade)],
        [filters.dimension, proposal.model.dimension],
        [name and name.casefold() for name in (filters.condition, proposal.model.tested_in)],
    )
    return all(None in pair or pair[0] == pair[1] for pair in pairs)


def troubled(checks: Sequence[ProposalCheck], period: Period | None) -> Iterator[ReviewFinding]:
    """Those that the plant does not keep to, that are refuted, or that break their promise."""
    for check in checks if period else ():
        figures = {row["figure"]: row for row in check.rows.to_dicts()}
        following = figures.get("followed_lately", figures["followed"])["verdict"]
        rate, saving = (figures.get(name, {}) for name in ("pass_rate", "saving"))
        trouble, stake = _TROUBLES.get(following), _STAKE
        if rate.get("verdict") == "lower":
            trouble = "fails more often than promised"
            stake += (rate["promised"] - rate["actual"]) * _share(check, period)
        elif check.is_refuted:
            trouble, stake = "rests on an effect that a trial has refuted", _share(check, period)
        elif not trouble and saving.get("verdict") == "lower" and saving["low"] <= 0:
            trouble = "shows no saving"
        if trouble and (traces := [t for t in check.traces if t.points["value"].count()]):
            own = check.rows.filter(figure="parameter", verdict=following)["name"].to_list()
            lead = next((trace for trace in traces if trace.label in own), traces[0])
            yield ReviewFinding(
                "proposal",
                f"An adopted proposal{f' for {check.grade}' * bool(check.grade)} {trouble}.",
                [f"{check.title}.", *check.findings],
                f"See {_call('check_proposal', check)}. If the aims no longer"
                f" hold, record that with {_call('end_proposal', check)}.",
                stake,
                lead,
                lead.label,
                check.grade,
                heats=figures["followed"]["heats"],
            )


def _call(function: str, check: ProposalCheck) -> str:
    return call(function, run_id=check.adoption.run_id, rank=check.adoption.rank)


def _share(check: ProposalCheck, period: Period | None) -> float:
    """Of the period's heats, those of its grade."""
    grades = period.heats["grade"][period.first :] if period and check.grade else None
    return 1.0 if grades is None else float(grades.eq_missing(check.grade).sum()) / len(grades)


def with_cause(finding: ReviewFinding, checks: Sequence[ProposalCheck]) -> ReviewFinding:
    """A parameter that moved towards an adopted aim is no mystery."""
    for check in checks if finding.kind == "level" and finding.size and finding.days else ():
        own = check.rows.filter(figure="parameter", name=finding.name)
        if len(own) and check.grade in (None, finding.grade or check.grade):
            is_towards = (own["promised"][0] - own["before"][0]) * (finding.size or 0) > 0
            if is_towards and finding.days and check.adoption.since <= finding.days[1]:
                cause = f"It was meant to: {check.title[0].lower()}{check.title[1:]}, moves it."
                step = f"See {_call('check_proposal', check)}."
                return replace(finding, details=[cause, *finding.details], next_step=step)
    return finding
