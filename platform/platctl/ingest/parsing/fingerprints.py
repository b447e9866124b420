"""Fingerprints of rows that depend on neither column order nor notation.

Stores keep them, so they must not change; polars' own hash may, from one version to the next.
"""

from hashlib import blake2b

import numpy as np
import polars as pl

from platctl.ingest.parsing.cells import STATED, by_slot
from platctl.ingest.plans.plan import Plan


def contents(plan: Plan, rows: pl.DataFrame, cells: pl.DataFrame, by: str) -> pl.DataFrame:
    """Of all that each row says. The rows are in the order of `by`."""
    if plan.time_is_found and [slot.column for slot in plan.slots].count(str(plan.time)) > 1:
        # The column counts once, as the parameter that earlier loads knew their rows by.
        cells = cells.filter(
            by_slot([not s.is_detail or s.column != plan.time for s in plan.slots])
        )
    totals = _add_cells(_hashes(rows["billet"]), plan, rows[by], cells)
    return pl.DataFrame({by: rows[by], "content": totals})


def fingerprints(plan: Plan, owners: pl.DataFrame, cells: pl.DataFrame) -> pl.Series:
    """Of each owner's values alone, which stay the same when it moves to another heat or billet."""
    if len({slot.is_detail for slot in plan.slots}) > 1:
        cells = cells.filter(by_slot([not slot.is_detail for slot in plan.slots]))
    totals = _add_cells(np.zeros(owners.height, np.uint64), plan, owners["owner"], cells)
    return pl.Series("fingerprint", totals)


def _add_cells(totals: np.ndarray, plan: Plan, rows: pl.Series, cells: pl.DataFrame) -> np.ndarray:
    cells = cells.filter(STATED)
    names = _hashes(pl.Series([f"{slot.kind} {slot.quantity.name}" for slot in plan.slots]))
    bits = (cells["value"].fill_null(0).to_numpy() + 0.0).view(np.uint64)
    mixed = _mix(_mix(bits ^ _hashes(cells["text_value"])) + names[cells["slot"].to_numpy()])
    mixed = _mix(mixed ^ _hashes(cells["qualifier"]))
    np.add.at(totals, np.searchsorted(rows.to_numpy(), cells[rows.name].to_numpy()), mixed)
    return totals.view(np.int64)


def _hashes(column: pl.Series) -> np.ndarray:
    hashes = np.zeros(len(column), np.uint64)
    if (stated := column.drop_nulls()).is_empty():
        return hashes
    distinct = stated.unique()
    digests = [int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) for text in distinct]
    found = stated.replace_strict(distinct, pl.Series(digests, dtype=pl.UInt64))
    hashes[column.is_not_null().to_numpy()] = found.to_numpy()
    return hashes


def _mix(bits: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64, in place."""
    bits ^= bits >> 30
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> 27
    bits *= np.uint64(0x94D049BB133111EB)
    bits ^= bits >> 31
    return bits
