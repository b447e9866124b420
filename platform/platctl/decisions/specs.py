"""A new version of the limits, prices and formulas, and what in it would never apply."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from platctl.datasets.request import NO_CONDITION
from platctl.errors import Code, PlatctlError, listing, suggestion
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

_NO_GRADES = (
    "The store's files name no grades, so those limits apply to nothing. State limits with"
    " `require=` in `platctl.predict()`, `platctl.explain()` and `platctl.optimize()`."
)


@dataclass(frozen=True)
class LoadedSpecs:
    """The version in force, and what the file changed. `notes` name limits that may not apply."""

    version: int | None
    changed_grades: list[str]
    changed_prices: list[str]
    changed_formulas: list[str]
    simulated: bool  # whether the store holds simulated heats
    notes: list[str]

    def _repr_html_(self) -> str:
        rows = [("limits", name) for name in self.changed_grades]
        rows += [("price", name) for name in self.changed_prices]
        rows += [("formula", name) for name in self.changed_formulas]
        table = pl.DataFrame(rows, {"new": str, "for": str}, orient="row")
        title = f"Specifications, version {self.version}" + " (simulated data)" * self.simulated
        return as_html(table, [title, *self.notes])


def add_specs(store: Store, path: Path, condition: str | None, progress: Progress) -> LoadedSpecs:
    with store.reading() as connection:
        quantities = read_parameters(connection).values(), read_properties(connection).values()
        made, simulated = stored_grades(connection), bool(a_source(connection, simulated=True))
        tested = {(g, c or NO_CONDITION) for g, c in grades_and_conditions(connection)}
    known = sorted({name for _, name in tested})
    with store.writing(progress) as connection:
        old = stored.read_specs(connection)
        given = read_specs_file(path, *quantities, old)
        limited = (name for spec in old.grades.values() for name in spec.conditions)
        condition = spelled(condition or None, [*known, *limited])
        updated = {name: old.of(name).updated(of, condition) for name, of in given.grades.items()}
        changed = [name for name, spec in updated.items() if spec != old.of(name)]
        repriced = [name for name, price in given.prices.items() if price != old.prices.get(name)]
        named = {**old.formulas, **given.formulas}
        rewritten = [name for name in named if given.formulas.get(name) != old.formulas.get(name)]
        grades, prices = {**old.grades, **updated}, {**old.prices, **given.prices}
        new, version = (
            replace(old, grades=grades, prices=prices, formulas=given.formulas),
            old.version,
        )
        _check_removals(path, new, [name for name in rewritten if not new.formula(name)])
        if changed or repriced or rewritten:
            version = stored.add_version(connection, new, str(path))
    unmade = [name for name, of in given.grades.items() if name not in made and of != GradeSpec()]
    notes = [
        f"No stored heat has the grade {name}. {suggestion(name, made) if made else ''}".strip()
        for name in unmade
    ]
    if unmade and tested and not made:
        notes.append(_NO_GRADES)
    if condition and condition not in known:
        lacking = f"No stored sample has the condition {condition}."
        notes.append(f"{lacking} {suggestion(condition, known)}")
    for name, spec in updated.items():
        shared = sorted(c for grade, c in tested if grade == name and c not in spec.conditions)
        if spec.properties and len(shared) > 1:
            notes.append(
                f"{name} has one set of limits for the conditions {listing(shared)}. If they"
                " differ, load each condition's limits with `condition=`."
            )
    in_limits = {name for spec in given.grades.values() for name in spec.composition}
    notes += [
        f"A limit on {name} is on the formula, and not on the {name} that the plant records. To"
        f" limit that, name it under [formulas]: recorded_{name} = \"'{name}'\"."
        for name in new.parameters
        if name in {*in_limits, *rewritten} and new.formula(name)
    ]
    return LoadedSpecs(version, changed, repriced, rewritten, simulated, notes)


def _check_removals(path: Path, specs: Specs, removed: list[str]) -> None:
    for name in (name for name in removed if name not in specs.parameters):
        if grades := [grade for grade, spec in specs.grades.items() if name in spec.composition]:
            raise PlatctlError(
                f"{path} removes the formula {name}, which has a limit in {listing(grades)}.",
                "Keep it, or give those grades without that limit.",
                code=Code.INVALID_SPECS,
                argument="path",
            )


def entries_of(connection: Connection, version: int | None) -> pl.DataFrame:
    versions = stored.versions(connection)
    if version is not None and version not in versions:
        raise PlatctlError(
            f"There is no version {version} of the specifications.",
            f"Choose from {listing(versions)}." if versions else "None is loaded.",
            code=Code.UNKNOWN_NAME,
            argument="version",
            candidates=versions,
        )
    return stored.read_entries(connection, version or max(versions, default=None))
