"""A dataset's matrix as one flat table."""

from io import BytesIO
from pathlib import Path

import polars as pl

from platctl.datasets.matrix import Matrix
from platctl.errors import UsageError
from platctl.files import write_whole
from platctl.plant.text import spreadsheet_text, unused_name

_KEYS = (
    "sample_id",
    "heat",
    "billet",
    "sample",
    "source_row",
    "grade",
    "dimension",
    "time",
    "heat_group",
)


def write_matrix(matrix: Matrix, fates: pl.DataFrame, path: Path | None) -> pl.DataFrame:
    keys = matrix.samples.select(*_KEYS, "billet_mean")
    columns = keys.join(fates, on="sample_id", how="left", maintain_order="left").to_dict()
    for column in (*matrix.inputs, *matrix.results):
        columns[unused_name(column.name, columns)] = column
    frame = pl.DataFrame(columns)
    if path is None:
        return frame
    content = BytesIO()
    if path.suffix.lower() == ".parquet":
        frame.write_parquet(content)
    elif path.suffix.lower() == ".csv":
        texts = {spreadsheet_text(column.name): _as_text(column) for column in frame}
        pl.DataFrame(texts).write_csv(content, include_bom=True)
    else:
        raise UsageError(f"Cannot tell a format from {path}. End the name in .csv or .parquet.")
    write_whole({path: content.getvalue()})
    return frame


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column
    return pl.Series([text and spreadsheet_text(text) for text in column], dtype=pl.String)
