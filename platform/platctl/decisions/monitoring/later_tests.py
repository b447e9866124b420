"""The tests that a check of drift reads: those that are new to a model, and some before them."""

from platctl.datasets.assembly.todays_samples import current_table, table_among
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
    """As `current_table`. Of a large `old` table's heats, only the newest are read again, which
    show what is corrupt and how long a campaign lasts."""
    known = frozen.samples[old.rows].drop_nulls("heat").sort("time", "sample_id")
    newest = known.tail(spans.MOST_READ_WHOLE)
    if (spared := known.join(newest, "heat", "anti")).is_empty():
        return current_table(connection, request, old, progress)
    records, samples = listed_samples(connection, progress)
    samples = samples.join(spared, "heat", "anti", maintain_order="left").filter("tested")
    return table_among(connection, records, samples, request, old, progress)
