import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from platctl.api.use_case import use_case
from platctl.errors import Code, PlatctlError, UsageError
from platctl.ingest import limits
from platctl.ingest.options import ReadOptions
from platctl.ingest.parsing.model_inputs import read_inputs
from platctl.ingest.plans.plan import CATALOGUE
from platctl.ingest.readers.files import read_file
from platctl.ingest.readers.given_table import AnyTable, Frame, given_table
from platctl.ingest.sheet import texts
from platctl.ingest.spool import spooling
from platctl.plant.quantities import Quantity, Step

CSV = b"heat;C\nH1;0,42\n"
ZONED = datetime(2024, 3, 1, 6, 30, tzinfo=timezone(timedelta(hours=2)))


def cells(given, name=None):
    with spooling() as spool:
        sheet = read_file(given_table(given, name), ReadOptions(), spool)
        return {h: [c for part in sheet.column(h) for c in texts(part)] for h in sheet.headers}


def inputs(given, *names):
    needed = [CATALOGUE.get(name) or Quantity(name, Step.OTHER) for name in names]
    return read_inputs(given_table(given), needed)


def refusal(given, name=None):
    with pytest.raises(PlatctlError) as caught:
        cells(given, name)
    return caught.value


def test_frames_are_read_as_their_parquet_file_is(monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_CELLS", 1)
    frame = pl.DataFrame(
        {
            "heat": [240012345678901.0, 12.0, None],
            "C": [0.1 + 0.2, float("nan"), None],
            "Si": pl.Series([0.512, None, 0.2], dtype=pl.Float32),
            "Mn": [Decimal("1.250"), None, Decimal("1.000")],
            "N [ppm]": ["80", "<20", None],
            "flow": [float("inf"), -float("inf"), 3.0],
            "bed_time": [timedelta(minutes=90), None, timedelta(hours=2)],
            "void": [True, False, None],
            "grade": pl.Series(["C45", None, "C45"], dtype=pl.Categorical),
            "day": [date(2024, 3, 1), None, None],
            "time": [ZONED.astimezone(UTC), None, None],
        }
    )
    frame.write_parquet("lab.parquet")
    names = "C", "Si", "Mn", "N", "flow", "bed_time"
    saved = inputs("lab.parquet", *names)
    assert saved.keys.rows() == [(1, "240012345678901", "C45"), (2, "12", None), (3, None, "C45")]
    assert saved.values.row(0) == (0.1 + 0.2, 0.512, 1.25, 0.008, None, 90)
    assert saved.notes[0].startswith("lab.parquet row 1: flow is inf")
    backed = frame.to_pandas(use_pyarrow_extension_array=True)
    for given in (frame, frame.lazy(), frame.to_pandas(date_as_object=True), backed):
        read = inputs(given, *names)
        assert read.keys.equals(saved.keys) and read.values.equals(saved.values)
        assert read.notes == [note.replace("lab.parquet", "the frame") for note in saved.notes]
        assert cells(given) == cells("lab.parquet")


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([1, "a", 2.5, True, np.nan, pd.NA, pd.NaT], ["1", "a", "2.5", "True", None, None, None]),
        ([2**70, 12.0, np.float32(0.512)], [str(2**70), "12", "0.512"]),
        ([date(2024, 3, 1), pd.Timestamp(ZONED)], ["2024-03-01", "2024-03-01 04:30:00"]),
        ([pd.Timedelta(minutes=90), "open"], ["1:30:00", "open"]),
        (pd.array([7, None], "Int64"), ["7", None]),
        (pd.array([ZONED, None]), ["2024-03-01 04:30:00", None]),
        (pd.Categorical(np.float32([0.512, np.nan])), ["0.512", None]),
        (pd.Categorical([None]), [None]),
        (pd.arrays.SparseArray([0.5, np.nan]), ["0.5", None]),
        (pd.period_range("2024-03", periods=1, freq="M"), ["2024-03"]),
    ],
)
def test_each_cell_of_a_pandas_column_keeps_its_meaning(column, expected):
    series = pd.Series(column, dtype=object if isinstance(column, list) else None)
    assert cells(series.to_frame("x")) == {"x": expected}


def test_a_number_among_texts_with_decimal_commas_stays_that_number():
    frame = pd.DataFrame({"Mn": ["0,8", 1.234, np.float32(1.234), Decimal("1.234")]})
    assert inputs(frame, "Mn").values["Mn"].to_list() == [0.8, 1.234, 1.234, 1.234]


