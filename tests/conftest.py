import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from platctl.store.schema.revisions import open_store
from platctl_cli.main import run

pytest.register_assert_rewrite("fixtures.shared_state")
pytest_plugins = [
    "fixtures.machine",
    "fixtures.servers",
    "fixtures.empty_stores",
    "fixtures.plants",
    "fixtures.aims_plant",
    "fixtures.campaign_plant",
    "fixtures.ingest.loading",
    "fixtures.browser",
    "fixtures.tutorial",
    "fixtures.uploads",
    "fixtures.use_cases",
    "fixtures.workbench",
]

REAL_DATA = Path(__file__).parents[2] / "shared" / "data"
# Or the width of the terminal that runs the tests would wrap what commands print.
os.environ["COLUMNS"] = ""


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLATCTL_DB", raising=False)


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip("the real steel data is not in ../shared/data")
    return REAL_DATA


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """Room for a new store, in each kind of database."""
    if request.param == "sqlite":
        return str(tmp_path / "plant.db")
    is_for_store = "store" in request.fixturenames
    return request.getfixturevalue("postgres_store_url" if is_for_store else "postgres_url")


@pytest.fixture
def store(location):
    """An empty store, in each kind of database."""
    return open_store(location, create=True)


@pytest.fixture
def brief_lock_waits(monkeypatch):
    """For a test that holds SQLite's lock itself, so that waiting for it is of no use."""
    monkeypatch.setattr("platctl.store.connection._BUSY_SECONDS", 0.5)


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def platctl(capsys):
    """Runs the command line in this process, which is quick."""

    def call(*arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            run([str(argument) for argument in arguments])
        result = Result(ending.value.code or 0, *capsys.readouterr())
        assert result.status == status, result.out + result.err
        return result

    return call


@pytest.fixture(scope="session")
def platctl_process():
    """Starts the command line as a process of its own."""

    def start(*arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "platctl_cli", *map(str, arguments)],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options,
        )

    return start
