import tomllib

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from platctl.errors import UsageError
from platctl.plant.catalogue import CATALOGUE
from platctl.simulation.hard import truth
from platctl.simulation.hard.habits import Habit
from platctl.simulation.hard.inputs import INPUTS, SENSORS, SET_POINTS
from platctl.simulation.hard.plant import HardPlant

PLAIN = HardPlant()


def unexplained(plant, rows):
    return rows["Rm"].to_numpy() - plant.mean(rows)["Rm"]


def with_next(values):
    return np.corrcoef(values[:-1], values[1:])[0, 1]


def test_without_a_habit_lab_scatter_is_the_only_noise():
    errors = unexplained(PLAIN, PLAIN.past)
    assert len(errors) == 600 and abs(with_next(errors)) < 0.12
    assert (errors.mean(), errors.std()) == pytest.approx((0, 10), abs=1)


def test_the_seed_decides_the_plant_and_each_stream_follows_it():
    plant = HardPlant("all", 3)
    assert_frame_equal(plant.past, HardPlant("all", 3).past)
    assert not plant.past.equals(HardPlant("all", 4).past)
    first, second = plant.later(), plant.later(stream=1)
    assert first["time"].min() > plant.past["time"].max()
    assert not set(first["heat"]) & set(plant.past["heat"])
    assert not first["C"].equals(second["C"])
    for name in [*INPUTS, "Rm", "A"]:
        assert plant.tests[name].is_between(CATALOGUE[name].low, CATALOGUE[name].high).all()


def test_exactly_the_active_inputs_have_a_swing_and_the_truth_is_not_linear():
    plant = HardPlant("sulphur")
    ranges = {name: (plant.past[name].min(), plant.past[name].max()) for name in INPUTS}
    for name, swings in plant.swings(ranges, {}).items():
        assert {parameter for parameter, swing in swings.items() if swing} == truth.ACTIVE[name]
    assert plant.swings({"C": (0.45, 0.55)}, {})["Rm"]["C"] == pytest.approx(90)
    assert plant.swings(ranges, {"V": 0})["Rm"]["furnace_temp"] == 0


def test_an_inert_casting_speed_follows_the_grades_offsets():
    rows = HardPlant("grades").past
    rows = rows.with_columns(offset=rows["Rm"] - truth.strength(rows))
    means = rows.group_by("grade").agg(pl.col("offset", "casting_speed").mean()).sort("offset")
    np.testing.assert_allclose(means["offset"], [0, 25, 55, 80], atol=2.5)
    assert means["casting_speed"].is_sorted()


def test_one_grade_scatters_more_and_one_is_small():
    plant = HardPlant("uneven_grades")
    spreads = [unexplained(plant, plant.past.filter(grade=grade)).std() for grade in "ABC"]
    np.testing.assert_allclose(spreads, [10, 10, 30], rtol=0.15)
    assert plant.past.filter(grade="D").height == 27


@pytest.mark.parametrize(("habit", "spread"), [("campaigns", 15), ("mild_campaigns", 8)])
def test_a_campaign_shares_an_offset_and_its_set_points(habit, spread):
    plant = HardPlant(habit, heats=6000)
    assert set(np.diff(np.flatnonzero(np.diff(plant.level)))) == {30}
    assert plant.level.std() == pytest.approx(spread, rel=0.15)
    assert (unexplained(plant, plant.past) - plant.level).std() == pytest.approx(10, abs=0.3)
    assert all(with_next(plant.past[name].to_numpy()) > 0.8 for name in SET_POINTS)


def test_a_step_lowers_the_last_fifth_and_stays_and_a_shift_adds_to_it():
    plant = HardPlant("step")
    assert (plant.past["Rm"] - PLAIN.past["Rm"]).to_list() == [0] * 480 + [-25] * 120
    assert set(plant.later(shift=5)["Rm"] - PLAIN.later()["Rm"]) == {-20}


def test_the_level_and_three_sensors_wander_on_from_where_they_were():
    plant = HardPlant("wander")
    assert all(with_next(plant.past[name].to_numpy()) > 0.7 for name in SENSORS)
    added = (plant.later()["Rm"] - PLAIN.later()["Rm"]).to_numpy()
    assert np.ptp(plant.level) > 15 and added[0] == pytest.approx(plant.level[-1], abs=3)


def test_aims_scatter_and_elements_correlate():
    rows = HardPlant("aim_scatter+correlated").past
    assert rows["V"].std() == pytest.approx(0.012, rel=0.1)
    assert rows.select(pl.corr("C", "Cr")).item() == pytest.approx(0.85, abs=0.03)


def test_the_highest_fifth_reads_as_a_bound_or_is_not_exported():
    high = PLAIN.past["Rm"] > 1120
    assert high.mean() == pytest.approx(0.2, abs=0.04)
    assert (HardPlant("bounds").past["Rm"] == ">1120").to_list() == high.to_list()
    plant = HardPlant("passes_only")
    assert_frame_equal(plant.past, PLAIN.past.filter(~high))
    assert tomllib.loads(plant.specs_toml())["grades"]["A"]["properties"] == {"Rm": {"max": 1120}}


def test_high_sulphur_makes_rare_low_elongations():
    plant = HardPlant("sulphur", heats=20_000)
    high = (plant.past["S"] > plant.past["S"].quantile(0.8)).to_numpy()
    for failed in (
        (plant.past["A"] < 12).to_numpy(),
        1 - plant.chances(plant.limits(), plant.past),
    ):
        assert failed[high].mean() == pytest.approx(0.117, abs=0.015)
        assert failed[~high].mean() < 0.007


def test_reacting_operators_reverse_what_the_records_show():
    plant = HardPlant("reacting")
    assert plant.past.select(pl.corr("V", "Rm")).item() < -0.3
    limits = {"Rm": (1075, None)}
    assert plant.chance(limits, aims={"V": 0.11}) > plant.chance(limits) + 0.05


@pytest.mark.parametrize("habits", [[], ["all"], ["all", Habit.REACTING]])
def test_the_true_chance_is_the_share_of_coming_heats_that_pass(habits):
    plant = HardPlant(habits)
    grade = plant.grades[-2 if habits else 0]
    least = plant.ceiling(grade) - 50
    limits = plant.limits(grade) | {"Rm": (least, least + 70)}
    streams = (plant.later(stream=at, grade=grade, complete=True)[30:] for at in range(60))
    rows = pl.concat(streams)
    met = (pl.col(name).is_between(low, high or np.inf) for name, (low, high) in limits.items())
    passed = rows.select(pl.all_horizontal(met)).to_series().mean()
    assert plant.chance(limits, grade) == pytest.approx(passed, abs=0.025)
    assert plant.chances(limits, rows).mean() == pytest.approx(passed, abs=0.025)


def test_an_aim_that_is_hit_exactly_is_safer():
    plant, limits = HardPlant("aim_scatter"), {"Rm": (1070, None)}
    assert plant.chance(limits, scatter={"V": 0}) > plant.chance(limits) + 0.02


def test_an_unknown_habit_is_refused():
    with pytest.raises(UsageError, match="no habit 'seasons'"):
        HardPlant("step+seasons")
