"""The process step that a user gives to columns of a flat table."""

import re
from collections.abc import Mapping, Sequence

from platctl.errors import Code, UsageError, listing
from platctl.ingest.plans.column_glance import holds_result
from platctl.ingest.plans.plan import Slot
from platctl.ingest.sheet import Sheet, find_header, tidy_header
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.names import is_chemistry
from platctl.plant.quantities import Step


def steps_of(sheet: Sheet, slots: Sequence[Slot], given: Mapping[str, str]) -> dict[str, str]:
    """By parameter. A column's own entry comes before a pattern, and a long one before a short."""
    parameters = {slot.column: slot for slot in slots if slot.kind == "parameter"}
    stored_as = {slot.quantity.name: header for header, slot in parameters.items()}
    by_pattern, by_name = dict[str, str](), dict[str, str]()
    for typed in sorted(given, key=len):
        header = find_header(typed, sheet.headers) or stored_as.get(typed.strip())
        if header or "*" not in typed:
            header = header or sheet.header(typed, "steps")
            _check(header, parameters, given[typed])
            by_name[header] = given[typed]
        else:
            by_pattern |= dict.fromkeys(_matches(typed, parameters), given[typed])
    # A wide pattern must not make a test result pass for a setting, or misplace a known one.
    spared = [h for h in by_pattern if h not in by_name and _is_placed(sheet, parameters[h])]
    if differing := [h for h in spared if parameters[h].quantity.step != by_pattern[h]]:
        sheet.notes.append(
            "A pattern gives no step to chemistry, test results and built-in parameters:"
            f" {listing(differing)}."
        )
    steps = {header: step for header, step in by_pattern.items() if header not in spared} | by_name
    return {parameters[header].quantity.name: step for header, step in steps.items()}


def _matches(typed: str, parameters: Mapping[str, Slot]) -> list[str]:
    # Headers hold brackets and question marks, so only the star is special.
    pattern = ".*".join(map(re.escape, re.split(r"\*+", tidy_header(typed))))
    if found := [header for header in parameters if re.fullmatch(pattern, header, re.I)]:
        return found
    raise UsageError(
        f"No column of a parameter matches {typed}.",
        f"Match some of {listing(parameters)}." if parameters else "Give no steps.",
        code=Code.UNKNOWN_NAME,
        argument="steps",
        candidates=parameters,
    )


def _is_placed(sheet: Sheet, slot: Slot) -> bool:
    name = slot.quantity.name
    return name in CATALOGUE or is_chemistry(name, slot.quantity.step) or holds_result(sheet, slot)


def _check(header: str, parameters: Mapping[str, Slot], step: str) -> None:
    if header not in parameters:
        cause, remedy = "is not loaded as a parameter", "Give it no step."
    elif parameters[header].quantity.step == Step.COMPOSITION != step:
        cause = "is part of the chemistry"
        remedy = "If it is something else, load it as a parameter under another name."
    else:
        return
    raise UsageError(
        f"Column {header} {cause}, so it cannot have the step {step}.",
        remedy,
        code=Code.COLUMN_CONFLICT,
        argument="steps",
        candidates=parameters,
        column=header,
    )
