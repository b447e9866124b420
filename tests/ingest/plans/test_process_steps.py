"""Giving the columns of a flat table their process step."""

import numpy as np
import polars as pl
import pytest

import platctl
from platctl import Code, PlatctlError

TABLE = """sample,C,F1 [kN],F2 [kN],FRT,coiler,furnace_temp,Hardness HV,Rm
a,0.5,10,20,880,A,1200,270,900
b,0.6,11,21,890,B,1210,280,950
"""


def steps(plant):
    return dict(plant.rows("SELECT parameter, step FROM plant_values WHERE sample = 'a'"))


def test_a_name_comes_before_a_pattern_and_a_pattern_spares_what_has_its_place(each_plant):
    given = {"frt": "Continuous Mill", "f* [kN]": "rolling", "*": "COOLING_BED"}
    report = each_plant.file(TABLE, steps=given)
    assert steps(each_plant) == {
        **{"F1 [kN]": "rolling_mill", "F2 [kN]": "rolling_mill", "FRT": "continuous_mill"},
        **{"coiler": "cooling_bed", "C": "composition", "furnace_temp": "reheating"},
        **{"Hardness HV": "other", "Rm": "lab"},
    }
    assert any(note.endswith("C, furnace_temp, Hardness HV.") for note in report.notes)


def test_steps_given_later_change_no_value_and_stay_until_they_are_undone(plant):
    plant.file(TABLE)
    before, values = steps(plant), plant.state()
    given = {"FRT": "rolling_mill", "furnace_temp": "casting"}
    report = plant.file(None, steps=given)
    assert (steps(plant), plant.state()) == (before | given, values)
    assert "Train again" in report.notes[-1]
    assert (plant.file(None).id, plant.file(None, steps=given).id) == (None, None)
    plant.file(None, ignore="coiler")
    plant.file(TABLE.replace("\na,", "\nc,").replace("\nb,", "\nd,"), "next.csv", ignore="coiler")
    assert steps(plant).items() >= given.items()
    platctl.undo_load(plant.store, report.id)
    assert steps(plant).items() < before.items()


def test_a_step_can_be_taken_back(plant):
    plant.file(TABLE, steps={"FRT": "rolling_mill"})
    plant.file(None, steps={"FRT": "other"})
    assert steps(plant)["FRT"] == "other"


def test_adding_steps_does_not_drop_the_options_of_the_first_load(plant):
    plant.file("sample,FRT,pull\na,880,900\n", properties="Rm=pull")
    with pytest.raises(PlatctlError, match="was read with `properties=` in load 1"):
        plant.file(None, steps={"FRT": "rolling"})
    plant.file(None, steps={"FRT": "rolling"}, properties="Rm=pull")
    assert steps(plant) == {"FRT": "rolling_mill", "Rm": "lab"}


@pytest.mark.parametrize(
    ("given", "code", "candidate"),
    [
        ({"FRT": "roling"}, Code.UNKNOWN_NAME, "rolling_mill"),
        ({"FRT": "lab"}, Code.UNKNOWN_NAME, "casting"),
        ({"FTR": "casting"}, Code.UNKNOWN_NAME, "FRT"),
        ({"X*": "casting"}, Code.UNKNOWN_NAME, "FRT"),
        ({"Rm": "casting"}, Code.COLUMN_CONFLICT, "FRT"),
        ({"C": "casting"}, Code.COLUMN_CONFLICT, "FRT"),
    ],
)
def test_a_wrong_step_or_column_is_refused_with_candidates(plant, given, code, candidate):
    with pytest.raises(PlatctlError) as stop:
        plant.file(TABLE, steps=given)
    assert (stop.value.code, stop.value.argument) == (code, "steps")
    assert candidate in stop.value.candidates


def test_the_step_shows_in_status_and_in_the_answers_of_the_next_model(plant):
    rng = np.random.default_rng(0)
    carbon, finish = rng.uniform(0.4, 0.6, 80), rng.uniform(850, 950, 80)
    strength = 900 * carbon + 0.6 * finish + rng.normal(0, 3, 80)
    frame = pl.DataFrame(
        {"heat": range(80), "grade": "G", "C": carbon, "FRT": finish, "Rm": strength}
    )

    def step_in(model):
        ranked = platctl.influence(plant.store, model)
        explained = platctl.explain(plant.store, "7", model=model).rows
        return {step for t in (ranked, explained) for step in t.filter(parameter="FRT")["step"]}

    platctl.ingest_frame(plant.store, frame)
    platctl.train(plant.store, name="old", settings={"steps": 10})
    platctl.ingest_frame(plant.store, frame, steps={"FRT": "rolling"})
    platctl.train(plant.store, name="new", settings={"steps": 10})
    assert (step_in("old"), step_in("new")) == ({"other"}, {"rolling_mill"})
    coverage = platctl.store_status(plant.store).coverage
    assert coverage.filter(step="rolling_mill")["samples"].item() == 80
