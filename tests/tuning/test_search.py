import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fixtures.flat_plant import flat_plant, load_flat
from fixtures.known_answers.matrices import table_of
from platctl.api.models import list_models
from platctl.api.training import train
from platctl.api.tuning import Request, model_trials, tune
from platctl.datasets.table import Fold
from platctl.errors import PlatctlError
from platctl.progress import Cancelled
from platctl.training.recipes import RECIPES
from platctl.tuning.trial import score

TUNE = ("tune", "--recipe", "paper", "--epochs", 6, "--jobs", 1)


@pytest.fixture
def plant():
    return load_flat(flat_plant(60))


def tuned(store, trials, request=None, name=None, **settings):
    settings = {"epochs": 6} | settings
    return tune(store, request, recipe="paper", trials=trials, settings=settings, jobs=1, name=name)


def results(search):
    return [(trial.settings, trial.score) for trial in search.trials]


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_the_recipe_table_names_real_settings(recipe):
    defaults = recipe.resolved({})
    assert {*recipe.space, *recipe.trial_settings} <= set(defaults)
    for name, span in recipe.space.items():
        assert span.low <= defaults[name] <= span.high
        for end in (span.low, span.high):
            assert type(recipe.resolved({name: end})[name]) is type(defaults[name])


def test_the_score_weighs_each_property_by_its_own_spread():
    learn = table_of(np.zeros((2, 1)), [[0, 0, 5, 1], [2, 200, 5, 2]])
    test = table_of(np.zeros((2, 1)), [[1, 100, 6, 1], [1, np.nan, 6, 1]])
    test.y[:, 3] = np.nan
    assert score(Fold(learn, test), np.array([[1.2, 160, 5, 9]] * 2)) == pytest.approx(0.4)


def test_the_best_trial_is_registered_and_linked(location, platctl):
    store = load_flat(flat_plant(60), location)
    printed = platctl("--db", location, *TUNE, "--trials", 3, "--hidden", 25)
    assert printed.err == ""
    view = "SELECT * FROM tuning_trials ORDER BY trial"
    rows = json.loads(platctl("--db", location, "sql", view, "--format", "json").out)
    settings = [json.loads(row["settings"]) for row in rows]
    assert settings[0] == RECIPES["paper"].resolved({"epochs": 6})
    assert [(each["hidden"], each["epochs"]) for each in settings] == [(25, 6)] * 3
    assert len({each["alpha"] for each in settings}) == 3
    best = int(np.argmin([row["score"] or np.inf for row in rows]))
    (record,) = list_models(store)
    assert record.settings == settings[best]
    assert f"The best is trial {best + 1}." in printed.out
    assert [row["model_id"] for row in rows] == [record.id] * 3
    assert [row["trial"] for row in rows if row["registered_as"]] == [best + 1]


def test_a_models_trials_come_with_their_curves(plant):
    search = tuned(plant, 2)
    found = model_trials(plant, search.model)
    assert found.trials == search.trials
    assert found.curves["trial", "split", "epoch"].rows() == [
        (trial, split, epoch)
        for trial in (1, 2)
        for split in ("inner", "training")
        for epoch in range(1, 7)
    ]
    plain = train(plant, recipe="paper", settings=search.best.settings).model
    assert plain.record.digest == search.model.record.digest
    assert model_trials(plant, plain) is None


def test_verification_and_calibration_heats_have_no_say(plant, platctl):
    request = Request(parameters=4)
    first = tuned(plant, 2, request)
    query = "SELECT heat FROM held_out_prediction JOIN dataset_sample USING (sample_id)"
    heats = platctl("sql", query, "--format", "csv").out.split()
    held_out = pl.col("heat").is_in(heats)
    changed = flat_plant(60).with_columns(
        pl.when(held_out).then(pl.col(name) + 9 * pl.col("gap")).otherwise(name)
        for name in ("Rm", "Rp")
    )
    assert results(tuned(load_flat(changed, "other.db"), 2, request)) == results(first)


def test_a_search_is_found_again_and_continued_without_its_scratch(plant):
    # With so steep a sigmoid, the default learning rate is far from the best.
    options = {"name": "best", "alpha": 4.0, "hidden": 4}
    first = tuned(plant, 1, **options)
    again = tuned(plant, 1, **options)
    assert (again.trials, again.trained, again.model.record.id) == (first.trials, None, 1)
    Path("plant.db.optuna").unlink()
    more = tuned(plant, 7, **options)
    assert (more.search_id, more.trials[0]) == (first.search_id, first.trials[0])
    assert more.best.score < first.best.score
    assert [r.name for r in list_models(plant)] == ["best", f"best-trial-{more.best.number}"]
    assert not list(Path().glob("*.lock"))


def test_other_options_or_data_make_another_search(plant):
    assert tuned(plant, 1, name="taken").search_id == 1
    with pytest.raises(PlatctlError, match="named taken already"):
        tuned(plant, 1, name="taken", epochs=5)
    load_flat(flat_plant(60).with_columns(pl.col("Rm") + 1))
    assert tuned(plant, 1).search_id > 1


def test_diverged_trials_are_recorded_and_never_registered(plant, platctl):
    error = platctl(*TUNE, "--trials", 2, "--alpha", 100, "--learning-rate", 1, status=1).err
    assert "All 2 trials diverged" in error
    states = platctl("sql", "SELECT state, score, model_id FROM tuning_trials", "--format", "csv")
    assert states.out.split()[1:] == ["diverged,,"] * 2


def test_the_committee_is_searched_too(plant, platctl):
    printed = platctl("tune", "--steps", 10, "--trials", 2, "--jobs", 1, "--format", "json")
    rows = json.loads(printed.out)
    best = min(rows, key=lambda row: row["score"])
    (record,) = list_models(plant)
    assert (record.recipe, record.id) == ("committee", best["model_id"])
    assert record.settings["learning_rate"] == best["learning_rate"]
    assert rows[0]["learning_rate"] == RECIPES["committee"].resolved({})["learning_rate"]


def test_impossible_searches_are_refused(platctl):
    load_flat(flat_plant(12))
    fixed = ("--hidden", 5, "--alpha", 1, "--momentum", 0, "--learning-rate", 0.1)
    assert "nothing is left to search" in platctl(*TUNE, *fixed, status=2).err
    assert "--trials is 0" in platctl(*TUNE, "--trials", 0, status=2).err
    assert "belongs to --recipe paper" in platctl("tune", "--epochs", 5, status=2).err
    assert "needs 20 training heats" in platctl(*TUNE, status=1).err


def test_a_damaged_scratch_file_is_named(plant, platctl):
    Path("plant.db.optuna").write_text("no database" * 100)
    assert "plant.db.optuna: file is not a database" in platctl(*TUNE, status=1).err


def test_a_cancelled_search_keeps_its_finished_trials_and_goes_on(plant):
    tuned(plant, 1)
    search, reports = {"recipe": "paper", "trials": 3, "settings": {"epochs": 6}}, []

    def progress(task, done, total):
        reports.append(task)
        if reports.count("Comparing settings") == 5:  # within a trial
            raise Cancelled

    with pytest.raises(Cancelled):
        tune(plant, jobs=2, progress=progress, **search)
    assert [trial.number for trial in model_trials(plant).trials] == [1]
    resumed = tune(plant, jobs=1, **search)
    assert resumed.frame()["trial"].to_list() == [1, 2, 3]
    assert "The best is trial" in resumed._repr_html_()
