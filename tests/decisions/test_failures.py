"""Sulphur makes rare low elongations in a simulated plant, and hardly moves the mean."""

import json
import shutil

import numpy as np
import polars as pl
import pytest

import platctl as api
from fixtures.plants import QUICK, made_once
from platctl.simulation.hard.plant import HardPlant
from platctl.simulation.hard.truth import ACTIVE

PLANT = HardPlant("sulphur+grades", seed=1)
LIMIT = "A>=12"


@pytest.fixture(scope="session")
def sulphur_folder(tmp_path_factory):
    def make(folder):
        PLANT.past.rename({"grade": "Sorte", "time": "Datum"}).write_csv(folder / "tests.csv")
        api.ingest_file(folder / "plant.db", folder / "tests.csv", grade="Sorte", time="Datum")
        api.train(api.open_store(folder / "plant.db"), settings=QUICK)

    return made_once(tmp_path_factory, "sulphur_plant", make)


@pytest.fixture
def plant(sulphur_folder, tmp_path):
    shutil.copytree(sulphur_folder, tmp_path, dirs_exist_ok=True)
    return api.open_store(tmp_path / "plant.db")


def test_sulphur_is_found_and_nothing_inert_is_supported(plant, platctl):
    printed = platctl("influence", "--method", "failures", "--require", LIMIT, "--format", "json")
    ranked = pl.DataFrame(json.loads(printed.out), infer_schema_length=None)
    assert ranked.columns == api.ranking(plant).columns
    first = ranked.row(0, named=True)
    assert [first[key] for key in ("parameter", "verdict", "direction")] == [
        "S",
        "supported",
        "rises",
    ]
    low, high = (
        PLANT.chance({"A": (12, None)}, aims={"S": s}, scatter={"S": 0}) for s in (0.015, 0.005)
    )
    assert first["low"] < high - low < first["high"] < 0.3
    assert set(ranked["property"]) == {"A"}
    assert set(ranked.filter(verdict="supported")["parameter"]) <= ACTIVE["A"]


def test_what_moves_the_mean_towards_a_limit_is_ranked_by_its_way(plant):
    for limit, way in (("Rm>=1130", "falls"), ("Rm<=1170", "rises")):
        ranked = api.influence(plant, method="failures", require=[limit])
        assert ranked["parameter", "verdict", "direction"].row(0) == ("C", "supported", way)
    far = api.influence(plant, method="failures", require=["Rm>=300"])
    assert set(far["verdict"]) == {"no_evidence"}


def test_the_count_of_failed_tests_comes_first(plant, platctl):
    results, guess = PLANT.past["A"], "the model's estimate of the risk, and rests on"
    for least, ending in ((0.1, "no"), (results.sort()[3], "hardly any"), (12, None)):
        ranked = api.influence(plant, method="failures", require=[f"A>={least}"])
        note, failed = ranked["note"][0], (results < least).sum() or "none"
        assert f"{len(results):,} tests with a limit on A, {failed} failed." in note
        assert f"{guess} {ending} observed" in note if ending else guess not in note
    printed = platctl("influence", "--method", "failures", "--require", LIMIT).out
    assert printed.count(" failed.") == 1 and printed.index(" failed.") < printed.index("rank")


def test_a_ranking_needs_limits_and_is_audited_by_those_that_it_had(plant, platctl, tmp_path):
    assert "--require" in platctl("influence", "--method", "failures", status=2).err
    assert "--method" in platctl("influence", "--require", LIMIT, status=2).err
    for least in (12, 14):
        (tmp_path / "specs.toml").write_text(PLANT.specs_toml().replace("12", str(least)))
        api.load_specs(plant, "specs.toml")
        assert (
            "S is associated with how often A lies far below"
            in platctl("influence", "--method", "failures").out
        )
    audited = api.audit(plant).filter(subject="failures influences")
    assert audited["status"].to_list() == ["ok"]


def test_a_cause_outside_the_model_is_named(plant):
    api.train(plant, api.Request(parameters=("C", "Mn", "Cr", "V")), settings=QUICK)
    first = api.influence(plant, method="failures", require=[LIMIT]).row(0, named=True)
    assert (first["parameter"], first["verdict"]) == ("S", "supported")
    assert "no input of the model" in first["note"]


def test_pass_chances_follow_sulphur(plant):
    later = PLANT.later(600)
    stated = 1 - api.predict(plant, later, require=[LIMIT]).rows["chance"].to_numpy()
    true, sulphur = 1 - PLANT.chances({"A": (12, None)}, later), later["S"].to_numpy()
    assert stated[sulphur > 0.013].mean() == pytest.approx(true[sulphur > 0.013].mean(), abs=0.05)
    assert stated[sulphur < 0.011].mean() == pytest.approx(true[sulphur < 0.011].mean(), abs=0.01)
    assert [tail.output for tail in api.open_model(plant).predictor.model.tails] == [0]


def test_grades_and_times_are_read_under_their_loaded_names(plant):
    rows = PLANT.later(6, grade="B").drop("heat", "Rm", "A")
    plain = api.predict(plant, rows)
    written = rows.with_columns(
        grade=pl.lit(" b "), time=pl.col("time").dt.strftime("%d.%m.%Y %H:%M")
    )
    named = api.predict(plant, written.rename({"grade": "Sorte", "time": "Datum"}))
    assert named.rows.equals(plain.rows)
    assert not any("guessed" in note or "refresh" in note for note in plain.notes)

    bare = api.predict(plant, rows.drop("grade", "time"))
    assert any("guessed" in note for note in bare.notes)
    assert bare.rows["Rm"].to_numpy() == pytest.approx(plain.rows["Rm"].to_numpy(), abs=30)

    unseen = api.predict(plant, rows.with_columns(grade=pl.lit("E"))).rows
    assert unseen["extrapolation"].all()
    assert np.all(
        (
            unseen["Rm_high"] - unseen["Rm"] > 2 * (plain.rows["Rm_high"] - plain.rows["Rm"])
        ).to_numpy()
    )


def test_late_and_unreadable_dates_are_noted(plant, platctl):
    rows = PLANT.later(2).drop("time")
    for date, note in (
        ("2027-01-01", "refresh"),
        ("soon", "no date"),
        ("03/04/2027", "--date-order"),
    ):
        rows.with_columns(Datum=pl.lit(date)).write_csv("new.csv")
        assert note in platctl("predict", "new.csv").err
