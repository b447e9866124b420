"""Programs get the command line's numbers as JSON, and every answer is stored."""

import gzip
import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

import platctl as api
from fixtures.plants import SMALLEST
from fixtures.service import ROW, ROWS, count, one_recipe
from platctl.store.analyses import runs


@one_recipe
def test_rows_get_the_command_lines_table_and_are_stored_under_the_token(works, serve, platctl):
    rows = [*ROWS, ROW | {"C": None, "heat": "H3", "grade": "g"}, ROW | {"grade": None}]
    pl.DataFrame(rows).write_parquet("new.parquet")
    asked = "--model", "first", "--require", "Rm<=1100", "--level", "0.8", "--set", "Mn=0.9"
    printed = json.loads(platctl("predict", "new.parquet", *asked, "--format", "json").out)
    token = {"Authorization": f"Bearer {api.add_token(works.store, 'mill', 'predict')}"}
    body = {"model": "first", "require": ["Rm<=1100"], "level": 0.8, "changes": {"Mn": 0.9}}
    client = serve(works.store).client
    found = client.post("/api/predict", json=body | {"rows": rows}, headers=token).json()
    assert [list(row.items()) for row in found["rows"]] == [list(row.items()) for row in printed]
    assert (found["rows"][-2]["filled"], found["models"][0]["name"]) == ("C", "first")
    assert found["stored"]
    assert "1000<=Rm<=1100" in found["limits"][0]
    (run,) = found["run_ids"]
    assert count(works.store, f"analysis_run WHERE id = {run} AND author = 'mill'") == 1
    assert count(works.store, f"predicted_row WHERE analysis_run_id = {run}") == len(rows)
    by_heat = client.post("/api/predict", json={"heat": "H127", "model": 1}).json()
    assert by_heat["rows"] == api.predict_heat(works.store, "H127", model=1).rows.to_dicts()


@one_recipe
def test_a_faulty_request_is_refused_whole_and_says_where(works, serve):
    client, before = serve(works.store).client, count(works.store, "analysis_run")
    for value in ("abc", "NaN", "n/a", True, [0.5], {"a": 1}, 18, -1, 10**400, "\ud800", 1e999):
        body = json.dumps({"model": 1, "rows": [ROW, ROW | {"C": value}]})
        refused = client.post("/api/predict", content=body)
        found = refused.status_code, *map(refused.json().get, ("code", "row", "key"))
        assert found == (422, "bad_values", 2, "C"), value
        assert refused.json()["message"].startswith("Row 2: C is ")
    bare = {"Mn": 0.8, "speed": 15}
    for body, status, words in (
        ({"rows": [ROW, {}]}, 422, "Row 2: there is no key for C, Mn, speed"),
        ({"rows": [{}]}, 422, "Row 1: there is no key for C, Mn, speed"),
        ({"rows": [ROW, {"C": 0.5, "Mn": 1, "sped": 15}]}, 422, "Is sped meant to be speed?"),
        ({"rows": [bare | {"C": 0.5, "garde": "G"}]}, 422, "Did you mean grade?"),
        ({"rows": [ROW, bare | {"C": 0.5, "Grade": "G"}]}, 422, "Row 2: there is no key Grade"),
        ({"rows": [ROW | {"day": "soon"}]}, 422, "day is 'soon'"),
        ({"rows": [ROW | {"C ": 0.4}]}, 422, "written in two ways"),
        ({"rows": []}, 422, "one row or more"),
        ({"rows": "waiting.csv"}, 422, "one row or more"),
        ({"rows": [{}] * 10_001}, 413, "limit is 10,000"),
        ({"frame": "waiting.csv"}, 422, "cannot have the key frame"),
        ({"rows": [ROW], "save": False}, 422, "cannot have the key save"),
        ({"rows": [ROW], "heat": "H1"}, 422, "Give either"),
        ({"rows": [ROW], "require": ["Rm=5"]}, 422, "not one limit"),
        ({"rows": [ROW], "model": "third"}, 404, "no model third"),
        ({"\ud800": 1}, 422, "cannot have the key"),
    ):
        refused = client.post("/api/predict", content=json.dumps({"model": 1} | body))
        assert (refused.status_code, words in refused.json()["message"]) == (status, True), words
    for content in (b"", b"[]", b"{", b"\xff", b'{"rows": [{"C": 1, "C": 2}]}', b"[" * 10**5):
        assert client.post("/api/predict", content=content).json()["argument"] == "body"
    bomb, packed = gzip.compress(bytes(65 * 2**20), 1), {"Content-Encoding": "gzip"}
    assert client.post("/api/predict", content=bomb, headers=packed).status_code == 413
    assert client.post("/api/predict?model=1", json={"rows": [ROW]}).status_code == 422
    assert count(works.store, "analysis_run") == before


@one_recipe
def test_a_promotion_and_new_limits_count_at_the_next_request(works, serve):
    client = serve(works.store).client

    def ask():
        return client.post("/api/predict", json={"rows": [ROW | {"note": "x"}]}).json()

    assert ask()["rows"][0]["model_id"] == 2
    api.promote(works.store, "first")
    assert ask()["rows"][0]["model_id"] == 1
    assert "not read" in ask()["notes"][0] and "note" in ask()["notes"][0]
    Path("new.toml").write_text("[grades.G.properties]\nRm = { min = 1500 }\n")
    api.load_specs(api.open_store("plant.db"), "new.toml")
    assert ask()["rows"][0]["chance"] < 0.05


