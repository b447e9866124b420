"""Refreshing the model of a simulated plant whose level has stepped."""

import json
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import platctl as api
from fixtures.campaign_plant import PLANT, load
from fixtures.flat_plant import flat_plant, load_flat
from fixtures.released import run
from platctl.store.digests import digest_of

STEPPED = PLANT.later(240, shift=25)
WITHOUT_TORCH = """
import sys, platctl
platctl.refresh(platctl.open_store("plant.db"))
assert "torch" not in sys.modules
"""


def coverage(model, shift, noise=0):
    """On 40 ways for the plant to go on after 120 more heats."""
    tests = pl.concat(PLANT.later(240, stream=n, shift=shift)[120:] for n in range(1, 41))
    x = tests.select(v.name for v in model.predictor.model.inputs).to_numpy()
    found = model.predictor.predict(x, standing=model.predictor.standing(x, list(tests["grade"])))
    measured = tests["Rm"].to_numpy() + np.random.default_rng(1).normal(0, noise, len(tests))
    return np.mean((found.low[:, 0] <= measured) & (measured <= found.high[:, 0]))


def statuses(store, **options):
    found = api.audit(store, **options).filter(pl.col("status") != "ok")
    return set(found["model_id", "subject", "status"].rows())


def test_after_a_step_the_refreshed_model_covers_still_later_heats(campaign_plant):
    others = []  # one run of 120 heats can be unusually calm or rough
    for stream in (101, 102):
        store = api.open_store(shutil.copy("plant.db", f"{stream}.db"))
        load(store, PLANT.later(120, stream=stream, shift=25))
        others.append(api.refresh(store).model)
    load(campaign_plant, STEPPED[:120])
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH], check=True)
    old, new = api.open_model(campaign_plant, 1), api.open_model(campaign_plant)
    assert (new.record.id, new.record.parent_id) == (2, 1)
    assert coverage(old, 25) < 0.5
    assert 0.86 < np.mean([coverage(model, 25) for model in (new, *others)]) < 0.95
    x = STEPPED.select(v.name for v in new.predictor.model.inputs).to_numpy()
    moved = new.predictor.values(x) - old.predictor.values(x)  # by the graph alone
    assert moved == pytest.approx((new.level()["undated"] - old.level()["undated"])[0], abs=1e-3)


def test_results_that_are_only_bounds_count_towards_the_level(campaign_plant):
    shutil.copy("plant.db", "capped.db")
    load(campaign_plant, STEPPED[:120])
    cap = pl.col("Rm").median().over("grade").cast(int)
    text = pl.when(pl.col("Rm") > cap).then(pl.format(">{}", cap)).otherwise(pl.col("Rm").cast(str))
    load(capped := api.open_store("capped.db"), STEPPED[:120].with_columns(Rm=text))
    whole, cut = (api.refresh(store).changes["level"].item() for store in (campaign_plant, capped))
    assert cut == pytest.approx(whole, abs=3)
    assert not statuses(capped, model=2)


def test_a_wider_scatter_widens_the_intervals(campaign_plant):
    noise = np.random.default_rng(0).normal(0, 25, 120)
    load(campaign_plant, PLANT.later(120).with_columns(pl.col("Rm") + noise))
    assert 0.84 < coverage(api.refresh(campaign_plant).model, 0, noise=25) < 0.95


def test_every_command_works_on_a_refreshed_model(campaign_plant, platctl):
    load(campaign_plant, STEPPED[:120])
    assert "refreshed from 1" in platctl("models", "refresh").out
    assert "no newer results" in platctl("models", "refresh", status=1).err
    assert api.drift(campaign_plant).heats == 0
    assert api.predict_heat(campaign_plant, STEPPED["heat"][0]).rows["trained_on"].item()
    old, new = (api.ranking(campaign_plant, model)["parameter", "value"] for model in (1, 2))
    assert dict(new.rows()) == pytest.approx(dict(old.rows()), abs=1e-3)
    load(campaign_plant, STEPPED[120:], "latest")
    found = api.drift(campaign_plant)
    assert (found.verdict, found.heats) == ("no_drift", 120)
    compared = api.compare(campaign_plant, 1, 2)
    assert compared["heats", "stand_in_heats", "better_model_id"].row(0) == (120, 0, 2)
    platctl("optimize", "--grade=A", "--vary=V", "--require=Rm>=900", "--minimize=Rm")
    platctl("influence", "--method=observed")
    platctl("report", "-o", "report.html")
    (row,) = json.loads(platctl("models", "refresh", "--name=third", "--format=json").out)
    assert (row["model_id"], row["heats"]) == (3, 240)
    assert "240 newer heats" in platctl("models", "show", "third").out
    assert not statuses(campaign_plant, model=3)


