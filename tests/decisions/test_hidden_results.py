"""Simulated plants whose highest fifth of Rm is exported as a bound, or not at all."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import platctl as api
from fixtures.plants import QUICK, made_once
from platctl.simulation.hard.plant import HardPlant

PLANTS = {habit: HardPlant(habit, seed=0) for habit in ("bounds", "passes_only")}
CEILING = PLANTS["bounds"].ceiling()
LIMIT = f"Rm<={CEILING}"
BOUNDED = PLANTS["bounds"].past.filter(pl.col("Rm").str.starts_with(">"))


@pytest.fixture(scope="session")
def hidden_folder(tmp_path_factory):
    def make(folder):
        for habit, plant in PLANTS.items():
            plant.past.drop("time").write_csv(folder / "tests.csv")
            api.ingest_file(folder / f"{habit}.db", folder / "tests.csv")
            api.train(api.open_store(folder / f"{habit}.db"), settings=QUICK)

    return made_once(tmp_path_factory, "hidden_results", make)


@pytest.fixture
def stores(hidden_folder, tmp_path):
    shutil.copytree(hidden_folder, tmp_path, dirs_exist_ok=True)
    return {habit: api.open_store(tmp_path / f"{habit}.db") for habit in PLANTS}


def rows(store, query):
    with api.run_query(store, query) as answer:
        return [tuple(row) for row in answer.rows]


def test_every_way_of_writing_a_bound_is_stored_as_one(store):
    cells = [">1200", "> 1200", "≥1200", ">=1200", "≧ 1200", "＞1200", '">1,200"', "<5", "⩽ 5"]
    lines = [f"H{at},0.5{at},{cell}\n" for at, cell in enumerate(cells)]
    Path("tests.csv").write_text("".join(["heat,C,Rm\n", *lines]), encoding="utf-8")
    api.ingest_file(store, "tests.csv")
    query = "SELECT qualifier, value FROM plant_values WHERE step = 'lab' ORDER BY source_row"
    assert rows(store, query) == [(">", 1200)] * 7 + [("<", 5)] * 2


@pytest.mark.parametrize("habit", PLANTS)
def test_the_stated_share_of_failures_is_the_true_one(stores, habit):
    plant = PLANTS[habit]
    later = plant.later(500, complete=True)
    found = api.predict(stores[habit], later.drop("heat", "time", "Rm"), require=[LIMIT])
    true = plant.chances({"Rm": (None, CEILING)}, later).mean()
    assert found.rows["chance"].mean() == pytest.approx(true, abs=0.03)
    assert 0.85 < later["Rm"].is_between(found.rows["Rm_low"], found.rows["Rm_high"]).mean() < 0.95
    assert any("only passing tests" in note for note in found.notes) == (habit == "passes_only")


@pytest.mark.parametrize("habit", PLANTS)
def test_drift_is_not_misled_by_what_is_hidden(stores, habit):
    PLANTS[habit].later(800).drop("time").write_csv("later.csv")
    api.ingest_file(stores[habit], "later.csv")
    found = api.drift(stores[habit])
    assert found.verdict == "no_drift"
    assert abs(found.results.filter(scope="all")["bias"].item()) < 1.3


def test_bounds_are_frozen_and_never_taken_for_measured(stores, platctl):
    store = stores["bounds"]
    query = "SELECT qualifier, value, count(*) FROM dataset_bound GROUP BY 1, 2"
    assert rows(store, query) == [(">", CEILING, len(BOUNDED))]
    held_out = rows(store, "SELECT heat FROM held_out_results")
    assert len(held_out) == 600 - len(BOUNDED)
    assert not {heat for (heat,) in held_out} & set(BOUNDED["heat"])
    metrics = api.model_accuracy(store).filter(pl.col("split") != "training")
    assert (metrics["bounds"].sum(), metrics["samples"].sum()) == (len(BOUNDED), len(held_out))
    shown = " ".join(platctl("--db", "bounds.db", "models", "show").out.split())
    assert f"Rm has {len(BOUNDED)} bounds, such as >{CEILING}." in shown
    assert "count measured results alone" in shown


@pytest.mark.parametrize(
    ("habit", "edit"),
    [("bounds", "dataset_bound SET value = 1"), ("passes_only", "dataset_edge SET cut = 1")],
)
def test_an_audit_finds_an_edited_bound_or_edge(stores, habit, edit):
    with closing(sqlite3.connect(f"{habit}.db")) as database, database:
        database.execute(f"UPDATE {edit}")
    assert api.audit(stores[habit])["subject", "status"].rows() == [("digests", "mismatch")]


def test_a_bound_beyond_a_limit_is_explained_as_a_failure(stores):
    found = api.explain(stores["bounds"], require=[LIMIT])
    assert found.rows["heat"][0] in BOUNDED["heat"]
    assert found.failed == {"Rm": "maximum"}
    assert found.rows["measured"].is_null().all()
    assert f"{len(BOUNDED)} of the 600 stored samples with a limit failed" in found.notes[0]
    assert any(f"only a bound, Rm >{CEILING}" in note for note in found.notes)
    assert not api.explain(stores["bounds"], BOUNDED["heat"][0], require=["Rm<=1300"]).failed


def test_an_export_of_passes_is_named_beside_the_accuracy(stores):
    store = stores["passes_only"]
    (verdict,) = (each for each in api.accuracy_verdicts(store) if each.kind == "only_passes")
    assert f"none lies above {CEILING}" in verdict.text
    assert api.model_trust(store)["trust"].item() == "Use with care"
