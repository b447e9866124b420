"""The table that is asked about, read as the files behind its models were."""

from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, TypeVar

import polars as pl

from platctl.decisions.adviser import Adviser
from platctl.decisions.prediction.what_if import input_quantities
from platctl.decisions.requests import PredictRequest
from platctl.decisions.stored_heats import inputs_at
from platctl.errors import PlatctlError
from platctl.ingest.options import ReadOptions
from platctl.ingest.parsing.given_rows import NumberedRows, read_labels, read_rows
from platctl.ingest.parsing.model_inputs import Inputs, inputs_in, loaded_roles, read_sheet
from platctl.ingest.parsing.row_keys import RowKeys, Wanted
from platctl.ingest.sheet import Sheet
from platctl.ingest.spool import Spool
from platctl.plant.quantities import Quantity
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection, Store
from platctl.store.memory import Memory
from platctl.store.models.datasets import load_ids_of
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.plant.lookups import has_conditions
from platctl.store.state import read_state

_Value = TypeVar("_Value")
_WORKED_OUT = Memory[Any](256)


class AskedTable:
    """A file, a frame or a program's rows. Methods take rows by their positions, from 0."""

    def __init__(
        self,
        store: Store,
        connection: Connection,
        request: PredictRequest,
        spool: Spool,
        progress: Progress,
    ) -> None:
        self._store, self._connection, self._spool = store, connection, spool
        self._request, self._progress = request, progress
        self._state = read_state(connection)

    def remembered(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Until the store changes. A program asks the same way again and again."""
        value: _Value = _WORKED_OUT.get(self._connection, (self._state, key), compute)
        return value

    def store_has_conditions(self) -> bool:
        return self.remembered("conditions", lambda: has_conditions(self._connection))

    def labels(self, records: list[ModelRecord]) -> Inputs:
        """The keys and times."""

        def wanted() -> Wanted:
            return self._wanted(records)

        if self._request.rows is None:
            return self._read(wanted(), timed=True)
        rows = self._rows(range(len(self._request.rows)))
        return read_labels(rows, self._keys(rows, ("labels", *(r.id for r in records)), wanted))

    def inputs(
        self,
        adviser: Adviser,
        changed: Collection[str],
        at: list[int],
        optional: Sequence[str] = (),
    ) -> Inputs:
        """The table may lack the `optional` inputs."""

        def wanted() -> Wanted:
            quantities = input_quantities(self._connection, adviser.model)
            known, beside = read_parameters(self._connection), adviser.checked_beside_inputs()
            needed = [q for q in quantities if q.name not in {*changed, *optional}]
            welcome = [q for q in known.values() if q.name in beside]
            welcome += [q for q in quantities if q.name in optional]
            return self._wanted([adviser.model.record], needed, welcome)

        return self._values(
            ("inputs", adviser.model.record.id, (*changed,), (*optional,)), wanted, at
        )

    def absent(self, record: ModelRecord, at: list[int]) -> list[str] | None:
        """The inputs that a program's rows have no key for. None if one may be misspelled."""
        keys = _keys_of(self._rows(at))

        def match() -> list[str] | None:
            model = StoredModel.load(self._connection, record)
            quantities = input_quantities(self._connection, model)
            found = RowKeys.of(keys, self._wanted([record], (), quantities), at[0] + 1)
            given = {slot.quantity.name for slot in found.slots}
            absent = [q.name for q in quantities if q.name not in given]
            unread = [header.casefold() for header in found.unread]
            is_doubtful = any(get_close_matches(name.casefold(), unread) for name in absent)
            return None if is_doubtful else absent

        return self.remembered(("absent", record.id, keys, self._request.reading), match)

    def results(self, adviser: Adviser, at: list[int]) -> pl.DataFrame:
        """Those that the table may hold too. They only tell its tests from the stored ones."""

        def wanted() -> Wanted:
            stored = read_properties(self._connection).values()
            welcome = [q for q in stored if q.name in adviser.properties]
            return self._wanted([adviser.model.record], (), welcome)

        with suppress(PlatctlError):  # no prediction needs them
            return self._values(("results", adviser.model.record.id), wanted, at).values
        if self._request.rows is not None:  # a faulty result must not take the others with it
            with suppress(PlatctlError):
                return inputs_at(self._read(wanted()).values, at)
        return pl.DataFrame()

    def _wanted(
        self,
        records: list[ModelRecord],
        needed: Sequence[Quantity] = (),
        welcome: Sequence[Quantity] = (),
    ) -> Wanted:
        connection, datasets = self._connection, {record.dataset_id for record in records}
        roles = self.remembered(
            ("roles", *sorted(datasets)),
            lambda: loaded_roles(self._store, load_ids_of(connection, datasets)),
        )
        known = (*read_parameters(connection).values(), *read_properties(connection).values())
        reading = self._request.reading or ReadOptions()
        return Wanted(needed, welcome, [q.name for q in known], roles, reading)

    def _values(self, purpose: Hashable, wanted: Callable[[], Wanted], at: list[int]) -> Inputs:
        if self._request.rows is None:
            inputs = self._read(wanted())
            return replace(inputs, values=inputs_at(inputs.values, at))
        rows = self._rows(at)
        return read_rows(rows, self._keys(rows, purpose, wanted))

    @cached_property
    def _sheet(self) -> Sheet:
        frame = self._request.frame or PredictRequest(frame=self._request.rows).frame
        reading = self._request.reading or ReadOptions()
        return read_sheet(frame, reading, self._spool, self._progress)

    def _read(self, wanted: Wanted, timed: bool = False) -> Inputs:
        optional = {*wanted.known} - {q.name for q in wanted.needed}
        quantities = [*wanted.needed, *wanted.welcome]
        return inputs_in(
            self._sheet, quantities, wanted.reading, wanted.roles, optional, self._progress, timed
        )

    def _rows(self, at: Sequence[int]) -> NumberedRows:
        return {position + 1: (self._request.rows or [])[position] for position in at}

    def _keys(self, rows: NumberedRows, purpose: Hashable, wanted: Callable[[], Wanted]) -> RowKeys:
        request, keys = self._request, _keys_of(rows)

        def match() -> RowKeys:
            found = _in_own_units(wanted(), keys) if request.own_units else wanted()
            return RowKeys.of(keys, found, next(iter(rows)))

        return self.remembered((purpose, keys, request.reading, request.own_units), match)


def _keys_of(rows: NumberedRows) -> tuple[str, ...]:
    return tuple({key: None for row in rows.values() for key in row})


def _in_own_units(wanted: Wanted, keys: Collection[str]) -> Wanted:
    units = {"dimension": "mm"} | {q.name: q.unit for q in (*wanted.needed, *wanted.welcome)}
    own = [f"{name}={unit}" for name, unit in units.items() if unit and name in keys]
    return replace(wanted, reading=replace(wanted.reading, units=[*own, *wanted.reading.units]))
