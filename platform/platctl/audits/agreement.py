"""Whether stored numbers are the ones that a model gives now."""

import numpy as np
import polars as pl

from platctl.datasets.table import Table
from platctl.registry.model import Model
from platctl.registry.predictor import Predictor
from platctl.store.frames import finite

# Networks run in single precision, and processors round differently.
ROUNDING = 1e-4


def property_spans(model: Model) -> dict[str, float]:
    return {variable.name: variable.high - variable.low for variable in model.properties}


def prediction_gap(one: Predictor, other: Predictor, table: Table) -> float:
    """How far two models' values and intervals lie apart at most, as a share of the property's
    range: for these samples as they are, and without their grades and times."""
    figures = []
    for predictor in (one, other):
        standings = predictor.standing_in(table), predictor.standing(table.x), None
        found = [predictor.predict(table.x, standing=standing) for standing in standings]
        figures.append(np.array([(each.value, each.low, each.high) for each in found]))
    spans, differ = np.array(list(property_spans(one.model).values())), figures[0] != figures[1]
    gaps = np.subtract(figures[0], figures[1], out=np.zeros(differ.shape), where=differ)
    return float((abs(gaps) / np.where(spans > 0, spans, 1)).max())


def disagreements(
    stored: pl.DataFrame, fresh: pl.DataFrame, keys: list[str], spans: dict[str, float]
) -> list[str]:
    """A line for each row or cell that differs beyond rounding.

    A number may differ by ROUNDING of its own size, or of the span of its row's property.
    """
    shared = [name for name in stored.columns if name in fresh.schema and name not in keys]
    fresh = finite(fresh.select(*keys, *shared)).cast(stored.select(*keys, *shared).schema)
    found = [
        f"{_place(row)} is {state}"
        for one, other, state in ((fresh, stored, "missing"), (stored, fresh, "extra"))
        for row in one.join(other, on=keys, how="anti")[keys].iter_rows()
    ]
    both = stored.join(fresh, on=keys, suffix="_fresh", maintain_order="left")
    span = (
        both["property"].replace_strict(spans, default=0.0).to_numpy() if "property" in keys else 0
    )
    for name in shared:
        old, new = both[name], both[f"{name}_fresh"]
        same = old.eq_missing(new).to_numpy()
        if old.dtype == pl.Float64:
            size = np.maximum(abs(new.to_numpy()), span)
            same = same | (abs(old.to_numpy() - new.to_numpy()) <= ROUNDING * size)
        for at in np.flatnonzero(~same).tolist():
            place = _place(both[keys].row(at))
            found.append(f"{place}: {name} is stored as {_shown(old[at])}, not {_shown(new[at])}")
    return found


def misranked(stored: pl.DataFrame) -> list[str]:
    """Rankings whose ranks do not follow their own values. Ranks are checked so, and not against
    fresh ones, because rounding may turn a near tie."""
    found = []
    for (name,), part in stored.sort("rank").partition_by("property", as_dict=True).items():
        in_order = part["value"].drop_nulls().is_sorted(descending=True)
        if not in_order or part["rank"].to_list() != list(range(1, len(part) + 1)):
            found.append(f"{name}: the ranks do not follow the values")
    return found


def _place(keys: tuple[object, ...]) -> str:
    return "/".join(map(str, keys))


def _shown(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
