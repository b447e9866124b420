"""A new version of the specifications, and what in it would never apply."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import polars as pl

from platctl.datasets.request import NO_CONDITION
from platctl.errors import listing, suggestion
from platctl.ingest.plans.specs_checks import fault
from platctl.ingest.plans.specs_file import read_specs_file
from platctl.notebook import as_html
from platctl.plant.specs import GradeSpec, Specs
from platctl.plant.spelling import spelled
from platctl.progress import Progress
from platctl.store.connection import Connection, Store
from platctl.store.loads.simulated import a_source
from platctl.store.plant import specs as stored
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.plant.lookups import grades_and_conditions, stored_grades

_Key = TypeVar("_Key")
_NO_GRADES = (
    "The store's files name no grades, so those limits apply to nothing. State limits with"
    " `require=` in `platctl.predict()`, `platctl.explain()` and `platctl.optimize()`."
)


@dataclass(frozen=True)
class LoadedSpecs:
    """The version in force, and what changed. `notes` name limits that may not apply."""

    version: int | None
    changed_grades: list[str]
    changed_prices: list[str]
    changed_formulas: list[str]
    changed_additions: list[str]
    simulated: bool  # whether the store holds simulated heats
    notes: list[str]

    def _repr_html_(self) -> str:
        rows = [("limits", name) for name in self.changed_grades]
        rows += [("price", name) for name in self.changed_prices]
        rows += [("formula", name) for name in self.changed_formulas]
        rows += [("addition", name) for name in self.changed_additions]
        table = pl.DataFrame(rows, {"new": str, "for": str}, orient="row")
        title = f"Specifications, version {self.version}" + " (simulated data)" * self.simulated
        return as_html(table, [title, *self.notes])


def add_file(
    store: Store,
    source: Path | bytes,
    label: str,
    condition: str | None,
    replaces: bool,
    progress: Progress,
) -> LoadedSpecs:
    with store.writing(progress) as connection:
        quantities = read_parameters(connection).values(), read_properties(connection).values()
        old = stored.read_specs(connection)
        kept = Specs(parameters=old.parameters) if replaces else old
        given = read_specs_file(source, label, *quantities, kept)
        known = known_conditions(connection, old)
        condition = spelled(condition or None, known)
        grades = dict(kept.grades)
        for name, spec in given.grades.items():
            own = {spelled(c, known) or c: limits for c, limits in spec.conditions.items()}
            grades[name] = kept.of(name).updated(replace(spec, conditions=own), condition)
        prices = {**kept.prices, **given.prices}
        new = replace(given, grades=grades, prices=prices, parameters=old.parameters)
        check_removals(label, old, new)
        return add_version(connection, old, new, label, given.grades)


def known_conditions(connection: Connection, specs: Specs) -> list[str]:
    limited = (name for spec in specs.grades.values() for name in spec.conditions)
    return [*(c or NO_CONDITION for _, c in grades_and_conditions(connection)), *limited]


def check_removals(who: str, old: Specs, new: Specs) -> None:
    for name in old.formulas:
        grades = [grade for grade, spec in new.grades.items() if name in spec.composition]
        if grades and not new.formula(name) and name not in new.parameters:
            raise fault(
                f"{who} removes the formula {name}, which has a limit in {listing(grades)}.",
                "Keep it, or take that limit out of those grades.",
                formula=name,
                field="formula",
            )


def add_version(
    connection: Connection, old: Specs, new: Specs, source: str, named: Iterable[str]
) -> LoadedSpecs:
    """None is added where nothing differs. The notes are about the `named` grades."""
    changed = [name for name in {**new.grades, **old.grades} if new.of(name) != old.of(name)]
    repriced, rewritten = differing(old.prices, new.prices), differing(old.formulas, new.formulas)
    restocked = differing(old.additions, new.additions)
    is_new = changed or repriced or rewritten or restocked
    version = stored.add_version(connection, new, source) if is_new else old.version
    grades = {name: new.of(name) for name in named if new.of(name) != GradeSpec()}
    in_limits = {name for spec in grades.values() for name in spec.composition}
    notes = _grade_notes(connection, grades) + _band_notes(connection, replace(new, grades=grades))
    notes += [
        f"A limit on {name} is on the formula, and not on the {name} that the plant records. To"
        f" limit that, name it under [formulas]: recorded_{name} = \"'{name}'\"."
        for name in new.parameters
        if name in {*in_limits, *rewritten} and new.formula(name)
    ]
    simulated = bool(a_source(connection, simulated=True))
    return LoadedSpecs(version, changed, repriced, rewritten, restocked, simulated, notes)


def differing(old: Mapping[_Key, object], new: Mapping[_Key, object]) -> list[_Key]:
    return [key for key in {**old, **new} if old.get(key) != new.get(key)]


def _band_notes(connection: Connection, specs: Specs) -> list[str]:
    if not specs.banded_by:
        return []
    from platctl.decisions.specs.band_notes import band_notes  # only bands need DuckDB

    return band_notes(connection, specs)


def _grade_notes(connection: Connection, grades: Mapping[str, GradeSpec]) -> list[str]:
    made = stored_grades(connection)
    tested = {(g, c or NO_CONDITION) for g, c in grades_and_conditions(connection)}
    notes = [
        f"No stored heat has the grade {name}. {suggestion(name, made) if made else ''}".strip()
        for name in grades
        if name not in made
    ]
    if notes and tested and not made:
        notes.append(_NO_GRADES)
    known = sorted({name for _, name in tested})
    notes += [
        f"No stored sample has the condition {name}. {suggestion(name, known)}"
        for name in sorted({name for spec in grades.values() for name in spec.conditions})
        if name not in known
    ]
    for name, spec in grades.items():
        shared = sorted(c for grade, c in tested if grade == name and c not in spec.conditions)
        if spec.properties and len(shared) > 1:
            notes.append(
                f"{name} has one set of limits for the conditions {listing(shared)}. If they"
                " differ, load each condition's limits with `condition=`."
            )
    return notes
