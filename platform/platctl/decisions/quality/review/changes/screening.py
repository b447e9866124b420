"""All of a period's changes, and what could not be screened."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from platctl.analysis.quality.screening.changes import changes_in
from platctl.analysis.quality.screening.departures import LEAST_OF_A_KIND
from platctl.analysis.quality.screening.stretches import LEAST_NEW, LEAST_PAST
from platctl.decisions.quality.history.models import Modelled
from platctl.decisions.quality.review.changes.sensors import dead_sensor_findings
from platctl.decisions.quality.review.changes.stakes import weighed
from platctl.decisions.quality.review.changes.stories import stories_of
from platctl.decisions.quality.review.changes.telling import finding_of
from platctl.decisions.quality.review.changes.watched import Watched, all_watched
from platctl.decisions.quality.review.finding import ReviewFinding
from platctl.decisions.quality.review.period import Period
from platctl.errors import listing
from platctl.progress import Progress


@dataclass(frozen=True)
class Screening:
    """With how many properties and parameters could be judged."""

    findings: list[ReviewFinding] = field(default_factory=list)
    properties: int = 0
    parameters: int = 0
    unjudged: list[str] = field(default_factory=list)
    has_moved_parameters: bool = False

    @property
    def is_done(self) -> bool:
        return self.properties + self.parameters > 0


def screened(period: Period, models: Sequence[Modelled], progress: Progress) -> Screening:
    counted = period.history.counted
    if period.first < LEAST_PAST or period.count < LEAST_NEW:
        lack = (
            f"To see a change takes {counted(LEAST_NEW)} in the period and {LEAST_PAST} before it,"
            f" and there are {period.count:,} and {period.first:,}."
        )
        return Screening(unjudged=[lack])
    watched = all_watched(period, models, progress)
    properties = [each for each in watched if each.is_result and not each.is_error]
    sensors = dead_sensor_findings(period, watched)
    dead = {name for finding in sensors for name in (finding.name, *finding.others)}
    judged = [each for each in watched if each.risk]
    moves = []
    for done, each in enumerate(judged):
        progress("Screening for changes", done, len(judged))
        if each.is_result or each.measure.name not in dead:
            changes = changes_in(each.found, each.risk)
            moves += [weighed(period, each, change, properties, models) for change in changes]
    findings = [finding_of(period, story, watched) for story in stories_of(moves)]
    measures = {each.measure for each in judged}
    results = sum(measure.kind == "property" for measure in measures)
    unjudged = _unjudged(period, [each for each in watched if not each.is_error], dead)
    moved = any(not move.watched.is_result for move in moves)
    return Screening(findings + sensors, results, len(measures) - results, unjudged, moved)


def _unjudged(period: Period, watched: list[Watched], dead: set[str]) -> list[str]:
    notes = []
    judged = {each.label for each in watched if each.risk} | dead
    if sparse := list(dict.fromkeys(each.label for each in watched if each.label not in judged)):
        notes.append(
            f"Too few heats, in the period or before it, have {listing(sparse, 6)}."
            + f" A heat counts only with {LEAST_OF_A_KIND} earlier ones of its grade and dimension."
            * (not judged)
        )
    seen = np.any([~np.isnan(each.found.gaps) for each in watched if each.risk], axis=0)
    if seen.ndim and len(
        unseen := period.heats.filter(~seen & (np.arange(len(seen)) >= period.first))
    ):
        grades = unseen["grade"].drop_nulls().unique().sort()
        notes.append(
            f"Not screened: {period.history.counted(len(unseen))}"
            f"{f' of {listing(grades)}' * bool(len(grades))}, which have no values, or fewer than"
            f" {LEAST_OF_A_KIND} earlier heats of their grade and dimension."
        )
    return notes
