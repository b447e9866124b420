"""Whatever interrupts a load, the store holds whole loads only, and a rerun finishes the job."""

import sys
from pathlib import Path

import numpy as np
import psycopg
import pymysql
import pytest
from sqlalchemy import make_url

from fixtures.ingest.ingest_process import Ingest
from fixtures.plants import SMALLEST
from platctl.api.loads import undo_load
from platctl.api.training import Request, train
from platctl.errors import PlatctlError
from platctl.store.schema.backup import back_up
from platctl.store.schema.revisions import open_store

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a fork server")

NAMES = [f"x{number}" for number in range(20)]
WHOLE = 600 * len(NAMES)


def write_mill(value=1):
    rows = "".join(f"M{heat}" + f",{value}" * len(NAMES) + "\n" for heat in range(600))
    Path("mill.csv").write_text(f"heat,{','.join(NAMES)}\n{rows}")
    Path("plant.toml").write_text(
        '[[source]]\nname = "mill"\npath = "mill.csv"\nheat = "heat"\n[source.parameters]\n'
        + "".join(f'{name} = "{name}"\n' for name in NAMES)
    )


def held(plant):
    """How many values of the mill there are, their sum, and how many its loads account for."""
    return plant.rows(
        "SELECT COUNT(*), COALESCE(SUM(value), 0),"
        " (SELECT COALESCE(SUM(values_new), 0) FROM load WHERE source = 'mill')"
        " FROM measurement WHERE level = 'heat'"
    )[0]


def test_kill_9_at_any_moment(each_plant):
    write_mill()
    undo_load(each_plant.store, each_plant.mapping().id)
    moments = Ingest(each_plant.location).outcome()
    undo_load(each_plant.store, 3)
    before = each_plant.state()
    # The last moment is the commit.
    for moment in np.linspace(0, moments - 1, 5, dtype=int).tolist():
        assert Ingest(each_plant.location, kill_at=moment).outcome() == "killed"
        assert (each_plant.state(), each_plant.count("load")) == (before, 4)
    assert each_plant.mapping().counts.values_new == WHOLE


def test_kill_9_while_the_store_is_being_made(location, platctl):
    write_mill()
    assert Ingest(location, kill_at=40).outcome() == "killed"
    assert "There is no store" in platctl("--db", location, "status", status=1).err
    assert f"{WHOLE:,} new" in platctl("--db", location, "ingest").out


def test_a_full_disk_under_sqlite(plant):
    write_mill()
    assert "Free some disk space" in Ingest(plant.location, disk_bytes=100_000).outcome()
    assert (held(plant), plant.rows("PRAGMA integrity_check")) == ((0, 0, 0), [("ok",)])
    plant.mapping()
    assert held(plant) == (WHOLE, WHOLE, WHOLE)


def test_postgresql_reporting_a_full_disk(postgres_url, platctl):
    """A trigger raises the server's own error for it, part of the way through the values."""
    write_mill()
    open_store(postgres_url, create=True)
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute(
            "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS"
            " $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;"
            " CREATE TRIGGER fill BEFORE INSERT ON measurement FOR EACH ROW"
            " WHEN (NEW.owner_id = 500) EXECUTE FUNCTION fill()"
        )
        assert "Free some disk space" in Ingest(postgres_url).outcome()
        left = "SELECT (SELECT COUNT(*) FROM measurement) + (SELECT COUNT(*) FROM load)"
        assert server.execute(left).fetchone() == (0,)
        server.execute("DROP TRIGGER fill ON measurement")
    assert f"{WHOLE:,} new" in platctl("--db", postgres_url, "ingest").out


def drop_postgres_reader(url):
    with psycopg.connect(url) as server:
        server.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )


def drop_mariadb_reader(url):
    address = make_url(url)
    with pymysql.connect(host=address.host, port=address.port, user="root") as server:
        readers = server.cursor()
        readers.execute(
            "SELECT id FROM information_schema.processlist WHERE db = %s", [address.database]
        )
        server.query(f"KILL {readers.fetchone()[0]}")


@pytest.mark.parametrize(
    ("server", "rows", "drop"),
    [
        ("postgres_url", "generate_series(1, COUNT) AS seq", drop_postgres_reader),
        ("mariadb_url", "seq_1_to_COUNT", drop_mariadb_reader),
    ],
)
def test_a_source_that_drops_mid_read(plant, request, server, rows, drop):
    url = request.getfixturevalue(server)
    mapping = (
        f'[[source]]\nname = "mill"\nurl = "{url}"\nheat = "heat"\nparameters.x0 = "x"\n'
        f"query = \"SELECT CONCAT(REPEAT('0', 999), seq) AS heat, 1 AS x FROM {rows}\"\n"
    )
    Path("plant.toml").write_text(mapping.replace("COUNT", "100000"))
    ingest = Ingest(plant.location, hold_at="Reading")
    drop(url)
    ingest.release()
    assert "Cannot read" in ingest.outcome()
    assert held(plant) == (0, 0, 0)
    assert plant.mapping(mapping.replace("COUNT", "10")).counts.values_new == 10


def test_two_ingests_at_once_load_each_value_once(each_plant):
    write_mill()
    first = Ingest(each_plant.location, hold_at="Storing")
    second = Ingest(each_plant.location, hold_at="Checking")
    second.release()
    first.release()
    assert first.outcome() > 0 < second.outcome()
    assert (held(each_plant), each_plant.count("load")) == ((WHOLE, WHOLE, WHOLE), 1)


def test_a_slow_ingest_does_not_put_back_what_a_later_one_corrected(each_plant):
    write_mill(1)
    slow = Ingest(each_plant.location, hold_at="Checking")
    write_mill(2)
    each_plant.mapping()
    slow.release()
    assert slow.outcome() > 0
    assert (held(each_plant), each_plant.count("history")) == ((WHOLE, 2 * WHOLE, WHOLE), 0)


@pytest.mark.usefixtures("brief_lock_waits")
def test_a_reader_a_backup_and_a_training_run_see_no_part_of_a_running_load(each_plant):
    x = np.random.default_rng(0).uniform(size=80)
    each_plant.file("heat,x,Rm\n" + "".join(f"H{n},{v},{900 + 50 * v}\n" for n, v in enumerate(x)))
    write_mill()
    ingest = Ingest(each_plant.location, hold_at="Storing")
    assert (held(each_plant), each_plant.count("heat")) == ((0, 0, 0), 80)
    if each_plant.store.path:
        back_up(each_plant.store, Path("copy.db"))
        assert type(each_plant)("copy.db").state() == each_plant.state()
    else:
        with pytest.raises(PlatctlError, match="pg_dump"):
            back_up(each_plant.store, Path("copy.db"))

    waits = []

    def progress(task, done, total):
        if task.startswith("Waiting") and not waits:
            waits.append(ingest.release())

    train(each_plant.store, Request(), settings=SMALLEST | {"steps": 10}, progress=progress)
    assert waits
    assert ingest.outcome() > 0
    assert each_plant.rows("SELECT last_load_id FROM dataset") == [(1,)]
    assert held(each_plant) == (WHOLE, WHOLE, WHOLE)
