"""Servers as plants have them: old encodings, other logins, other schemas, lost connections."""

import sqlite3
import subprocess
import sys
import time
import tomllib
import uuid
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pymysql
import pytest
import sqlalchemy as sa

from fixtures.released import run
from fixtures.systems import not_on_windows
from platctl.api.drafting import draft_mapping
from platctl.api.loading import SourcesError
from platctl.errors import PlatctlError
from platctl.store.sources.addresses import address_of
from platctl.store.sources.connecting import connected
from platctl.store.sources.table_names import check_table, every_table
from platctl.store.sqlite_files import file_uri

LAB = "CREATE TABLE lab (heat TEXT, c REAL, ladle TEXT)"
LADLE = 'parameters.ladle = { column = "ladle", text = true }'
OTHER = '[[source]]\nname = "mill"\npath = "mill.csv"\nheat = "heat"\nparameters.Mn = "mn"\n'


def load(plant, url, extra=""):
    """The table `lab`, and after it a file that must load whatever becomes of the table."""
    lab = f'[[source]]\nname = "lab"\nurl = "{url}"\ntable = "lab"\nheat = "heat"\n'
    mapping = f'{lab}parameters.C = "c"\n{extra}\n{OTHER}'
    return plant.mapping(mapping, {"mill.csv": "heat,mn\nH1,0.9\n"})


def failure(plant, url, extra=""):
    with pytest.raises(SourcesError) as failed:
        load(plant, url, extra)
    assert (list(failed.value.failures), plant.by_heat("Mn")) == (["lab"], {"H1": 0.9})
    return str(failed.value)


def on_mariadb(url, *statements, charset="utf8mb4"):
    place = sa.make_url(url)
    login = {"host": place.host, "port": place.port, "user": "root", "database": place.database}
    with pymysql.connect(**login, charset=charset, autocommit=True) as connection:
        for statement in statements:
            connection.query(statement)


def reader(url, identified, charset="utf8mb4"):
    user = f"u{uuid.uuid4().hex[:12]}"
    grant = f"GRANT SELECT ON lab TO {user}@localhost IDENTIFIED {identified}"
    on_mariadb(url, LAB, "INSERT INTO lab VALUES ('H1', 0.5, 'A')", grant, charset=charset)
    return url.replace("root@", f"{user}:${{PASSWORD}}@")


def ingesting(url):
    """In a process of its own, since libraries print past pytest as they clean up."""
    source = f'name = "lab"\nurl = "{url}"\ntable = "lab"\nheat = "heat"'
    Path("plant.toml").write_text(f'[[source]]\n{source}\nparameters.C = "c"\n')
    command = [sys.executable, "-m", "platctl_cli", "ingest"]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def drafted(url):
    return [source["table"] for source in tomllib.loads(draft_mapping([url]))["source"]]


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_source_in_an_old_encoding_is_read(plant, new_postgres_url, encoding):
    url = new_postgres_url(encoding)
    run(f"{url}?client_encoding=utf8", f"{LAB}; INSERT INTO lab VALUES ('H1', 0.5, 'Süd')")
    load(plant, url, LADLE)
    assert plant.column("ladle") == ["Süd"]


def test_texts_of_no_stated_encoding_are_asked_about(plant, new_postgres_url):
    url = new_postgres_url("SQL_ASCII")
    stated = f"{url}?client_encoding=win1251"
    run(stated, f"{LAB}; INSERT INTO lab VALUES ('H1', 0.5, 'Юг')")
    assert "?client_encoding=" in failure(plant, url, LADLE)
    load(plant, stated, LADLE)
    assert plant.column("ladle") == ["Юг"]


@pytest.mark.parametrize(("encoding", "holds_all"), [("SQL_ASCII", True), ("LATIN1", False)])
def test_a_store_in_an_old_encoding_keeps_a_text_or_says_why_not(
    platctl, new_postgres_url, encoding, holds_all
):
    store = "--db", new_postgres_url(encoding)
    for number, heat in enumerate(["Süd", "Юг"]):
        Path(f"{number}.csv").write_text(f"heat,C,Rm\n{heat},0.5,90{number}\n", "utf-8")
    platctl(*store, "ingest", "0.csv")
    said = platctl(*store, "ingest", "1.csv", "--append", status=0 if holds_all else 1).err
    assert holds_all or "ENCODING 'UTF8'" in said
    heats = platctl(*store, "sql", "SELECT name FROM heat ORDER BY id", "--format=csv").out
    assert heats.split()[1:] == ["Süd", "Юг"][: 1 + holds_all]


