"""Recording a question put to a model, with its answer."""

from typing import Any

import polars as pl
from sqlalchemy import Connection, Table, insert

from platctl.store.bulk import insert_rows
from platctl.store.frames import storable
from platctl.store.tables.analyses import analysis_run


def save_run(
    connection: Connection,
    model_id: int,
    method: str,
    settings: dict[str, Any],
    results: dict[Table, pl.DataFrame],
) -> int:
    statement = insert(analysis_run).values(model_id=model_id, method=method, settings=settings)
    run_id: int = connection.execute(statement.returning(analysis_run.c.id)).scalar_one()
    for table, frame in results.items():
        insert_rows(connection, table, storable(table, frame), analysis_run_id=run_id)
    return run_id
