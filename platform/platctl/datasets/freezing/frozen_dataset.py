"""Keeping a dataset in the store, so that later corrections cannot change what a model saw."""

import io
from collections import defaultdict
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection, insert, select

from platctl.datasets.dataset import Dataset, Tables, split_tables
from platctl.datasets.matrix import Matrix
from platctl.datasets.request import Request
from platctl.datasets.selection.identifiers import Verdicts
from platctl.datasets.selection.leaks import RESULT_REASONS
from platctl.datasets.table import Table, Variable
from platctl.errors import PlatctlError
from platctl.plant.quantities import Quantity, Step
from platctl.store.digests import digest_of
from platctl.store.frames import write_frame
from platctl.store.tables import datasets as stored
from platctl.store.tables.plant import load

_BLOBS = ("samples", "inputs", "results", "marks")
_SEALED = ("request", "grouping", "layout", *_BLOBS)


def freeze(
    connection: Connection, dataset: Dataset, tables: Tables, loads: pl.DataFrame, last_load_id: int
) -> int:
    matrix, request = dataset.matrix, dataset.request
    simulated = set(connection.scalars(select(load.c.id).where(load.c.simulated)))
    record: dict[str, Any] = {
        "dimension": request.dimension,
        "grade": request.grade,
        "condition": request.condition,
        "request": request.record(),
        "grouping": dataset.grouping,
        "simulated": not simulated.isdisjoint(loads["load_id"]),
        "last_load_id": last_load_id,
        "layout": {
            "parameters": [asdict(quantity) for quantity in matrix.parameters],
            "properties": [asdict(quantity) for quantity in matrix.properties],
            "passed_over": dataset.passed_over,
            "edition": dataset.edition,
        },
    } | {name: _parquet(getattr(matrix, name)) for name in _BLOBS}
    statement = insert(stored.dataset).returning(stored.dataset.c.id)
    key: int = connection.execute(
        statement, record | {"digest": dataset_digest(record)}
    ).scalar_one()
    findings = tables.preparation.findings
    sample_ids = matrix.samples["sample_id"].gather(findings["row"])
    for table, frame in (
        (stored.dataset_sample, _samples(dataset, tables)),
        (stored.screened_value, findings.drop("row").with_columns(sample_ids)),
        (stored.dataset_load, loads),
    ):
        write_frame(connection, table, frame, dataset_id=key)
    connection.execute(insert(stored.dataset_parameter).values(dataset_id=key), _choices(tables))
    return key


def thaw(connection: Connection, dataset_id: int) -> Dataset:
    query = select(stored.dataset).where(stored.dataset.c.id == dataset_id)
    record = dict(connection.execute(query).mappings().one())
    if dataset_digest(record) != record["digest"]:
        raise PlatctlError(
            f"Dataset {dataset_id} no longer matches its digest: the store was edited or damaged."
            " Restore a backup, or train a new model."
        )
    layout = record["layout"]
    parameters, properties = (
        tuple(Quantity(**entry | {"step": Step(entry["step"])}) for entry in layout[kind])
        for kind in ("parameters", "properties")
    )
    frames = {name: pl.read_parquet(record[name]) for name in _BLOBS}
    matrix = Matrix(parameters=parameters, properties=properties, **frames)
    request = Request.from_record(record["request"])
    unfit, edition = _unfit(connection, dataset_id), layout.get("edition", 1)
    return Dataset(request, matrix, record["grouping"], layout["passed_over"], unfit, edition)


def _unfit(connection: Connection, dataset_id: int) -> Verdicts:
    """The verdicts as they fell, so that a model is retrained on the inputs that it had."""
    of = stored.dataset_parameter.c
    query = select(*of["parameter", "reason", "detail"]).where(
        of.dataset_id == dataset_id, of.reason.in_(("identifier", *RESULT_REASONS))
    )
    return {name: (reason, detail) for name, reason, detail in connection.execute(query)}


def stored_request(connection: Connection, dataset_id: int) -> Request:
    query = select(stored.dataset.c.request).filter_by(id=dataset_id)
    return Request.from_record(connection.execute(query).scalar_one())


def thaw_tables(
    connection: Connection,
    dataset_id: int,
    matrix: Matrix,
    inputs: tuple[Variable, ...],
    properties: tuple[Variable, ...],
) -> tuple[Table, Table | None]:
    """The training and verification tables as a model saw them, from the recorded screening."""
    return split_tables(thaw_screened(connection, dataset_id, matrix), inputs, properties)


def thaw_screened(connection: Connection, dataset_id: int, matrix: Matrix) -> Matrix:
    position = {key: row for row, key in enumerate(matrix.samples["sample_id"])}
    columns = {False: matrix.inputs.to_dict(), True: matrix.results.to_dict()}
    blanked = stored.screened_value
    query = select(blanked.c.step == Step.LAB.value, *blanked.c["parameter", "sample_id"])
    rows = defaultdict(list)
    for is_result, name, key in connection.execute(query.where(blanked.c.dataset_id == dataset_id)):
        rows[bool(is_result), name].append(position[key])
    for (is_result, name), at in rows.items():
        columns[is_result][name] = columns[is_result][name].clone().scatter(sorted(at), None)
    return replace(matrix, inputs=pl.DataFrame(columns[False]), results=pl.DataFrame(columns[True]))


def dataset_digest(record: dict[str, Any]) -> str:
    """The digest of a row of the `dataset` table."""
    return digest_of(*(record[name] for name in _SEALED))


def _parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.rechunk().write_parquet(buffer)
    return buffer.getvalue()


def _samples(dataset: Dataset, tables: Tables) -> pl.DataFrame:
    """Each sample's fate, now that screening may have taken its last result."""
    samples = dataset.matrix.samples
    used = [table.rows for table in (tables.training, tables.verification) if table]
    is_used = pl.Series(np.isin(np.arange(len(samples)), np.concatenate(used)))
    return samples.select(
        *("sample_id", "heat", "billet", "sample", "grade", "time", "heat_group", "billet_mean"),
        "source_row",
        split=pl.when(is_used).then("split"),
        rule=pl.when(~is_used).then(pl.col("rule").fill_null("no_result")),
    )


def _choices(tables: Tables) -> list[dict[str, Any]]:
    return [
        {
            "parameter": choice.parameter.name,
            "position": position,
            "step": choice.parameter.step.value,
            "unit": choice.parameter.unit,
            "kept": choice.kept,
            "reason": choice.reason,
            "detail": choice.detail,
            "partners": choice.partners,
            "coverage": choice.coverage,
        }
        for position, choice in enumerate(tables.preparation.choices)
    ]
