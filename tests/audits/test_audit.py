import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import onnx
import polars as pl
import pytest
from onnx import numpy_helper

from fixtures.flat_plant import flat_plant
from fixtures.plants import SMALLEST, load_small_plant
from platctl.api.auditing import audit
from platctl.api.influence import influence
from platctl.api.loading import ingest_frame
from platctl.api.models import open_model
from platctl.api.stores import open_store
from platctl.api.training import Request, train
from platctl.store.digests import digest_of

ROW = pl.int_range(pl.len())


def edit(statement, *values, database="plant.db"):
    with closing(sqlite3.connect(database)) as store, store:
        assert store.execute(statement, values).rowcount


def statuses(platctl, *options, status=0):
    rows = json.loads(platctl("audit", *options, "--format", "json", status=status).out)
    return {row["subject"]: row["status"] for row in rows if row["status"] != "ok"}


def test_an_untouched_model_passes_and_retrains_to_the_same_graph(location, tmp_path):
    store = load_small_plant(location, tmp_path)
    request = Request(dimension=140, parameters=("C", "V", "furnace_temp"), properties=("Rm",))
    model = train(store, request, settings=SMALLEST | {"steps": 20}).model
    influence(store, model, "sobol" if store.path else "observed", seed=3)
    findings = audit(store, retrain=True)
    assert findings["status"].to_list() == ["ok"] * 6
    assert findings["detail"][-1] == (
        "the same graph, byte for byte, for the model and its verification fit"
    )


def with_other_weights(graph):
    graph = onnx.load_from_string(graph)
    for tensor in graph.graph.initializer:
        weights = numpy_helper.to_array(tensor)
        if weights.dtype.kind == "f" and weights.ndim >= 2:
            tensor.CopyFrom(
                numpy_helper.from_array(weights * weights.dtype.type(1.01), tensor.name)
            )
    return graph.SerializeToString()


@pytest.mark.parametrize("reseal", [False, True])
def test_an_edited_weight_is_caught_even_under_a_new_digest(small_plant, platctl, reseal):
    model = open_model(small_plant).predictor.model
    graph = with_other_weights(model.graph)
    edit("UPDATE model SET graph = ?", graph)
    if reseal:
        edit("UPDATE model SET digest = ?", digest_of(graph, model.description()))
    subject = "swing influences" if reseal else "digests"
    assert statuses(platctl, status=3) == {subject: "mismatch"}


def test_an_edited_verification_fit_is_caught_even_under_new_digests(platctl):
    table = flat_plant(40).with_columns(day=pl.date(2025, 1, 1) + pl.duration(days=ROW // 2))
    store = open_store("plant.db", create=True)
    ingest_frame(store, table, name="lab", time="day")
    stored = train(store, settings={"steps": 10, "members": 5, "fold_members": 2}).model
    with store.reading() as connection:
        verified = stored.verified(connection).predictor.model
    graph = with_other_weights(verified.graph)
    edit("UPDATE model SET verification_graph = ?", graph)
    assert statuses(platctl, status=3) == {"digests": "mismatch"}
    seal = digest_of(graph, verified.description())
    model = replace(stored.predictor.model, verification_digest=seal)
    sealed = json.dumps(model.description()), digest_of(model.graph, model.description())
    edit("UPDATE model SET description = ?, digest = ?", *sealed)
    assert statuses(platctl, "--retrain", status=3).keys() == {"accuracy", "retraining"}
    assert "its verification fit differ" in platctl("sql", "audits", "--format=csv").out


@pytest.mark.parametrize(
    ("statement", "subject"),
    [
        ("UPDATE influence SET value = value * 1.01 WHERE rank = 1 AND property = 'Rm'", "swing"),
        ("UPDATE influence SET rank = 3 - rank WHERE rank < 3", "swing"),
        ("UPDATE influence SET verdict = 'supported' WHERE rank = 30", "swing"),
        ("DELETE FROM influence WHERE rank = 34", "swing"),
        ("UPDATE curve_point SET predicted = predicted + 1 WHERE position = 7", "swing"),
        ("UPDATE model_metric SET mae = mae / 2 WHERE split = 'cross_validation'", "accuracy"),
        ("UPDATE dataset SET results = inputs", "digests"),
    ],
)
def test_an_edited_number_is_caught(small_plant, platctl, statement, subject):
    edit(statement)
    (found,) = statuses(platctl, status=3)
    assert found.startswith(subject)


def test_rounding_is_no_mismatch(small_plant, platctl):
    edit("UPDATE influence SET value = value * (1 + 1e-7)")
    assert statuses(platctl) == {}


def test_a_corrected_or_undone_source_makes_a_model_stale(small_plant, platctl):
    edit("UPDATE HEAT_ANALYSIS SET PCT_C = PCT_C + 0.01 WHERE rowid < 30", database="melt_shop.db")
    platctl("ingest", "--full", "--source", "spectrometer")
    assert statuses(platctl) == {"sources": "stale"}
    assert "since: C (" in platctl("sql", "audits").out
    newest = "SELECT max(replaced_by) AS id FROM value_history"
    platctl("loads", "undo", json.loads(platctl("sql", newest, "--format", "json").out)[0]["id"])
    assert statuses(platctl) == {}
    platctl("loads", "undo", 9)
    assert "removed samples" in platctl("audit").out


def test_a_model_that_its_settings_do_not_rebuild_is_a_mismatch(platctl):
    with Path("table.csv").open("w") as table:
        table.writelines(["a,Rm\n", *(f"{n / 7},{900 + n * n % 50}\n" for n in range(30))])
    platctl("ingest", "table.csv")
    platctl("train", "--steps", 20)
    edit("UPDATE model SET seed = 1")
    assert statuses(platctl, "--retrain", status=3) == {"retraining": "mismatch"}