def test_labels_and_indexes_of_pandas():
    frame = pd.DataFrame([[0, "H1", 1, 2, 3]], columns=["Unnamed: 0", "heat", "C", "C", 7])
    assert list(cells(frame)) == ["column_1", "heat", "C", "C_2", "7"]
    frame = pd.DataFrame({"heat": ["H1"], "sample": [2], "C": [0.4]}, index=[41])
    expected = {"heat": ["H1"], "sample": ["2"], "C": ["0.4"]}
    for given in (frame, frame.set_index(["heat", "sample"]), frame.set_index("heat", drop=False)):
        assert cells(given) == expected


@pytest.mark.parametrize(
    "labels",
    [
        [("C", "%"), ("N", "ppm")],
        [("Ladle", "C"), ("Ladle", "N [ppm]")],
        [("Ladle", "C", "%"), ("Ladle", "N", "ppm")],
    ],
)
def test_levels_of_labels_are_the_lines_of_a_header(labels):
    columns, index = pd.MultiIndex.from_tuples(labels), pd.Index(["H1"], name="heat")
    read = inputs(pd.DataFrame([[0.4, 80]], index, columns), "C", "N")
    assert (read.keys.rows(), read.values.rows()) == ([(1, "H1")], [(0.4, 0.008)])


def test_a_frame_that_holds_no_table_is_refused():
    nested = pl.DataFrame({"C": [0.4], "Rm": [[700, 710]]})
    for given in (nested, nested.to_pandas(), pd.DataFrame({"Rm": [{"a": 1}]})):
        error = refusal(given)
        assert (error.code, error.fields["column"]) == (Code.UNREADABLE_FILE, "Rm")
    assert "has no columns" in str(refusal(pd.DataFrame()))
    assert "Cannot collect" in str(refusal(nested.lazy().select("absent")))
    with pytest.raises(PlatctlError, match="no rows"):
        inputs(pd.DataFrame(columns=["C"]), "C")


def test_a_digest_follows_the_cells_as_they_were_given():
    columns = {"heat": ["H1", None], "C": [0.42, float("nan")]}
    frame = pd.DataFrame(columns)
    table = given_table(frame)
    frame.loc[0, "C"] = 0.42000000000000004
    assert given_table(frame).digest != table.digest == given_table(pl.DataFrame(columns)).digest
    assert given_table(pl.DataFrame(columns).rename({"C": "Si"})).digest != table.digest


def test_bytes_are_read_as_their_file_is():
    frame = pd.DataFrame({"heat": ["H1"], "C": [0.42]})
    frame.to_excel("lab.xlsx", index=False)
    frame.to_parquet("lab.parquet")
    frame.to_html("lab.html", index=False, encoding="utf-16")
    Path("lab.csv").write_bytes(CSV)
    for path in Path().glob("lab.*"):
        with path.open("rb") as file:
            tables = given_table(path), given_table(file), given_table(path.read_bytes())
        assert [table.name for table in tables] == [path.name, path.name, "the file"]
        assert len({table.digest for table in tables}) == 1
        assert [inputs(table, "C").values.item() for table in tables] == [0.42] * 3


def test_eight_threads_read_one_workbook_or_frame():
    frame = pd.DataFrame({"heat": ["H1", "H2"], "C": [0.42, 0.45]})
    frame.to_excel("lab.xlsx", index=False)
    tables = [given_table(frame), given_table(Path("lab.xlsx").read_bytes())] * 8
    with ThreadPoolExecutor(8) as threads:
        read = threads.map(lambda table: inputs(table, "C").values["C"].to_list(), tables)
        assert list(read) == [[0.42, 0.45]] * 16


def test_bytes_have_a_files_limits(monkeypatch):
    assert "lab.csv is empty" in str(refusal(b"", "lab.csv"))
    assert "is a database" in str(refusal(CSV, "mes.db"))
    assert "no .xlsx workbook" in str(refusal(CSV, "lab.xlsx"))
    monkeypatch.setattr(limits, "FILE_BYTES", 5)
    assert refusal(CSV).code == refusal(io.BytesIO(CSV)).code == Code.TOO_LARGE


@use_case
def take(frame: Frame = None, table: AnyTable = None):
    return frame, table


@pytest.mark.parametrize("wrong", [3, {"C": [1]}, pd.Series([1]), io.StringIO("C"), "a\0"])
@pytest.mark.parametrize("argument", ["frame", "table"])
def test_other_things_are_no_tables(argument, wrong):
    with pytest.raises(UsageError, match="polars or pandas frame") as caught:
        take(**{argument: wrong})
    assert caught.value.argument == argument


def test_a_polars_frame_needs_no_pandas():
    program = (
        "import sys, polars; from platctl.ingest.readers.given_table import given_table;"
        "given_table(polars.DataFrame({'C': [0.4], 'heat': ['H1']})).digest;"
        "sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
