"""A password typed in any form, in any place, is neither shown nor kept."""

import re
import sqlite3
import traceback
from pathlib import Path

import psycopg
import pytest
import typer.core

import platctl as api
from platctl.passwords import masked
from platctl_cli.main import run

ROOT = Path(__file__).parents[2]
MISTYPED = [
    "host=127.0.0.1 user=u password=Zq7",
    "dbname=d password = 'my Zq7'",
    "Server=127.0.0.1;Uid=u;Pwd=my Zq7;",
    "DRIVER={SQL Server};PWD={a;Zq7}",
    "postgresql:/u:Zq7@127.0.0.1/d",
    "postgresql//u:Zq7@127.0.0.1/d",
    "postgresql:u:Zq7@127.0.0.1",
    r"postgresql:\\u:Zq7@127.0.0.1\d",
    "u:Zq7@127.0.0.1",
    "scott/Zq7@127.0.0.1",
    "c##mill/a#Zq7@//127.0.0.1:1/orcl",
    "oracle://scott/Zq7@127.0.0.1:1/orcl",
    "postgresql://u/Zq7@127.0.0.1/d",
    "'postgresql://u:Zq7@127.0.0.1/d'",
    "jdbc:postgresql://127.0.0.1/d?user=u&password=Zq7",
    "postgresql://u:a@127.0.0.1/Zq7@127.0.0.1/d",
    "postgresql://u:a@127.0.0.1?Zq7@127.0.0.1/d",
    "postgresql://u:/my Zq7@127.0.0.1:port/d",
    "postgresql://127.0.0.1:1/d?password=Zq7@127.0.0.1",
    "postgresql://u@127.0.0.1:1/d;password=Zq7",
    "postgresql://u@127.0.0.1:1/d password=Zq7",
]


@pytest.fixture(autouse=True)
def no_server_is_looked_for(monkeypatch):
    monkeypatch.setattr(psycopg, "connect", lambda *_, **__: pytest.fail("tried to connect"))


@pytest.mark.parametrize("typed", MISTYPED)
def test_a_mistyped_store_is_refused_and_makes_no_file(platctl, tmp_path, monkeypatch, typed):
    results = [platctl("--db", typed, "db", "upgrade", status=2)]
    monkeypatch.setenv("PLATCTL_DB", typed)
    results.append(platctl("status", status=2))
    assert all("postgresql://USER:PASSWORD@HOST" in result.err for result in results)
    with pytest.raises(api.PlatctlError) as failure:
        api.open_store(Path(typed), create=True)
    assert "Zq7" not in repr([results, traceback.format_exception(failure.value)])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("typed", MISTYPED)
def test_a_password_in_the_wrong_place_is_not_repeated(platctl, typed):
    source = "[[source]]\nname = 'a'\nheat = 'heat'\nparameters.C = 'c'\n"
    Path("url.toml").write_text(f"{source}table = 't'\nurl = '''{typed} '''")
    Path("path.toml").write_text(f"{source}path = '''{typed} '''")
    results = [
        *(platctl(*words, typed, status=1) for words in (["init"], ["ingest"])),
        *(platctl("ingest", mapping, status=1) for mapping in ("url.toml", "path.toml")),
        *(platctl(*words, typed, status=2) for words in ([], ["status"], ["loads", "show"])),
    ]
    assert "Zq7" not in repr(results)


@pytest.mark.parametrize(
    "name",
    [
        "pass=2.db",
        "me@mill.db",
        "postgres/a.db",
        "06:00.db",
        "./user=u",
        "./a:b@c.db",
        "postgres/a@b",
    ],
)
def test_an_odd_file_name_is_still_a_store(name):
    Path("postgres").mkdir()
    assert api.open_store(name, create=True).path == Path(name).absolute()


@pytest.mark.parametrize(
    "message",
    [
        "Cannot read mariadb://me@127.0.0.1:3306/lab: Access denied for user 'me'@'localhost'.",
        "Cannot read mariadb://127.0.0.1:3306: Access denied for user 'me'@'localhost'.",
        "Write it as postgresql://USER:${PASSWORD}@HOST/DATABASE, with %40 for an @.",
        r"C:\lab\me@mill.csv row 3: Rm@20C is 06:00 at pass=2.",
    ],
)
def test_a_message_without_a_password_stays_whole(message):
    assert masked(message) == message


def test_windows_arguments_reach_the_command_as_typed(monkeypatch):
    asked = {}
    monkeypatch.setattr(typer.core, "_main", lambda _, **options: asked.update(options))
    run()
    assert asked["windows_expand_args"] is False


def test_no_page_or_message_installs_platctl_by_name():
    """The name is not ours on PyPI."""
    patterns = "*.md", "docs/**/*.md", "platform/**/*.py", "cli/**/*.py", "benchmarks/*.py"
    by_name = re.compile(r"""(install|add)( +-\S+)* +\\?["'`]?platctl|platctl\[""")
    files = [path for pattern in patterns for path in ROOT.glob(pattern)]
    assert [path for path in files if by_name.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("login", ["'user=u password=Zq7' <> ''", "1 /* OPENROWSET('u';'Zq7') */"])
def test_a_password_in_a_query_is_not_stored(platctl, login):
    sqlite3.connect("mill.db").execute(
        "CREATE TABLE t AS SELECT 'H1' heat, 0.2 C"
    ).connection.close()
    Path("plant.toml").write_text(
        "[[source]]\nname = 'a'\nurl = 'sqlite:///mill.db'\nheat = 'heat'\nparameters.C = 'C'\n"
        f'query = "SELECT * FROM t WHERE {login}"'
    )
    assert "1 new" in platctl("ingest").out
    assert "Nothing new" in platctl("ingest").out
    assert not any(b"Zq7" in path.read_bytes() for path in Path().glob("plant.db*"))