def test_an_audit_repeats_the_refresh_from_the_results_that_it_used(campaign_plant):
    load(campaign_plant, STEPPED[:30])
    model = api.refresh(campaign_plant).model.predictor.model
    api.undo_load(campaign_plant, 2)
    assert statuses(campaign_plant, model=2) == {(2, "sources", "stale")}
    wider = model.description()
    wider["calibration"]["residuals"] = (1.1 * model.calibration.residuals).tolist()
    sealed = f"description = '{json.dumps(wider)}', digest = '{digest_of(model.graph, wider)}'"
    run("plant.db", f"UPDATE model SET {sealed} WHERE id = 2")
    assert (2, "refresh", "mismatch") in statuses(campaign_plant, model=2)
    run("plant.db", "UPDATE model_refresh SET results = x'00'")
    assert statuses(campaign_plant, model=2) == {(2, "digests", "mismatch")}


def test_a_refresh_does_not_make_an_older_training_repeatable(campaign_plant):
    run("plant.db", "UPDATE model SET method_version = 2")
    load(campaign_plant, STEPPED[:30])
    api.refresh(campaign_plant)
    assert statuses(campaign_plant, model=2, retrain=True) == {(2, "retraining", "not_repeatable")}


def test_it_displaces_no_production_model_and_none_that_trained_on_later_heats(campaign_plant):
    load(campaign_plant, STEPPED[:30])
    api.promote(campaign_plant, 1, author="QA")
    assert api.refresh(campaign_plant).stays_default.id == 1
    run("plant.db", "DELETE FROM model_event WHERE event = 'promoted'")
    api.train(campaign_plant, settings={"steps": 10, "members": 5, "fold_members": 2})
    assert api.refresh(campaign_plant, 1).stays_default.id == 3


def test_undated_heats_and_unseen_grades_are_left_out_with_a_word(campaign_plant):
    api.ingest_frame(campaign_plant, STEPPED[:20].drop("time"), name="undated")
    with pytest.raises(api.PlatctlError, match=r"no newer results.*20 heats without a time"):
        api.refresh(campaign_plant)
    load(campaign_plant, pl.concat([STEPPED[20:23], PLANT.later(60, grade="E")[30:]]))
    found = api.refresh(campaign_plant)
    assert found.changes["heats"].item() == 3
    assert "30 heats of E" in found.notes[1]


def test_a_model_without_times_says_how_to_get_them(platctl):
    api.train(load_flat(flat_plant(20)), settings={"steps": 10, "members": 5, "fold_members": 2})
    assert "--time" in platctl("models", "refresh", status=1).err


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_a_refresh_is_stored_in_postgresql_too(store):
    load(store, PLANT.past[:60], "past")
    api.train(store, settings={"steps": 10, "members": 5, "fold_members": 2})
    load(store, PLANT.past[60:90])
    old, new = (api.model_accuracy(store, model) for model in (1, api.refresh(store).model))
    assert new.drop("model_id").equals(old.drop("model_id"))
    assert not statuses(store, model=2)


def test_an_older_archive_does_not_move_todays_level(campaign_plant):
    long_ago = pl.col("time") - pl.duration(days=1000)
    load(campaign_plant, STEPPED[:120].with_columns(long_ago), "archive")
    with pytest.raises(api.PlatctlError, match="120 heats dated before the model's first"):
        api.refresh(campaign_plant)


def test_a_year_mistyped_too_early_lets_no_archive_in():
    store, past = api.open_store("plant.db", create=True), PLANT.past[:60]
    mistyped = pl.col("time") - pl.duration(days=3650 * (pl.col("heat") == past["heat"][17]))
    load(store, past.with_columns(time=mistyped), "past")
    api.train(store, settings={"steps": 10, "members": 5, "fold_members": 2})
    load(store, PLANT.past[60:90].with_columns(pl.col("time") - pl.duration(days=1000)), "archive")
    with pytest.raises(api.PlatctlError, match="30 heats dated before the model's first"):
        api.refresh(store)
