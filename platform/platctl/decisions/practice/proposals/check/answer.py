"""The check of an adopted proposal, on its way to the user and the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import polars as pl

from platctl.analysis.practice.savings.before_and_after import BeforeAndAfter
from platctl.analysis.practice.savings.following import Following
from platctl.decisions.practice.proposals.check import words
from platctl.decisions.practice.proposals.check.aims import AimsKept
from platctl.decisions.practice.proposals.check.figures import Figure, rows_of
from platctl.decisions.practice.proposals.check.notes import check_notes
from platctl.decisions.practice.proposals.check.results import result_figures
from platctl.decisions.practice.proposals.in_practice import InPractice, practice_of
from platctl.decisions.practice.proposals.refutations import refutations
from platctl.decisions.practice.proposals.steel import ProposalSteel, steel_of
from platctl.decisions.quality.history.reading import settings_of
from platctl.decisions.quality.history.spans import day_before, outline_of, read_days
from platctl.decisions.quality.review.finding import Trace
from platctl.errors import Code, PlatctlError, conflict
from platctl.notebook import as_html
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress
from platctl.store.analyses.proposals import Adoption
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Connection, Store

_MOST_EARLIER = 300  # heats


@dataclass(frozen=True, eq=False)
class ProposalCheck:
    """What came of an adopted proposal.

    Attributes:
        following: followed, partly_followed, overshot, not_followed or unclear.
        findings: On the aims, the saving and the pass rate, a sentence or two each.
        is_refuted: A trial has since refuted an effect that it rests on. The findings say so.
        rows: For each `figure`: what was `before`, what was `promised`, and the `actual` value
            with its 90% interval. `followed` is the share of the way to the new aims.
        until: The last day that counts. None is up to the newest heat.
        traces: Each moved parameter, heat by heat.
        grade: That it is for. None is any.
    """

    title: str
    following: str
    findings: list[str]
    is_refuted: bool
    rows: pl.DataFrame
    notes: list[str]
    adoption: Adoption
    until: date | None
    traces: list[Trace]
    grade: str | None
    simulated: bool
    receipt: Receipt = field(default_factory=Receipt)

    @property
    def headline(self) -> str:
        return " ".join(self.findings)

    @property
    def table(self) -> pl.DataFrame:
        """The `rows` that any heat stands behind, as texts to read."""
        return words.readable(self.rows)

    def _repr_html_(self) -> str:
        simulated = ["Simulated data."] * self.simulated
        return as_html(self.rows, [self.title, *simulated, self.headline, *self.notes])


def checked(
    store: Store, run_id: int, rank: int | None, until: date | None, save: bool, progress: Progress
) -> ProposalCheck:
    with store.reading() as connection:
        practice = practice_of(connection, run_id, rank)
        if until and until < practice.adoption.since:
            cause = f"`until=` is before the proposal's first day, {practice.adoption.since}."
            raise conflict(cause, "Give a later day.", "until")
        found = check_of(connection, practice, until, progress)
        settings = settings_of(connection)
    if not save:
        return found
    settings |= {"proposal_run": run_id, "grade": found.grade}
    run = Run(practice.proposal.model.id, "proposal_check", settings, stored_frames([found]))
    return replace(found, receipt=save_answers(store, [run], progress))


def check_of(
    connection: Connection, practice: InPractice, until: date | None, progress: Progress
) -> ProposalCheck:
    proposal, adoption, first = practice.proposal, practice.adoption, None
    # Only values place a heat in a band. Twice the heats leave room for those of trials.
    if not proposal.band and (outline := outline_of(connection, progress)):
        own = steel_of(connection, outline, proposal).history
        first = day_before(own, adoption.since, 2 * _MOST_EARLIER) if len(own) else None
    history = read_days(connection, first, None, progress)
    steel = steel_of(connection, history, proposal)
    if not steel.heats["time"].count():
        raise PlatctlError(
            f"The heats of {proposal.steel} have no times, so nothing tells which came after"
            f" {proposal.name} was adopted.",
            "Load the times of the casts or tests with `platctl.ingest_file()`, using `time=`.",
            code=Code.NOT_ENOUGH_DATA,
        )
    last = min(filter(None, (until, practice.last_day)), default=None)
    with one_blas_thread():
        kept = AimsKept(practice, steel, _sides(practice, steel, last))
        is_tried = kept.followed.verdict != Following.NOT_FOLLOWED
        results = list(result_figures(proposal, steel, kept.sides, is_tried=is_tried))
        overall = [each for each in results if each.kind == "pass_rate"]
        figures = [
            *filter(None, (kept.followed, kept.lately, kept.saving, _yearly(kept))),
            *(*overall, *kept.parameters, *(figure for figure, _ in kept.charged)),
            *(each for each in results if each not in overall),
        ]
        notes = check_notes(kept, last)
    refuted = refutations(connection, proposal)
    return ProposalCheck(
        f"{proposal.name.capitalize()} for {proposal.steel}, adopted by {adoption.author} from"
        f" {adoption.since}",
        str(kept.followed.verdict),
        [*words.findings(figures, kept, last), *refuted],
        bool(refuted),
        rows_of(figures),
        notes,
        adoption,
        last,
        [_trace(kept, at) for at in range(len(kept.moves))],
        proposal.grade,
        history.simulated,
    )


def stored_frames(checks: Sequence[ProposalCheck]) -> dict[str, pl.DataFrame]:
    if not checks:
        return {}
    summaries = [(each.adoption.id, each.until, each.headline) for each in checks]
    schema = pl.Schema({"adoption_id": int, "until": date, "headline": str})
    figures = (
        each.rows.with_row_index("position", 1).with_columns(adoption_id=each.adoption.id)
        for each in checks
    )
    return {
        "adoption_check": pl.DataFrame(summaries, schema, orient="row"),
        "adoption_figure": pl.concat(figures),
    }


def _sides(practice: InPractice, steel: ProposalSteel, last: date | None) -> BeforeAndAfter:
    days, since = steel.heats["time"].dt.date(), practice.adoption.since
    earlier = days.is_between(practice.first_earlier_day or date.min, since, "left")
    later = days.is_between(since, last or date.max)
    usual = ~steel.heats["in_trial"]
    before, after = ((s & usual).fill_null(False).to_numpy(writable=True) for s in (earlier, later))
    before[np.flatnonzero(before)[:-_MOST_EARLIER]] = False
    made = steel.made(practice.proposal.moves["parameter"])
    return BeforeAndAfter(before, after).since_last_step(made)


def _yearly(kept: AimsKept) -> Figure | None:
    saving, tonnage = kept.saving, kept.practice.adoption.tonnage
    if not (saving and tonnage):
        return None
    promised = saving.promised and saving.promised * tonnage
    return replace(saving, kind="yearly_saving", came=saving.came.times(tonnage), promised=promised)


def _trace(kept: AimsKept, at: int) -> Trace:
    figure, sides, values = kept.parameters[at], kept.sides, kept.made[:, at]
    points = kept.steel.heats.with_columns(value=values, marked=sides.later).fill_nan(None)
    usual = None
    if kept.shifts[at].earlier:
        usual = kept.shifts[at].before, float(np.nanstd(values[sides.earlier]))
    return Trace(
        str(figure.name),
        figure.unit,
        points.filter(sides.earlier | sides.later),
        kept.practice.adoption.since,
        usual,
        figure.came.value if figure.came.heats else None,
        figure.promised,
    )
