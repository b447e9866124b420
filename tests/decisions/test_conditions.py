"""Steel that is tested as rolled and after quenching, in a made-up plant."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fixtures.plants import made_once
from platctl.api.auditing import audit
from platctl.api.explaining import explain
from platctl.api.loading import ingest_file
from platctl.api.models import list_models, open_model
from platctl.api.optimizing import optimize
from platctl.api.predicting import predict_file, predict_heat, predict_pending
from platctl.api.production import promote, rollback
from platctl.api.queries import run_query
from platctl.api.stores import open_store
from platctl.api.training import Request, train
from platctl.errors import PlatctlError, UsageError

ROLLED, QUENCHED = 900, 1500  # Rm at 0.5% C
PAPER = {"recipe": "paper", "settings": {"epochs": 150, "hidden": 3}}


def lab_table():
    """H0 to H59 are tested in both conditions and R as rolled. W1 and W2 await the lab."""
    random = np.random.default_rng(0)
    rows = [
        (f"H{heat}", state, carbon, size + random.normal(), level + 500 * (carbon - 0.5))
        for heat, carbon in enumerate([0.5, *random.uniform(0.4, 0.6, 59)])
        for state, size, level in (("as rolled", 30, ROLLED), ("QT", 10, QUENCHED))
    ]
    rows += [("R", "as rolled", 0.5, 30, ROLLED)]
    rows += [("W1", "as rolled", 0.5, 30, None), ("W2", "QT", 0.5, 10, None)]
    table = pl.DataFrame(rows, ["heat", "Zustand", "C", "bar", "Rm"], orient="row")
    return table.with_columns(pl.col("Rm") + random.normal(0, 2, len(table)), grade=pl.lit("G"))


@pytest.fixture(scope="session")
def two_conditions(tmp_path_factory):
    def make(folder):
        lab_table().write_csv(folder / "lab.csv")
        ingest_file(folder / "plant.db", folder / "lab.csv", condition="Zustand")
        store = open_store(folder / "plant.db")
        train(store, Request(condition="as rolled"), **PAPER)
        shutil.copytree(folder, folder / "rolled_only")
        train(store, Request(condition="QT"), **PAPER)

    return made_once(tmp_path_factory, "two_conditions", make)


@pytest.fixture
def plant(two_conditions, tmp_path):
    """Model 1 is for as rolled, and model 2 for QT."""
    shutil.copytree(two_conditions, tmp_path, dirs_exist_ok=True)
    return open_store()


def write_rows(*conditions):
    rows = [f"{state},0.5,{10 if state.upper() == 'QT' else 30}" for state in conditions]
    Path("new.csv").write_text("\n".join(["Zustand,C,bar", *rows]))
    return "new.csv"


def near(*levels):
    return pytest.approx(levels, abs=25)


@pytest.mark.parametrize(
    "command",
    [
        "models show",
        "models export",
        "influence",
        "sweep C Rm",
        "drift",
        "datasets suspects",
        "predict --heat H0",
        "optimize --heat H0 --vary C --maximize Rm",
        "optimize --grade G --vary C --maximize Rm",
    ],
)
def test_a_command_asks_for_the_condition_even_after_a_promotion(plant, platctl, command):
    promote(plant, 2)
    assert "--condition" in platctl(*command.split(), status=2).err
    assert "Using model 1 " in platctl(*command.split(), "--condition", "As Rolled").err


def test_the_report_and_the_audit_take_a_condition(plant, platctl):
    assert "--condition" in platctl("report", status=2).err
    assert "no model for condition N" in platctl("report", "--condition=N", status=1).err
    assert set(audit(plant, condition="QT")["model_id"]) == {2}
    with pytest.raises(UsageError, match="`condition=`"):
        audit(plant, retrain=True)
    with pytest.raises(PlatctlError, match="not for condition QT"):
        open_model(plant, 1, condition="QT")


def test_a_heat_is_predicted_in_the_condition_of_its_samples(plant):
    assert tuple(predict_heat(plant, "R").rows["Rm"]) == near(ROLLED)
    waiting = predict_pending(plant).rows.sort("heat")
    assert waiting["heat", "condition"].rows() == [("W1", "as rolled"), ("W2", "QT")]
    assert tuple(waiting["Rm"]) == near(ROLLED, QUENCHED)
    assert optimize(plant, heat="R", vary=["C"], maximize=["Rm"]).model.id == 1


def test_samples_in_another_condition_do_not_blur_a_heats_inputs(plant):
    found = predict_heat(plant, "H0", condition="QT")
    assert tuple(found.rows["Rm"]) == near(QUENCHED)
    assert not found.rows["extrapolation"].any()


def test_a_waiting_heat_of_no_stated_condition_is_asked_about(plant):
    pl.DataFrame({"heat": ["W3"], "C": [0.5], "bar": [10.0]}).write_csv("cast.csv")
    ingest_file(plant, "cast.csv")
    with pytest.raises(UsageError, match="`condition=`"):
        predict_pending(plant)
    assert set(predict_pending(plant, condition="QT").rows["model_id"]) == {2}


def test_a_result_is_explained_by_the_model_of_its_condition(plant):
    assert explain(plant, "H0", require=["Rm<=1200"]).model.id == 2
    assert explain(plant, "H0", require=["Rm>=1200"]).model.id == 1
    rows = explain(plant, "H0", require=["Rm>=1200"], condition="QT").rows
    assert (rows["measured"][0], rows["predicted"][0]) == near(QUENCHED, QUENCHED)


def test_each_row_of_a_file_takes_its_own_model(plant, platctl):
    printed = platctl("predict", write_rows("QT", "as rolled", "qt"), "--format=json").out
    rows = json.loads(printed)
    assert [(row["row"], row["model_id"]) for row in rows] == [(2, 2), (3, 1), (4, 2)]
    assert tuple(row["Rm"] for row in rows) == near(QUENCHED, ROLLED, QUENCHED)


def test_a_row_never_takes_the_model_of_another_condition(plant, platctl):
    write_rows("as rolled", "QT")
    for option in ("--model=1", "--condition=as rolled"):
        assert "row 3: the condition is QT" in platctl("predict", "new.csv", option, status=1).err
    with pytest.raises(PlatctlError, match="row 3: the condition is annealed"):
        predict_file(plant, None, write_rows("QT", "annealed"))
    with pytest.raises(UsageError, match="`condition=`"):
        predict_file(plant, None, write_rows("QT", ""))
    assert predict_file(plant, None, "new.csv", condition="QT").rows["model_id"].to_list() == [2, 2]


def test_the_only_model_is_not_used_for_another_condition(plant):
    store = open_store("rolled_only/plant.db")
    assert tuple(predict_heat(store, "H0").rows["Rm"]) == near(ROLLED)
    with pytest.raises(PlatctlError, match="no model for condition QT"):
        predict_heat(store, "W2")
    with pytest.raises(PlatctlError, match="no model for condition QT"):
        predict_file(store, None, write_rows("QT"))
    waiting = predict_pending(store)
    assert waiting.rows.drop_nulls("Rm")["heat"].to_list() == ["W1"]
    assert any("condition QT" in note for note in waiting.notes)


def test_each_condition_has_its_own_production_model(plant):
    train(plant, Request(condition="as rolled", seed=1), **PAPER)
    for key in (1, 3, 2):
        promote(plant, key)
    assert [record.id for record in list_models(plant) if record.production] == [2, 3]
    with pytest.raises(UsageError, match="`condition=`"):
        rollback(plant)
    with pytest.raises(PlatctlError, match="before model 2"):
        rollback(plant, condition="QT")
    assert rollback(plant, condition="as rolled").id == 1
    with run_query(plant, "production_models") as answer:
        assert {(row[1], row[-2]) for row in answer.rows} == {(1, "as rolled"), (2, "QT")}


def test_swings_are_set_against_those_of_an_earlier_model_of_the_same_condition(plant):
    train(plant, Request(condition="as rolled", seed=1), **PAPER)
    with run_query(plant, "model_against_model") as answer:
        assert {tuple(row[:2]) for row in answer.rows} == {(3, 1)}


def test_each_condition_is_judged_by_its_own_limits(plant, platctl):
    def load(limit, *options):
        Path("specs.toml").write_text(f"[grades.G]\n{limit and f'properties.Rm.min = {limit}'}")
        return platctl("specs", "load", "specs.toml", *options).err

    def passes():
        chances = dict(predict_pending(plant).rows["heat", "chance"].rows())
        return [chances[heat] and chances[heat] > 0.5 for heat in ("W1", "W2")]

    assert "one set of limits for the conditions QT, as rolled" in load(1400)
    assert passes() == [False, True]
    assert not load(800, "--condition", "As Rolled")
    assert passes() == [True, True]
    assert "FAILS" not in platctl("explain", "--heat", "R").out
    assert optimize(plant, heat="W1", vary=["C"]).rows["chance"][0] >= 0.9
    assert not load(1600)
    assert passes() == [True, False]
    assert "as rolled" in platctl("specs").out
    assert "Did you mean as rolled?" in load(1, "--condition", "asrolled")
    load("", "--condition", "as rolled")
    assert passes() == [False, False]
    load("")
    assert passes() == [None, None]
