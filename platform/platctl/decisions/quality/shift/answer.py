"""The explanation of a period's shift, on its way to the user and the store."""

import polars as pl

from platctl.analysis.explanation.shift_parts import Shift, verdict_on
from platctl.analysis.forecast.comparable_heats import SEED
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.measures import property_named
from platctl.decisions.quality.history.models import models_of
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.history.spans import day_before, outline_of, read_days
from platctl.decisions.quality.shift.compared import MOST_EARLIER_HEATS, Compared
from platctl.decisions.quality.shift.moves import MOVE, leads
from platctl.decisions.quality.shift.notes import notes_for, warnings_on
from platctl.decisions.quality.shift.result import PeriodExplanation
from platctl.decisions.quality.shift.split import Split
from platctl.decisions.quality.shift.words import property_shift
from platctl.decisions.requests import ExplainRequest
from platctl.errors import Code, PlatctlError, listing
from platctl.numerics.arrays import Mask
from platctl.progress import Progress
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store


def explain_period(store: Store, request: ExplainRequest, progress: Progress) -> PeriodExplanation:
    filters = Filters.among(vars(request))
    with store.reading() as connection:
        first = None
        if filters.since and (outline := outline_of(connection, progress)):
            _sides(every_age := filters.steel(outline), filters)  # a refusal speaks of all days
            first = day_before(every_age, filters.since, MOST_EARLIER_HEATS)
        steel = filters.steel(read_days(connection, first, first and filters.until, progress))
        named = (property_named(steel, name, "properties") for name in request.properties)
        asked, (period, earlier) = list(dict.fromkeys(named)), _sides(steel, filters)
        compared = Compared.of(steel, period, earlier)
        models = models_of(connection, compared.history, request.model)
    split = Split.of(compared, models, asked or steel.properties, progress)
    if lacking := [m.name for m in asked or steel.properties if m not in split.shifts]:
        cause = f"The period or the time before it has no result of {listing(lacking)}."
        if asked or not split.shifts:
            raise _too_little(cause, "Choose another `since=`.")
    measures = asked or _moved(split.shifts)
    records = [each.adviser.model.record for each in split.fitted]
    model_id, found = records[0].id if records else None, _leads(split, measures)
    grade = compared.history.samples["grade"][0] if filters.grade else None
    rows = _like_a_heats(split.rows(measures), grade, model_id)
    settings = filters.record() | steel.settings | {"grade": grade, "seed": SEED}
    settings |= {"properties": [m.name for m in asked], "models": [r.id for r in records]}
    frames = {
        "shift_contribution": rows,
        "explained_shift": rows.filter(rank=1).cast({pl.Date: pl.String}),
    }
    run, warnings = Run(model_id, "explain_period", settings, frames), warnings_on(split, measures)
    return PeriodExplanation(
        rows,
        [property_shift(own, steel) for own in rows.partition_by("property")],
        split.summary(list(split.shifts)),
        found,
        records,
        steel.simulated,
        [*warnings, *notes_for(split, measures, steel, period)],
        warnings,
        save_answers(store, [run], progress) if request.save else Receipt(),
    )


def _sides(steel: PlantHistory, filters: Filters) -> tuple[Mask, Mask]:
    """The period's rows, and those before it."""
    samples, within = steel.samples, filters.period(steel).samples
    days = samples.filter("tested")["time"].dt.date().drop_nulls().sort()
    if not within["tested"].any():
        newest = f" The newest tested one is of {days[-1]}." if len(days) else ""
        waiting = steel.counted(within["heat_group"].n_unique())
        cause = f"The lab has no result yet for the period's {waiting}.{newest}"
        raise _too_little(cause, "Choose an earlier `since=`.")
    earlier = (samples["time"].dt.date() < filters.since).fill_null(False)
    if not (earlier & samples["tested"]).any():
        cause = f"Nothing was tested before {filters.since}, so there is nothing to compare with."
        raise _too_little(cause, f"Choose a `since=` well after {days[0]}.")
    return samples["row"].is_in(within["row"].implode()).to_numpy(), earlier.to_numpy()


def _too_little(cause: str, remedy: str) -> PlatctlError:
    return PlatctlError(cause, remedy, code=Code.NOT_ENOUGH_DATA, argument="since")


def _moved(shifts: dict[Measure, Shift]) -> list[Measure]:
    """Those that anything moved by more than chance, else the one that moved most."""

    def far(measure: Measure) -> tuple[float, ...]:
        shift = shifts[measure]
        judged = (each for each in (shift.total, shift.same_mix) if verdict_on(each))
        beyond = max((abs(each.size) / max(each.reach, 1e-6) for each in judged), default=0)
        return shift.strength, beyond, abs(shift.total.size) / (shift.spread or 1)

    ranked = sorted(shifts, key=far, reverse=True)
    return [measure for measure in ranked if shifts[measure].has_moved] or ranked[:1]


def _leads(split: Split, measures: list[Measure]) -> pl.DataFrame:
    rests = (p for m in measures for p in split.shifts[m].parts if p.kind.startswith("un"))
    if all(part.verdict != "clear" for part in rests):
        return MOVE.to_frame()
    return leads(split.compared, {v.name for f in split.fitted for v in f.walk.model.inputs})


def _like_a_heats(rows: pl.DataFrame, grade: str | None, model_id: int | None) -> pl.DataFrame:
    """With the columns that only a heat's explanation fills."""
    names = (pl.lit(None, pl.String).alias(name) for name in ("heat", "billet", "sample"))
    limits = (pl.lit(None, pl.Float64).alias(name) for name in ("minimum", "maximum"))
    own = pl.lit(grade, pl.String).alias("grade"), pl.lit(model_id, pl.Int64).alias("model_id")
    return rows.with_columns(*own, *names, *limits)
