import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fixtures.plants import SMALLEST
from platctl.api.datasets import show_dataset
from platctl.api.loading import ingest_file
from platctl.api.models import open_model
from platctl.api.monitoring import compare, drift
from platctl.api.production import model_history, promote, rollback
from platctl.api.queries import run_query
from platctl.api.stores import open_store
from platctl.api.suspects import exclude, suspects
from platctl.api.training import Request, train
from platctl.errors import PlatctlError, UsageError

BARE = """
import json, sys
import onnxruntime
about = json.load(open("m.json", encoding="utf-8"))
row = [[variable["fill"] for variable in about["inputs"]]]
value, scale = onnxruntime.InferenceSession("m.onnx").run(["prediction", "scale"], {"inputs": row})
high = value[0] + scale[0] * [p["half_width_90"] for p in about["properties"]]
assert "platctl" not in sys.modules
print(json.dumps([value[0].tolist(), high.tolist()]))
"""


def write_table(path="table.csv", heats=60):
    """Rm follows C and a, but for the mistyped result of sample S7."""
    rng = np.random.default_rng(0)
    carbon, a = rng.uniform(0.4, 0.6, 200)[:heats].repeat(2), rng.random(400)[: 2 * heats]
    rm = 500 + 1000 * carbon + 100 * a + rng.normal(0, 3, 400)[: 2 * heats]
    rm[7] -= 90
    names = [f"S{row}" for row in range(2 * heats)]
    pl.DataFrame({"sample": names, "C": carbon, "a": a, "Rm": rm}).write_csv(path)
    return path


def trained(store, steps=10, **request):
    return train(store, Request(**request), settings=SMALLEST | {"steps": steps}).model


def test_promotions_and_rollbacks_unwind_in_order(store):
    ingest_file(store, write_table(heats=10))
    for _ in range(3):
        trained(store)
    assert open_model(store).record.id == 3
    with pytest.raises(PlatctlError, match="No such model is in production"):
        rollback(store)
    for key in (1, 3, 2, 2):
        promote(store, key, author="QA", reason="trial")
    assert open_model(store).record.id == 2
    assert [rollback(store).id for _ in range(2)] == [3, 1]
    with pytest.raises(PlatctlError, match="before model 1"):
        rollback(store)
    events = model_history(store)["event"].to_list()
    assert events == ["registered"] * 3 + ["promoted"] * 3 + ["rolled_back"] * 2
    with run_query(store, "production_models") as answer:
        assert [row[1] for row in answer.rows] == [open_model(store).record.id] == [1]


def test_models_are_compared_on_heats_that_neither_trained_on(platctl):
    ingest_file("plant.db", write_table())
    store = open_store()
    full = trained(store, 50, verification=0)
    blind = trained(store, 50, verification=0, parameters=("C",))
    with pytest.raises(PlatctlError, match="neither trained on"):
        compare(store, full, blind)
    with pytest.raises(UsageError):
        compare(store, full, full)
    ingest_file(store, write_table(heats=80))
    (row,) = json.loads(platctl("models", "compare", 1, 2, "--format", "json").out)
    assert (row["heats"], row["samples"], row["better_model_id"]) == (20, 40, 1)
    assert "model 1" in platctl("models", "compare", 2, 1).out.splitlines()[-1]


def test_rows_loaded_anew_are_not_later_results():
    ingest_file("plant.db", write_table(heats=20), ignore=["sample"])
    store = open_store()
    model = trained(store)
    ingest_file(store, "table.csv", replace=True)
    assert drift(store, model).heats == 0


def test_a_suspect_result_is_found_excluded_and_taken_back(store):
    ingest_file(store, write_table())
    model = trained(store, 50, verification=0)
    assert suspects(store, model)["sample", "excluded"].row(0) == ("S7", False)
    exclude(store, sample="S7", reason="cracked specimen", author="QA")
    assert suspects(store, model)["sample", "excluded"].row(0) == ("S7", True)
    with run_query(store, "suspects") as answer:
        assert next(answer.rows)[-2:] == ("QA", "cracked specimen")
    again = show_dataset(store, trained(store).record.dataset_id)
    assert again.blanked["sample", "parameter", "rule"].rows() == [("S7", "Rm", "excluded")]
    exclude(store, sample="S7", reason="the crack was another's", undo=True)
    assert not suspects(store, model)["excluded"].any()
    with pytest.raises(PlatctlError, match="No such result is excluded"):
        exclude(store, sample="S7", reason="again", undo=True)


def test_exclude_needs_one_sample_and_a_reason(small_plant, platctl):
    assert (
        "Several samples"
        in platctl("datasets", "exclude", "--sample=S1", "--reason=x", status=2).err
    )
    assert "Say why" in platctl("datasets", "exclude", 1, "--reason= ", status=2).err
    assert "surprise" in platctl("datasets", "suspects").out
    platctl("datasets", "exclude", 1, "--property=rm", "--reason=x", "--by=QA")
    stored = platctl("sql", "SELECT property, author FROM excluded_results", "--format=csv").out
    assert stored == "property,author\nRm,QA\n"


def test_an_export_runs_on_bare_onnxruntime(small_plant, platctl):
    result = platctl("models", "export", "-o", "m.onnx")
    predictor = open_model(small_plant).predictor
    expected = predictor.predict(np.array([[variable.fill for variable in predictor.model.inputs]]))
    value, high = json.loads(subprocess.check_output([sys.executable, "-c", BARE]))
    assert value == pytest.approx(expected.value[0], rel=1e-5)
    assert high == pytest.approx(expected.high[0], rel=1e-5)
    embeds = json.loads(Path("m.json").read_text("utf-8"))["embeds_training_rows"]
    assert embeds == ("embeds training rows" in result.err) == predictor.model.embeds_training_rows
    assert ".onnx" in platctl("models", "export", "-o", "plant.db", status=2).err
