"""The tests that a check of drift reads: those that are new to a model, and some before them."""

from platctl.datasets.assembly.todays_samples import matrix_among, table_like, todays_matrix
from platctl.datasets.matrix import Matrix
from platctl.datasets.request import Request
from platctl.datasets.table import Table
from platctl.decisions.quality.history import spans
from platctl.decisions.quality.history.reading import listed_samples
from platctl.progress import Progress
from platctl.store.connection import Connection


def later_tests(
    connection: Connection, request: Request, old: Table, frozen: Matrix, progress: Progress
) -> tuple[Table, Matrix]:
    """Today's table and matrix. Of a large `old` table's heats, only the newest are read again,
    which show what is corrupt and how long a campaign lasts."""
    known = frozen.samples[old.rows].drop_nulls("heat").sort("time", "sample_id")
    newest = known.tail(spans.MOST_READ_WHOLE)
    if (spared := known.join(newest, "heat", "anti")).is_empty():
        today = todays_matrix(connection, request, progress)
    else:
        records, samples = listed_samples(connection, progress)
        samples = samples.join(spared, "heat", "anti", maintain_order="left").filter("tested")
        today = matrix_among(connection, records, samples, request, progress)
    return table_like(old, today, request), today
