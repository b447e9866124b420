import json
import subprocess
import sys
from pathlib import Path

import pytest

from fixtures.plants import SMALLEST, load_small_plant
from platctl.api.queries import named_queries, run_query
from platctl.api.training import Request, train
from platctl.errors import PlatctlError


def rows(store, query):
    with run_query(store, query) as answer:
        return [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]


def test_named_queries_answer_on_both_databases(location, tmp_path):
    store = load_small_plant(location, tmp_path)
    for parameters in (("C", "V", "Si", "furnace_temp"), ("C", "Si", "bed_cooling_rate")):
        request = Request(dimension=140, parameters=parameters, properties=("Rm", "HB"))
        train(store, request, settings=SMALLEST | {"steps": 20})
    answers = {name: rows(store, name) for name in named_queries()}
    assert [row["rank"] for row in answers["top_three"]] == [1, 2, 3] * 4
    assert sum(row["share"] for row in answers["influence_by_step"]) == pytest.approx(4)
    changes = {row["parameter"]: row for row in answers["model_against_model"]}
    assert (changes["V"]["rank"], changes["bed_cooling_rate"]["earlier_rank"]) == (None, None)
    trail = {(row["values_of"], row["source"]) for row in answers["influence_trail"]}
    assert {("C", "spectrometer"), ("bed_cooling_rate", "cooling bed"), ("Rm", "lab")} <= trail


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM parameter",
        "SELECT 1; DELETE FROM parameter",
        "COMMIT; DELETE FROM parameter; COMMIT",
        "SELECT 1; COMMIT; DELETE FROM parameter; COMMIT",
        "WITH gone AS (DELETE FROM parameter RETURNING id) SELECT * FROM gone",
        "PRAGMA query_only = off",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "SELECT nothing FROM nowhere",
    ],
)
def test_a_query_can_only_read(store, statement):
    with pytest.raises(PlatctlError, match="The query failed") as failure:
        rows(store, statement)
    assert "\n" not in str(failure.value)
    assert rows(store, "SELECT count(*) AS n FROM parameter") == [{"n": 123}]
    assert not Path("other.db").exists()


def test_a_query_is_taken_as_typed(store):
    query = "SELECT name, ':x' AS name, 1.5 AS n FROM parameter WHERE name LIKE 'Cr%';"
    assert rows(store, query) == [{"name": "Cr", "name_2": ":x", "n": 1.5}]


def test_users_text_stays_text(platctl):
    names = ["[bold]x[/bold]", "=1+1", 'a"; DROP TABLE heat', "温度", "\x1b[2Jgone"]
    header = ",".join('"' + name.replace('"', '""') + '"' for name in names)
    Path("table.csv").write_text(f"{header},Rm\n1,2,3,4,5,900\n", "utf-8")
    platctl("ingest", "table.csv")
    query = (
        "SELECT parameter, -value AS value FROM plant_values WHERE step = 'other' ORDER BY 2 DESC"
    )
    table = platctl("sql", query).out
    assert all(name in table for name in names[:4])
    assert "\x1b" not in table
    assert "'=1+1,-2.0" in platctl("sql", query, "--format", "csv").out
    as_json = json.loads(platctl("sql", query, "--format", "json").out)
    assert [row["parameter"] for row in as_json][:4] == names[:4]


def test_a_query_needs_no_data_frames_and_no_other_command(platctl):
    platctl("db", "upgrade")
    program = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
        "from platctl_cli.main import run; run(['sql', 'top_three'])"
    )
    imported = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "platctl_cli.commands.sql" in imported
    assert imported.isdisjoint({"polars", "numpy", "rich.console", "platctl_cli.commands.train"})
