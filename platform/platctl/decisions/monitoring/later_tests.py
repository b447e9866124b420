"""The tests that a check of drift reads: those that are new to a model, and some before them."""

from dataclasses import replace

import numpy as np
import polars as pl

from platctl.datasets.assembly.joins import sample_matrix
from platctl.datasets.assembly.todays_samples import current_table
from platctl.datasets.dataset import screened_table
from platctl.datasets.matrix import Matrix
from platctl.datasets.request import Request
from platctl.datasets.screening.rules import apply_screen, learn_screen, sample_rules
from platctl.datasets.splitting.verification_heats import group_samples
from platctl.datasets.table import Table
from platctl.decisions.quality.history import spans
from platctl.decisions.quality.history.reading import listed_samples
from platctl.progress import Progress
from platctl.store.connection import Connection


def later_tests(
    connection: Connection, request: Request, old: Table, frozen: Matrix, progress: Progress
) -> tuple[Table, Matrix]:
    """As `current_table`. Of a large `old` table's heats, only the newest are read again, which
    show what is corrupt and how long a campaign lasts."""
    known = frozen.samples[old.rows].drop_nulls("heat").sort("time", "sample_id")
    newest = known.tail(spans.MOST_READ_WHOLE)
    if (spared := known.join(newest, "heat", "anti")).is_empty():
        return current_table(connection, request, old, progress)
    records, samples = listed_samples(connection, progress)
    samples = samples.join(spared, "heat", "anti", maintain_order="left").filter(
        "tested",
        pl.col("dimension").eq_missing(request.dimension),
        pl.col("condition").eq_missing(request.condition),
        request.grade is None or pl.col("grade") == request.grade,
        request.since is None or pl.col("time").dt.date() >= request.since,
    )
    rows = np.arange(len(samples))
    matrix, _ = group_samples(sample_matrix(connection, records, samples, progress)[0], rows >= 0)
    today, _ = apply_screen(learn_screen(matrix, rows, progress), matrix, progress)
    rules = sample_rules(today, request.dimension, [each.name for each in old.properties])
    table = screened_table(today, rows[rules.is_null().to_numpy()], old.inputs, old.properties)
    return replace(table, edges=old.edges), today
