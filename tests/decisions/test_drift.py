import json

import polars as pl
import pytest

from platctl.api.loading import ingest_file
from platctl.api.models import open_model
from platctl.api.monitoring import drift
from platctl.api.queries import run_query
from platctl.simulation.plant import CasterChange, simulate

# Its campaigns move Rm by about one lab standard deviation, so a change must be larger than that.
DEMO = simulate()


@pytest.fixture
def later(demo):
    """Loads fresh heats of the demo's plant."""

    def load(heats=125, change=None, edit=lambda table: table):
        plant = simulate(7, heats, pending=0, after=DEMO, caster_change=change)
        table = plant.flat(140).drop("retest").with_columns(condition=pl.lit("as rolled"))
        edit(table).write_csv("later.csv")
        ingest_file(demo, "later.csv", time="time", condition="condition")

    return load


def test_an_unchanged_plant_does_not_alarm(later, platctl):
    assert "Not judged: 0 heats" in platctl("drift").out
    later()
    printed = platctl("drift").out
    assert "No drift found" in printed
    assert "No input has moved" in printed


def test_a_caster_change_alarms_for_its_property_alone(demo, later, platctl):
    later(change=CasterChange(0, -3))
    rows = json.loads(platctl("drift", "--format", "json", status=3).out)
    assert {row["property"] for row in rows if row["drift"]} == {"Rm"}
    (overall,) = [row for row in rows if (row["property"], row["scope"]) == ("Rm", "all")]
    assert overall["bias"] == pytest.approx(-30, abs=5)
    assert {row["scope"] for row in rows} == {"all", "newest", "period", "grade"}
    with run_query(demo, "drift") as answer:
        assert "bias" in {row[-1] for row in answer.rows}


def test_a_late_change_does_not_drown_among_earlier_heats(demo, later):
    later(500, CasterChange(460, 4))
    assert set(drift(demo, open_model(demo)).alarms["scope"]) == {"newest"}


def test_one_grade_and_a_wider_scatter_alarm_too(demo, later):
    zigzag = 15 * (pl.int_range(pl.len()) % 2 * 2 - 1)
    later(
        edit=lambda t: t.with_columns(
            pl.col("Rm") + 25 * (pl.col("grade") == "54SiCr6"), pl.col("HB") + zigzag
        )
    )
    alarms = drift(demo, open_model(demo)).alarms
    assert alarms.filter(property="Rm", scope="grade")["part"].to_list() == ["54SiCr6"]
    assert set(alarms.filter(property="HB")["drift"]) == {"error"}


def test_a_moved_input_is_named_and_not_screened_away(demo, later):
    later(edit=lambda table: table.with_columns(pl.col("furnace_temp") - 700))
    assert drift(demo, open_model(demo)).inputs.filter("moved")["parameter"].to_list() == [
        "furnace_temp"
    ]
