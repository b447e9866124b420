"""Changing single entries, beside other people who do the same."""

from collections.abc import Iterator, Mapping, Sequence

from platctl.decisions.specs.adding import (
    LoadedSpecs,
    add_version,
    check_removals,
    known_conditions,
)
from platctl.decisions.specs.entries import Place, SpecEntry, Value, entries_in, in_words, specs_of
from platctl.decisions.specs.versions import check_version
from platctl.errors import Code, PlatctlError
from platctl.ingest.plans.specs_additions import checked_addition
from platctl.ingest.plans.specs_bands import check_bands, read_band
from platctl.ingest.plans.specs_checks import (
    checked_formulas,
    checked_limit,
    known_number,
    limitable,
)
from platctl.plant.specs import Addition, Limit, Specs
from platctl.plant.spelling import spelled
from platctl.progress import Progress
from platctl.store.connection import Connection, Store
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.plant.specs import read_specs

_Changes = Mapping[Place, Value | None]


def edit_entries(
    store: Store, entries: Sequence[SpecEntry], based_on: int | None, progress: Progress
) -> LoadedSpecs:
    with store.writing(progress) as connection:
        check_version(connection, based_on or None, "based_on")
        old = read_specs(connection)
        now, seen = entries_in(old), entries_in(read_specs(connection, based_on))
        known, positions = set(known_conditions(connection, old)), dict[Place, int]()
        for position, place in enumerate(_places(connection, entries, known, {**seen, **now})):
            # A band that is rewritten is removed and set, and may well come out the same.
            if entries[positions.setdefault(place, position)].value is None:
                positions[place] = position
            elif positions[place] != position and entries[position].value is not None:
                twice = place.name + f" for {place.band}" * bool(place.band)
                field = "band" if place.band else "name"
                raise _fault(f"{twice} is given twice.", "Keep one.", position, field)
        wanted = {
            place: _value(entries[position], position) for place, position in positions.items()
        }
        changes = {place: value for place, value in wanted.items() if value != seen.get(place)}
        for place, value in changes.items():
            if now.get(place) not in (seen.get(place), value):
                raise _overtaken(place, now.get(place), old.version, positions[place])
        new = specs_of({**now, **changes}, old.parameters)
        _check_formulas(connection, old, new, changes, positions)
        _check_numbers(connection, new, changes, positions)
        grades = dict.fromkeys(place.grade for place in changes if place.grade)
        return add_version(connection, old, new, "an edit", grades)


def _places(
    connection: Connection, entries: Sequence[SpecEntry], conditions: set[str], stored: _Changes
) -> Iterator[Place]:
    quantities = read_parameters(connection).values(), read_properties(connection).values()
    # A stored band can still be removed once an undone load has taken its parameter.
    bands = {str(place.band): place.band for place in stored}
    additions = {place.name for place in stored if place.kind == "addition"}
    for position, each in enumerate(entries):
        try:
            typed = (each.band or "").strip()
            band = bands.get(typed) or read_band(each.name, typed or None, None, *quantities)
        except PlatctlError as error:
            raise _at(error, position) from None
        condition = spelled(each.condition or None, conditions)
        name = each.name
        if each.kind == "addition":
            additions.add(name := spelled(name, additions) or "")
        yield Place(each.kind, each.grade, condition, name, band)


def _value(entry: SpecEntry, position: int) -> Value | None:
    if not isinstance(value := entry.value, Addition):
        return value
    try:
        return checked_addition(entry.name, entry.name, value)
    except PlatctlError as error:
        raise _at(error, position) from None


def _check_formulas(
    connection: Connection, old: Specs, new: Specs, changes: _Changes, positions: dict[Place, int]
) -> None:
    given = {p.name: str(text or "") for p, text in changes.items() if p.kind == "formula"}
    if not given:
        return
    try:
        checked_formulas("", given, old, read_properties(connection).values())
        check_removals("This", old, new)
    except PlatctlError as error:
        name = error.fields["formula"] if error.fields["formula"] in given else next(iter(given))
        raise _at(error, positions[Place("formula", None, None, name)]) from None


def _check_numbers(
    connection: Connection, new: Specs, changes: _Changes, positions: dict[Place, int]
) -> None:
    parameters = read_parameters(connection).values()
    known = {
        "composition": limitable(parameters, new.formulas),
        "property": list(read_properties(connection).values()),
    }
    for place, value in changes.items():
        try:
            if isinstance(value, Limit):
                checked_limit(place.name, place.name, value, known[place.kind])
                tables = {(kind, c): own for kind, c, own in new.of(place.grade).tables()}
                check_bands(place.name, list(tables[place.kind, place.condition][place.name]))
            elif isinstance(value, float):
                known_number(place.name, place.name, parameters)
        except PlatctlError as error:
            raise _at(error, positions[place]) from None


def _overtaken(
    place: Place, theirs: Value | None, version: int | None, position: int
) -> PlatctlError:
    name = place.name + f" for {place.band}" * bool(place.band)
    done = "removed" if theirs is None else f"set to {in_words(theirs)}"
    return _fault(
        f"Someone else has meanwhile changed {name}: in version {version} it is {done}.",
        "Nothing was saved. Take their value, or start again from that version to overrule it.",
        position,
        {"price": "price", "addition": "price", "formula": "formula"}.get(place.kind, "minimum"),
        Code.CHANGED_MEANWHILE,
    )


def _at(error: PlatctlError, position: int) -> PlatctlError:
    return _fault(error.cause, error.remedy, position, error.fields["field"])


def _fault(
    cause: str, remedy: str, position: int, field: str, code: Code = Code.INVALID_SPECS
) -> PlatctlError:
    return PlatctlError(cause, remedy, code=code, argument="entries", entry=position, field=field)
