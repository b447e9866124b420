"""What `variance` says of planted plants, through the API, the command and the page."""

import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import platctl as api
from fixtures.hostile_plant import hostile_plant, load
from fixtures.pages import table_at, text_at

HEAT = np.arange(360) // 3


def loaded(frame, **roles):
    store = api.open_store("plant.db", create=True)
    api.ingest_frame(store, frame, name="tests", heat="heat", **roles)
    return store


def plant(heat=4.0, test=12.0, rolling=0.0):
    """120 heats of three tests. The first two of each were rolled alike."""
    random = np.random.default_rng(0)
    finish = np.outer(random.normal(size=120), [-0.5, -0.5, 1]).ravel()
    strength = 600 + random.normal(0, heat, 120)[HEAT] + random.normal(0, test, 360)
    return pl.DataFrame(
        {
            "heat": [f"H{each}" for each in HEAT],
            "sample": [f"S{each}" for each in range(360)],
            "C": random.uniform(0.1, 0.2, 120)[HEAT],
            "finish_temp": 850 + 20 * finish,
            "Rm": (strength + rolling * finish).round(1),
        }
    )


def test_the_command_gives_the_check_value_and_stores_it(platctl):
    results = [1002, 998, 1020, 1026, 985, 991, 1010, 1004]
    store = loaded(
        plant()[:8].select("sample", heat=pl.Series([*"AABBCCDD"]), Rm=pl.Series(results))
    )
    printed = platctl("variance", "Rm", "--format=json")
    rows = {row["source"]: row for row in json.loads(printed.out)}
    variances = {name: row["sd"] ** 2 for name, row in rows.items()}
    assert variances == pytest.approx({"heat": 205.917, "within_heat": 15.5}, abs=1e-3)
    assert rows["within_heat"]["share"] == pytest.approx(15.5 / 221.417, 1e-5)
    assert "only 4 heats" in printed.err and "No times are recorded" in printed.err
    stored = platctl("sql", "SELECT source, sd FROM variance_sources", "--format=json").out
    assert {row["source"]: row["sd"] ** 2 for row in json.loads(stored)} == variances
    assert api.show_run(store, 1).method == "variance"


def test_the_test_comes_first_where_it_is_the_largest_part():
    found = api.variance(loaded(plant()), "Rm")
    assert found.findings[0].startswith("The test itself") and found.sources.test_is_largest
    assert found.sources.within.equal.variance == pytest.approx(144, 0.2)


def test_the_test_is_not_blamed_for_how_a_heats_pieces_were_rolled():
    found = api.variance(loaded(plant(test=3, rolling=20)), "Rm")
    assert found.sources.within_heat_is_largest and not found.sources.test_is_largest
    assert "goes with finish_temp" in found.findings[0] and "finish_temp" in found.next_step
    assert found.sources.within.equal.variance == pytest.approx(9, 0.2)


def test_copied_results_do_not_flatter_the_test():
    tests = plant().with_columns(pl.col("Rm").gather(3 * HEAT + np.tile([0, 0, 2], 120)))
    found = api.variance(loaded(tests), "Rm")
    assert found.rows.filter(source="within_heat")["sd"].item() == pytest.approx(12, 0.12)
    assert any("Left out as copies: 12" in note for note in found.notes)


def test_a_failures_retests_are_compared_with_each_other_and_not_with_it():
    failed = plant()[:60].gather_every(3).with_columns(Rm=500.0 + pl.int_range(20))
    again = [failed.with_columns(Rm=result) for result in (598.0, 602.0)]
    tests = pl.concat([plant()[60:].remove(pl.int_range(300) % 3 == 1), failed])
    tests = pl.concat([tests, *again]).with_columns(grade=pl.lit("G"))
    store = loaded(tests, sample="sample", grade="grade")
    Path("specs.toml").write_text("[grades.G.properties]\nRm = { min = 550 }\n")
    api.load_specs(store, "specs.toml")
    within = api.variance(store, "Rm").sources.within
    assert (within.sets, within.equal.variance) == (20, 8)


def test_with_one_test_a_heat_nothing_is_called_the_largest():
    tests = plant(heat=30).gather_every(3)
    days = pl.Series([date(2025, 1, 1) + timedelta(day) for day in range(120)])
    found = api.variance(loaded(tests.with_columns(day=days), time="day"), "Rm")
    assert found.rows["source"].to_list() == ["period", "heat"] and not found.sources.largest
    assert "includes the test's own scatter" in found.findings[0]
    assert "cannot be told. It lies in that between heats" in found.notes[0]
    assert "a run of 16 heats (about 16 days)" in found.notes[1]


def test_a_model_splits_the_scatter_and_forecasts_failures(small_plant, platctl):
    found = api.variance(small_plant, "Rm", save=False)
    assert found.steps["share"].sum() == pytest.approx(1) == found.rows["share"].sum()
    assert set(found.steps["step"][:2]) == {"composition", "cooling_bed"}
    assert set(found.parameters["parameter"][:2]) == {"V", "bed_cooling_rate"}
    first = found.parameters.row(0, named=True)
    assert first["halved_sd"] < 0.95 * first["sd"]
    asked = "--require=Rm>=5000", "--by=parameter", "--format=json", "-o", "scatter.svg"
    assert json.loads(platctl("variance", "Rm", *asked).out)[0]["failure_chance"] == 1
    assert "is about Rm" in platctl("variance", "Rm", "--require=A>=9", status=2).err


def test_the_page_keeps_names_as_text_and_stores_nothing(tmp_path, serve):
    store = load(hostile_plant(), tmp_path, "--property", "<b>$y$</b>=y", "--time", "day")
    client, address = serve(store).client, "/quality/variance?property=<b>$y$</b>"
    assert "of the variance of <b>$y$</b>" in text_at(client, address)
    assert '"><b>H7' not in client.get(address + "&until=2024-04-01").text
    assert [row["source"] for row in table_at(client, address, "sources")][-1] == "heat"
    assert "Every result of HB is 300" in text_at(client, "/quality/variance?property=HB")
    assert "no measured property Rn" in text_at(client, "/quality/variance?property=Rn", 422)
    assert api.list_runs(store).is_empty()
