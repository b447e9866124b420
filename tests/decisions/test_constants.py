"""A made-up plant that never changed its tempering or its line, until heats T and L."""

from pathlib import Path

import polars as pl
import pytest

from fixtures.flat_plant import flat_plant, load_flat
from platctl.api.explaining import explain
from platctl.api.loading import ingest_file
from platctl.api.monitoring import drift
from platctl.api.optimizing import optimize
from platctl.api.predicting import predict_file, predict_heat, predict_pending
from platctl.api.specs import load_specs
from platctl.api.sweeps import sweep_line
from platctl.api.training import Request, train

NEW = """heat,C,Mn,tempering,line,Cu
same,0.45,0.8,600,north,0.1
T,0.45,0.8,450,north,0.1
L,0.45,0.8,600,south,0.1
both,0.9,0.8,450,south,0.1
blank,0.45,0.8,,,
code,0.45,0.8,-999,north,0.1
"""
FLAGGED = [None, "tempering", "line", "line, tempering, C", None, None]


def trained(**request):
    table = flat_plant(60).filter(pl.col("quench") != "oil").select("heat", "C", "Mn", "Rm")
    store = load_flat(table.with_columns(tempering=600, line=pl.lit("north"), Cu=0.1))
    model = train(store, Request(**request), recipe="paper", settings={"epochs": 200}).model
    Path("new.csv").write_text(NEW)
    return store, model


@pytest.mark.parametrize("parameters", [34, ("C", "Mn")])
def test_a_row_that_differs_in_a_constant_is_an_extrapolation(parameters):
    store, model = trained(parameters=parameters)
    found = predict_file(store, model, "new.csv")
    assert found.rows["extrapolated"].to_list() == FLAGGED
    assert found.rows["extrapolation"].to_list() == list(map(bool, FLAGGED))
    assert any("Every training heat had tempering 600" in note for note in found.notes)
    pl.read_csv("new.csv").select("C", "Mn").head(2).write_csv("bare.csv")
    assert not predict_file(store, model, "bare.csv").rows["extrapolation"].any()


def test_an_excluded_constant_flags_nothing():
    store, model = trained(exclude=("tempering",))
    assert predict_file(store, model, "new.csv").rows["extrapolated"][1] is None


def test_every_answer_about_a_stored_heat_has_the_flag():
    store, model = trained()
    ingest_file(store, "new.csv")
    waiting = dict(predict_pending(store).rows["heat", "extrapolated"].rows())
    assert [waiting[line.split(",")[0]] for line in NEW.splitlines()[1:]] == FLAGGED
    for heat, cause in (("T", "tempering"), ("same", None)):
        assert predict_heat(store, heat).rows["extrapolated"][0] == cause
        assert explain(store, heat).rows["extrapolation"][0] == bool(cause)
        aims = optimize(store, heat=heat, vary=["Mn"], require=["Rm>=900"]).rows
        assert set(aims["extrapolated"]) == {cause}
    line = sweep_line(store, model, "same", "T", "Rm")
    assert line.curves["extrapolation"].to_list() == [False] + [True] * 100
    assert "tempering" in line.notes[0]


def test_drift_lists_a_constant_that_moved():
    store, model = trained()
    pl.read_csv("new.csv").head(3).with_columns(Rm=1030).write_csv("later.csv")
    ingest_file(store, "later.csv")
    moved = drift(store, model).inputs.filter("moved")
    assert set(moved["parameter", "training_mean"].rows()) == {
        ("tempering", 600),
        ("line = north", 1),
    }


def test_an_element_that_is_no_input_is_checked_against_its_grade():
    store, model = trained(exclude=("Cu",))
    Path("specs.toml").write_text("[grades.G.composition]\nCu = { max = 0.25 }\n")
    load_specs(store, "specs.toml")
    Path("new.csv").write_text("grade,C,Mn,Cu\nG,0.45,0.8,0.1\nG,0.45,0.8,0.4\n")
    within, beyond = predict_file(store, model, "new.csv").rows["off_spec"]
    assert within is None
    assert beyond.startswith("Cu 0.4")
