"""What the keys of a program's rows mean. They are matched as a file's headers are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from platctl.errors import Code, PlatctlError, UsageError, listing, suggestion
from platctl.ingest import limits
from platctl.ingest.notation.headers import stored_names
from platctl.ingest.options import ReadOptions
from platctl.ingest.parsing.input_columns import (
    LoadedRoles,
    dimension_slot,
    input_slots,
    key_columns,
    time_column,
)
from platctl.ingest.plans.column_roles import check_columns_named
from platctl.ingest.plans.plan import Slot
from platctl.ingest.sheet import Sheet, new_sheet
from platctl.plant.quantities import Quantity

PLACE = "the rows"
# Each changes the answer, and a row may leave it out. So a misspelled one would go unnoticed.
_DECIDING = ("heat", "grade", "dimension", "condition", "time")
_ALIKE = 0.75


@dataclass(frozen=True)
class Wanted:
    """What to read from a table, and how. It may lack the `welcome` quantities."""

    needed: Sequence[Quantity]
    welcome: Sequence[Quantity]
    known: Sequence[str]  # the names of all that the store has
    roles: LoadedRoles
    reading: ReadOptions


@dataclass(frozen=True)
class RowKeys:
    wanted: Wanted
    sheet: Sheet  # without cells
    typed: dict[str, str]  # each header's key, as the rows spell it
    labels: dict[str, list[str]]  # the headers of heat, billet, sample, grade and condition
    slots: list[Slot]  # the dimension's is the last
    time: str | None
    unread: list[str]  # headers that nothing in the store explains
    misspelled: dict[str, tuple[str, str | None]]  # of those: what it resembles, and its header

    @staticmethod
    def of(keys: Sequence[str], wanted: Wanted, first_row: int) -> "RowKeys":
        sheet, roles = _sheet_of(keys), wanted.roles
        check_columns_named(sheet, wanted.reading, ["dimension", *wanted.known])
        labels = key_columns(sheet, roles)
        try:
            slots = _slots(sheet, wanted, labels.get("dimension", []))
        except PlatctlError as error:
            if not (absent := error.fields.get("absent")):
                raise
            spare = [str(header) for header in error.candidates if header not in wanted.known]
            raise lacking(first_row, absent, spare) from None
        time = time_column(sheet, roles, slots)
        deciding = {label: headers[0] for label, headers in labels.items()} | {"time": time}
        read = {time, *(s.column for s in slots), *(h for each in labels.values() for h in each)}
        others = {*wanted.known} - {slot.quantity.name for slot in slots}
        unread = [
            header
            for header, (name, _) in stored_names(sheet.headers, wanted.known).items()
            if header not in read and name not in others and header not in roles.columns.values()
        ]
        misspelled = {
            header: (label, deciding.get(label))
            for header in unread
            for label in _DECIDING
            if any(_resembles(header, name) for name in (label, *roles.keys.get(label, ())))
        }
        labels.pop("dimension", None)
        typed = dict(zip(sheet.headers, keys, strict=True))
        return RowKeys(wanted, sheet, typed, labels, slots, time, unread, misspelled)

    def blank_sheet(self) -> Sheet:
        return new_sheet(PLACE, self.sheet.headers)

    def given(self, sheet: Sheet) -> "RowKeys":
        """With the units that a sheet's own cells show, as durations like 1:30 do."""
        sizes = [slot.column for slot in self.slots if slot.is_detail]
        return replace(self, sheet=sheet, slots=_slots(sheet, self.wanted, sizes))

    @property
    def notes(self) -> list[str]:
        names = listing(self.unread, 20)
        ignored = f"These keys are not read, since the model takes no such input: {names}."
        return [*self.sheet.notes, *[ignored] * bool(self.unread)]


def refusal(
    row: int, key: str, cause: str, remedy: str, code: Code = Code.BAD_VALUES
) -> UsageError:
    return UsageError(f"Row {row}: {cause}.", remedy, code=code, argument="rows", row=row, key=key)


def lacking(row: int, absent: Sequence[str], spare: Sequence[str]) -> UsageError:
    nearest = suggestion(absent[0], spare)
    remedy = "Give every input in every row, with null for one that is not known."
    if nearest.endswith("?"):
        remedy += f" Is {nearest.removeprefix('Did you mean ')[:-1]} meant to be {absent[0]}?"
    cause = f"there is no key for {listing(absent, 40)}, which the model needs"
    return refusal(row, absent[0], cause, remedy, Code.COLUMN_CONFLICT)


def _sheet_of(keys: Sequence[str]) -> Sheet:
    limits.check_columns(PLACE, len(keys))
    # Half a character cannot be printed, also not in a message.
    sheet = new_sheet(PLACE, [key.encode(errors="replace").decode() for key in keys])
    for original in sheet.twins.values():
        cause = f"The key {original} is written in two ways, which differ in spaces or accents."
        raise UsageError(cause, "Keep one.", code=Code.COLUMN_CONFLICT, argument="rows")
    return sheet


def _slots(sheet: Sheet, wanted: Wanted, sizes: list[str]) -> list[Slot]:
    quantities, optional = [*wanted.needed, *wanted.welcome], [q.name for q in wanted.welcome]
    slots = input_slots(sheet, quantities, wanted.reading, wanted.roles, optional)
    return slots + [dimension_slot(sheet, size, wanted.reading, wanted.roles) for size in sizes]


def _resembles(header: str, name: str) -> bool:
    likeness = SequenceMatcher(None, header.casefold(), name.casefold())
    return abs(len(header) - len(name)) <= 1 and likeness.ratio() >= _ALIKE
