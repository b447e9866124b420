"""What the store holds, and what is missing from it."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, func, select

from platctl import bundled
from platctl.notebook import as_html
from platctl.plant.quantities import Step
from platctl.store.loads.history import loads_overview
from platctl.store.tables.plant import billet, heat, sample


@dataclass(frozen=True)
class Status:
    """`coverage` has a row for each process step, `sources` one for each source's newest load,
    and `orphans` a `problem`, `heat` and `sample` for each record that lacks its counterpart."""

    heats: int
    billets: int
    samples: int
    simulated: bool
    coverage: pl.DataFrame
    sources: pl.DataFrame
    orphans: pl.DataFrame

    def __str__(self) -> str:
        counts = f"{self.heats:,} heats, {self.billets:,} billets, {self.samples:,} samples"
        return counts + " (simulated data)" * self.simulated

    def _repr_html_(self) -> str:
        return as_html(self.coverage, [self])


def read_status(connection: Connection) -> Status:
    heats, billets, samples = (
        connection.scalar(select(func.count()).select_from(table)) or 0
        for table in (heat, billet, sample)
    )
    counts = dict.fromkeys(["parameters", "stored_values", "heats", "samples"], pl.Int64)
    found = _ask(connection, "coverage", pl.Schema({"step": pl.String, **counts}))
    texts = pl.Schema(dict.fromkeys(["problem", "heat", "sample"], pl.String))
    orphans = _ask(connection, "orphans", texts)
    loads = loads_overview(connection).filter(
        pl.col("undoes").is_null(), pl.col("undone_by").is_null()
    )
    steps = pl.DataFrame({"step": [str(step) for step in Step]})
    coverage = steps.join(found, on="step", how="left", maintain_order="left").fill_null(0)
    sources = loads.unique("source", keep="last", maintain_order=True).select(
        "source", "cursor", load="id", time="created_at", vanished="rows_vanished"
    )
    return Status(heats, billets, samples, loads["simulated"].any(), coverage, sources, orphans)


def _ask(connection: Connection, name: str, schema: pl.Schema) -> pl.DataFrame:
    rows = connection.exec_driver_sql(bundled.sql_texts("queries")[name])
    return pl.DataFrame([tuple(row) for row in rows], schema=schema, orient="row")
