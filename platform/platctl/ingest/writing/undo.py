"""Reversing a load, as a new load."""

import logging
from collections import Counter
from collections.abc import Iterable
from typing import NoReturn

from platctl.errors import Code, PlatctlError, listing
from platctl.ingest.writing.define_quantities import steps_given
from platctl.plant.quantities import Quantity
from platctl.progress import Progress
from platctl.store.connection import Connection, Store
from platctl.store.loads import history, source_lists, tallies
from platctl.store.loads.history import PastLoad, numbered
from platctl.store.plant import owners
from platctl.store.plant.quantities import define, has_values, set_steps, stored_quantities
from platctl.store.plant.values import KEY, SHELVES, Shelf

_log = logging.getLogger(__name__)


def undo(store: Store, undone: int, progress: Progress) -> int:
    """Returns the id of the load that records the undo."""
    with store.writing(progress) as connection:
        earlier = history.past_loads(connection)
        target = undoable(connection, earlier, undone)
        standing = {past.id for past in history.standing(earlier)}
        since = [past for past in history.standing(earlier) if past.id > undone]
        load_id = history.open_load(
            connection,
            source=f"undo of load {undone}",
            options={},
            simulated=target.simulated,
            undoes=undone,
        )
        if not owners.revive(connection, undone):
            _refuse(undone, (past.id for past in since))
        _refuse_other_units(connection, undone, since)
        counts: Counter[str] = Counter()
        for done, shelf in enumerate(SHELVES):
            progress(f"Undoing load {undone}", done, len(SHELVES))
            removed = shelf.take_back_load(connection, undone, load_id)
            restored = _restore(connection, shelf, undone, standing)
            if shelf.kind != "detail":
                counts.update(
                    values_read=restored, values_corrected=restored, values_removed=removed
                )
        _restore_definitions(connection, target, standing, since)
        if names := dict(target.options.get("former_names", ())):
            if since:  # those know the heats by the names that this load gave them
                _refuse(undone, (past.id for past in since))
            owners.rename_heats(connection, names)
        source_lists.undo_lists(connection, undone, target.origin)
        tallies.forget_all(connection)
        owners.retire_empty(connection, load_id)
        note = (
            f"Took out the {counts['values_removed']:,} values of load {undone} ({target.source})"
            f" and put back the {counts['values_corrected']:,} that it had replaced. The next"
            " load reads every source in full."
        )
        history.close_load(connection, load_id, notes=[note], **counts)
    _log.info("Load %d undid load %d", load_id, undone)
    return load_id


def undoable(connection: Connection, earlier: list[PastLoad], undone: int) -> PastLoad:
    """The load, unless something stands against its undo that shows without trying it."""
    target = numbered(earlier, undone)
    if target.undoes is not None:
        raise _cannot(f"Load {undone} is itself an undo.", "Ingest the source again instead.")
    if undo := next((past for past in earlier if past.undoes == undone), None):
        cause = f"Load {undone} was already undone, by load {undo.id}."
        raise _cannot(cause, "Ingest its source to have the values back.")
    standing = {past.id for past in history.standing(earlier)}
    if later := history.loads_that_replaced(connection, undone) & standing:
        _refuse(undone, later)
    return target


def _restore(connection: Connection, shelf: Shelf, undone: int, standing: set[int]) -> int:
    old = shelf.replaced_by(connection, undone)
    taken = shelf.read(connection, old["owner_id"]).join(old, on=KEY, how="semi")
    if taken.height:
        _refuse(undone, set(taken["load_id"]))
    if retiring := owners.retired_by(connection, shelf.level, old["owner_id"]):
        _refuse(undone, retiring & standing or retiring)
    shelf.add(connection, old.sort(KEY), None)
    return old.height


def _restore_definitions(
    connection: Connection, target: PastLoad, standing: set[int], since: list[PastLoad]
) -> None:
    """Give back the units, types and steps that the load changed.

    Later values may rely on the new unit or type, and a step that was named `since` stays.
    """
    earlier = [number for number in standing if number < target.id]
    redefined = [Quantity(**fields) for fields in target.options.get("redefined", ())]
    for quantity in redefined:
        if has_values(connection, quantity, beyond=earlier):
            _refuse(target.id, (past.id for past in since))
        define(connection, quantity)
    former, later = target.options.get("former_steps", {}), steps_given(since)
    touched = {*former, *(quantity.name for quantity in redefined)}
    set_steps(connection, former | {name: later[name] for name in touched & later.keys()})


def _refuse_other_units(connection: Connection, undone: int, since: list[PastLoad]) -> None:
    """A value must not come back under a unit that a later load gave its quantity."""
    units = {name: quantity.unit for (_, name), quantity in stored_quantities(connection).items()}
    for later in since:
        displaced = later.options.get("redefined", ())
        changed = [old["name"] for old in displaced if old["unit"] != units[old["name"]]]
        if changed and history.replaced_any(connection, undone, changed):
            _refuse(undone, {later.id})


def _refuse(undone: int, later: Iterable[int]) -> NoReturn:
    first = sorted(later, reverse=True)
    raise _cannot(
        f"Load {undone} cannot be undone: later loads touched the same values.",
        f"Undo those first, newest first: {listing(first)}. Or mend the source and ingest it.",
        first,
    )


def _cannot(cause: str, remedy: str, first: Iterable[int] = ()) -> PlatctlError:
    return PlatctlError(cause, remedy, code=Code.CANNOT_UNDO, argument="load_id", candidates=first)