@one_recipe
def test_a_model_with_further_inputs_does_not_stop_a_program(works, serve):
    api.train(works.store, api.Request(parameters=["C", "Mn"]), settings=SMALLEST | {"steps": 20})
    api.promote(works.store, "first")
    client, row = serve(works.store).client, {"C": 0.5, "Mn": 0.8, "grade": "G"}

    def ask(row, **more):
        return client.post("/api/predict", json={"rows": [row], **more}).json()

    found = ask(row)
    assert (found["rows"][0]["model_id"], found["rows"][0]["filled"]) == (1, "speed")
    assert found["rows"] == ask(row | {"speed": None})["rows"]
    assert "inputs of model 3, but model 1 is in use. It also takes speed" in found["notes"][0]
    for refused in (ask(row, model=1), ask(row | {"sped": 15}), ask({"C": 0.5, "speed": 15})):
        assert refused["code"] == "column_conflict"


@one_recipe
def test_predictions_wait_for_a_load_without_holding_up_pages(works, serve, monkeypatch):
    monkeypatch.setattr("platctl_web.service.asking._PLACE_SECONDS", 0.05)
    server = serve(works.store)
    client, before = server.client, count(works.store, "analysis_run")

    def ask():
        return client.post("/api/predict", json={"rows": [ROW]}).json()

    with ThreadPoolExecutor(45) as threads:  # more than the pages have
        with api.open_store("plant.db").writing():
            waiting = [threads.submit(ask) for _ in range(45)]
            while server.app.state.lanes.predictions.threads.borrowed_tokens < 45:
                assert not any(answer.done() for answer in waiting)
                time.sleep(0.02)
            for address in ("/api/health", "/v2/health/ready", "/api/models"):
                assert client.get(address).status_code == 200
            assert not any(answer.done() for answer in waiting)
        assert len({answer.result()["run_ids"][0] for answer in waiting}) == 45
    assert count(works.store, "analysis_run") == before + 45
    monkeypatch.setattr(runs, "ANSWER_WAIT_MINUTES", 0)
    with works.store.writing():
        found = ask()
    assert (found["stored"], found["run_ids"], len(found["rows"])) == (False, [], 1)
    assert found["notes"][0].startswith("THIS ANSWER WAS NOT STORED. Another program")


@one_recipe
def test_other_answers_are_the_librarys_and_only_a_post_stores(works, serve):
    client, store = serve(works.store).client, works.store
    before = count(store, "analysis_run")

    def get(address):
        return client.get(f"/api/{address}").raise_for_status().json()

    def post(address, **body):
        return client.post(f"/api/{address}", json={"model": 1} | body).raise_for_status().json()

    assert get("status")["heats"] == 130
    assert [load["source"] for load in get("loads")["rows"]] == ["learned", "later", "waiting"]
    assert get("loads/1")["counts"]["rows_read"] == 160
    assert 1000 in [entry["minimum"] for entry in get("specs")["rows"]]
    assert [model["name"] for model in get("models")["rows"]] == ["first", "second"]
    assert [each["input"] for each in get("models/default")["inputs"]] == ["Mn", "speed"]
    assert get("models/first")["accuracy"] == api.model_accuracy(store, 1).to_dicts()
    assert [event["event"] for event in get("history")["rows"]] == ["registered"] * 2
    assert get("influences?model=1")["rows"][0]["parameter"] == "C"
    assert "no better than the mean" in get("influences")["notes"][0]
    pending = api.predict_pending(store, model=1, require="Rm>=990", save=False).rows.to_dicts()
    assert get("pending?model=1&require=Rm>=990")["rows"] == pending
    assert get("drift?model=first")["heats"] == 45
    assert "top_three" in [query["name"] for query in get("queries")["rows"]]
    assert get("queries/top_three")["complete"]
    assert client.get("/api/queries/SELECT * FROM token").status_code == 404
    assert client.get("/api/pending?requier=Rm>=1").json()["argument"] == "requier"
    assert count(store, "analysis_run") == before

    assert post("explain", heat="H3")["rows"][0]["parameter"]
    assert post("optimize", grade="G", vary=["C"], confidence=0.8)["rows"][0]["chance"] >= 0.8
    curves = api.sweep(store, 1, "C", "Rm").curves.to_dicts()
    assert post("sweep", parameter="C", property="Rm")["rows"] == curves
    assert post("sweep/map", parameter="C", second="Mn", property="Rm")["stored"]
    assert post("sweep/line", start="H1", end="H2", property="Rm")["stored"]
    assert post("compare", other="second")["rows"][0]["better_model_id"] == 1
    assert count(store, "analysis_run") == before + 6
    for address, body, key in (
        ("explain", {"row": 2, "file": "a"}, "file"),
        ("optimize", {}, "vary"),
    ):
        assert client.post(f"/api/{address}", json=body).json()["argument"] == key


def test_the_schema_is_whole_and_health_needs_no_token(store, serve):
    client = serve(store).client
    schema = client.get("/api/openapi.json").json()
    shapes = schema["components"]["schemas"]
    for reference in json.dumps(schema).split('"$ref": "')[1:]:
        assert reference.partition('"')[0].removeprefix("#/components/schemas/") in shapes
    assert shapes["PredictRequest"]["properties"]["level"]["exclusiveMaximum"] == 1
    assert shapes["OptimizeRequest"]["required"] == ["vary"]
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            assert path.startswith("/api/") and "4XX" in operation["responses"]
            assert ("requestBody" in operation) == (method == "post")
    assert client.post("/api/predict", json={"rows": [ROW]}).json()["code"] == "no_model"
    del client.headers["Authorization"]
    assert client.get("/api/health").json() == {"status": "ok"}
    for address in ("/v2/health/live", "/v2/health/ready"):
        assert client.get(address).json() == {"live": True, "ready": True}
