"""The role of each column of a flat table, from the user's options and from its header."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace

import polars as pl

from platctl.errors import Code, PlatctlError, UsageError
from platctl.ingest.notation.headers import header_unit, label_header, property_name, stored_names
from platctl.ingest.notation.numbers import Survey
from platctl.ingest.options import ReadOptions, Roles, name_and_column
from platctl.ingest.plans.column_glance import holds_result
from platctl.ingest.plans.found_time import found_time
from platctl.ingest.plans.plan import DETAIL_QUANTITIES, KEYS, Plan, Slot, detail_slot, new_quantity
from platctl.ingest.plans.process_steps import steps_of
from platctl.ingest.readers.layout.only_samples import keep_only_samples
from platctl.ingest.sheet import Sheet, find_header, texts
from platctl.mentions import Argument
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.names import element_of, storable
from platctl.plant.quantities import Quantity, Step
from platctl.plant.units import CLOCKS, spelled
from platctl.store.loads.history import PastLoad

_LABELS = (*KEYS, "grade", "dimension", "condition", "void", "time")
_NAMING = {
    "properties": Step.LAB,
    "composition": Step.COMPOSITION,
    "parameters": Step.OTHER,
    "categories": Step.OTHER,
}


def flat_plan(
    sheet: Sheet,
    origin: str,
    roles: Roles,
    reading: ReadOptions,
    known: Collection[str],
    earlier: PastLoad | None,
) -> tuple[Plan, Survey]:
    """`known` are the quantities that the store has, whose spelling a header takes on, and
    `earlier` is its last load of this table."""
    named = _named(sheet, roles)
    ignored = {sheet.header(column, "ignore") for column in roles.ignore}
    labels = _labels(sheet, roles, {*named, *ignored})
    in_labels = [header for headers in labels.values() for header in headers]
    for header in named.keys() & {*in_labels, *ignored}:
        raise _two_roles(header)
    keys = {key: labels[key] for key in KEYS if key in labels}
    keep_only_samples(sheet, keys, [header for header in sheet.headers if header not in ignored])
    categories = {sheet.header(name_and_column(c, sheet.headers)[1]) for c in roles.categories}
    survey = Survey([sheet], {*in_labels, *ignored, *categories})
    ignored |= {
        header for header in sheet.unnamed if header not in named and _is_idle(survey, header)
    }
    headers = [h for h in sheet.headers if h not in ignored and h not in in_labels]
    given = {name or header for header, (name, _) in named.items()}
    names = stored_names([h for h in headers if h not in named], known, given)
    names |= _chosen_names(named, headers)
    slots = [_slot(survey, h, names[h], reading, is_category=h in categories) for h in headers]
    slots += [
        detail_of(sheet, c[0], label, reading) for label, c in labels.items() if label not in KEYS
    ]
    if isinstance(roles.dimension, int | float):
        slots.append(detail_slot("dimension", roles.dimension))
    _check(sheet, slots, reading)
    steps = steps_of(sheet, slots, roles.steps or {})
    free = [s for s in slots if s.column not in named and _is_free(s)]
    found = None if "time" in labels else found_time(sheet, free, reading, earlier)
    # A table needs one column of values.
    if found and not found.stays_parameter and len(headers) > 1:
        slots = [slot for slot in slots if slot.column != found.slot.column]
        steps.pop(storable(names[found.slot.column][0]), None)
    # These are recorded only where there are any, so that earlier loads keep equal options.
    rare = {"categories": sorted(categories), "findings": sorted(sheet.findings), "steps": steps}
    options = {
        "keys": {key: labels[key] for key in (*KEYS, "grade", "dimension") if key in labels},
        "columns": {slot.quantity.name: slot.column for slot in slots if not slot.is_detail},
        "units": {slot.quantity.name: slot.unit for slot in slots if slot.unit},
        "missing": {slot.quantity.name: slot.missing for slot in slots if slot.missing},
        "named": sorted({*named, *map(sheet.header, roles.ignore)}),
        "roles": {role: typed for role, typed in asdict(roles).items() if role not in rare},
        "reading": asdict(reading),
    }
    options |= {name: entries for name, entries in rare.items() if entries}
    time = labels["time"][0] if "time" in labels else None
    if found:
        time, slots = found.slot.column, [*slots, found.slot]
        options["found_time"] = {"column": time, "date_order": found.date_order}
        reading = replace(reading, date_order=found.date_order)
    plan = Plan(sheet.place, origin, "sample", keys, slots, reading, options, flat=True, time=time)
    return plan, survey


def unit_of(
    sheet: Sheet, header: str, quantity: Quantity, reading: ReadOptions, *, evident: bool = False
) -> str | None:
    """With `evident`, a word in the header counts only if it is surely a unit."""
    told = told_unit(sheet, header, quantity.name, reading)
    return told or sheet.units.get(header) or header_unit(header, None if evident else quantity)


def told_unit(sheet: Sheet, header: str, name: str, reading: ReadOptions) -> str | None:
    options = (option.rpartition("=") for option in reversed([*reading.units]))
    return next(
        (u.strip() for column, _, u in options if _means(column, header, name, sheet)), None
    )


def markers_of(sheet: Sheet, header: str, name: str, reading: ReadOptions) -> tuple[str, ...]:
    options = (option.rpartition("=") for option in reading.missing)
    return tuple(
        marker.strip()
        for column, _, marker in options
        if not column or _means(column, header, name, sheet)
    )


def detail_of(
    sheet: Sheet, header: str, label: str, reading: ReadOptions, *, evident: bool = False
) -> Slot:
    slot = detail_slot(
        label, header, unit_of(sheet, header, DETAIL_QUANTITIES[label], reading, evident=evident)
    )
    # A marker for all columns, such as N or 0, may be what `void` or a grade really says.
    if slot.quantity.is_text:
        reading = replace(reading, missing=[m for m in reading.missing if m.rpartition("=")[0]])
    return replace(slot, missing=markers_of(sheet, header, label, reading))


def check_columns_named(sheet: Sheet, reading: ReadOptions, names: Collection[str]) -> None:
    for argument in ("units", "missing"):
        for option in getattr(reading, argument):
            column = option.rpartition("=")[0]
            if column and column not in names:
                sheet.header(column, argument)


def describe(plan: Plan, sheet: Sheet) -> pl.DataFrame:
    """Each column with its role, and the name and unit under which it is stored."""
    roles: dict[str, tuple[str, str | None, str | None]] = {
        header: (key, None, None) for key, headers in plan.keys.items() for header in headers
    }
    for slot in plan.slots:
        quantity, unit = slot.quantity, slot.quantity.unit
        if slot.conversion() != (1, 0):
            unit = f"{slot.unit} to {unit}"
        name = None if slot.is_detail else quantity.name
        roles[slot.column] = _role(slot, sheet), name, unit
    rows = [(header, *roles.get(header, ("ignored", None, None))) for header in sheet.headers]
    schema = dict.fromkeys(["column", "role", "stored_as", "unit"], pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")


def _role(slot: Slot, sheet: Sheet) -> str:
    quantity = slot.quantity
    if slot.kind != "parameter":
        return quantity.name if slot.is_detail else "property"
    if quantity.step == Step.COMPOSITION:
        return "composition"
    if holds_result(sheet, slot):
        return "test result, no input"
    return "text parameter" if quantity.is_text else "parameter"


def _means(typed: str, header: str, name: str, sheet: Sheet) -> bool:
    found = find_header(typed, sheet.headers)
    return found == header or (found is None and typed.strip() == name)


def _named(sheet: Sheet, roles: Roles) -> dict[str, tuple[str | None, Step]]:
    named: dict[str, tuple[str | None, Step]] = {}
    for argument, step in _NAMING.items():
        for option in getattr(roles, argument):
            name, column = name_and_column(option, sheet.headers)
            header = sheet.header(column, argument)
            if argument == "categories" and not name:
                name = named.get(header, (None,))[0]
            if named.setdefault(header, (name, step)) != (name, step):
                raise _two_roles(column)
    return named


def _two_roles(column: str) -> UsageError:
    cause, remedy = f"Column {column} has two roles.", "Name it in one option only."
    return UsageError(cause, remedy, code=Code.CONFLICTING_ARGUMENTS, column=column)


def _chosen_names(
    named: Mapping[str, tuple[str | None, Step]], headers: list[str]
) -> dict[str, tuple[str, Step]]:
    usual = stored_names(headers, ())
    chosen = {}
    for header, (name, step) in named.items():
        if name is None:
            name = usual[header][0] if usual[header][1] == step else header
        elif step == Step.LAB:
            name = property_name(name) or name
        is_element = element_of(name) == name and step != Step.LAB
        chosen[header] = name, Step.COMPOSITION if is_element else step
    return chosen


def _labels(sheet: Sheet, roles: Roles, taken: set[str]) -> dict[str, list[str]]:
    labels = {}
    for label in _LABELS:
        given = getattr(roles, label)
        if given and not isinstance(given, int | float):
            labels[label] = [
                sheet.header(c, label) for c in ([given] if isinstance(given, str) else given)
            ]
    free = [h for h in sheet.headers if h not in taken and not any(h in c for c in labels.values())]
    # A column called time is as likely to hold a duration, so its cells decide.
    for label in _LABELS[:-1]:
        if getattr(roles, label) in (None, (), []) and (header := label_header(label, free)):
            labels[label] = [header]
    if "billet" in labels and "heat" not in labels:
        if roles.billet:
            raise UsageError(
                "A billet belongs to a heat.",
                "Name the heat's column with `heat=`.",
                code=Code.INVALID_ARGUMENT,
                argument="heat",
                candidates=free,
            )
        del labels["billet"]
    return labels


def _is_free(slot: Slot) -> bool:
    """Whether its header gives a column no role."""
    quantity = slot.quantity
    return not slot.is_detail and quantity.step == Step.OTHER and quantity.name not in CATALOGUE


def _is_idle(survey: Survey, header: str) -> bool:
    """Whether a column without a header is empty, or only counts the rows."""
    sheet = survey.sheets[0]
    if not survey.tallies[0][header]["filled"]:
        return True
    if header != sheet.headers[0] or len(sheet.unnamed) == len(sheet.headers):
        return False
    first = sheet.chunks[0]().filter(pl.col("problem").is_null())["0"]
    counter = texts(first).cast(pl.Int64, strict=False)
    return not counter.null_count() and counter.is_unique().all()


def _slot(
    survey: Survey, header: str, role: tuple[str, Step], reading: ReadOptions, *, is_category: bool
) -> Slot:
    sheet, (name, step) = survey.sheets[0], role
    missing = markers_of(sheet, header, name, reading)
    if is_category:
        if name in CATALOGUE:
            raise UsageError(
                f"{name} is a built-in number.",
                f"Name the category with {Argument('categories', f'NAME={header}')}.",
                code=Code.COLUMN_CONFLICT,
                argument="categories",
                column=header,
            )
        return Slot(Quantity(storable(name), Step.OTHER, is_text=True), header, None, missing)
    try:
        unit = unit_of(sheet, header, new_quantity(name, step, None), reading)
    except UsageError as error:
        error.fields["column"] = header
        raise
    quantity = new_quantity(name, step, unit)
    is_open = step == Step.OTHER and name not in CATALOGUE and spelled(unit or "") not in CLOCKS
    if is_open and not survey.holds_numbers(header, missing):
        quantity = replace(quantity, is_text=True, unit=None)
        if header in sheet.times_of_day:
            sheet.notes.append(
                f"Column {header} is stored as text. If it holds durations, give it the unit"
                " h:mm or mm:ss with `units=`."
            )
        elif numbers := survey.tallies[0][header]["numbers"]:
            sheet.notes.append(
                f"Column {header} is stored as text, though {numbers:,} of its cells are numbers."
                " If the others mean that nothing was measured, name them with `missing=`."
            )
    in_file = not told_unit(sheet, header, name, reading)
    return Slot(quantity, header, unit, missing, unit_in_file=in_file)


def _check(sheet: Sheet, slots: list[Slot], reading: ReadOptions) -> None:
    columns: dict[str, str] = {}
    for slot in slots:
        name = slot.quantity.name
        if not slot.is_detail and columns.setdefault(name, slot.column) != slot.column:
            raise UsageError(
                f"Columns {columns[name]} and {slot.column} would both be stored as {name}.",
                "Give one another name, or leave it out with `ignore=`.",
                code=Code.COLUMN_CONFLICT,
                argument="ignore",
                candidates=[columns[name], slot.column],
                column=slot.column,
            )
    if not columns:
        raise PlatctlError(
            f"{sheet.place} has no column of values.",
            "Check the file and `ignore=`.",
            code=Code.COLUMN_CONFLICT,
            place=sheet.place,
        )
    check_columns_named(sheet, reading, [slot.quantity.name for slot in slots])
