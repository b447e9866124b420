"""SQLite files in a folder that the user may not write in."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import platctl as api
from fixtures.released import run
from fixtures.servers import program
from fixtures.systems import not_on_windows

NEEDS_RIGHTS = not_on_windows("needs Unix rights on a folder")
OVERTAKEN_READER = """
import platctl
with platctl.open_store("archive/live.db").reading():
    print(flush=True)
    input()
"""


@pytest.fixture
def archive():
    """A backup, and a store and a source that both have a write-ahead log."""
    Path("archive").mkdir()
    Path("lab.csv").write_text("heat,C,Rm\nH1,0.5,900\n")
    api.ingest_file("archive/live.db", "lab.csv")
    api.back_up_store("archive/live.db", "archive/backup.db")
    run("archive/lims.db", "PRAGMA journal_mode = wal; CREATE TABLE lab AS SELECT 1 heat, 0.4 C")
    Path("archive").chmod(0o555)
    yield
    Path("archive").chmod(0o755)


def as_reader(*arguments):
    """Root would ignore the folder's rights."""
    humble = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*humble, sys.executable, *arguments], text=True, **pipes)


def printed(*arguments):
    return "".join(as_reader(*arguments).communicate())


@NEEDS_RIGHTS
def test_backups_stores_and_sources_open(archive):
    query = "SELECT value FROM plant_values WHERE parameter = 'Rm'"
    plain = f"import sqlite3; print(*sqlite3.connect('archive/backup.db').execute({query!r}))"
    assert printed("-c", plain) == "(900.0,)\n"
    for name in ("backup", "live"):
        assert "900" in printed("-m", "platctl_cli", "--db", f"archive/{name}.db", "sql", query)
    assert "with 1 source" in printed("-m", "platctl_cli", "init", "archive/lims.db")
    refused = printed("-m", "platctl_cli", "--db", "archive/live.db", "ingest")
    assert "a store that you may read and write" in refused
    assert sorted(os.listdir("archive")) == ["backup.db", "lims.db", "live.db"]  # noqa: PTH208


@NEEDS_RIGHTS
def test_a_reader_without_locks_fails_if_the_file_changes(archive):
    with as_reader("-c", OVERTAKEN_READER) as reader:
        reader.stdout.readline()
        Path("archive").chmod(0o755)
        run("archive/live.db", "UPDATE heat SET name = 'H2'")
        assert "changed while it was read" in reader.communicate("\n")[1]


def test_a_restored_backup_lets_readers_work_beside_a_writer(archive):
    shutil.copy("archive/backup.db", "plant.db")
    with api.open_store().writing(), closing(sqlite3.connect("plant.db")) as reader:
        assert reader.execute("PRAGMA journal_mode").fetchone() == ("wal",)
