"""Plants corrupt records of the kinds that plants really have, and lists them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.plant.catalogue import CATALOGUE

KEYS = {"heats": ["heat"], "billets": ["heat", "billet"], "samples": ["heat", "sample"]}

CORRUPT_SCHEMA = pl.Schema(
    dict.fromkeys(("heat", "billet", "sample", "parameter", "kind"), str)
    | {"value": float, "true_value": float, "within_limits": bool}
)

_HEATS_PER_FAULT = 250


@dataclass(frozen=True)
class _Fault:
    kind: str
    level: str
    parameter: str
    value: Callable[[dict[str, float]], float]


_FAULTS = (
    _Fault("zero", "billets", "furnace_temp", lambda _: 0),
    _Fault("declared_missing", "billets", "zone_1_water_temp", lambda _: -999),
    _Fault("declared_missing", "billets", "bed_exit_temp", lambda _: 9999),
    _Fault("undeclared_missing", "billets", "rolling_entry_temp", lambda _: -999),
    _Fault("undeclared_missing", "billets", "finish_rolling_temp", lambda _: 9999),
    _Fault("undeclared_missing", "billets", "stand_12_force", lambda _: 9999),
    _Fault(
        "slipped_decimal", "billets", "heating_zone_temp", lambda r: r["heating_zone_temp"] * 10
    ),
    _Fault("slipped_decimal", "billets", "furnace_temp", lambda row: row["furnace_temp"] / 10),
    _Fault("slipped_decimal", "heats", "C", lambda row: round(row["C"] * 10, 2)),
    _Fault("zero", "samples", "Rp", lambda _: 0),
    _Fault("yield_above_tensile", "samples", "Rp", lambda row: row["Rm"] + 40),
    _Fault("overshoot", "samples", "Rm", lambda _: 6661),
)


def corrupt_records(
    rng: np.random.Generator, frames: dict[str, pl.DataFrame]
) -> tuple[dict[str, pl.DataFrame], pl.DataFrame]:
    """The frames named in KEYS with faults planted, at most one to a heat, and their list."""
    faults = _FAULTS * max(1, round(frames["heats"].height / _HEATS_PER_FAULT))
    victims = _plain_samples(frames["samples"])
    victims = victims[rng.permutation(victims.height)]
    frames, planted = dict(frames), []
    for fault, victim in zip(faults, victims.iter_rows(named=True), strict=False):
        keys = {key: victim[key] for key in KEYS[fault.level]}
        is_victim = pl.all_horizontal(pl.col(key) == name for key, name in keys.items())
        row = frames[fault.level].row(by_predicate=is_victim, named=True)
        value = float(fault.value(row))
        frames[fault.level] = frames[fault.level].with_columns(
            pl.when(is_victim).then(value).otherwise(fault.parameter).alias(fault.parameter)
        )
        planted.append(
            keys
            | {"parameter": fault.parameter, "kind": fault.kind, "value": value}
            | {"true_value": row[fault.parameter], "within_limits": _allows(fault.parameter, value)}
        )
    return frames, pl.DataFrame(planted, schema=CORRUPT_SCHEMA)


def _plain_samples(samples: pl.DataFrame) -> pl.DataFrame:
    """One sample of each 140 mm heat in which nothing else could hide or explain a fault."""
    plain = (
        (pl.col("dimension") == 140)
        & pl.all_horizontal(pl.col("billet", "Rm", "Rp").is_not_null())
        & ~pl.any_horizontal("void", "retest")
    )
    return samples.filter(plain.all().over("heat")).unique(
        "heat", keep="first", maintain_order=True
    )


def _allows(name: str, value: float) -> bool:
    low, high = CATALOGUE[name].low, CATALOGUE[name].high
    return (low is None or low <= value) and (high is None or value <= high)
