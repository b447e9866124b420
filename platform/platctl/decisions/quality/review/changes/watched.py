"""Every series that the review screens, with its share of the risk of a false alarm."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from platctl.analysis.quality.screening.associations import slopes_between
from platctl.analysis.quality.screening.changes import can_be_judged
from platctl.analysis.quality.screening.departures import (
    LEAST_OF_A_KIND,
    Departures,
    Steel,
    departures,
)
from platctl.datasets.matrix import equal_rows
from platctl.datasets.request import NO_CONDITION
from platctl.datasets.selection.identifiers import not_settings
from platctl.decisions.quality.charting.model_errors import model_errors
from platctl.decisions.quality.history.models import Modelled
from platctl.decisions.quality.history.plant_history import Measure
from platctl.decisions.quality.review.period import Period
from platctl.numerics.arrays import Floats
from platctl.progress import Progress

# The risk of a false alarm in one review, which each of these sets shares among its series. The
# tests err on the safe side, so the true risk is about half of the sum.
_PROPERTIES, _ERRORS, _DECIDING, _OTHERS = 0.025, 0.015, 0.035, 0.015
_MOST_FOR_ONE = 0.02
_LONG_PAST = 300  # heats. Fewer hold so few campaigns that these may look alike by chance.
_KNOWN_KINDS = 0.7  # of the period's rows, or else dimensions are too many to tell apart


@dataclass(frozen=True, eq=False)
class Watched:
    """A property in one test condition, a model's errors for it, or a parameter.

    Attributes:
        values: By row. For one `text` of a text parameter, they are 1 where a row has it.
        label: How a sentence calls it.
        slopes: Of the properties that a parameter went with in the past, by their labels.
    """

    measure: Measure
    label: str
    values: Floats
    found: Departures
    condition: str | None = None
    text: str | None = None
    is_error: bool = False
    risk: float = 0.0
    slopes: Mapping[str, float] = field(default_factory=dict)

    @property
    def is_result(self) -> bool:
        return self.measure.kind == "property"


def all_watched(period: Period, models: Sequence[Modelled], progress: Progress) -> list[Watched]:
    """A parameter that went with a property gets more of the risk, so a smaller change shows."""
    history, steel = period.history, _steel(period)
    # A bound such as >1200 counts at its face value: leaving it out would hide a rise.
    results = {each: history.face_values(each) for each in history.properties}
    errors = model_errors(history, models, progress) if models else {}
    properties = list(_by_condition(period, steel, results))
    of_errors = {each: errors[each.name] for each in results if each.name in errors}
    mistaken = [replace(each, is_error=True) for each in _by_condition(period, steel, of_errors)]
    parameters = _with_slopes(list(_parameters(period, steel, progress)), properties, period.first)
    sets = (
        (properties, _PROPERTIES),
        (mistaken, _ERRORS),
        ([each for each in parameters if each.slopes], _DECIDING),
        ([each for each in parameters if not each.slopes], _OTHERS),
    )
    watched = []
    for members, risk in sets:
        judged = [can_be_judged(each.found) for each in members]
        share = min(risk / max(sum(judged), 1), _MOST_FOR_ONE) * min(period.first / _LONG_PAST, 1)
        watched += [
            replace(each, risk=share * is_judged)
            for each, is_judged in zip(members, judged, strict=True)
        ]
    return watched


def _steel(period: Period) -> Steel:
    samples, inside = period.history.samples, period.inside
    kinds = equal_rows([samples["grade"], samples["dimension"]])
    past = np.unique(np.column_stack([kinds, period.places])[~inside], axis=0)[:, 0]
    is_known = np.bincount(past, minlength=kinds.max() + 1) >= LEAST_OF_A_KIND
    if samples["dimension"].n_unique() > 12 and is_known[kinds[inside]].mean() < _KNOWN_KINDS:
        kinds = equal_rows([samples["grade"]])
    return Steel(period.places, kinds, period.grades, period.first)


def _by_condition(
    period: Period, steel: Steel, results: dict[Measure, Floats]
) -> Iterator[Watched]:
    conditions = period.history.samples["condition"].fill_null(NO_CONDITION)
    for measure, values in results.items():
        tested = conditions.filter(~np.isnan(values)).unique().sort()
        for condition in tested:
            own = np.where((conditions == condition).to_numpy(), values, np.nan)
            is_named = len(tested) > 1 and condition != NO_CONDITION
            label = f"{measure.name} ({condition})" if is_named else measure.name
            yield Watched(measure, label, own, departures(own, steel), condition)


def _parameters(period: Period, steel: Steel, progress: Progress) -> Iterator[Watched]:
    history = period.history
    recent = replace(history.whole, inputs=history.inputs, results=_results(period))
    unfit = {name for name, (why, _) in not_settings(recent).items() if why == "identifier"}
    recorded = [each for each in history.whole.recorded() if each.name not in unfit]
    for done, quantity in enumerate(recorded):
        progress("Comparing with the earlier heats", done, len(recorded))
        measure = Measure(quantity.name, "parameter", quantity.unit, quantity.step)
        if not quantity.is_text:
            values = history.values(measure)
            yield Watched(measure, measure.name, values, departures(values, steel))
            continue
        texts = history.inputs[quantity.name]
        for text in texts.filter(period.inside).drop_nulls().unique().sort():
            values = (texts == text).cast(pl.Float64).to_numpy()
            yield Watched(measure, measure.name, values, departures(values, steel), text=text)


def _results(period: Period) -> pl.DataFrame:
    results = period.history.whole.results
    return results[period.history.rows] if results.width else results


def _with_slopes(parameters: list[Watched], properties: list[Watched], first: int) -> list[Watched]:
    if not parameters or not properties:
        return parameters
    x, y = (np.column_stack([w.found.gaps[:first] for w in ws]) for ws in (parameters, properties))
    return [
        replace(each, slopes={properties[at].label: own[at] for at in np.flatnonzero(own)})
        for each, own in zip(parameters, slopes_between(x, y), strict=True)
    ]
