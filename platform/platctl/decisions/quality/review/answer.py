"""The review: its findings in order, the tables behind them, and what it could not judge."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import numpy as np
import polars as pl

from platctl.decisions.practice.proposals.check.answer import ProposalCheck, stored_frames
from platctl.decisions.quality.capability.table import Capability, capability_of
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.models import models_if_clear
from platctl.decisions.quality.history.next_steps import of_same_steel
from platctl.decisions.quality.history.notes import far_times, notes_on
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.history.spans import outline_of, read_days
from platctl.decisions.quality.review import standing
from platctl.decisions.quality.review.adopted import adopted_checks, troubled, with_cause
from platctl.decisions.quality.review.changes.screening import Screening, screened
from platctl.decisions.quality.review.failures import Failures, failures_in
from platctl.decisions.quality.review.far_results import far_results
from platctl.decisions.quality.review.finding import ReviewFinding, days_text
from platctl.decisions.quality.review.headline import headline_of, unjudged_in
from platctl.decisions.quality.review.left_out import (
    uncounted_failures,
    undated_failures,
    unscreened_readings,
)
from platctl.decisions.quality.review.period import Period, period_in
from platctl.decisions.quality.review.weak_grades import weak_grades
from platctl.decisions.quality.scatter.sources import Sources
from platctl.notebook import as_html
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress
from platctl.registry.default_model import ModelChoice
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Connection, Store

MOST_FINDINGS = 5
_NEWS = 3  # places that changes keep, since a standing weakness will be there next week too
_STANDING_DAYS = 365
_DAY = pl.col("time").dt.date()
_ROWS = pl.Schema(
    {"rank": int, "kind": str, "is_change": bool, "grade": str, "name": str, "others": str}
    | {"finding": str, "details": str, "next_step": str, "stake": float, "size": float}
    | {"unit": str, "heats": int, "first_day": date, "last_day": date, "p_value": float}
)


@dataclass(frozen=True, eq=False)
class Review:
    """The weekly quality review.

    Attributes:
        headline: Whether anything has changed or failed, in a sentence.
        findings: At most five, with the most at stake first. `further` are those that had no place.
        is_quiet: Changes were looked for, and there is none.
        since: The period's first day, and `until` its last. Both are None without times.
        steel: The grade, dimension and condition that were asked for, in words.
        unjudged: What the data do not allow to be judged, and `notes` what else a reader must know.
        grades: The period's heats of each grade: how many were tested, judged and failed.
        failures: The period's values beyond a limit.
        capability: Of the year up to `until`, or of all steel without times. So are the `sources`
            of each property's scatter.
        adopted: What has come of each adopted proposal for this steel.
        models: Those that say what a change does.
    """

    headline: str
    findings: list[ReviewFinding]
    further: list[ReviewFinding]
    is_quiet: bool
    since: date | None
    until: date | None
    steel: str
    unjudged: list[str]
    notes: list[str]
    grades: pl.DataFrame
    failures: pl.DataFrame
    capability: Capability
    sources: list[Sources]
    adopted: list[ProposalCheck]
    models: list[ModelRecord]
    simulated: bool
    receipt: Receipt = field(default_factory=Receipt)

    @property
    def title(self) -> str:
        days = f" {days_text(self.since, self.until)}" if self.since and self.until else ""
        return f"Quality review{days}{f', {self.steel}' * bool(self.steel)}"

    @property
    def rows(self) -> pl.DataFrame:
        """The `findings`, with the columns of the `review_findings` view."""
        return _rows(self.findings)

    def _repr_html_(self) -> str:
        simulated = ["Simulated data."] * self.simulated
        adopted = [f"{each.title}. {each.headline}" for each in self.adopted]
        lines = [*simulated, self.headline, *adopted, *self.unjudged, *self.notes]
        return as_html(self.rows, lines)


def reviewed(
    store: Store, filters: Filters, model: ModelChoice, save: bool, progress: Progress
) -> Review:
    with store.reading() as connection:
        steel, every_age = _steel(connection, filters, progress)
        period = period_in(steel, every_age, filters)
        adopted, unchecked = adopted_checks(connection, period, filters, progress)
        # Without a period no model is needed, but a mistyped name is still refused.
        modelled = period.history if period else steel
        models, unclear = (
            models_if_clear(connection, modelled, model) if period or model else ([], None)
        )
    recent = _recent(steel, period)
    with one_blas_thread():
        screening = screened(period, models, progress) if period else Screening()
        capability = capability_of(recent, progress=progress, may_be_empty=True)
        sources = standing.scatter_sources(recent, progress)
    failures = failures_in(period, models) if period else None
    uncounted = list(uncounted_failures(period)) if period else []
    findings, further = _ranked(
        [
            *(with_cause(each, adopted) for each in screening.findings),
            *troubled(adopted, period),
            *(failures.findings if failures else ()),
            *uncounted,
            *weak_grades(recent, capability),
            *standing.scatter_within_heats(sources, capability),
            *far_results(recent, period),
            *standing.without_limits(recent, capability),
        ]
    )
    named = models if model is not None else []
    oldest, first = (each.samples.select(_DAY.min()).item() for each in (every_age, recent))
    since = first if first != oldest else None

    def narrowed(found: ReviewFinding) -> ReviewFinding:
        step = of_same_steel(found.next_step, every_age, filters, named, found.condition, since)
        return replace(found, next_step=step)

    findings, further = ([*map(narrowed, some)] for some in (findings, further))
    changes = sum(each.is_change for each in (*findings, *further))
    on_period = (
        [*undated_failures(steel, every_age, period), *period.notes, *unscreened_readings(period)]
        if period
        else []
    )
    # A mistyped year takes its heat out of the recent steel.
    notes = dict.fromkeys([*on_period, *far_times(every_age), *notes_on(recent, recent.properties)])
    unjudged = unjudged_in(recent, period, screening, failures, capability, bool(models), unclear)
    review = Review(
        headline_of(steel, period, screening, failures, changes, uncounted),
        findings,
        further,
        screening.is_done and not changes,
        period.since if period else None,
        period.until if period else None,
        _steel_text(steel, filters),
        [*unjudged, *unchecked],
        list(notes),
        _grades(period, failures) if period and failures else pl.DataFrame(),
        failures.rows if failures else pl.DataFrame(),
        capability,
        sources,
        adopted,
        [each.adviser.model.record for each in models if period],
        steel.simulated,
    )
    if not save:
        return review
    return replace(review, receipt=save_answers(store, [_run(review, steel, filters)], progress))


def _steel(
    connection: Connection, filters: Filters, progress: Progress
) -> tuple[PlantHistory, PlantHistory]:
    """The rows that the review needs, and all of that steel, which may come without values."""
    outline = outline_of(connection, progress)
    every_age = outline and filters.steel(outline)
    since = None
    if every_age and (period := period_in(every_age, every_age, filters)):
        firsts = (
            each.samples.select(_DAY.min()) for each in (period.history, _recent(every_age, period))
        )
        since = pl.concat(firsts).min().item()
    steel = filters.steel(
        read_days(connection, since, since and filters.until, progress, every_age)
    )
    return steel, every_age or steel


def _recent(steel: PlantHistory, period: Period | None) -> PlantHistory:
    if period is None:
        return steel
    since = min(period.since, period.until - timedelta(days=_STANDING_DAYS - 1))
    return steel.where(_DAY.is_between(since, period.until).fill_null(True))


def _ranked(found: list[ReviewFinding]) -> tuple[list[ReviewFinding], list[ReviewFinding]]:
    ranked = sorted(found, key=lambda each: -each.stake)
    news = [each for each in ranked if each.is_change][:_NEWS]
    chosen = [*news, *(each for each in ranked if each not in news)][:MOST_FINDINGS]
    return [each for each in ranked if each in chosen], [e for e in ranked if e not in chosen]


def _grades(period: Period, failures: Failures) -> pl.DataFrame:
    tested = np.zeros(len(period.heats), dtype=bool)
    tested[period.places[period.history.samples["tested"].to_numpy()]] = True
    heats = period.heats.with_columns(tested=tested, judged=failures.judged, failed=failures.failed)
    by_grade = heats[period.first :].group_by("grade")
    counts = by_grade.agg(pl.len().alias("heats"), pl.sum("tested", "judged", "failed"))
    return counts.sort("heats", "grade", descending=[True, False])


def _steel_text(steel: PlantHistory, filters: Filters) -> str:
    parts = (
        filters.grade and steel.samples["grade"][0],
        filters.dimension and f"{filters.dimension:g} mm",
        filters.condition and f"condition {filters.condition}",
    )
    return ", ".join(part for part in parts if isinstance(part, str))


def _rows(findings: list[ReviewFinding]) -> pl.DataFrame:
    rows = [
        (
            *(rank, each.kind, each.is_change, each.grade, each.name),
            *(", ".join(each.others) or None, each.title, " ".join(each.details), each.next_step),
            *(each.stake, each.size, each.unit, each.heats, *(each.days or (None, None))),
            each.p_value,
        )
        for rank, each in enumerate(findings, 1)
    ]
    return pl.DataFrame(rows, _ROWS, orient="row")


def _run(review: Review, steel: PlantHistory, filters: Filters) -> Run:
    summary = {"since": review.since, "until": review.until, "headline": review.headline}
    schema = pl.Schema({"since": date, "until": date, "headline": str, "is_quiet": bool})
    frames = {
        "review_summary": pl.DataFrame([summary | {"is_quiet": review.is_quiet}], schema),
        "review_finding": _rows([*review.findings, *review.further]),
        **stored_frames(review.adopted),
    }
    settings = steel.settings | filters.record() | {"models": [each.id for each in review.models]}
    return Run(review.models[0].id if review.models else None, "review", settings, frames)
