"""A program's rows are read as a file's are, on a plant with its own headers, units and texts."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import platctl
from fixtures.flat_plant import flat_plant
from fixtures.service import count

TABLE = (
    flat_plant(heats=60)
    .rename({"heat": "炉号", "C": "Kohlenstoff", "speed": "N", "flow": "soak [min]"})
    .with_columns(day=pl.Series(date(2025, 1, 1) + timedelta(row // 2) for row in range(120)))
)
ROW = {"Kohlenstoff": 0.5, "Mn": 0.8, "N": 15, "soak [min]": 12.5, "quench": "oil"}


@pytest.fixture
def plant(store):
    reading = platctl.ReadOptions(units="N=ppm", missing="Mn=0")
    platctl.ingest_frame(store, TABLE, name="tests", heat="炉号", time="day", reading=reading)
    request = platctl.Request(parameters=["C", "Mn", "N", "soak [min]", "quench"], properties="Rm")
    platctl.train(store, request, recipe="paper", settings={"epochs": 50, "hidden": 2})
    return store


def test_rows_tensors_and_a_file_agree(plant, serve):
    for change in (
        {},
        {"Kohlenstoff": "0,51", "Mn": "<1.6", "soak [min]": "0:15:30"},
        {"Kohlenstoff": "0.4 %", "Mn": 0, "quench": " water\xa0", "炉号": 1234.0},
        {"Kohlenstoff": "", "quench": "brine", "day": "31.12.2025", "炉号": "N/A"},
        {"quench": None, "day": "2025-03-05T14:30:00Z", "Rm": "broken", "dimension": "140x140"},
    ):
        rows = [ROW | change]
        by_file, by_rows = (
            platctl.predict(plant, pl.DataFrame(rows)),
            platctl.predict(plant, rows=rows),
        )
        assert_frame_equal(by_rows.rows, by_file.rows, check_exact=True)
        assert by_rows.notes == by_file.notes

    client, before = serve(plant).client, count(plant, "analysis_run")
    found = client.post("/api/predict", json={"rows": [ROW]}).json()
    assert "N is read in ppm" in found["notes"][0]
    own = {"C": 0.5, "Mn": 0.8, "N": 0.0015, "soak [min]": 12.5, "quench": "oil"}
    told = client.post("/api/predict", json={"rows": [own], "units": "N=%"}).json()
    assert told["rows"] == found["rows"]

    def inferred(*tensors):
        body = json.dumps({"inputs": tensors, "outputs": [{"name": "Rm"}]})
        answer = client.post("/v2/models/1/infer", content=body).json()
        return answer.get("error") or answer["outputs"][0]["data"][0]

    described = client.get("/v2/models/1").json()["inputs"]
    named = [each | {"shape": [1], "data": [own[each["name"]]]} for each in described]
    matrix = {"name": "inputs", "datatype": "FP64", "shape": [1, 5]}
    levels = platctl.open_model(plant).inputs().filter(input="quench")["levels"][0].to_list()
    coded = [
        [(own | {"quench": q})[e["name"]] for e in described] for q in (levels.index("oil"), 3)
    ]
    assert inferred(*named) == inferred(matrix | {"data": coded[0]}) == found["rows"][0]["Rm"]
    assert "has 3 for quench in row 1" in inferred(matrix | {"data": coded[1]})
    assert count(plant, "analysis_run") == before + 4


def test_each_row_takes_its_own_model_and_keeps_its_place(serve):
    store = platctl.open_store("plant.db", create=True)
    table = flat_plant(heats=80).with_columns(dimension=140 + 20 * (pl.int_range(160) // 80))
    platctl.ingest_frame(store, table, name="tests")
    for size, inputs in ((140, ["C"]), (160, ["C", "Mn"])):
        request = platctl.Request(dimension=size, parameters=inputs, properties="Rm")
        platctl.train(store, request, recipe="paper", settings={"epochs": 50, "hidden": 2})
    client = serve(store).client
    large, small = {"dimension": 160, "C": 0.5, "Mn": 0.8}, {"dimension": 140, "C": 0.4}
    found = client.post("/api/predict", json={"rows": [large, small, large]}).json()
    assert [(row["row"], row["model_id"]) for row in found["rows"]] == [(1, 2), (2, 1), (3, 2)]
    for last, words in (
        ({"dimension": 160}, "Row 2: there is no key"),
        ({"dimension": 9}, "Row 2"),
    ):
        refused = client.post("/api/predict", json={"rows": [small, small | last]}).json()
        assert (refused["row"], words in refused["message"]) == (2, True)
    described = client.get("/v2/models/default").json()
    assert [each["name"] for each in described["inputs"]] == ["C", "Mn", "dimension"]


def test_a_kept_connection_sees_each_change_and_outlives_a_restart(store):
    others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    with store.serving():
        assert not platctl.store_state(store).has_loads
        platctl.ingest_frame(platctl.Store(store.url), flat_plant(heats=2), name="tests")
        if not store.path:
            with store.writing() as connection:
                connection.exec_driver_sql(f"SELECT pg_terminate_backend(pid, 5000) FROM {others}")
        assert platctl.store_state(store).has_loads
    assert not list(Path().glob("*-wal"))


def test_a_kept_connection_lets_go_of_a_replaced_file():
    store = platctl.open_store(create=True)
    shutil.copy(store.path, "backup.db")
    with store.serving():
        with store.writing(quick=True) as connection:
            connection.exec_driver_sql("CREATE TABLE later (id int)")
        Path("backup.db").replace(store.path)
        with store.writing(quick=True) as connection:
            connection.exec_driver_sql("CREATE TABLE later (id int)")
            connection.exec_driver_sql("INSERT INTO later VALUES (1)")
    with platctl.run_query(store, "SELECT id FROM later") as answer:
        assert list(answer.rows) == [(1,)]


@pytest.mark.usefixtures("brief_lock_waits")
def test_no_request_hangs_on_a_load_when_the_server_stops(hostile, serve):
    server = serve(hostile)
    asked = {"predict": {"heat": "H1"}, "sweep": {"parameter": "$x$", "property": "Rm"}}
    with platctl.Store(hostile.url).writing(), ThreadPoolExecutor() as threads:
        waiting = [threads.submit(server.client.post, f"/api/{k}", json=asked[k]) for k in asked]
        decision = {"sample_id": "1", "property": "Rm", "reason": "odd"}
        assert server.client.post("/exclusions", data=decision).status_code == 202
        server.stop()
        assert [each.result().json()["stored"] for each in waiting] == [False, False]
