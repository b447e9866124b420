"""Will it pass, why did it fail and what should we aim for, through the command line."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fixtures.plants import SMALL_PLANT
from platctl.api.loading import ingest_file
from platctl.api.predicting import predict_heat
from platctl.api.specs import load_specs
from platctl.api.training import Request, train
from platctl.simulation.plant import simulate
from platctl.store.connection import Store

PLANT = simulate(**SMALL_PLANT)
SIZES = PLANT.billets.group_by("heat").agg(pl.col("dimension").max())
WAITING = sorted(set(SIZES.filter(dimension=140)["heat"]) & set(PLANT.pending))
ROLLED, UNROLLED = WAITING[0], WAITING[-1]


@pytest.fixture
def ask(platctl):
    def call(*arguments):
        printed = platctl(*arguments, "--format", "json").out
        return pl.DataFrame(json.loads(printed), infer_schema_length=None)

    return call


@pytest.fixture
def plant(small_plant):
    load_specs(small_plant, "specs.toml")
    return small_plant


def test_pending_heats_come_once_each_with_their_riskiest_billet(plant, ask):
    pending = ask("predict", "--pending")
    assert sorted(pending["heat"]) == PLANT.pending
    assert pending["chance"].is_sorted(nulls_last=True)
    billets = ask("predict", "--heat", UNROLLED)
    assert pending.filter(heat=UNROLLED)["chance"][0] == pytest.approx(billets["chance"].min())
    assert all("bed_cooling_rate" in names for names in billets["filled"])
    assert (billets["chance"] <= billets["Rm_chance"]).all()
    ask("predict", "--heat", ROLLED, "--set", "C=0.9")
    stored = ask("sql", "riskiest_heats").sort("heat")
    scored = pending.drop_nulls("chance").sort("heat")
    assert stored["chance"].to_list() == pytest.approx(scored["chance"].to_list())


def test_a_heat_with_an_analysis_alone_is_scored(plant, platctl, ask):
    PLANT.heats.filter(grade="51CrV4").head(1).select(
        pl.lit("NEW").alias("heat"), "grade", "Si", "Mn", "Cr", "V", C=0.56
    ).write_csv("melt.csv")
    elements = "\n".join(f'{name} = "{name}"' for name in ("C", "Si", "Mn", "Cr", "V"))
    source = '[[source]]\nname = "new"\npath = "melt.csv"\nheat = "heat"\ngrade = "grade"\n'
    Path("new.toml").write_text(f"{source}[source.parameters]\n{elements}")
    platctl("ingest", "new.toml")
    row = ask("predict", "--pending").row(by_predicate=pl.col("heat") == "NEW", named=True)
    assert (row["billets"], row["off_spec"]) == (0, "C 0.56 (0.47<=C<=0.55)")
    assert 0 < row["chance"] < 1


def test_a_training_heat_is_marked_and_similar_heats_have_their_lab_results(plant):
    with plant.reading() as connection:
        query = "SELECT min(heat) FROM dataset_sample WHERE split = 'training'"
        heat = connection.exec_driver_sql(query).scalar()
    found = predict_heat(plant, heat)
    assert found.rows["trained_on"].all()
    assert not predict_heat(plant, ROLLED).rows["trained_on"].any()
    similar = found.similar.filter(property="Rm")
    assert len(set(similar["heat"]) - {heat}) == 5
    assert set(similar["grade"]) == {found.rows["grade"][0]}
    for other, sample, measured in similar["heat", "sample", "measured"].rows():
        assert round(measured) in PLANT.samples.filter(heat=other, sample=sample)["Rm"].to_list()


def test_a_stated_limit_replaces_the_grades_in_a_file_too(plant, ask):
    PLANT.flat().tail(4).write_csv("new.csv")
    easy, hard = (ask("predict", "new.csv", "--require", f"rm>={low}") for low in (100, 3000))
    assert (easy["Rm_chance"] > 0.99).all()
    assert hard["chance"].is_between(0, 0.01, closed="none").all()
    assert easy["Z_chance"].equals(hard["Z_chance"])


@pytest.mark.usefixtures("brief_lock_waits")
def test_a_store_that_stays_busy_does_not_withhold_the_answer(plant, platctl, ask, monkeypatch):
    monkeypatch.setattr("platctl.store.analyses.runs.ANSWER_WAIT_MINUTES", 0)
    with plant.writing():
        result = platctl("predict", "--heat", ROLLED)
    assert "not stored" in result.err
    assert ROLLED in result.out
    assert ask("sql", "SELECT * FROM pass_chances").is_empty()


def test_predicting_loads_no_heavy_library(plant):
    script = """from platctl.api import predicting, stores
