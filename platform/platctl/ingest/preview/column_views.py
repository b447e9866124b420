"""Each column as the loader sees it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from platctl.errors import Code, UsageError
from platctl.ingest.notation.headers import header_unit, label_header, stored_names
from platctl.ingest.plans.column_glance import holds_result
from platctl.ingest.plans.date_columns import event_dates
from platctl.ingest.plans.plan import Plan, Slot
from platctl.ingest.preview.choices import LABELS, NAMING, TableChoices
from platctl.ingest.sheet import Sheet
from platctl.ingest.writing.define_quantities import Seen
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.quantities import Step
from platctl.plant.results import result_name

_ROLE_OF_STEP = {Step.LAB: "property", Step.COMPOSITION: "composition"}


@dataclass(frozen=True)
class ColumnView:
    """`unit` is that of the cells if anything states it, and `stored_in` the store's.

    `result` is set for a parameter that is named like a lab result, and so is never an input. It
    is the name that would suit it as a property. `also` are the column's further roles.
    """

    header: str
    examples: tuple[str, ...] = ()
    role: str = "ignored"
    name: str | None = None
    unit: str | None = None
    stored_in: str | None = None
    step: str | None = None
    is_text: bool = False
    result: str | None = None
    also: tuple[str, ...] = ()


def planned_views(sheet: Sheet, seen: Seen, plan: Plan) -> list[ColumnView]:
    views = {header: ColumnView(header) for header in sheet.headers}
    labels = [(header, key) for key, headers in plan.keys.items() for header in headers]
    taken = {slot.quantity.name for slot in plan.slots}
    for slot, given in zip(plan.slots, seen.given.slots, strict=True):
        name, header = slot.quantity.name, slot.column
        if slot.constant is not None:
            continue
        if slot.is_detail:
            labels.append((header, name))
            if name == "dimension":
                views[header] = replace(views[header], unit=slot.unit, stored_in="mm")
            continue
        role = _ROLE_OF_STEP.get(given.quantity.step, "parameter")
        stored = seen.quantities.get((slot.kind, name)) if name in CATALOGUE else None
        result = _as_result(sheet, slot, taken) if role == "parameter" else None
        taken.add(result or name)
        views[header] = replace(
            views[header],
            role="category" if header in plan.options.get("categories", ()) else role,
            name=name,
            unit=slot.unit,
            stored_in=slot.quantity.unit,
            step=str(plan.options.get("steps", {}).get(name, (stored or slot.quantity).step)),
            is_text=slot.quantity.is_text,
            result=result,
        )
    for header, label in labels:
        view = views[header]
        is_first = view.role == "ignored"
        views[header] = replace(view, role=label) if is_first else replace(view, also=(label,))
    return list(views.values())


def guessed_views(sheet: Sheet, choices: TableChoices, known: Collection[str]) -> list[ColumnView]:
    """Where the choices give no plan: by the headers, with what was chosen in their place."""
    views = {header: ColumnView(header) for header in sheet.headers}
    chosen = {choices.of(header).role for header in sheet.headers}
    for header, (name, step) in stored_names(sheet.headers, known).items():
        role, unit = _ROLE_OF_STEP.get(step, "parameter"), sheet.units.get(header)
        unit = unit or header_unit(header)
        views[header] = replace(views[header], role=role, name=name, unit=unit, step=str(step))
    free = [header for header in sheet.headers if not choices.of(header).role]
    for label in LABELS:
        if label == "time":
            found = next((d.header for d in event_dates(sheet, free, None) if not d.doubt), None)
        else:
            found = label_header(label, free)
        if found and label not in chosen:
            views[found] = ColumnView(found, role=label)
    return list(views.values())


def as_chosen(view: ColumnView, choices: TableChoices) -> ColumnView:
    """While a problem stands, nothing that the user said gives way to the loader's own view."""
    choice = choices.of(view.header)
    role = choice.role or view.role
    name = (choice.name or view.name or view.header) if role in NAMING else None
    unit, step = choice.unit or view.unit, choice.step or view.step
    return replace(view, role=role, name=name, unit=unit, step=step)


def refuse_other_role(view: ColumnView, choices: TableChoices) -> None:
    """A header must not overrule the user. But whoever renames a column to C means carbon."""
    choice = choices.of(view.header)
    is_renamed = choice.name not in (None, view.header)
    if choice.role not in NAMING or choice.role == view.role or is_renamed:
        return
    kind = "an element" if view.role == "composition" else "a built-in parameter"
    raise UsageError(
        f"{view.name} is the name of {kind}.",
        f"If column {view.header} is something else, give it another name.",
        code=Code.COLUMN_CONFLICT,
        argument=NAMING[choice.role],
        column=view.header,
    )


def _as_result(sheet: Sheet, slot: Slot, taken: Collection[str]) -> str | None:
    named = result_name(slot.quantity.name, slot.quantity.unit)
    if not named or slot.quantity.is_text or not holds_result(sheet, slot):
        return None
    is_free = named.kind in CATALOGUE and named.kind not in taken
    return named.kind if is_free else slot.quantity.name
