"""A plant whose grades, campaigns and test machine would each mislead a model that ignored them."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import platctl as package
from fixtures.plants import made_once
from platctl.simulation.hard import truth
from platctl.simulation.hard.plant import HardPlant

PLANT = HardPlant("grades+uneven_grades+mild_campaigns+step+correlated", seed=2)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    def make(folder):
        package.ingest_frame(folder / "plant.db", PLANT.past, time="time")
        package.train(package.open_store(folder / "plant.db"), settings={"steps": 150})

    return package.open_store(made_once(tmp_path_factory, "grades_and_time", make) / "plant.db")


def predicted(store, tests, without=()):
    rows = package.predict(store, tests.drop("heat", "Rm", *without)).rows
    return tests.select(
        "grade",
        error=pl.col("Rm") - rows["Rm"],
        held=pl.col("Rm").is_between(rows["Rm_low"], rows["Rm_high"]),
        width=rows["Rm_high"] - rows["Rm_low"],
        extrapolation=rows["extrapolation"],
    )


def test_the_real_inputs_have_their_true_size_and_no_inert_one_is_supported(store):
    ranked, inputs = package.ranking(store), package.open_model(store).predictor.model.inputs
    true = PLANT.swings({v.name: (v.low, v.high) for v in inputs}, {})["Rm"]
    assert set(ranked.filter(verdict="supported")["parameter"]) <= truth.ACTIVE["Rm"]
    top = ranked.filter(pl.col("parameter").is_in(sorted(true, key=true.get)[-3:]))
    assert set(top["verdict"]) <= {"supported", "inseparable"}
    real = ranked.filter(pl.col("parameter").is_in(truth.ACTIVE["Rm"]))
    assert real["value"].sum() == pytest.approx(sum(true.values()), rel=0.1)


def test_later_heats_follow_the_new_level_and_each_grade_has_its_own_scatter(store):
    rows = predicted(store, pl.concat(PLANT.later(stream=at) for at in range(6)))
    assert abs(rows["error"].mean()) < 10, "the step is 25 MPa"
    assert 0.85 < rows["held"].mean() < 0.96
    grades = rows.group_by("grade").agg(pl.col("held", "width").mean()).sort("grade")
    assert grades["held"].min() > 0.8
    assert grades["width"][2] > 1.5 * grades["width"][0]


def test_a_grade_never_seen_is_flagged_and_gets_a_wide_interval(store):
    known, unseen = (predicted(store, PLANT.later(grade=grade)) for grade in "AE")
    assert unseen["extrapolation"].all()
    assert unseen["width"].mean() > 2 * known["width"].mean()


def test_rows_without_a_grade_or_a_date_are_still_predicted(store):
    later = PLANT.later()
    bare = predicted(store, later, without=["grade", "time"])
    assert bare["held"].mean() > 0.8
    assert bare["error"].abs().mean() < 1.3 * predicted(store, later)["error"].abs().mean()


def test_the_headline_is_from_a_fit_that_never_saw_the_newest_heats(store):
    model = package.open_model(store)
    with store.reading() as connection:
        fits = model.verified(connection), model
    seen = [len(set().union(*fit.predictor.model.member_heats)) for fit in fits]
    assert seen == [510, 600]
    basis = package.accuracy_verdicts(store).basis
    assert basis.kind == "later_heats"
    assert f"from {PLANT.past['time'][510].date()} on" in basis.text


def test_without_times_train_says_that_it_assumes_independent_heats(platctl):
    PLANT.past.head(60).drop("time").write_csv("tests.csv")
    platctl("ingest", "tests.csv")
    printed = " ".join(platctl("train", "--steps=24").out.split())
    assert "assume that they are independent" in printed
    assert "load them with --time" in printed


def test_a_grade_first_made_in_the_newest_heats_moves_no_other_and_keeps_its_scatter():
    plant, random = HardPlant("grades", seed=3, heats=300), np.random.default_rng(0)

    def new_grade(stream):
        tests = plant.later(45, grade="E", stream=stream)
        return tests.with_columns(pl.col("Rm") - 60 + pl.Series(random.normal(0, 28, 45)).round())

    package.ingest_frame("plant.db", pl.concat([plant.past, new_grade(0)]), time="time")
    store = package.open_store("plant.db")
    package.train(store, settings={"steps": 60, "members": 5, "fold_members": 2})
    old, new = (
        predicted(store, tests.with_columns(pl.col("time") + timedelta(days=20)))
        for tests in (plant.later(stream=1), new_grade(2))
    )
    assert abs(old["error"].mean()) < 6
    assert abs(new["error"].mean()) < 15
    assert new["width"].mean() > 1.8 * old["width"].mean()
