"""The review's first sentence, and what it says that it could not judge."""

import polars as pl

from platctl.decisions.quality.capability.judging import LEAST_HEATS
from platctl.decisions.quality.capability.table import Capability
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.review.changes.screening import Screening
from platctl.decisions.quality.review.failures import Failures
from platctl.decisions.quality.review.finding import ReviewFinding, joined
from platctl.decisions.quality.review.period import Period
from platctl.errors import listing
from platctl.plant.text import counted


def headline_of(
    steel: PlantHistory,
    period: Period | None,
    screening: Screening,
    failures: Failures | None,
    changes: int,
    uncounted: list[ReviewFinding],
) -> str:
    if period is None or failures is None:
        tests = counted(int(steel.samples["tested"].sum()), "test")
        heats = steel.counted(steel.samples.n_unique("heat_group"))
        return (
            f"No times are recorded, so this review cannot say what has changed. It covers all"
            f" {tests}{f', from {heats}' * (steel.grouping != 'test')}."
        )
    searched = [
        counted(count, noun).replace("propertys", "properties")
        for count, noun in ((screening.properties, "property"), (screening.parameters, "parameter"))
        if count
    ]
    among = f"{joined(searched)} of {steel.counted(period.count)}"
    if changes:
        moved = f"{counted(changes, 'change')} stand{'s' * (changes == 1)} out"
        moved += f" among the {among}." if searched else "."
    elif screening.is_done:
        moved = f"A quiet {period.noun}: no change stands out among the {among}."
    else:
        moved = "There are too few heats to say whether anything has changed."
    judged, failed = (
        int(each[period.first :].sum()) for each in (failures.judged, failures.failed)
    )
    sentences = [moved]
    if judged:
        tested = steel.counted(judged).replace(" ", " tested ", 1)
        sentences.append(f"{f'{failed:,}' if failed else 'None'} of {tested} failed.")
        if bare := int(failures.unlimited[period.first :].sum()):
            sentences.append(f"{bare:,} more {'has' if bare == 1 else 'have'} no limits.")
    if unplaced := failures.unplaced.filter("is_result").n_unique("heat"):
        sentences.append(f"{steel.counted(unplaced)} could not be judged in full.")
    if corrupt := sum(each.heats or 0 for each in uncounted):
        sentences.append(
            f"A result that would fail is left out as corrupt in {steel.counted(corrupt)}."
        )
    return " ".join(sentences)


def unjudged_in(
    recent: PlantHistory,
    period: Period | None,
    screening: Screening,
    failures: Failures | None,
    capability: Capability,
    has_model: bool,
    unclear_model: str | None,
) -> list[str]:
    notes = list(screening.unjudged)
    if period is None:
        notes.append(
            "Changes, control charts and campaigns need the time of each cast or test. If"
            " your file has one, load it again with `platctl.ingest_file()`, using `time=` and"
            " `replace=True`."
        )
    elif waiting := _waiting(period):
        notes.append(
            f"The lab has no result yet for {recent.counted(waiting)} of the period, so only the"
            " parameters are judged there."
        )
    if period and failures and len(failures.unplaced):
        heats, names = (failures.unplaced[c].unique(maintain_order=True) for c in ("heat", "name"))
        named = listing(period.heats["name"].gather(heats.sort()), 5)
        notes.append(
            f"For {recent.counted(len(heats))} of the period ({named}), {listing(names)} could not"
            " be judged: the value that picks the limit's band is blank, corrupt or in no band."
            " Load that value, or add the band with `platctl.load_specs()`."
        )
    if unclear_model:
        notes.append(unclear_model)
    if screening.has_moved_parameters and not has_model:
        remedy = "" if unclear_model else " Make a model with `platctl.train()`."
        notes.append(
            "Without a model for this steel, a parameter's effect is judged by what went with it"
            f" before, which need not be a cause.{remedy}"
        )
    rows = capability.rows.filter(kind="property")
    grades = (
        rows.group_by("grade", maintain_order=True)
        .agg(
            bare=(pl.col("verdict") == "no_limits").all(),
            few=(pl.col("verdict") == "not_judged").any() & (pl.max("heats") < LEAST_HEATS),
        )
        .with_columns(pl.col("grade").fill_null("steel without a grade"))
    )
    if grades["bare"].any() and not grades["bare"].all():
        bare = listing(grades.filter("bare")["grade"])
        notes.append(f"No limits are stored for {bare}. Enter them with `platctl.load_specs()`.")
    if grades["few"].any():
        few = listing(grades.filter("few")["grade"])
        notes.append(f"A Ppk needs {recent.counted(LEAST_HEATS)}, and there are fewer of {few}.")
    return notes


def _waiting(period: Period) -> int:
    samples = period.history.samples.filter(period.inside)
    return samples.filter(~pl.col("tested")).n_unique("heat_group")
