"""Dead sensors among made-up readings."""

import json

import numpy as np
import polars as pl
import pytest

from fixtures.flat_plant import flat_plant
from fixtures.plants import SMALLEST
from platctl.analysis.evaluation.dead_sensors import dead_sensors
from platctl.api.loading import ingest_file
from platctl.api.models import open_model
from platctl.api.monitoring import drift
from platctl.api.queries import run_query
from platctl.api.training import train
from platctl.datasets.table import Variable

GAUGE = (Variable("gauge", "other", None, 0, 1, 0),)
OLD, NEW = 300, 100


def faults(readings, grades=None):
    """The first 300 readings are the training heats'."""
    heats = pl.DataFrame({"0": pl.Series(np.array(readings, float), nan_to_null=True)})
    heats = heats.with_columns(grade=pl.Series(grades or [""] * len(heats)), samples=1)
    return dead_sensors(GAUGE, heats[:OLD], heats[OLD:])["fault", "value", "heats"].rows()


def sound(random, blank=0.0):
    return np.where(random.random(OLD + NEW) < blank, np.nan, random.normal(20, 2, OLD + NEW))


@pytest.mark.parametrize("heats", [12, 40, NEW])
@pytest.mark.parametrize(("reading", "fault"), [(np.nan, "blank"), (20.5, "constant")])
def test_a_death_is_found_and_dated(heats, reading, fault):
    readings = sound(np.random.default_rng(0))
    readings[-heats:] = reading
    assert faults(readings) == [(fault, None if fault == "blank" else reading, heats)]


def test_a_sparse_a_coarse_a_flickering_and_a_late_installed_sensor_can_die_too():
    random = np.random.default_rng(0)
    sparse, coarse, flickering, late = sound(random, 0.6), *(sound(random) for _ in range(3))
    coarse = coarse.round()
    sparse[OLD:], coarse[OLD:], late[:200], late[-20:] = np.nan, 20, np.nan, np.nan
    flickering[OLD:][np.arange(NEW) % 25 != 24] = np.nan
    found = [faults(readings)[0][0] for readings in (sparse, coarse, flickering, late)]
    assert found == ["blank", "constant", "blank", "blank"]


HABITS = {
    "sparse": lambda random: sound(random, 0.78),
    "nearly constant": lambda random: np.where(random.random(OLD + NEW) < 0.97, 5, sound(random)),
    "coarse": lambda random: (sound(random) / 3).round(),
    "set in campaigns": lambda random: random.normal(size=20).repeat(20),
    "set in irregular campaigns": lambda r: r.normal(size=400)[(r.random(400) < 0.04).cumsum()],
    "read in campaigns": lambda random: np.where(np.arange(400) % 50 < 25, sound(random), np.nan),
    "repaired": lambda random: np.where(abs(np.arange(400) - 345) < 45, np.nan, sound(random)),
    "one set point kept": lambda random: np.r_[random.integers(3, size=OLD), np.ones(NEW)],
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_of_the_training_heats_is_no_alarm(habit):
    assert not any(faults(HABITS[habit](np.random.default_rng(seed))) for seed in range(20))


@pytest.mark.parametrize("absent", [np.nan, 0.0])
def test_a_campaign_of_a_grade_that_never_had_the_reading_is_no_alarm(absent):
    grades = ["alloyed", "alloyed", "plain"] * (OLD // 3) + ["plain"] * NEW
    readings = np.where(np.array(grades) == "plain", absent, sound(np.random.default_rng(0)))
    assert not faults(readings, grades)
    assert faults(readings, grades[:OLD] + ["alloyed"] * NEW)


def test_drift_names_dead_sensors_and_exits_3(store, location, platctl):
    table = flat_plant(100).with_columns(sample=pl.int_range(200))
    table.head(120).write_csv("lab.csv")
    ingest_file(store, "lab.csv")
    train(store, settings=SMALLEST | {"steps": 10})
    late = pl.col("sample") >= 160
    table.with_columns(
        pl.when(~late).then("speed"),
        pl.when(~late).then("quench"),
        flow=pl.when(late).then(15.0).otherwise("flow"),
    ).write_csv("lab.csv")
    ingest_file(store, "lab.csv")
    expected = {("quench", "blank"), ("speed", "blank"), ("flow", "constant")}
    alarms = drift(store, open_model(store)).alarms.filter(scope="input")
    assert set(alarms["part", "drift"].rows()) == expected
    printed = platctl("--db", location, "drift", status=3).out
    assert "speed is blank in the newest 20 heats" in printed
    assert "flow is stuck at 15 in the newest 20 heats" in printed
    rows = json.loads(platctl("--db", location, "drift", "--format=json", status=3).out)
    assert expected <= {(row["part"], row["drift"]) for row in rows}
    with run_query(store, "drift") as answer:
        assert expected <= {(row[3], row[-1]) for row in answer.rows}


def test_a_sensor_that_sticks_in_heats_awaiting_the_lab_is_named(store, location, platctl):
    """One heat in 15 is tested, and the bar's size holds for those 15. Rolling is still to come
    for the newest."""
    random, heat = np.random.default_rng(0), pl.int_range(pl.len())
    table = pl.DataFrame(
        {
            "heat": [f"H{number}" for number in range(614)],
            "sample": 1,
            "bar": random.uniform(20, 60, 41).round(1).repeat(15)[:614],
            **{name: random.normal(20, 2, 614).round(2) for name in ("flow", "rolling")},
        }
    ).with_columns(Rm=pl.when(heat % 15 == 14).then(900 + 9 * pl.col("flow") - pl.col("bar")))
    table = table.with_columns(pl.when(heat < 600).then("rolling"))
    table.write_csv("lab.csv")
    ingest_file(store, "lab.csv")
    train(store, recipe="paper", settings={"epochs": 10})
    platctl("--db", location, "drift")
    table.with_columns(flow=pl.when(heat >= 600).then(19.5).otherwise("flow")).write_csv("lab.csv")
    ingest_file(store, "lab.csv")
    printed = platctl("--db", location, "drift", status=3).out
    assert "flow is stuck at 19.5 in the newest 14 heats" in printed
    with run_query(store, "drift") as answer:
        assert [(row[3], row[-1]) for row in answer.rows] == [("flow", "constant")]