def test_mariadbs_zero_dates_cost_no_value(plant, mariadb_url):
    on_mariadb(
        mariadb_url,
        "SET sql_mode = ''",
        "CREATE TABLE lab (heat TEXT, c REAL, day DATE, at DATETIME(3))",
        "INSERT INTO lab VALUES ('H1', 0.5, '0000-00-00', '0000-00-00'),"
        " ('H2', 0.4, '2024-03-01', '2024-03-01'), ('H3', 0.3, '2024-00-00', '0000-01-01')",
    )
    for column in ("day", "at"):
        load(plant, mariadb_url, f'time = "{column}"')
        assert plant.by_heat("C") == {"H1": 0.5, "H2": 0.4, "H3": 0.3}
        assert plant.rows("SELECT name FROM heat WHERE cast_at IS NOT NULL") == [("H2",)]
    Path("plant.toml").unlink()
    assert drafted(mariadb_url) == ["lab"]


@pytest.mark.parametrize(
    ("password", "charset"), [("пароль钢", "utf8mb4"), ("Grüße", "utf8mb4"), ("Grüße", "latin1")]
)
def test_a_password_may_hold_any_letter(plant, mariadb_url, monkeypatch, password, charset):
    url = reader(mariadb_url, f"BY '{password}'", charset)
    monkeypatch.setenv("PASSWORD", password + "x")
    message = failure(plant, url)
    assert "Access denied" in message
    assert password not in message
    monkeypatch.setenv("PASSWORD", password)
    load(plant, url)
    assert plant.by_heat("C") == {"H1": 0.5}


def test_an_ed25519_login_works_or_names_the_package(plant, mariadb_url, monkeypatch):
    on_mariadb(mariadb_url, "INSTALL SONAME 'auth_ed25519'")
    url = reader(mariadb_url, "VIA ed25519 USING PASSWORD('Zq7')")
    monkeypatch.setenv("PASSWORD", "Zq7")
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "nacl", None)
        assert 'pip install ".[mysql]"' in failure(plant, url)
    load(plant, url)
    assert plant.by_heat("C") == {"H1": 0.5}


@pytest.mark.parametrize("kind", [RuntimeError, KeyError, OverflowError, AssertionError])
@pytest.mark.parametrize("moment", ["connect", "_read_rowdata_packet_unbuffered"])
def test_any_exception_of_a_driver_fails_its_source_alone(
    plant, mariadb_url, monkeypatch, kind, moment
):
    def fail(*_):
        raise kind("the driver tripped over Zq7")

    url = reader(mariadb_url, "BY 'Zq7'")
    monkeypatch.setenv("PASSWORD", "Zq7")
    owner = pymysql.Connection if moment == "connect" else pymysql.connections.MySQLResult
    monkeypatch.setattr(owner, moment, fail)
    assert "the driver tripped over ***" in failure(plant, url)


@pytest.mark.parametrize("option", ["connect_timeout=soon", "charset=klingon", "colour=red"])
def test_an_option_that_the_driver_refuses_fails_its_source_alone(plant, mariadb_url, option):
    assert "Cannot read" in failure(plant, f"{mariadb_url}?{option}")


def test_a_connection_lost_among_the_rows_is_one_line(postgres_url):
    dying = "CASE WHEN n = 3 THEN pg_terminate_backend(pg_backend_pid())::int END"
    run(postgres_url, f"CREATE VIEW lab AS SELECT n heat, {dying} c FROM generate_series(1, 9) n")
    with ingesting(postgres_url) as ingest:
        [line] = ingest.stderr
    assert "Source lab: Cannot read" in line


