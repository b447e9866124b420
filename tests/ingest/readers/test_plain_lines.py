"""The quick ways of reading and setting aside a text file give what the careful ones give."""

import csv
import io
import random
from pathlib import Path

import polars as pl
import pytest

from platctl.errors import PlatctlError
from platctl.ingest import limits
from platctl.ingest.options import ReadOptions
from platctl.ingest.readers.files import read_file
from platctl.ingest.spool import spooling

CELLS = ["1.5", "", " 3", "4 ", "ü", '""', '"a"', '"1,5;"', '"a""b"', '" q"', ' "b"', '"a\nb"', "#"]


@pytest.mark.parametrize(
    ("delimiter", "end", "room"), [(",", "\n", 2**30), (";", "\r\n", 20_000), ("\t", "\r", 0)]
)
def test_rows_are_split_as_the_csv_module_splits_them(delimiter, end, room, monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_CELLS", 2000)
    monkeypatch.setattr("platctl.ingest.spool._MOST_IN_MEMORY", room)
    rng = random.Random(0)
    rows = [[rng.choice([f"H{n}", f'"H{n}"']), *rng.choices(CELLS, k=3), "7"] for n in range(900)]
    text = end.join(map(delimiter.join, [["heat", "a", "b", "c", "C"], *rows]))
    Path("mill.csv").write_bytes(text.encode())
    with spooling() as spool:
        sheet = read_file(Path("mill.csv"), ReadOptions(), spool)
        read = pl.concat(chunk() for chunk in sheet.chunks)
    careful = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    assert read.drop("row", "problem").rows() == list(map(tuple, careful))[1:]
    assert read["problem"].equals(pl.Series([None] * 900, dtype=pl.String), check_dtypes=True)


def test_no_room_for_the_temporary_file(monkeypatch):
    monkeypatch.setattr("platctl.ingest.spool._MOST_IN_MEMORY", 0)
    monkeypatch.setattr("tempfile.tempdir", "missing")
    with spooling() as spool, pytest.raises(PlatctlError, match="set TMPDIR"):
        spool(pl.DataFrame({"row": [1]}))
