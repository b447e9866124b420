"""Today's samples, beside a frozen dataset."""

from dataclasses import replace

import numpy as np
import polars as pl

from platctl.datasets.assembly.joins import lab_samples, sample_matrix
from platctl.datasets.dataset import screened_table
from platctl.datasets.matrix import Matrix, equal_rows, numbers
from platctl.datasets.request import Request
from platctl.datasets.screening.rules import apply_screen, learn_screen, sample_rules
from platctl.datasets.splitting.verification_heats import group_samples
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Mask
from platctl.progress import Progress, silent
from platctl.store.connection import Connection
from platctl.store.plant.samples import Records, read_records


def todays_matrix(connection: Connection, request: Request, progress: Progress = silent) -> Matrix:
    """The store's samples of a dataset's kind, from its first day on, screened."""
    records = read_records(connection)
    return matrix_among(connection, records, lab_samples(connection, records), request, progress)


def matrix_among(
    connection: Connection,
    records: Records,
    samples: pl.DataFrame,
    request: Request,
    progress: Progress,
) -> Matrix:
    """As `todays_matrix`, of these samples alone."""
    samples = samples.filter(
        pl.col("dimension").eq_missing(request.dimension),
        pl.col("condition").eq_missing(request.condition),
        request.grade is None or pl.col("grade") == request.grade,
        request.since is None or pl.col("time").dt.date() >= request.since,
    )
    matrix, _ = sample_matrix(connection, records, samples, progress)
    matrix, _ = group_samples(matrix, np.ones(len(samples), dtype=bool))
    # The old thresholds would blank the very change that is looked for, however many heats have it.
    screen = learn_screen(matrix, np.arange(len(samples)), progress=progress)
    return apply_screen(screen, matrix, progress)[0]


def table_like(like: Table, today: Matrix, request: Request) -> Table:
    """Today's usable samples, with the columns of a model's table."""
    names = [variable.name for variable in like.properties]
    usable = np.flatnonzero(sample_rules(today, request.dimension, names).is_null())
    return replace(screened_table(today, usable, like.inputs, like.properties), edges=like.edges)


def already_in(old: Table, old_samples: pl.DataFrame, table: Table, samples: pl.DataFrame) -> Mask:
    """Which of the table's samples the old one has: by id, or as equal rows loaded anew."""
    ids = samples["sample_id"].gather(table.rows)
    same_id = ids.is_in(old_samples["sample_id"].gather(old.rows).implode()).to_numpy()
    return np.asarray(same_id | _occurs(np.hstack([table.x, table.y]), np.hstack([old.x, old.y])))


def shares_a_heat(
    old: Table, old_samples: pl.DataFrame, table: Table, samples: pl.DataFrame
) -> Mask:
    """Which of the table's samples are of a heat that the old one has."""
    heats = old_samples["heat"].gather(old.rows).drop_nulls().implode()
    named = samples["heat"].gather(table.rows).is_in(heats).fill_null(False).to_numpy()
    seen = named | already_in(old, old_samples, table, samples)
    return np.isin(table.heats, table.heats[seen])


def changes_since(
    connection: Connection, frozen: Matrix, progress: Progress = silent
) -> dict[str, int]:
    """How many of a frozen matrix's usable samples are gone, and how many of its values and
    details now differ, by name. A value that has only been added is no change."""
    used = frozen.samples.with_row_index("row").drop_nulls("split")
    records = read_records(connection)
    samples = lab_samples(connection, records).join(
        used.select("sample_id"), on="sample_id", how="semi"
    )
    now, _ = sample_matrix(connection, records, samples, progress)
    rows = now.samples.select("sample_id").join(used, on="sample_id", maintain_order="left")["row"]
    details = "heat", "grade", "dimension", "condition", "void"
    counts = {"removed samples": len(used) - len(rows)}
    for old, new in (
        (frozen.samples.select(details), now.samples),
        (frozen.inputs, now.inputs),
        (frozen.results, now.results),
        *((frozen.beyond(qualifier), now.beyond(qualifier)) for qualifier in "<>"),
    ):
        for column in old[rows.to_list()]:
            today = new.get_column(column.name, default=column.clear(len(column)))
            counts[column.name] = counts.get(column.name, 0) + _differences(column, today)
    return {name: count for name, count in counts.items() if count}


def same_values(old: pl.Series, new: pl.Series) -> Mask:
    if old.dtype == new.dtype == pl.Float64:
        return np.asarray(np.isclose(numbers(old), numbers(new), rtol=1e-9, atol=0))
    return old.cast(str).eq_missing(new.cast(str)).to_numpy()


def _differences(old: pl.Series, new: pl.Series) -> int:
    return int((old.is_not_null().to_numpy() & ~same_values(old, new)).sum())


def _occurs(rows: Floats, among: Floats) -> Mask:
    codes = equal_rows([pl.Series(column) for column in np.vstack([among, rows]).T])
    return np.isin(codes[len(among) :], codes[: len(among)])
