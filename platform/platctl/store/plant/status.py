"""What the store holds, and what is missing from it."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, func, select

from platctl import bundled
from platctl.notebook import as_html
from platctl.plant.quantities import Step
from platctl.store.loads.history import loads_overview
from platctl.store.tables.plant import billet, heat, sample

_MOST_COUNTED, _NEWEST_HEATS = 20_000, 100  # billets and samples; and the heats of a quick count


@dataclass(frozen=True)
class Status:
    """`coverage` has a row for each process step, `sources` one for each source's newest load,
    and `orphans` a `problem`, `heat` and `sample` for each record that lacks its counterpart.

    `counted` is None, or the numbers of the newest heats and samples to which `coverage` and
    `orphans` were kept.
    """

    heats: int
    billets: int
    samples: int
    simulated: bool
    coverage: pl.DataFrame
    sources: pl.DataFrame
    orphans: pl.DataFrame
    counted: tuple[int, int] | None = None

    def __str__(self) -> str:
        counts = f"{self.heats:,} heats, {self.billets:,} billets, {self.samples:,} samples"
        return counts + " (simulated data)" * self.simulated

    def _repr_html_(self) -> str:
        part = "The table counts only the newest {:,} heats and {:,} samples."
        return as_html(
            self.coverage, [self, part.format(*self.counted)] if self.counted else [self]
        )


def read_status(connection: Connection, quick: bool = False) -> Status:
    heats, billets, samples = (
        connection.scalar(select(func.count()).select_from(table)) or 0
        for table in (heat, billet, sample)
    )
    is_cut = quick and billets + samples > _MOST_COUNTED
    owners, values = _newest(connection) if is_cut else ("", "")
    both = "SELECT (SELECT COUNT(*) FROM heat), (SELECT COUNT(*) FROM sample)"
    counted = tuple(connection.exec_driver_sql(f"{owners} {both}").one()) if is_cut else None
    counts = dict.fromkeys(["parameters", "stored_values", "heats", "samples"], pl.Int64)
    found = _ask(connection, "coverage", owners + values, pl.Schema({"step": pl.String, **counts}))
    texts = pl.Schema(dict.fromkeys(["problem", "heat", "sample"], pl.String))
    orphans = _ask(connection, "orphans", owners, texts)
    loads = loads_overview(connection).filter(
        pl.col("undoes").is_null(), pl.col("undone_by").is_null()
    )
    steps = pl.DataFrame({"step": [str(step) for step in Step]})
    coverage = steps.join(found, on="step", how="left", maintain_order="left").fill_null(0)
    sources = loads.unique("source", keep="last", maintain_order=True).select(
        "source", "cursor", load="id", time="created_at", vanished="rows_vanished"
    )
    simulated = loads["simulated"].any()
    return Status(heats, billets, samples, simulated, coverage, sources, orphans, counted)


def _newest(connection: Connection) -> tuple[str, str]:
    """Two parts of a WITH clause, under which the tables of owners, and then those of values, hold
    only the newest heats. A sample without a heat counts as one."""
    # SQLite would take a table's own name for a recursion.
    whole = "main." * (connection.dialect.name == "sqlite")
    newest = f"ORDER BY id DESC LIMIT {_NEWEST_HEATS}"
    owners = f"""WITH heat AS (SELECT * FROM {whole}heat {newest}),
        billet AS (SELECT b.* FROM heat h CROSS JOIN {whole}billet b WHERE b.heat_id = h.id),
        sample AS (
            SELECT s.* FROM heat h CROSS JOIN {whole}sample s WHERE s.heat_id = h.id UNION ALL
            SELECT * FROM (SELECT * FROM {whole}sample WHERE heat_id IS NULL {newest}) lone)"""
    measured = " UNION ALL ".join(
        f"""SELECT m.level, m.owner_id, m.parameter_id FROM {level} o
        CROSS JOIN {whole}measurement m WHERE m.level = '{level}' AND m.owner_id = o.id"""
        for level in ("heat", "billet", "sample")
    )
    results = f"SELECT r.* FROM sample s CROSS JOIN {whole}lab_result r WHERE r.sample_id = s.id"
    return owners, f", measurement AS ({measured}), lab_result AS ({results})"


def _ask(connection: Connection, name: str, tables: str, schema: pl.Schema) -> pl.DataFrame:
    query = bundled.sql_texts("queries")[name]
    if tables:
        query = f"{tables} SELECT * FROM (\n{query}\n) asked ORDER BY 1, 2, 3"
    rows = connection.exec_driver_sql(query)
    return pl.DataFrame([tuple(row) for row in rows], schema=schema, orient="row")
