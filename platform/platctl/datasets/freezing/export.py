"""A dataset's matrix as one flat table."""

from io import BytesIO
from pathlib import Path

import polars as pl

from platctl.datasets.freezing.frozen_dataset import thaw
from platctl.errors import Code, UsageError
from platctl.files import write_whole
from platctl.plant.text import spreadsheet_text, unused_name
from platctl.store.connection import Connection
from platctl.store.models.datasets import sample_fates

_KEYS = (
    *("sample_id", "heat", "billet", "sample", "source_row", "grade", "dimension", "time"),
    *("heat_group", "billet_mean"),
)


def flat_table(connection: Connection, dataset_id: int) -> pl.DataFrame:
    matrix = thaw(connection, dataset_id).matrix
    keys = matrix.samples.select(_KEYS)
    fates = sample_fates(connection, dataset_id)["sample_id", "split", "rule"]
    columns = keys.join(fates, on="sample_id", how="left", maintain_order="left").to_dict()
    for column in (*matrix.inputs, *matrix.results):
        columns[unused_name(column.name, columns)] = column
    for qualifier, word in (">", "above"), ("<", "below"):
        for column in matrix.beyond(qualifier):
            if column.count():
                columns[unused_name(f"{column.name}_{word}", columns)] = column
    return pl.DataFrame(columns)


def write_table(frame: pl.DataFrame, path: Path) -> None:
    content = BytesIO()
    if path.suffix.lower() == ".parquet":
        frame.write_parquet(content)
    elif path.suffix.lower() == ".csv":
        texts = {spreadsheet_text(column.name): _as_text(column) for column in frame}
        pl.DataFrame(texts).write_csv(content, include_bom=True)
    else:
        raise UsageError(
            f"Cannot tell a format from {path}.",
            "End the name in .csv or .parquet.",
            code=Code.INVALID_ARGUMENT,
            argument="path",
        )
    write_whole({path: content.getvalue()})


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column
    return pl.Series([text and spreadsheet_text(text) for text in column], dtype=pl.String)