predicting.predict_pending(stores.open_store())"""
    command = [sys.executable, "-X", "importtime", "-c", script]
    lines = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in lines.splitlines()}
    assert imported & {"numpy", "scipy", "matplotlib", "torch"} == {"numpy"}


def test_an_unrolled_heats_explanation_adds_up_to_its_prediction(plant, ask):
    rows = ask("explain", "--heat", UNROLLED, "--property", "Rm", "--billet", "B2")
    predicted = ask("predict", "--heat", UNROLLED).filter(billet="B2")["Rm"][0]
    kinds = rows["kind"].unique(maintain_order=True).to_list()
    assert kinds == ["parameter", "grade", "level", "unrecorded"]
    assert rows["typical"][0] + rows["contribution"].sum() == pytest.approx(predicted)


def test_a_proposal_obeys_the_grade_and_saves_what_it_says(plant, platctl, ask):
    aim = "optimize", "--grade", "51CrV4", "--vary", "V", "--vary", "Cr=0.5:1.1"
    rows = ask(*aim, "--require", "Rm>=1000", "--cost", "V=30", "--confidence", 0.6)
    assert rows["V"].is_between(0.1, 0.25).all()
    assert rows["Cr"].is_between(0.9, 1.1).all()
    assert (rows["chance"] >= 0.6).all()
    assert (rows["Rm"] > 1060).all()
    assert rows["cost"].to_list() == pytest.approx(sorted(30 * (rows["V"] + rows["Cr"])))
    stored = ask("sql", "best_aims")
    assert rows["saving"][0] == pytest.approx(30 * (stored["start_value"] - stored["value"]).sum())
    assert "Rm>=1500 blocks" in platctl(*aim, "--require", "Rm>=1500", status=1).err


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--vary V=0.3:0.4", 1, "leaves no value"),
        ("--vary V=0.2:0.1", 2, "NAME=LOW:HIGH"),
        ("--vary superheat", 1, "no input of model 1"),
        ("--vary V --vary v", 2, "twice"),
        ("--vary V --cost V=cheap", 2, "not a number"),
        ("--vary V --confidence 90", 2, "under 1"),
        ("--vary V --confidence 0.999", 1, "needs 999 training heats"),
        ("--vary V --require Rm<=900", 1, "Rm<=900 blocks"),
    ],
)
def test_a_wrong_aim_is_refused(plant, platctl, options, status, message):
    assert message in platctl("optimize", "--grade=51CrV4", *options.split(), status=status).err


def test_a_planted_cause_is_found_and_mended_on_both_databases(store, location, platctl, ask):
    rng = np.random.default_rng(0)
    heats = pl.DataFrame({"heat": np.arange(120) // 2, "sample": ["a", "b"] * 60, "grade": "X"})
    heats = heats.with_columns(
        V=rng.uniform(0.1, 0.2, 120),
        C=rng.uniform(0.5, 0.52, 120),
        line=rng.choice(["n", "s"], 120),
    )
    heats[14, "V"], heats[15, "V"] = 0.19, 0.1
    rm = 1500 * (heats["V"] + heats["C"]) + rng.normal(0, 4, 120)
    heats.with_columns(Rm=rm, Z=rng.normal(40, 1, 120)).write_csv("heats.csv")
    ingest_file(store, "heats.csv")
    train(store, Request(verification=0), settings={"steps": 60})
    Path("specs.toml").write_text("prices.V = 300\ngrades.X.properties.Rm.min = 950")
    load_specs(store, "specs.toml")
    db = "--db", location

    why = ask(*db, "explain", "--heat", 7)
    assert why.select("sample", "property", "parameter").row(0) == ("b", "Rm", "V")
    assert why["contribution"][0] == pytest.approx(1500 * (0.1 - heats["V"].median()), rel=0.25)
    assert why["kind"][-1] == "unexplained"
    assert why["typical"][0] + why["contribution"].sum() == pytest.approx(rm[15], abs=1e-9)
    stored = ask(*db, "sql", "SELECT * FROM explanations ORDER BY rank")
    shared = [name for name in why.columns if name in stored.schema]
    assert stored[shared].equals(why[shared])
    assert ask(*db, "sql", "causes_by_step")["step"][0] == "composition"
    assert "FAILS the minimum 950" in platctl(*db, "explain", "--heat", 7).out

    assert ask(*db, "predict", "--heat", 7)["chance"][0] < 0.05  # that of sample b, not of a mean

    aim = *db, "optimize", "--heat", 7, "--vary", "V"
    best = ask(*aim)["V"][0]
    assert 950 < 1500 * (best + heats["C"][14:16].min()) < 975
    assert ask(*db, "sql", "best_aims")["value"].to_list() == [best]
    chance = ask(*db, "predict", "--heat", 7, "--set", f"V={best}")["chance"][0]
    assert chance >= 0.9
    stored = ask(*db, "sql", "SELECT * FROM pass_chances WHERE method = 'what_if'")
    assert (stored["chance"][0], json.loads(stored["inputs"][0])["V"]) == (chance, best)
    assert "no better than the mean for Z" in platctl(*aim, "--maximize", "Z", status=1).err
    assert "No heat awaits" in platctl(*db, "predict", "--pending").err

    if not store.path:
        options = {"options": "-c default_transaction_read_only=on"}
        found = predict_heat(Store(store.url.update_query_dict(options)), "7")
        assert "read-only" in found.receipt.failure
        assert len(found.rows) == 1
