"""Sources in real SQLite, PostgreSQL and MariaDB databases, night after night."""

import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine, make_url, text

from fixtures.servers import free_port
from platctl.api.loads import undo_load
from platctl.errors import PlatctlError
from platctl.ingest.readers.databases import cursors
from platctl.store.sources.addresses import address_of

TEN = datetime(2024, 3, 1, 10)
PASSWORD = "s3cr@t/p:w %41"


class Lims:
    def __init__(self, url):
        self.url = url
        self.engine = create_engine(address_of(url, Path.cwd()).url, poolclass=NullPool)
        stamp = "DATETIME(6)" if url.startswith("mariadb") else "TIMESTAMP"
        self.run(f"CREATE TABLE analysis (heat INTEGER, carbon DECIMAL(6, 3), changed {stamp})")

    def run(self, statement, **bound):
        with self.engine.begin() as connection:
            result = connection.execute(text(statement), bound)
            return result.all() if result.returns_rows else None

    def add(self, heat, carbon, changed):
        stamp = changed and changed.isoformat()
        self.run("INSERT INTO analysis VALUES (:h, :c, :t)", h=heat, c=carbon, t=stamp)

    def mapping(self, extra="", rows='table = "analysis"', url=None):
        return (
            f'[[source]]\nname = "lims"\nurl = "{url or self.url}"\n{rows}\nheat = "HEAT"\n'
            f"{extra}\n"
            'parameters = { C = "carbon" }\n'
        )


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def lims(request):
    if request.param == "sqlite":
        return Lims("sqlite:///lims.db")
    return Lims(request.getfixturevalue(f"{request.param}_url"))


def test_nights_with_a_cursor(plant, lims):
    lims.add(1, 0.4, TEN - timedelta(days=30))
    lims.add(2, 0.512, TEN)
    plant.mapping(lims.mapping('cursor = "changed"'))
    assert plant.by_heat("C") == {"1": 0.4, "2": 0.512}

    late, tied, soon = TEN - timedelta(minutes=1), TEN, TEN + timedelta(milliseconds=4)
    for heat, changed in enumerate([late, tied, soon, None, datetime(2099, 1, 1)], 3):
        lims.add(heat, 0.5, changed)
    counts = plant.mapping().counts
    assert (counts.rows_read, counts.values_new, counts.values_unchanged) == (6, 5, 1)
    assert plant.mapping().id is None

    lims.add(8, 0.5, TEN + timedelta(days=1))
    lims.run("UPDATE analysis SET carbon = 0.41 WHERE heat = 1")
    lims.run("DELETE FROM analysis WHERE heat = 2")
    counts = plant.mapping().counts
    assert (counts.values_new, counts.values_corrected, counts.values_removed) == (1, 1, 1)
    assert plant.by_heat("C") == {"1": 0.41} | dict.fromkeys("345678", 0.5)
    quiet = plant.mapping()
    assert (quiet.id, quiet.counts.rows_read) == (None, 4)
    assert plant.mapping(full=True).counts.values_unchanged == 7


def test_a_cursor_brings_all_the_readings_of_a_heat(plant, lims):
    lims.add(1, 0.4, TEN - timedelta(days=30))
    lims.add(2, 0.5, TEN)
    query = "query = \"SELECT * FROM analysis WHERE ':x' LIKE '%x' -- all of them\""
    plant.mapping(lims.mapping('cursor = "changed"\nreduce = "mean"', query))
    lims.add(1, 0.6, TEN)
    plant.mapping()
    assert plant.by_heat("C") == {"1": 0.5, "2": 0.5}


def test_undo_takes_the_cursor_back_even_past_a_later_load(plant):
    lims = Lims("sqlite:///lims.db")
    lims.add(1, 0.4, TEN - timedelta(days=30))
    plant.mapping(lims.mapping('cursor = "changed"'))
    lims.add(2, 0.5, TEN)
    plant.mapping()
    undo_load(plant.store, 1)
    assert plant.by_heat("C") == {"2": 0.5}
    assert plant.mapping().counts.values_new == 1
    assert plant.mapping().counts.rows_read == 1


def test_a_mended_unit_corrects_rows_behind_the_cursor(plant):
    lims = Lims("sqlite:///lims.db")
    lims.add(1, 0.004, TEN - timedelta(days=30))
    lims.add(2, 0.005, TEN)
    mapping = lims.mapping('cursor = "changed"')
    plant.mapping(mapping)
    plant.mapping(mapping.replace('"carbon"', '{ column = "carbon", unit = "fraction" }'))
    assert plant.by_heat("C") == {"1": 0.4, "2": 0.5}


