"""What is known of a heat in the ladle: its analysis, its grade, and what is ordered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from platctl.datasets.assembly.joins import billet_matrix
from platctl.datasets.matrix import Matrix, numbers
from platctl.datasets.steels import band_values, without_codes
from platctl.decisions.practice.trim.request import TrimRequest
from platctl.decisions.prediction.what_if import possible_value, stored_parameters
from platctl.decisions.stored_heats import heat_records
from platctl.errors import Code, PlatctlError, UsageError, conflict, listing
from platctl.plant.bands import DIMENSION, Spread
from platctl.plant.formula_reader import parse_formula
from platctl.plant.formulas import formula_name
from platctl.plant.names import element_of, is_carbon_equivalent, is_chemistry
from platctl.plant.quantities import Quantity, Step
from platctl.plant.specs import Specs
from platctl.plant.spelling import grade_spelled, resolve_name
from platctl.store.connection import Connection
from platctl.store.plant import lookups
from platctl.store.plant.samples import Records

_PER_PERCENT = {"%": 1.0, "ppm": 1e4}


@dataclass(frozen=True, eq=False)
class Melt:
    heat: str | None
    grade: str | None
    weight: float  # kg
    parameters: Mapping[str, Quantity]
    values: dict[str, Any]  # the analysis, and all that was typed or that picks a band
    typed: list[str]
    notes: list[str]
    billets: pl.DataFrame | None = None  # of a stored heat, with their dimensions
    bands: dict[str, Any] = field(default_factory=dict)  # a `Spread` where its billets differ

    @property
    def label(self) -> str:
        return "the typed analysis" if self.heat is None else f"heat {self.heat}"


def symbol_of(quantity: Quantity) -> str | None:
    """The element whose share of the steel a parameter is."""
    is_share = quantity.step == Step.COMPOSITION or quantity.unit in _PER_PERCENT
    return element_of(quantity.name) if is_share and not quantity.is_text else None


def share_in(quantity: Quantity, percents: Mapping[str, float]) -> float | None:
    """A parameter's value in matter of this composition, if it follows the mass balance.

    The plant's own formula of a recorded carbon equivalent is unknown, so it is the built-in one of
    that name, or else CEV.
    """
    if symbol := symbol_of(quantity):
        unit = "ppm" if "ppm" in quantity.name.lower() and not quantity.unit else quantity.unit
        return percents.get(symbol, 0.0) * _PER_PERCENT.get(unit or "%", 1.0)
    if is_carbon_equivalent(quantity.name) and not quantity.is_text:
        formula = parse_formula(formula_name(quantity.name, {}) or "CEV", {})
        return float(formula.value({name: percents.get(name, 0.0) for name in formula.names}))
    return None


def is_unrecorded(name: str, value: Any) -> bool:
    """No steel has a carbon equivalent of 0, so that stands for none, and follows no element."""
    return is_carbon_equivalent(name) and isinstance(value, float) and value <= 0


def melt_of(connection: Connection, specs: Specs, request: TrimRequest) -> Melt:
    parameters, heat = stored_parameters(connection), request.heat and request.heat.strip()
    typed, notes = _typed(parameters, request), list[str]()
    values, bands, billets, grade = dict[str, Any](), dict[str, Any](), None, None
    if heat is not None and (lookups.heat_id(connection, heat) is not None or not typed):
        instead = "Give the analysis with `changes=` in place of `heat=`."
        records = heat_records(connection, heat, instead)
        matrix = billet_matrix(connection, records)
        values, bands = _analysis(matrix, typed, notes), _ordered(specs, matrix)
        billets = matrix.samples
        grade = next(iter(billets["grade"].drop_nulls()), None)
        notes += _past_the_ladle(heat, matrix, records)
    elif heat is not None:
        notes.append(f"Heat {heat} is not stored, so only what was typed is known of it.")
    ordered = {name: own for name, own in bands.items() if not isinstance(own, Spread)}
    ordered.pop(DIMENSION, None)
    values = _with_typed(parameters, values | ordered, typed)
    grade = _grade(connection, specs, request, grade, notes, is_stored=billets is not None)
    weight, bands = 1000 * request.tonnes, bands | values
    return Melt(heat, grade, weight, parameters, values, [*typed], notes, billets, bands)


def _typed(parameters: Mapping[str, Quantity], request: TrimRequest) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for typed, value in (request.changes or {}).items():
        if (name := resolve_name(typed, parameters, "parameter", "changes")) in found:
            raise conflict(f"`changes=` gives {name} twice.", "Keep one.", "changes")
        quantity = parameters[name]
        found[name] = str(value) if quantity.is_text else possible_value(quantity, value)
    shares = (v for n, v in found.items() if symbol_of(parameters[n]) and parameters[n].unit == "%")
    if (total := sum(shares)) > 100.5:
        cause = f"The typed elements add up to {total:g}%."
        raise PlatctlError(cause, "Give mass %.", code=Code.BAD_VALUES, argument="changes")
    return found


def _analysis(matrix: Matrix, typed: Mapping[str, Any], notes: list[str]) -> dict[str, Any]:
    found, unequal = dict[str, Any](), []
    for quantity in matrix.recorded():
        column = matrix.inputs[name := quantity.name].drop_nulls()
        if not (is_chemistry(name, quantity.step) or symbol_of(quantity)):
            continue
        if quantity.is_text:
            found |= {name: column[0]} if column.n_unique() == 1 else {}
        elif len(known := (own := without_codes(numbers(column)))[~np.isnan(own)]):
            found[name] = float(f"{known.mean():.12g}")
            means = matrix.marks.filter(pl.col("lowest") < pl.col("highest"), parameter=name)
            unequal += [name] * bool((np.ptp(known) or len(means)) and name not in typed)
    if unequal:
        notes.append(f"The heat's records differ in {listing(unequal)}, so their mean is taken.")
    return found


def _ordered(specs: Specs, matrix: Matrix) -> dict[str, Any]:
    """What picks the limits, such as the thickness. An order fixes it before the steel is made."""
    sizes = numbers(matrix.samples["dimension"])
    found: dict[str, Any] = {}
    for name, own in (band_values(specs, matrix) | {DIMENSION: Spread(sizes, sizes)}).items():
        if not isinstance(own, Spread):
            found |= {name: own[0]} if len(set(own)) == 1 and own[0] is not None else {}
        elif len(known := (ends := without_codes(np.ravel(own)))[~np.isnan(ends)]):
            low, high = float(known.min()), float(known.max())
            found[name] = low if low == high else Spread(low, high)
    return found


def _with_typed(
    parameters: Mapping[str, Quantity], stored: dict[str, Any], typed: dict[str, Any]
) -> dict[str, Any]:
    """A recorded carbon equivalent follows the elements that are typed."""
    elements = (name for name in typed.keys() & stored.keys() if symbol_of(parameters[name]))
    moves = {name: typed[name] - stored[name] for name in elements}
    followed = {
        name: value + (share_in(parameters[name], moves) or 0)
        for name, value in stored.items()
        if is_carbon_equivalent(name) and not parameters[name].is_text
        if not is_unrecorded(name, value)
    }
    return stored | followed | typed


def _past_the_ladle(heat: str, matrix: Matrix, records: Records) -> list[str]:
    later = {q.step for q in matrix.recorded()} - {Step.COMPOSITION, Step.OTHER}
    if not (later or len(records.samples)):
        return []
    what = "lab samples" if len(records.samples) else "records of later steps"
    return [
        f"Heat {heat} has {what}, so it has left the ladle. This is the trim for a melt of its"
        " analysis, and leaves out how it was cast, rolled and tested."
    ]


def _grade(
    connection: Connection,
    specs: Specs,
    request: TrimRequest,
    own: str | None,
    notes: list[str],
    *,
    is_stored: bool,
) -> str | None:
    own = own and grade_spelled(own, specs.grades)
    if own and request.grade is None:
        return own
    stored = (grade_spelled(name, specs.grades) for name in lookups.stored_grades(connection))
    known = sorted({*specs.grades, *stored})
    if request.grade is not None:
        grade = resolve_name(grade_spelled(request.grade, known), known, "grade", "grade")
        if own not in (None, grade):
            notes.append(f"The heat is stored as {own}, and is trimmed to {grade} here.")
        return grade
    if len(known) == 1:
        return known[0]
    if not known or (is_stored and request.require):
        return None
    raise UsageError(
        "It is not known which grade the heat is to become"
        + f", since {request.heat} is not stored" * bool(request.heat and not is_stored)
        + ".",
        f"Choose `grade=` from {listing(known)}.",
        code=Code.AMBIGUOUS,
        argument="grade",
        candidates=known,
    )
