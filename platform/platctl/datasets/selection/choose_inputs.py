"""Reducing the plant's parameters to a model's inputs, with a reason for each."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, encode, numbers
from platctl.datasets.request import USUAL_INPUTS, Request
from platctl.datasets.screening.rules import grade_codes
from platctl.datasets.selection.dependence import derived_columns
from platctl.datasets.selection.how_many.trial import InputTrial
from platctl.datasets.selection.identifiers import MOST_LEVELS, Verdicts
from platctl.datasets.selection.information import behind_rare_misses, most_informative
from platctl.datasets.table import STRETCHES, Variable
from platctl.errors import listing
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.correlation import correlations, likeness
from platctl.numerics.grades_and_time.periods import blocks
from platctl.numerics.threads import one_blas_thread
from platctl.plant.quantities import Quantity
from platctl.progress import Progress, silent

LEAST_COVERAGE = 0.2
_REDUNDANT = 0.98
# A parameter that is left out and moves this closely with an input may be the true cause.
_PARTNER = 0.9
# More rows than this change no choice, and only cost time.
_MOST_ROWS = 6000
_HEATS_IN_GROUP = 3
_LEAST_BLOCKS = 20  # fewer cannot show that more inputs pay
# At most one input in so many gives way to one that makes rare misses likelier.
_INPUTS_FOR_ONE_RARE = 4


@dataclass(frozen=True)
class Choice:
    """Why a parameter stayed or went. `partners` are the inputs that stand for a dropped one."""

    parameter: Quantity
    coverage: float
    reason: str = "kept"
    detail: str = ""
    partners: tuple[str, ...] = ()

    @property
    def kept(self) -> bool:
        return self.reason == "kept"


def describe(quantity: Quantity, column: pl.Series) -> Variable:
    """A quantity's range and fill value in the training rows that `column` holds."""
    known = column.drop_nulls()
    about = quantity.name, quantity.step.value, quantity.unit
    if quantity.is_text:
        levels, counts = np.unique(known.to_list() or [""], return_counts=True)
        return Variable(*about, 0, len(levels) - 1, float(counts.argmax()), tuple(levels.tolist()))
    values = numbers(known) if len(known) else np.zeros(1)
    return Variable(*about, float(values.min()), float(values.max()), float(np.median(values)))


