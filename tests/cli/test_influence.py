import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sqlalchemy import select

from platctl.api.influence import influence_results, ranking
from platctl.api.models import open_model
from platctl.api.stores import open_store
from platctl.datasets.matrix import days
from platctl.store.tables import analyses


def asked(platctl, *arguments):
    return pl.DataFrame(json.loads(platctl(*arguments, "--format", "json").out))


def write_table():
    random = np.random.default_rng(0)
    carbon, silicon = random.uniform(0.2, 0.6, (2, 120))
    line = np.arange(120) % 2
    strength = 600 + 500 * carbon + 60 * line + random.normal(0, 5, 120)
    columns = {"C": carbon, "Cr": 2 * carbon, "Si": silicon, "line": np.array(["old", "new"])[line]}
    results = {"Rm": strength, "HB": np.full(120, 250.0), "Z": random.normal(40, 3, 120)}
    pl.DataFrame(columns | results).write_csv("table.csv")


def assert_repeatable(method):
    """The newest run's settings give its stored influences again."""
    store = open_store("plant.db")
    model = open_model(store)
    stored = ranking(store, model, method).sort("property", "rank")
    query = select(analyses.analysis_run.c.settings).filter_by(id=stored["run_id"][0])
    with store.reading() as connection:
        settings = connection.scalar(query)
    assert settings.get("seed") == (None if method == "swing" else 3)
    again = influence_results(store, model, method, settings).frames["influence"]
    assert again.sort("property", "rank").equals(stored.select(again.columns))


def test_a_table_with_a_twin_a_text_a_constant_and_noise(platctl):
    write_table()
    platctl("ingest", "table.csv")
    printed = platctl("train", "--steps", 40, "--verification", 0).out
    assert "C is inseparable from Cr." in printed
    assert "does not predict Z clearly better than the mean" in printed
    assert_repeatable("swing")
    for method in ("swing", "sobol", "observed"):
        found = asked(platctl, "influence", "--method", method, "--seed", 3)
        assert_repeatable(method)
        query = f"SELECT * FROM influence_ranking WHERE method = '{method}'"
        viewed = asked(platctl, "sql", query)
        assert viewed.sort("property", "rank").equals(found.sort("property", "rank"))
        assert found.filter(property="Rm")["parameter", "direction", "verdict"].rows()[:2] == [
            ("C", "rises", "inseparable"),
            ("line", "highest at new", "supported"),
        ]
        assert set(found.filter(property="HB")["value"]) == {None if method == "sobol" else 0}
        assert set(found.filter(property="Z")["verdict"]) <= {"uncertain", "no_evidence"}
    printed = platctl("influence", "--method", "sobol").out
    assert "█" * 16 + "  rises" in printed
    assert "The Sobol indices of HB are undefined" in printed
    assert "not proof of cause" in printed
    assert "line old" in platctl("sweep", "C", "Rm", "--and", "line").out


def test_swing_imports_neither_scipy_nor_torch(small_plant):
    command = [sys.executable, "-X", "importtime", "-m", "platctl_cli", "influence"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"scipy", "torch"}


def test_a_map_holds_the_models_predictions(small_plant, platctl):
    drawn = asked(platctl, "sweep", "C", "HB", "--and", "Cr")
    assert drawn["value"].n_unique() == drawn["second_value"].n_unique() == 41
    assert len(drawn) == 41 * 41
    predictor, cell = open_model(small_plant).predictor, drawn.row(700, named=True)
    query = "SELECT parameter, value FROM base_point WHERE analysis_run_id = 1"
    point = dict(asked(platctl, "sql", query).rows())
    point |= {"C": cell["value"], "Cr": cell["second_value"]}
    inputs, names = predictor.model.inputs, [v.name for v in predictor.model.properties]
    query = """SELECT DISTINCT grade, time FROM dataset_sample
        JOIN base_point USING (sample_id) WHERE analysis_run_id = 2"""
    start, x = asked(platctl, "sql", query), np.array([[point[v.name] for v in inputs]])
    standing = predictor.standing(x, [start["grade"].item()], days(start["time"].str.to_datetime()))
    expected = predictor.values(x, standing)[0, names.index("HB")]
    assert cell["predicted"] == pytest.approx(expected)
    assert cell["low"] < expected < cell["high"]
    query = "SELECT count(*) FROM curve_point WHERE analysis_run_id = 2"
    assert asked(platctl, "sql", query).item() == 41 * 41


def test_a_line_runs_from_one_heats_prediction_to_the_others(small_plant, platctl):
    query = "SELECT DISTINCT heat FROM dataset_sample WHERE split = 'training' ORDER BY heat"
    heats = asked(platctl, "sql", query)["heat"][:2]
    line = asked(platctl, "sweep", "Rm", "--from", heats[0], "--to", heats[1])
    assert line["value"].to_list() == pytest.approx(np.linspace(0, 1, 101))
    ends = [asked(platctl, "predict", "--heat", heat)["Rm"].mean() for heat in heats]
    assert abs(ends[0] - ends[1]) > 30
    assert line["predicted"][[0, -1]].to_list() == pytest.approx(ends, abs=5)
    printed = platctl("sweep", "Rm", "--from", heats[0], "--to", heats[1]).out
    assert f"Rm from heat {heats[0]} to heat {heats[1]} (simulated data)" in printed


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("HB", 2, "Give `sweep PARAMETER PROPERTY`"),
        ("HB --from H100002", 2, "--to HEAT"),
        ("C HB --from H100002 --to H100003", 2, "--to HEAT"),
        ("C HB --and c", 2, "both are C"),
        ("C HB --and Cr --points 3", 2, "--points"),
        ("C HB --and bed_cover", 1, "constant: always 0"),
        ("HB --from H9 --to H100002", 1, "no heat or sample H9"),
    ],
)
def test_a_wrong_sweep_is_refused(small_plant, platctl, arguments, status, message):
    assert message in platctl("sweep", *arguments.split(), status=status).err