def test_another_database_under_the_same_name_is_read_in_full(plant):
    trial, real = Lims("sqlite:///trial.db"), Lims("sqlite:///real.db")
    trial.add(1, 0.4, TEN)
    real.add(2, 0.5, TEN - timedelta(days=30))
    for lims in (trial, real):
        plant.mapping(lims.mapping('cursor = "changed"'))
    assert plant.by_heat("C") == {"1": 0.4, "2": 0.5}


def test_cursors_of_numbers_overlap_too():
    assert cursors.start_of("25000", None) == 15_000
    for per_second in (1, 1000):
        mark = int(TEN.timestamp()) * per_second
        assert cursors.start_of(str(mark), None) <= mark - 7 * 86_400 * per_second


def test_a_source_is_never_written_to(plant, lims):
    lims.add(1, 0.4, TEN)
    queries = ["DELETE FROM analysis RETURNING *"]
    if lims.url.startswith("postgres"):
        lims.run(
            "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM analysis; SELECT 1' LANGUAGE sql"
        )
        queries.append("SELECT wipe() AS heat, 0.5 AS carbon")
    for query in queries:
        with pytest.raises(PlatctlError, match="Cannot read"):
            plant.mapping(lims.mapping(rows=f'query = "{query}"'))
    with pytest.raises(PlatctlError, match=r"no table analyses\. Did you mean analysis"):
        plant.mapping(lims.mapping(rows='table = "analyses"'))
    assert len(lims.run("SELECT * FROM analysis")) == 1


def test_one_unreachable_source_does_not_undo_the_others(plant, platctl):
    lims = Lims("sqlite:///lims.db")
    lims.add(1, 0.4, TEN)
    away = lims.mapping(url=f"postgresql://reader@127.0.0.1:{free_port()}/mill")
    absent = lims.mapping(url="sqlite:///absent.db").replace('"lims"', '"caster"')
    Path("plant.toml").write_text(away.replace('"lims"', '"mill"') + lims.mapping() + absent)
    failed = platctl("--db", plant.location, "ingest", status=1).err.splitlines()
    assert "Source mill: Cannot read postgresql://reader@127.0.0.1" in failed[0]
    assert "Source caster: " in failed[1]
    assert (plant.by_heat("C"), Path("absent.db").exists()) == ({"1": 0.4}, False)


def test_a_password_comes_from_the_environment_and_goes_nowhere(
    plant, platctl, mariadb_url, monkeypatch
):
    lims, address = Lims(mariadb_url), make_url(mariadb_url)
    lims.add(1, 0.4, TEN)
    user = address.database[:20]
    lims.run(f"GRANT SELECT ON analysis TO {user}@localhost IDENTIFIED BY :p", p=PASSWORD)
    url = mariadb_url.replace("root@", f"{user}:${{LIMS_PASSWORD}}@")
    Path("plant.toml").write_text(lims.mapping(url=url))
    ingest = ("--db", plant.location, "ingest")
    assert "LIMS_PASSWORD is not set" in platctl(*ingest, status=1).err
    monkeypatch.setenv("LIMS_PASSWORD", PASSWORD + "wrong")
    results = [platctl(*ingest, status=1)]
    monkeypatch.setenv("LIMS_PASSWORD", PASSWORD)
    results.append(platctl(*ingest))
    literal = address.set(username=user, password=PASSWORD).render_as_string(hide_password=False)
    results.append(platctl("init", literal, "--output", "draft.toml"))
    for broken in (
        lims.mapping("curser = 1", url=literal),
        lims.mapping(url=url.replace("${LIMS_PASSWORD}", PASSWORD)),
    ):
        Path("plant.toml").write_text(broken)
        results.append(platctl(*ingest, status=1))
    assert plant.by_heat("C") == {"1": 0.4}
    assert "_PASSWORD}@" in Path("draft.toml").read_text()
    assert "s3cr" not in repr(
        [results, plant.rows("SELECT * FROM load"), Path("draft.toml").read_text()]
    )


@pytest.mark.parametrize(
    ("scheme", "driver"), [("mssql", "pyodbc"), ("oracle", "oracledb"), ("mysql", "pymysql")]
)
def test_a_missing_driver_gives_the_install_command(plant, monkeypatch, scheme, driver):
    monkeypatch.setitem(sys.modules, driver, None)
    mapping = Lims("sqlite:///lims.db").mapping(url=f"{scheme}://reader@127.0.0.1:{free_port()}/x")
    with pytest.raises(PlatctlError, match=rf'pip install "\.\[{scheme}\]"'):
        plant.mapping(mapping)
