"""Keeping a dataset in the store, so that later corrections cannot change what a model saw."""

import io
from dataclasses import asdict, astuple, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.datasets.dataset import Dataset, Tables
from platctl.datasets.matrix import BOUNDS, Matrix
from platctl.datasets.request import Request
from platctl.datasets.selection.identifiers import Verdicts
from platctl.datasets.selection.leaks import RESULT_REASONS
from platctl.datasets.table import Edge
from platctl.errors import Code, PlatctlError
from platctl.plant.quantities import Quantity, Step
from platctl.store.connection import Connection
from platctl.store.digests import damaged, digest_of
from platctl.store.models.datasets import (
    add_dataset,
    blanked_values,
    bounded_results,
    dataset_facts,
    dataset_ids,
    parameter_fates,
    result_edges,
)

_BLOBS = ("samples", "inputs", "results", "marks")
_SEALED = ("request", "grouping", "layout", *_BLOBS)


def freeze(
    connection: Connection, dataset: Dataset, tables: Tables, loads: pl.DataFrame, last_load_id: int
) -> int:
    matrix, request = dataset.matrix, dataset.request
    record: dict[str, Any] = {
        "dimension": request.dimension,
        "grade": request.grade,
        "condition": request.condition,
        "request": request.record(),
        "grouping": dataset.grouping,
        "last_load_id": last_load_id,
        "layout": {
            "parameters": [asdict(quantity) for quantity in matrix.parameters],
            "properties": [asdict(quantity) for quantity in matrix.properties],
            "passed_over": dataset.passed_over,
        },
    } | {name: _parquet(getattr(matrix, name)) for name in _BLOBS}
    findings = tables.preparation.findings
    sample_ids = matrix.samples["sample_id"].gather(findings["row"])
    bounds = matrix.bounds.with_columns(matrix.samples["sample_id"].gather(matrix.bounds["row"]))
    return add_dataset(
        connection,
        record | {"digest": _digest(record, bounds, matrix.edges)},
        bounds=bounds,
        edges=pl.DataFrame(matrix.edges, infer_schema_length=None),
        samples=_samples(dataset, tables),
        blanked=findings.with_columns(sample_ids),
        loads=loads,
        parameters=_choices(tables),
    )


def existing_dataset(connection: Connection, wanted: int | None) -> int:
    """None is the newest."""
    ids = dataset_ids(connection)
    if not ids:
        raise PlatctlError(
            "The store holds no dataset yet.", "`platctl.train()` makes one.", code=Code.NO_MODEL
        )
    if wanted is not None and wanted not in ids:
        raise PlatctlError(
            f"There is no dataset {wanted}.",
            "`platctl.list_datasets()` lists them.",
            code=Code.UNKNOWN_NAME,
            argument="dataset_id",
            candidates=ids,
        )
    return wanted or ids[-1]


def thaw(connection: Connection, dataset_id: int) -> Dataset:
    record = dataset_facts(connection, dataset_id, "digest", *_SEALED)
    bounds, edges = bounded_results(connection, dataset_id), edges_of(connection, dataset_id)
    if _digest(record, bounds, edges) != record["digest"]:
        raise damaged(f"Dataset {dataset_id}")
    layout = record["layout"]
    parameters, properties = (
        tuple(Quantity(**entry | {"step": Step(entry["step"])}) for entry in layout[kind])
        for kind in ("parameters", "properties")
    )
    frames = {name: pl.read_parquet(record[name]) for name in _BLOBS}
    rows = frames["samples"].select("sample_id").with_row_index("row")
    bounds = bounds.join(rows, "sample_id").select(BOUNDS.names()).cast(BOUNDS)
    frames["bounds"] = bounds.sort("row", "property")
    matrix = Matrix(parameters=parameters, properties=properties, edges=edges, **frames)
    request = Request.from_record(record["request"])
    unfit = _unfit(connection, dataset_id)
    return Dataset(request, matrix, record["grouping"], layout["passed_over"], unfit)


def edges_of(connection: Connection, dataset_id: int) -> tuple[Edge, ...]:
    return tuple(Edge(**row) for row in result_edges(connection, dataset_id).to_dicts())


def _unfit(connection: Connection, dataset_id: int) -> Verdicts:
    """The verdicts as they fell, so that a model is retrained on the inputs that it had."""
    fates, reasons = parameter_fates(connection, dataset_id), ("identifier", *RESULT_REASONS)
    return {name: (f.reason, f.detail) for name, f in fates.items() if f.reason in reasons}


def thaw_screened(connection: Connection, dataset_id: int) -> Matrix:
    """The matrix with the blanks that screening made when the dataset was frozen."""
    matrix = thaw(connection, dataset_id).matrix
    inputs, results = matrix.inputs.to_dict(), matrix.results.to_dict()
    rows = matrix.samples.select("sample_id").with_row_index("row")
    blanked = blanked_values(connection, dataset_id).join(rows, "sample_id")
    by_column = blanked.group_by("step", "parameter").agg(pl.col("row").sort())
    for step, name, at in by_column.iter_rows():
        columns = results if step == Step.LAB else inputs
        columns[name] = columns[name].clone().scatter(at, None)
    lost = blanked.filter(step=Step.LAB.value).select(pl.col("row").cast(int), property="parameter")
    bounds = matrix.bounds.join(lost, ["row", "property"], "anti", maintain_order="left")
    return replace(
        matrix, inputs=pl.DataFrame(inputs), results=pl.DataFrame(results), bounds=bounds
    )


def _digest(record: dict[str, Any], bounds: pl.DataFrame, edges: tuple[Edge, ...]) -> str:
    """Bounds, edges and bands count only where there are any. SQLite keeps no sign on a zero."""
    rows = bounds["sample_id", "property", "qualifier", "value"].rows()
    hidden = sorted(rows), [astuple(edge)[: None if edge.band else -1] for edge in edges]
    unsigned = [[[c + 0.0 if isinstance(c, float) else c for c in r] for r in h] for h in hidden]
    return digest_of(*(record[name] for name in _SEALED), *filter(None, unsigned))


def _parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.rechunk().write_parquet(buffer)
    return buffer.getvalue()


def _samples(dataset: Dataset, tables: Tables) -> pl.DataFrame:
    """Each sample's fate, now that screening may have taken its last result."""
    samples = dataset.matrix.samples
    used = [table.rows for table in (tables.learned, tables.verification) if table]
    is_used = pl.Series(np.isin(np.arange(len(samples)), np.concatenate(used)))
    return samples.with_columns(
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
