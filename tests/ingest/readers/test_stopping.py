"""Whatever `progress` raises ends the reading, and reaches the caller as it is."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from openpyxl import Workbook

from fixtures.released import run
from platctl.ingest import limits
from platctl.ingest.options import ReadOptions
from platctl.ingest.readers.databases.rows import Selection, read_selection
from platctl.ingest.readers.files import read_file
from platctl.ingest.readers.given_table import given_table
from platctl.ingest.spool import spooling
from platctl.progress import Cancelled
from platctl.store.sources.addresses import address_of

COUNTING = "WITH RECURSIVE n(heat) AS (SELECT 1 UNION ALL SELECT heat + 1 FROM n) SELECT * FROM n"
ENDLESS = {
    "sqlite": COUNTING,
    "postgres": "SELECT generate_series(1, 1e15::bigint) heat",
    "mariadb": "SELECT seq heat FROM seq_1_to_1000000000000000",
}


def stopping(task, error):
    def progress(now, *_):
        if now.startswith(task):
            raise error

    return progress


def stop_source(url, query, task):
    selection, error = Selection("lab", address_of(url, Path()), None, query), Cancelled()
    threads = threading.active_count()
    with spooling() as spool, pytest.raises(Cancelled) as caught:
        read_selection(selection, spool, stopping(task, error))
    assert caught.value is error
    assert threading.active_count() <= threads
    return caught


@pytest.mark.parametrize("kind", [Cancelled, ValueError, KeyError, OSError])
def test_no_exception_passes_for_a_damaged_file(kind):
    frame, book = pl.DataFrame({"heat": ["H1"], "C": [0.4]}), Workbook()
    frame.write_csv("lab.csv")
    frame.write_parquet("lab.parquet")
    for row in (frame.columns, frame.row(0)):
        book.active.append(row)
    book.save("lab.xlsx")
    for given in (frame, "lab.csv", "lab.parquet", "lab.xlsx"):
        with spooling() as spool, pytest.raises(kind):
            read_file(given_table(given), ReadOptions(), spool, stopping("", kind()))


@pytest.mark.parametrize("server", ENDLESS)
def test_a_database_is_stopped_among_its_rows_or_before_them(request, monkeypatch, server):
    monkeypatch.setattr(limits, "CHUNK_CELLS", 500)
    run("lab.db", "CREATE TABLE lab (heat)")
    url = "sqlite:///lab.db" if server == "sqlite" else request.getfixturevalue(f"{server}_url")
    stop_source(url, ENDLESS[server], "Reading")
    slow = (
        "SELECT SLEEP(60)"
        if server == "mariadb"
        else f"SELECT max(heat) FROM ({ENDLESS[server]}) e"
    )
    stop_source(url, slow, "Waiting")


def test_a_stopped_reading_leaves_no_lock_on_the_plants_file(monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_CELLS", 5)
    run("lab.db", f"CREATE TABLE lab AS {COUNTING} LIMIT 10")
    kept_traceback = stop_source("sqlite:///lab.db", "SELECT * FROM lab", "Reading")
    with closing(sqlite3.connect("lab.db", timeout=0)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
    del kept_traceback