def select_parameters(
    matrix: Matrix,
    rows: Integers,
    properties: list[str],
    request: Request,
    unfit: Verdicts,
    progress: Progress = silent,
) -> list[Choice]:
    """Judge each parameter on the training `rows` of a screened matrix."""
    progress("Selecting parameters", 0, 3)
    inputs = matrix.inputs[rows]
    choices = {c.parameter.name: c for c in _first_checks(matrix, inputs, request, unfit)}

    def drop(name: str, reason: str, detail: str, partners: tuple[str, ...] = ()) -> None:
        choices[name] = replace(choices[name], reason=reason, detail=detail, partners=partners)

    candidates = [c.parameter for name, c in choices.items() if c.kept and name not in request.keep]
    if isinstance(request.parameters, tuple) or not candidates:
        return list(choices.values())
    names = [quantity.name for quantity in candidates]
    every = -(-len(rows) // _MOST_ROWS)

    def encoded(some: list[Quantity]) -> Floats:
        return encode(matrix.inputs, [describe(q, inputs[q.name]) for q in some], rows[::every])

    x, results = encoded(candidates), matrix.at_face_value()
    y = np.column_stack([numbers(results[name])[rows[::every]] for name in properties])
    is_text = np.array([quantity.is_text for quantity in candidates])
    amounts = np.where(is_text, np.nan, x)

    progress("Selecting parameters", 1, 3)
    derived = derived_columns(candidates, amounts)
    for column, parts in derived.items():
        named = tuple(names[part] for part in parts)
        drop(names[column], "derived", f"a linear function of {listing(named, 16)}", named)

    alike = likeness(amounts)
    kept: list[int] = []
    for column in _by_preference(amounts, y):
        if column in derived:
            continue
        if twins := [other for other in kept if alike[column, other] >= _REDUNDANT]:
            detail = f"moves with {names[twins[0]]} (r = {alike[column, twins[0]]:.3f})"
            drop(names[column], "redundant", detail, tuple(names[twin] for twin in twins))
        else:
            kept.append(column)

    progress("Selecting parameters", 2, 3)
    may_grow = request.parameters == "auto"
    cap = USUAL_INPUTS if may_grow else request.parameters
    room = max(cap - len(request.keep), 0) if isinstance(cap, int) else len(kept)
    if len(kept) > room:
        kept.sort()
        given = [c.parameter for name, c in choices.items() if c.kept and name in request.keep]
        both = np.hstack([encoded(given), x[:, kept]]) if given else x[:, kept]
        texts = np.array([*(quantity.is_text for quantity in given), *is_text[kept]])
        reasons = _worth_keeping(matrix, rows[::every], both, texts, y, len(given), room, may_grow)
        best = [kept[at - len(given)] for at in reasons]
        for column, reason in zip(best, reasons.values(), strict=True):
            drop(names[column], "kept", reason)
        for column in set(kept) - set(best):
            close = tuple(names[other] for other in best if alike[column, other] >= _PARTNER)
            detail = f"adds less than the {len(best)} that stay"
            drop(names[column], "least_informative", detail, close)
    return list(choices.values())


def _worth_keeping(
    matrix: Matrix,
    rows: Integers,
    x: Floats,
    is_text: Mask,
    y: Floats,
    given: int,
    room: int,
    may_grow: bool,
) -> dict[int, str]:
    """`room` columns of x, or more if it may grow and they pay. Each has its reason.

    They are judged by what they add to the first `given` columns, which are inputs in any case.
    """
    grades, heats = grade_codes(matrix)[rows], matrix.samples["heat_group"].to_numpy()[rows]
    times = matrix.times[rows]
    stretches = blocks(times, heats, STRETCHES)
    most = len(np.unique(heats)) / _HEATS_IN_GROUP
    groups = [codes for codes in (grades, stretches) if 1 < len(np.unique(codes)) <= most]
    best, rare = most_informative(x, is_text, y, room, groups, given), []
    usual = room
    if may_grow and (more := _more(InputTrial.of(x, is_text, y, best, groups, heats, stretches))):
        room += more
        best = most_informative(x, is_text, y, room, groups, given)
    if spare := room // _INPUTS_FOR_ONE_RARE:
        rare = behind_rare_misses(x, is_text, y, best, groups, heats, grades, times)
    added = [column for column in rare if column not in best][:spare]
    going = [column for column in reversed(best[given:]) if column not in rare][: len(added)]
    staying = (column for column in best[given:] if column not in going)
    reasons = {at: f"number {place} by information" for place, at in enumerate(staying, 1)}
    for at in list(reasons)[usual:]:
        reasons[at] += f"; {given + room} predict held-out heats better than {given + usual}"
    return reasons | dict.fromkeys(added[: len(going)], "makes results far from the usual likelier")


def _more(trial: InputTrial) -> int:
    if trial.blocks.max() < _LEAST_BLOCKS or not (trial.results.size and trial.further):
        return 0
    # They bring SciPy, which would slow the start of every prediction, and which has its own BLAS.
    from platctl.datasets.selection.how_many.by_curves import further_by_curves
    from platctl.datasets.selection.how_many.by_likeness import all_pay_by_likeness

    with one_blas_thread():
        return trial.further if all_pay_by_likeness(trial) else further_by_curves(trial)


def _first_checks(
    matrix: Matrix, inputs: pl.DataFrame, request: Request, unfit: Verdicts
) -> list[Choice]:
    """What can be said of each parameter by itself."""
    named = request.parameters if isinstance(request.parameters, tuple) else ()
    columns = inputs.to_dict()
    choices = []
    for quantity in matrix.parameters:
        name = quantity.name
        known = columns[name].drop_nulls() if name in columns else pl.Series()
        coverage = len(known) / max(len(inputs), 1)
        asked = name in request.keep or name in named
        too_many_levels = quantity.is_text and known.n_unique() > MOST_LEVELS
        if name in request.exclude:
            verdict = "excluded", "left out on request"
        elif known.is_empty():
            verdict = "unrecorded", "no training sample has a value"
        elif named and not asked:
            verdict = "not_named", "not among those asked for"
        elif name in unfit and (not asked or too_many_levels):
            verdict = unfit[name]
        elif coverage < LEAST_COVERAGE and not asked:
            verdict = "unrecorded", f"only {len(known)} training samples have a value"
        elif known.n_unique() == 1:
            verdict = "constant", f"always {known[0]}"
        elif asked:
            verdict = "kept", "asked for by name"
        else:
            verdict = "kept", "varies, and is no copy of others"
        choices.append(Choice(quantity, coverage, *verdict))
    return choices


def _by_preference(x: Floats, y: Floats) -> list[int]:
    """Of two near copies keep the better recorded, else the one closer to a property."""
    recorded = (~np.isnan(x)).mean(axis=0).round(1)
    closeness = abs(correlations(x, y)).max(axis=1).round(6)
    return sorted(range(x.shape[1]), key=lambda at: (-recorded[at], -closeness[at], at))
