"""A simulated plant whose heats differ by something unrecorded, and are tested at several
temperatures."""

import shutil

import numpy as np
import polars as pl
import pytest

import platctl as api
from fixtures.plants import QUICK, made_once

HEATS, LAB, OWN = 150, 3.0, 15.0


def lab_tests(heats, temperatures, seed):
    """The same heat always has the same composition and the same unrecorded part."""
    carbon, copper, own = np.random.default_rng(0).normal(size=(3, 400))[
        :, np.repeat(heats, len(temperatures))
    ]
    random = np.random.default_rng(seed)
    tempered = np.tile(temperatures, len(heats)) + random.integers(-20, 21, len(own))
    strength = 1500 + 60 * carbon - tempered + OWN * own + random.normal(0, LAB, len(own))
    return pl.DataFrame(
        {
            "heat": [f"H{heat}" for heat in np.repeat(heats, len(temperatures))],
            "C": (0.4 + 0.03 * carbon).round(4),
            "Cu": (0.2 + 0.03 * copper).round(4),
            "tempering": tempered,
            "Rm": strength.round(1),
        }
    )


PAST = lab_tests(np.arange(HEATS), [450, 500, 550, 600], 1)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    def make(folder):
        api.ingest_file(folder / "plant.db", PAST)
        api.train(api.open_store(folder / "plant.db"), settings=QUICK)
        api.ingest_file(folder / "plant.db", lab_tests(np.arange(HEATS, 400), [480, 570], 2))

    return made_once(tmp_path_factory, "tested_heats", make)


@pytest.fixture
def plant(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return api.open_store(tmp_path / "plant.db")


def half_width(rows):
    return ((rows["Rm_high"] - rows["Rm_low"]) / 2).mean()


@pytest.mark.parametrize("heats", [np.arange(HEATS), np.arange(HEATS, 400)], ids=["learned", "new"])
def test_a_further_test_gets_a_narrow_interval_that_holds(plant, heats):
    further = lab_tests(heats, [475, 575], 3)
    found, nameless = (api.predict(plant, further.drop(*no)).rows for no in ([], ["heat"]))
    assert 0.85 < further["Rm"].is_between(found["Rm_low"], found["Rm_high"]).mean() < 0.97
    assert half_width(found) < 0.45 * half_width(nameless)


@pytest.mark.parametrize("results", [["Rm"], []], ids=["with results", "without"])
def test_no_result_predicts_itself(plant, results):
    stored = lab_tests(np.arange(400, 401) - 1, [500], 4).with_columns(heat=pl.lit("lone"))
    api.ingest_file(plant, stored)
    row = stored.select("heat", "C", "Cu", "tempering", *results)
    itself, nameless = (api.predict(plant, rows).rows for rows in (row, row.drop("heat")))
    assert itself["Rm", "Rm_low"].equals(nameless["Rm", "Rm_low"])
    other = api.predict(plant, row.with_columns(pl.exclude("heat", "C", "Cu") + 10))
    assert half_width(other.rows) < 0.7 * half_width(nameless)
    assert any("own lab results" in note for note in other.notes)


def test_the_narrowing_fades_as_the_heats_own_inputs_move(plant):
    own = PAST.filter(pl.col("C").is_between(0.35, 0.37)).row(0, named=True)

    def asked(**changes):
        return api.predict_heat(plant, own["heat"], changes={"tempering": 520} | changes).rows

    same, near, far = (asked(C=own["C"] + more) for more in (0, 0.01, 0.09))
    stranger = api.predict(
        plant, pl.DataFrame([own | {"C": own["C"] + 0.09, "tempering": 520}]).drop("heat")
    ).rows
    assert half_width(same) < half_width(near) < 0.7 * half_width(far)
    assert half_width(far) == pytest.approx(half_width(stranger), rel=0.02)
    assert far["Rm"][0] == pytest.approx(stranger["Rm"][0], abs=2)


def test_an_explanation_leaves_the_heats_own_part_unexplained(plant):
    gap = api.explain(plant, heat="H300").rows.row(0, named=True)
    tests = lab_tests(np.arange(HEATS, 400), [480, 570], 2).filter(heat="H300", Rm=gap["measured"])
    assert gap["predicted"] == pytest.approx(api.predict(plant, tests.drop("heat")).rows["Rm"][0])


def test_a_tested_heat_can_be_tempered_into_a_window_that_no_stranger_can(plant):
    heat = lab_tests(np.arange(300, 301), [525], 5).row(0, named=True)
    window = [f"Rm>={heat['Rm'] - 15}", f"Rm<={heat['Rm'] + 15}"]
    asked = {"heat": "H300", "require": window, "scatter": {"tempering": 0}}
    best = api.optimize(plant, vary=["tempering"], **asked).rows.row(0, named=True)
    assert best["tempering"] == pytest.approx(heat["tempering"], abs=15)
    with pytest.raises(api.PlatctlError) as refusal:
        api.optimize(plant, vary=["tempering", "C"], **asked)
    assert refusal.value.code == api.Code.INFEASIBLE
    assert "for a new heat made like this one, since C cannot" in str(refusal.value)


def test_varying_the_chemistry_says_that_the_heats_own_results_are_left_out(plant):
    asked = {"heat": "H300", "require": "Rm>=800"}
    notes = (" ".join(api.optimize(plant, vary=name, **asked).notes) for name in ("C", "tempering"))
    assert ["leave out this heat's own lab results" in each for each in notes] == [True, False]


def test_the_rows_whose_own_results_count_are_marked(plant, platctl):
    rows = lab_tests(np.arange(2), [525], 3).with_columns(heat=pl.Series(["H0", "new"])).drop("Rm")
    found = api.predict(plant, rows).rows
    assert found.columns[-2:] == ["model_id", "own_results"]
    assert found["own_results"].to_list() == [True, False]
    for asked, is_shown in ((rows, True), (rows[1:], False)):
        asked.write_csv("new.csv")
        assert ("own_results" in platctl("predict", "new.csv").out) == is_shown
