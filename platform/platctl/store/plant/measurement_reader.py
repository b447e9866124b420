"""Many measurements at once, as arrays.

A driver's time goes into making a Python object of each cell, with the interpreter locked. So the
database packs the values of many owners, each with one key for its parameter and its load.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection, func, select

from platctl.numerics.arrays import Floats, Integers
from platctl.store.plant import whole_numbers
from platctl.store.tables.plant import load, measurement, parameter
from platctl.store.twins import twin_of

LEVELS = ("heat", "billet", "sample")
_WORDS = pl.Schema({"position": pl.Int64(), "text_value": pl.String(), "qualifier": pl.String()})
_HAS_WORDS = "FILTER (WHERE text_value IS NOT NULL OR qualifier IS NOT NULL)"
_EXTENT = select(
    *(select(func.max(table.c.id)).scalar_subquery() for table in (parameter, load)),
    *(
        select(func.min(measurement.c.owner_id)).filter_by(level=level).scalar_subquery()
        for level in LEVELS
    ),
)
# Keys, their numbers, and the key, text and qualifier of each that has either.
_Packed = tuple[Integers, Floats, list[list[Any]]]


@dataclass(frozen=True)
class Measurements:
    """In the order of their owners. A text's `value` is NaN, and `words` has the `position`,
    `text_value` and `qualifier` of each text and bound."""

    owner_id: Integers
    parameter_id: Integers
    load_id: Integers
    value: Floats
    words: pl.DataFrame


_NONE = Measurements(*np.zeros((3, 0), np.int64), np.zeros(0), _WORDS.to_frame())


class MeasurementReader:
    """For one transaction. Threads take turns on its connections."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._pack = self._from_file if connection.dialect.name == "sqlite" else self._from_server
        parameters, loads, *firsts = connection.execute(_EXTENT).one()
        self._parameters, self._loads = (parameters or 0) + 1, (loads or 0) + 1
        self.levels = [name for name, id in zip(LEVELS, firsts, strict=True) if id is not None]
        self._free: SimpleQueue[Any] = SimpleQueue()
        self._free.put(connection.connection.driver_connection)

    @contextmanager
    def for_two_threads(self) -> Iterator[None]:
        """In this block two may read at once, if the snapshot can be had a second time."""
        first, self._free = self._free, SimpleQueue()
        try:
            with twin_of(self._connection) as twin:
                for driver in filter(None, (self._connection.connection.driver_connection, twin)):
                    self._free.put(driver)
                yield
        finally:
            self._free = first

    def read(self, level: str, owners: Sequence[int]) -> Measurements:
        if level not in self.levels or not owners:
            return _NONE
        keys, values, words = self._pack(level, ",".join(map(str, sorted(set(owners)))))
        if (keys[1:] < keys[:-1]).any():
            order = np.argsort(keys)
            keys, values = keys[order], values[order]
        cells = keys // self._loads
        owner_ids = cells // self._parameters
        worded = _NONE.words
        if words:
            their_keys, *texts = zip(*words, strict=True)
            worded = pl.DataFrame([np.searchsorted(keys, their_keys), *texts], _WORDS, orient="col")
        parameter_ids, load_ids = cells - owner_ids * self._parameters, keys - cells * self._loads
        return Measurements(owner_ids, parameter_ids, load_ids, values, worded)

    @contextmanager
    def _turn(self) -> Iterator[Any]:
        driver = self._free.get()
        try:
            yield driver
        finally:
            self._free.put(driver)

    def _from_file(self, level: str, owners: str) -> _Packed:
        key = f"(owner_id * {self._parameters} + parameter_id) * {self._loads} + load_id"
        rows = f"FROM measurement WHERE level = '{level}' AND owner_id IN"
        query = f"""SELECT group_concat({key}), group_concat({whole_numbers.CODE}),
            json_group_array(json_array({key}, text_value, qualifier)) {_HAS_WORDS}
            {rows} ({owners})"""
        with self._turn() as driver:
            [(*lists, words)] = driver.execute(query, whole_numbers.POWERS).fetchall()
        keys, codes = (np.fromstring(each or "", np.int64, sep=",") for each in lists)
        values, is_beyond = whole_numbers.decoded(codes)
        if is_beyond.any():
            again = np.unique(keys[is_beyond] // (self._parameters * self._loads))
            query = f"""SELECT {key}, value {rows} ({",".join(map(str, again.tolist()))})
                AND {whole_numbers.IS_BEYOND}"""
            with self._turn() as driver:
                exact = dict(driver.execute(query, whole_numbers.POWERS))
            values[is_beyond] = [exact[each] for each in keys[is_beyond].tolist()]
        return keys, values, json.loads(words)

    def _from_server(self, level: str, owners: str) -> _Packed:
        key, step = (
            f"parameter_id::float8 * {self._loads} + load_id",
            self._parameters * self._loads,
        )
        whole_key = f"wanted::int8 * {step} + parameter_id::int8 * {self._loads} + load_id"
        # One look-up for each owner: until a new load is analysed, the planner would answer IN by
        # reading the whole level for every chunk. A point is the cheapest pair to send.
        query = f"""SELECT wanted, pairs, words FROM unnest('{{{owners}}}'::int[]) AS wanted,
            LATERAL (
                SELECT string_agg(point_send(point({key}, coalesce(value, 'NaN'))), '') AS pairs,
                    string_agg(json_build_array({whole_key}, text_value, qualifier)::text, ',')
                        {_HAS_WORDS} AS words
                FROM measurement WHERE level = '{level}' AND owner_id = wanted
            ) AS packed"""
        with self._turn() as driver:
            # Its cost is then overrated too, and compiling it would take longer than running it.
            driver.execute("SET LOCAL jit = off")
            ids, packed, words = zip(*driver.execute(query, binary=True).fetchall(), strict=True)
        pairs = np.frombuffer(b"".join(filter(None, packed)), ">f8").reshape(-1, 2)
        firsts = np.repeat(np.array(ids) * step, [len(each or b"") // 16 for each in packed])
        keys, values = firsts + pairs[:, 0].astype(np.int64), pairs[:, 1].astype(np.float64)
        return keys, values, json.loads(f"[{','.join(filter(None, words))}]")
