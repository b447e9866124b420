"""A heat's values step by step, beside those that its grade usually has."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.datasets.screening.missing_codes import SENSOR_CODES
from platctl.plant.quantities import Step
from platctl.store.connection import Connection
from platctl.store.plant.current_values import read_measurements, read_parameters
from platctl.store.plant.samples import Records, read_records

FEWEST_PEERS, _MOST_PEERS = 30, 200
RARE = 0.01  # the share of the peers' values that is unusual, at each end
_MOST_OWNERS = 1500  # of the peers' billets, and of their samples
_PARAMETERS = pl.Schema(
    {"parameter_id": int, "parameter": str, "step": str, "unit": str, "description": str}
)


@dataclass(frozen=True, eq=False)
class RouteStep:
    """One process step of a heat.

    Attributes:
        step: Its name, such as casting.
        values: A row for each stored value, with the `level` and `owner_id` of the heat, billet or
            sample that has it. `usual_low` and `usual_high` are the usual range, and `unusual` is
            low, high, or rare for a text.
        lacking: The parameters that most comparable heats have, and this one has not.
        billets_without: The billets that have no value here, though others of the heat do.
    """

    step: str
    values: pl.DataFrame
    lacking: list[str]
    billets_without: list[str]


def peers_of(rows: pl.DataFrame, position: int) -> pl.DataFrame:
    """Among a `HeatList`'s rows, the others of that one's grade that are nearest to it in time."""
    apart = pl.Series("apart", np.abs(np.arange(len(rows)) - position))
    others = rows.select("heat_id", "sample_id", "grade", apart).filter(
        pl.col("grade").eq_missing(rows["grade"][position]), pl.col("apart") > 0
    )
    return others.sort("apart", maintain_order=True).head(_MOST_PEERS)


def route(connection: Connection, records: Records, peers: pl.DataFrame) -> list[RouteStep]:
    """The steps that the heat or its peers have passed. Void samples count for nothing."""
    known = [
        (key, each.name, str(each.step), each.unit, each.description)
        for key, each in read_parameters(connection).items()
    ]
    parameters = pl.DataFrame(known, _PARAMETERS, orient="row")
    usual = _values(connection, _owners(read_records(connection, _ids(peers["heat_id"])), peers))
    own = _judged(_values(connection, _owners(records)), usual)
    own = own.join(parameters, "parameter_id").sort("parameter_id", "level", "owner_id")
    common = usual.group_by("parameter_id").agg(pl.col("peer").n_unique())
    lacking = parameters.join(own, "parameter_id", "anti").join(
        common.filter(pl.col("peer") > len(peers) / 2),
        "parameter_id",
        "semi",
        maintain_order="left",
    )
    steps = []
    for step in Step:
        values, absent = own.filter(step=str(step)), lacking.filter(step=str(step))["parameter"]
        with_values = values.filter(level="billet")["owner_id"]
        without = records.billets.filter(~pl.col("id").is_in(with_values.implode())).sort("id")
        if len(values) or len(absent):
            names = without["name"].to_list() if len(with_values) else []
            steps.append(RouteStep(str(step), values.drop("peer"), absent.to_list(), names))
    return steps


def _ids(keys: pl.Series) -> list[int]:
    return keys.drop_nulls().to_list()


def _owners(records: Records, peers: pl.DataFrame | None = None) -> dict[str, pl.DataFrame]:
    """By level, each `owner_id` with the `peer` that it is part of."""
    samples = records.samples.filter(~pl.col("void")).select("id", "heat_id")
    if peers is not None:
        lone = peers.drop_nulls("sample_id").select(id="sample_id", heat_id="heat_id")
        samples = pl.concat([samples, lone])
    parts = {
        "heat": records.heats.select("id", heat_id="id"),
        "billet": records.billets,
        "sample": samples,
    }
    return {
        level: part.sort("id")
        .gather_every(1 if peers is None else len(part) // _MOST_OWNERS + 1)
        .select(owner_id="id", peer=pl.coalesce("heat_id", -pl.col("id")))
        for level, part in parts.items()
    }


def _values(connection: Connection, owners: dict[str, pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(
        read_measurements(connection, level, _ids(part["owner_id"]) or [0])
        .join(part, "owner_id")
        .with_columns(level=pl.lit(level))
        for level, part in owners.items()
    )


def _judged(own: pl.DataFrame, usual: pl.DataFrame) -> pl.DataFrame:
    """Nothing is unusual where too few peers have the parameter."""
    value, text = pl.col("value"), pl.col("text_value")
    usual = usual.remove(value.is_in(SENSOR_CODES))
    ranges = usual.group_by("parameter_id").agg(
        peers=pl.col("peer").n_unique(),
        usual_low=value.quantile(RARE, "lower"),
        usual_high=value.quantile(1 - RARE, "higher"),
    )
    texts = usual.drop_nulls("text_value").group_by("parameter_id", "text_value")
    seen = texts.agg(seen=pl.col("peer").n_unique())
    kinds = seen.sort("seen", "text_value").group_by("parameter_id")
    own = (
        own.join(ranges.filter(pl.col("peers") >= FEWEST_PEERS), "parameter_id", "left")
        .join(seen, ["parameter_id", "text_value"], "left")
        .join(kinds.agg(usual_text=text.last(), kinds=pl.len()), "parameter_id", "left")
    )
    # Where many texts occur, as with order numbers, each of them is rare.
    few_kinds = pl.col("kinds") <= pl.col("peers") / 10
    is_rare = (
        text.is_not_null() & few_kinds & (pl.col("seen").fill_null(0) < RARE * pl.col("peers"))
    )
    return own.with_columns(
        usual_text=pl.when(few_kinds).then("usual_text"),
        unusual=pl.coalesce(
            pl.when(value < pl.col("usual_low"), pl.col("qualifier").ne_missing(">")).then(
                pl.lit("low")
            ),
            pl.when(value > pl.col("usual_high"), pl.col("qualifier").ne_missing("<")).then(
                pl.lit("high")
            ),
            pl.when(is_rare).then(pl.lit("rare")),
        ),
    ).drop("peers", "seen", "kinds")
