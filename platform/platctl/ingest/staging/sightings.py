"""How a mapping's source holds each heat, billet or sample: its age, its rows and its values."""

import polars as pl

from platctl.ingest.parsing.fingerprints import fingerprints
from platctl.ingest.plans.plan import Plan
from platctl.ingest.readers.databases.cursors import plausible

# `name` is a billet's or a sample's own.
KEY = ["heat", "name"]
LEFT_OUT = pl.Schema({"heat": pl.String(), "name": pl.String(), "left_out": pl.Int64()})


def sighted(
    plan: Plan, owners: pl.DataFrame, rows: pl.DataFrame, cells: pl.DataFrame
) -> pl.DataFrame:
    """The owners, with what the source's list keeps of each, and with their `grade`."""
    time = plausible(pl.col("time").dt.epoch("s"))
    ages = rows.group_by("owner").agg(
        first_time=time.min(),
        last_time=time.max(),
        first_cursor=pl.min("cursor"),
        last_cursor=pl.max("cursor"),
        row_count=pl.len().cast(pl.Int64),
    )
    slots = [n for n, s in enumerate(plan.slots) if s.is_detail and s.quantity.name == "grade"]
    grades = cells.filter(pl.col("slot").is_in(slots)).select("owner", grade="text_value")
    return (
        owners.with_columns(fingerprints(plan, owners, cells), name=_name(plan))
        .join(ages, on="owner", maintain_order="left")
        .join(grades, on="owner", how="left", maintain_order="left")
    )


def count_left_out(plan: Plan, keys: pl.DataFrame) -> pl.DataFrame:
    """How many of these rows, which `where` or their tag excludes, each key has."""
    return keys.group_by("heat", name=_name(plan)).len("left_out").cast(LEFT_OUT)


def _name(plan: Plan) -> pl.Expr:
    return pl.lit(None, pl.String) if plan.level == "heat" else pl.col(plan.level)
