"""Faults that show only in a whole column, and that stop a load."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from platctl.errors import Code, PlatctlError, UsageError
from platctl.ingest.notation.durations import WHICH_CLOCK
from platctl.ingest.parsing.cells import NOT_A_NUMBER, SHEET_STRIDE
from platctl.ingest.plans.plan import Plan, Slot
from platctl.mentions import Argument
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.names import is_chemistry
from platctl.plant.units import spelled

DISAGREES = "another row has the same key and a different value"
# One or two bad cells say nothing about a column, however short it is.
_FEWEST_FOR_A_VERDICT = 3


def refuse_mostly_rejected(
    plan: Plan,
    places: list[str],
    rejected: pl.DataFrame,
    stated: Counter[int],
    counts: Counter[str],
) -> None:
    for (index,), cells in rejected.sort("slot", "row").group_by("slot", maintain_order=True):
        whole = counts["rows_read"] if index is None else stated[index]
        if 2 * cells.height <= whole or cells.height < min(_FEWEST_FOR_A_VERDICT, max(2, whole)):
            continue
        usual = cells["problem"].mode().sort()[0]
        row, _, raw, problem = cells.filter(problem=usual).row(0)
        file, line = places[row // SHEET_STRIDE], row % SHEET_STRIDE
        place, slot = f"{file} row {line}", None if index is None else plan.slots[index]
        if slot is None:
            cause = f"{problem}. So it is with {cells.height:,} of {whole:,} rows, and"
            remedy = "Check the key columns, the delimiter and the quoting."
        elif problem == WHICH_CLOCK:
            raise which_clock(place, slot, raw)
        else:
            share = f"{cells.height:,} of {whole:,} cells"
            cause = f"{slot.column} is {raw[:40]}; {problem}. That column has {share} rejected, so"
            remedy = _remedy(plan, slot, problem)
        raise PlatctlError(
            f"{place}: {cause} nothing was loaded.",
            remedy,
            code=Code.BAD_VALUES,
            place=file,
            row=line,
            column=slot and slot.column,
            word=raw if problem == NOT_A_NUMBER else None,
        )


def which_clock(place: str, slot: Slot, cell: str) -> UsageError:
    cause = f"{place}: {slot.column} is {cell}; {WHICH_CLOCK}."
    return _which_unit(cause, slot, {"h:mm": "", "mm:ss": ""})


def _which_unit(cause: str, slot: Slot, meanings: dict[str, str]) -> UsageError:
    ways = (f"{slot.in_unit(unit)}{meaning}" for unit, meaning in meanings.items())
    return slot.which_unit(cause, f"Give {' or '.join(ways)} (in a mapping, unit).", meanings)


def percent_tally(cells: pl.DataFrame) -> pl.DataFrame:
    """The typical size of each slot's cells with a percent sign, and of those without."""
    # One key groups in half the time of two.
    key = pl.col("key")
    sizes = cells.select(key=2 * pl.col("slot") + pl.col("percent"), size=pl.col("value").abs())
    medians = sizes.filter(pl.col("size") != 0).group_by(key).median()
    return medians.select(slot=key // 2, percent=key % 2 == 1, size="size")


def settle_percent(plan: Plan, tallies: Sequence[pl.DataFrame]) -> list[Slot]:
    """Refuse 0.22 where it may mean 22%. A column with the sign throughout gets it as its unit."""
    slots = list(plan.slots)
    if not tallies:
        return slots
    rows = pl.concat(tallies).group_by("slot", "percent").agg(pl.col("size").median()).rows()
    sizes = {(index, signed): size for index, signed, size in rows}
    for index, slot in enumerate(slots):
        signed, bare = sizes.get((index, True)), sizes.get((index, False))
        if signed is None and bare is not None and bare < 1 and may_be_fraction(slot):
            raise _which_unit(
                f"{plan.name}: {slot.column} looks like a fraction, being typically {bare:.3g}.",
                slot,
                {
                    "fraction": f" if that means {100 * bare:.3g}%,",
                    "%": f" if it means {bare:.3g}%",
                },
            )
        if signed is None or (slot.unit and not slot.unit_in_file):
            continue
        if bare is not None and (slot.quantity.unit is None or signed > 10 * bare):
            raise _which_unit(
                f"{plan.name}: column {slot.column} holds numbers with a percent sign beside"
                " numbers without.",
                slot,
                {"fraction": " if 0.22 means 22%,", "%": " if it means 0.22%"},
            )
        slots[index] = replace(
            slot, quantity=replace(slot.quantity, unit=slot.quantity.unit or "%")
        )
    return slots


def may_be_fraction(slot: Slot) -> bool:
    """Whether the quantity is a percentage that is seldom below one, and nobody vouches for it.

    A spreadsheet's 22% is exported as 0.22 under the same header, so for an elongation or a
    reduction of area, a % in the file proves nothing.
    """
    quantity = slot.quantity
    if slot.unit:
        is_result = slot.kind == "property" and quantity.name in CATALOGUE
        return is_result and slot.unit_in_file and spelled(slot.unit) == "%"
    return quantity.unit == "%" and not is_chemistry(quantity.name, quantity.step)


def _remedy(plan: Plan, slot: Slot, problem: str) -> str:
    name = slot.quantity.name
    if problem == DISAGREES:
        return "Add `reduce` or `where` to the source, or give it a key of more columns."
    if problem == NOT_A_NUMBER and plan.flat:
        return "Name a marker with `missing=`, check `decimal=`, or leave it out with `ignore=`."
    if problem == NOT_A_NUMBER:
        return "Name a marker in `missing`, check `decimal`, or say `text = true`."
    if not problem.startswith(f"{name} must lie"):
        return "Is it the right column?"
    if plan.flat:
        return (
            f"Is the unit right? Give {slot.in_unit('UNIT')}, or `missing=` for a marker;"
            f" if it is not {name}, give {Argument('parameters', f'NAME={slot.column}')}."
        )
    return "Is the unit right? Give the column a `unit`, or name a marker in `missing`."