def test_a_mariadb_connection_lost_among_the_rows_is_one_line(mariadb_url):
    dying = "IF(seq < 50000, 0.5, SLEEP(600))"
    on_mariadb(mariadb_url, f"CREATE VIEW lab AS SELECT seq heat, {dying} c FROM seq_1_to_50000")
    database = sa.make_url(mariadb_url).database
    asleep = "SELECT id FROM information_schema.processlist WHERE state = 'User sleep' AND db = %s"
    with ingesting(mariadb_url) as ingest, connected(address_of(mariadb_url, Path())) as watcher:
        while not (found := watcher.exec_driver_sql(asleep, (database,)).scalar()):
            assert ingest.poll() is None
            time.sleep(0.05)
        watcher.exec_driver_sql(f"KILL {found}")
        [line] = ingest.stderr
    assert "Source lab: Cannot read" in line


def test_init_drafts_every_schema_once_and_names_what_it_may_not_read(plant, postgres_url):
    role = f"role_{uuid.uuid4().hex}"
    run(
        postgres_url,
        f"""
        CREATE ROLE {role} LOGIN; CREATE SCHEMA {role}; CREATE SCHEMA "Melt Shop"; CREATE SCHEMA hr;
        CREATE TABLE lab AS SELECT 'H1' heat, 0.5 "C";
        CREATE MATERIALIZED VIEW "Melt Shop".lab AS SELECT 'H1' heat, 0.9 "Mn";
        CREATE TABLE hr.pay (amount REAL);
        GRANT USAGE ON SCHEMA {role}, "Melt Shop" TO {role};
        GRANT SELECT ON lab, "Melt Shop".lab TO {role};
        """,
    )
    assert drafted(postgres_url.replace("postgres@", f"{role}@")) == ["lab", "Melt Shop.lab"]
    assert "permission denied for schema hr" in Path("plant.toml").read_text()
    plant.mapping()
    assert (plant.by_heat("C"), plant.by_heat("Mn")) == ({"H1": 0.5}, {"H1": 0.9})


def test_a_mariadb_url_means_its_own_database_or_without_one_all(mariadb_url):
    server, _, database = reader(mariadb_url, "BY ''").replace(":${PASSWORD}", "").rpartition("/")
    assert drafted(mariadb_url) == ["lab"]
    Path("plant.toml").unlink()
    assert drafted(server) == [f"{database}.lab"]


def test_oracles_synonyms_count_as_tables():
    """SQLite stands in for the server, with the dictionary views that Oracle documents."""
    run("lims.db", "CREATE TABLE tensile (rm); CREATE TABLE hardness (hb)")
    run(
        "oracle.db",
        """
        CREATE TABLE all_users (username, oracle_maintained);
        CREATE TABLE all_synonyms (owner, synonym_name, table_owner, table_name);
        INSERT INTO all_users VALUES ('MAIN', 'N'), ('LIMS', 'N'), ('XDB', 'Y');
        INSERT INTO all_synonyms VALUES ('MAIN', 'TESTS', 'LIMS', 'TENSILE'),
            ('PUBLIC', 'MELTS', 'LIMS', 'REMOTE'), ('PUBLIC', 'PATH_VIEW', 'XDB', 'PATH_VIEW');
        """,
    )
    with connected(address_of("sqlite:///oracle.db", Path())) as connection:
        connection.exec_driver_sql("ATTACH 'lims.db' AS lims")
        connection.dialect.name, connection.dialect.default_schema_name = "oracle", "main"
        names = [name for name in every_table(connection) if not name.startswith("all_")]
        assert names == ["melts", "tests", "lims.hardness"]
        check_table(connection, "TESTS")
        with pytest.raises(PlatctlError, match=r"no table lims\.tests"):
            check_table(connection, "lims.tests")


@not_on_windows("needs a stand-in for a network share")
def test_windows_paths_become_uris_that_sqlite_opens(tmp_path):
    assert file_uri(PureWindowsPath(r"D:\Lab #2\lims.db")) == "file:///D:/Lab%20%232/lims.db"
    run("lab 100%?.db", LAB)
    # Linux takes //tmp/folder for /tmp/folder, so the first folder stands in for the server.
    share = PureWindowsPath(f"/{tmp_path}", "lab 100%?.db")
    assert share.drive.startswith("\\\\")
    with closing(sqlite3.connect(f"{file_uri(share)}?mode=ro", uri=True)) as lims:
        assert lims.execute("SELECT count(*) FROM lab").fetchone() == (0,)
