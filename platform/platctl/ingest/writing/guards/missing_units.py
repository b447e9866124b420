"""No stored value gets a unit that nobody gave it."""

from collections.abc import Sequence

from platctl.errors import Code, UsageError
from platctl.ingest.notation.headers import header_unit
from platctl.ingest.plans.plan import Plan
from platctl.ingest.writing.differences import Writer
from platctl.mentions import Argument
from platctl.plant.quantities import Quantity
from platctl.store.plant.quantities import count_values


def refuse_relabelling(writer: Writer, displaced: Sequence[Quantity]) -> None:
    """A quantity may get another unit only if this load has read every value that it has."""
    plan, stated = writer.plan, writer.mode.stored_units
    before = {old.name: old.unit for old in displaced if old.name not in stated}
    for index, slot in enumerate(plan.slots):
        name, unit = slot.quantity.name, slot.quantity.unit
        # A name such as `Soak (hrs)` states the unit of all its values.
        if slot.is_detail or unit in (None, before.get(name, unit), header_unit(name)):
            continue
        read = writer.written[index] + writer.unchanged[index]
        if (unread := count_values(writer.connection, slot.quantity) - read) <= 0:
            continue
        stored, remedy = f"is in {before[name]}", "Store the column under another name"
        if before[name] is None:
            stored = "has no unit"
            remedy = (
                "Say which unit those are in: load once with"
                f" {Argument('stored_units', f'{name}={unit}')}, or with their true unit"
            )
        raise UsageError(
            f"{plan.name} gives {name} in {unit}, but the stored {name} {stored}, and {unread:,} of"
            " its values are not in this load.",
            f"{remedy}.",
            code=Code.COLUMN_CONFLICT,
            argument=None if before[name] else "stored_units",
            column=slot.column,
        )


def refuse_borrowing(writer: Writer, given: Plan) -> None:
    """Nor may new values take the stored unit. `given` is the plan before it met the store."""
    plan = writer.plan
    for index, (slot, bare) in enumerate(zip(plan.slots, given.slots, strict=True)):
        name, unit = slot.quantity.name, slot.quantity.unit
        borrowed = unit and not (bare.unit or bare.quantity.unit or index in writer.staged.signed)
        if borrowed and writer.written[index]:
            how = f"Give {slot.in_unit(unit)}" if plan.flat else f'Add unit = "{unit}" to it'
            cause = f"{plan.name}: {slot.column} has no unit, and the stored {name} is in {unit}."
            raise slot.which_unit(cause, f"{how}, or give its true unit.", [unit])
