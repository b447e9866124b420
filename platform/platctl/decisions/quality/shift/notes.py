"""Which heats a shift leaves out, and what puts its split in doubt."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from platctl.analysis.evaluation.error_tests import LEAST_HEATS
from platctl.analysis.explanation.periods import LEAST_IN_PERIOD
from platctl.decisions.quality.history.notes import notes_on
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.shift.split import Split
from platctl.errors import listing
from platctl.numerics.arrays import Mask
from platctl.plant.text import counted

_MANY_BLANKS = 0.25


def warnings_on(split: Split, measures: Sequence[Measure]) -> list[str]:
    history = split.compared.history
    weak = [m.name for m in measures if any(m.name in f.adviser.unskilled for f in split.fitted)]
    few = [m.name for m in measures if not split.periods[m].can_be_judged]
    bounds = {m.name: int((~np.isnan(history.bounds(m))).sum()) for m in measures}
    bounded = [f"{counted(count, 'result')} of {name}" for name, count in bounds.items() if count]
    found = (
        few
        and f"Too few heats have {listing(few)} to tell a change from chance. That takes"
        f" {LEAST_IN_PERIOD} in the period, and {LEAST_HEATS} before it.",
        weak and f"The model is no better than the mean for {listing(weak)}. Do not act on this.",
        split.extrapolated
        and f"The training heats hold nothing like the period's {listing(split.extrapolated, 4)},"
        " so the split is unsure.",
        bounded
        and f"The lab gave only a bound for {listing(bounded)}. Each counts at its bound, so the"
        " true shift may be larger.",
    )
    return [text for text in found if isinstance(text, str) and text]


def notes_for(
    split: Split, measures: Sequence[Measure], steel: PlantHistory, period: Mask
) -> list[str]:
    """`period` marks its rows in `steel`, tested or not."""
    history, later = split.compared.history, split.compared.later
    waiting = np.setdiff1d(steel.heats[period], history.heats[later])
    undated = int((np.isnan(steel.times) & steel.samples["tested"].to_numpy()).sum())
    new, unmodelled = np.zeros((2, len(later)), dtype=bool)
    for measure in measures:
        own, matched = split.periods[measure], split.periods[measure].at_same_mix()
        new |= later & (own.weights > 0) & (matched.weights == 0)
        unmodelled |= later & (matched.weights > 0)
    for each in split.fitted:
        unmodelled &= ~each.walk.rows
    lacking = [m.name for m in measures if all(f.walk.column(m.name) is None for f in split.fitted)]
    learned = any(each.learned[later[each.walk.rows]].any() for each in split.fitted)
    found = (
        len(waiting) and f"Left out until the lab has results: {steel.counted(len(waiting))}.",
        undated and f"Left out for want of a time: {counted(undated, 'test')}.",
        new.any()
        and f"The time before has nothing of {_steels(history, new)}, so all that it adds counts"
        " as grade mix.",
        unmodelled.any()
        and split.fitted
        and f"No model fits {_steels(history, unmodelled, by_grade=False)}, so that part is not"
        " split among the parameters.",
        unmodelled.any()
        and not split.fitted
        and "No model fits these heats, so only the grade mix is taken out. Make one with"
        " `platctl.train()`.",
        split.fitted and lacking and f"No model predicts {listing(lacking)}.",
        (blank := _often_blank(split))
        and f"Often blank in the period, and then taken as unchanged: {listing(blank, 4)}.",
        learned
        and "The model learned from heats of the period, so the unexplained part is on the small"
        " side.",
    )
    return [*(text for text in found if isinstance(text, str)), *notes_on(history, measures)]


def _steels(history: PlantHistory, rows: Mask, by_grade: bool = True) -> str:
    """Such as "55Cr3 in 180 mm (4 heats)"."""
    samples = history.samples.filter(rows)
    others = history.samples.filter(~rows)
    by_size = history.samples["dimension"].n_unique() > 1
    by_grade |= not by_size or len(others.join(samples, "dimension", "semi")) > len(others) / 2
    size = pl.format("{} mm", pl.col("dimension").cast(str).str.strip_suffix(".0"))
    parts = [pl.col("grade").fill_null("no stated grade")] * by_grade
    parts += [size.fill_null("no stated dimension")] * by_size
    names = samples.select(pl.concat_str(parts, separator=" in ")).to_series().unique().sort()
    return f"{listing(names, 4)} ({history.counted(samples['heat_group'].n_unique())})"


def _often_blank(split: Split) -> list[str]:
    names: dict[str, None] = {}
    for each in split.fitted:
        shares = np.isnan(each.recorded[split.compared.later[each.walk.rows]]).mean(axis=0)
        inputs = each.walk.model.inputs
        names |= dict.fromkeys(inputs[at].name for at in np.flatnonzero(shares > _MANY_BLANKS))
    return list(names)
