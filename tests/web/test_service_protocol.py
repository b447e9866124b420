"""The Open Inference Protocol gives the numbers of /api/predict, also to a stock client."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import platctl
from fixtures.service import ROW, count, one_recipe

pytestmark = one_recipe
TESTS = Path(__file__).parents[1]
ROWS = [ROW, ROW | {"C": None}, ROW | {"C": 0.333, "speed": 12.7}]


@pytest.fixture
def triton_python():
    own = TESTS.parent / ".venv-triton" / "bin" / "python"
    if not (python := Path(os.environ.get("PLATCTL_TRITON_PYTHON") or own)).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run `make triton`")
    return python


def tensor(name, data, datatype="FP64", **more):
    return {"name": name, "datatype": datatype, "shape": [len(data)], "data": data} | more


def test_a_stock_client_gets_the_same_numbers_in_every_form(triton_python, works, serve):
    server, token = serve(works.store), platctl.add_token(works.store, "mill", "predict")
    body = {"rows": ROWS, "model": "first", "require": "Rm<=1100"}
    rows = server.client.post("/api/predict", json=body).json()["rows"]
    expected = {name: [row[name] for row in rows] for name in ("Rm", "Rm_low", "chance")}
    script, address = TESTS / "fixtures" / "triton_client.py", server.origin.partition("//")[2]
    command = [triton_python, "-I", script, address, token, json.dumps(ROWS)]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert found["ready"] == [True] * 3
    assert found["answers"] == [expected | {"filled": ["", "C", ""]}] * 4
    assert "there is no key for C" in found["refused"]["error"]
    assert count(works.store, "analysis_run WHERE author = 'mill'") == 4


def test_the_default_model_follows_a_promotion_and_a_version_does_not(works, serve):
    client = serve(works.store).client
    inputs = [
        tensor("C", [0.5]),
        tensor("Mn", [[0.8]], shape=[1, 1]),
        tensor("speed", [15], "INT32"),
    ]

    def versions():
        addresses = (f"/v2/models/{name}/infer" for name in ("default", "default/versions/2"))
        found = [client.post(each, json={"inputs": inputs, "id": "a"}).json() for each in addresses]
        assert all(each["id"] == "a" and each["parameters"]["stored"] for each in found)
        return [each["model_version"] for each in found]

    assert versions() == ["2", "2"]
    platctl.promote(works.store, "first")
    assert versions() == ["1", "2"]
    described = client.get("/v2/models/default").json()
    assert described["versions"] == ["1"]
    assert described["inputs"][0] == {
        **{"name": "C", "datatype": "FP64", "shape": [-1], "parameters": {"unit": "%"}}
    }
    assert client.get("/v2").json()["extensions"] == ["binary_tensor_data"]
    assert "no version 2" in client.get("/v2/models/first/versions/2/ready").json()["error"]
    assert "token" in client.get("/v2", headers={"Authorization": ""}).json()["error"]


def test_a_faulty_tensor_is_refused(works, serve):
    client, before = serve(works.store).client, count(works.store, "analysis_run")
    rest, carbon = [tensor("Mn", [0.8]), tensor("speed", [15])], tensor("C", [0.5])
    for body, words in (
        ({"inputs": []}, "no inputs"),
        ({"inputs": [*rest, 3]}, "no name"),
        ({"inputs": [*rest, carbon, carbon]}, "twice"),
        ({"inputs": [*rest, tensor("C", [0.5, 0.4])]}, "has 2 rows"),
        ({"inputs": [*rest, tensor("C", [0.5], shape=[2])]}, "data of its shape"),
        ({"inputs": [*rest, tensor("C", [True], "BOOL")]}, "datatype BOOL"),
        ({"inputs": [*rest, tensor("C", [18.0], "FP32")]}, "Row 1: C is 18.0"),
        ({"inputs": [*rest, carbon | {"parameters": {"binary_data_size": 8}}]}, "lacks some"),
        ({"inputs": [tensor("inputs", [0.5, 0.8], shape=[1, 2])]}, "Give [rows, 3]"),
        ({"inputs": [*rest, carbon], "outputs": [{"name": "Rn"}]}, "output Rn"),
        ({"inputs": [*rest, carbon], "parameters": {"requires": "Rm>=1"}}, "parameter requires"),
    ):
        refused = client.post("/v2/models/1/infer", json=body)
        assert (refused.status_code, words in refused.json()["error"]) == (422, True), words
    matrix = {"inputs": [tensor("inputs", [0.8, 15], shape=[1, 2])]}
    assert "a promotion may" in client.post("/v2/models/default/infer", json=matrix).json()["error"]
    assert count(works.store, "analysis_run") == before
