"""`drift` on a simulated plant whose heats come in grades and campaigns."""

import polars as pl

from fixtures.campaign_plant import PLANT, load
from platctl import drift


def test_new_campaigns_with_their_set_points_are_no_drift(campaign_plant, platctl):
    load(campaign_plant, PLANT.later(120))
    printed = platctl("drift").out
    assert "No drift found in 120 later heats" in printed
    assert "No input has moved" in printed
    assert "independent" not in printed


def test_a_shifted_level_alarms_and_asks_for_a_refresh(campaign_plant, platctl):
    load(campaign_plant, PLANT.later(120, shift=-25))
    assert "`platctl models refresh 1`" in platctl("drift", status=3).out


def test_a_run_of_one_grade_is_no_drift_and_an_unseen_grade_is_not_judged(campaign_plant):
    strongest = max(PLANT.offsets, key=PLANT.offsets.get)
    known, unseen = PLANT.later(120, grade=strongest)[:60], PLANT.later(120, grade="E")[60:]
    load(campaign_plant, pl.concat([known, unseen]))
    found = drift(campaign_plant)
    assert (found.verdict, found.heats, found.unseen_grades) == ("no_drift", 60, ["E"])
    assert found.results.filter(part="E")["bias"].item() < -30
    assert "no heat of E" in found.notes[0]


def test_a_further_test_of_a_learned_heat_is_not_judged(campaign_plant):
    load(campaign_plant, PLANT.past.tail(40).with_columns(pl.col("Rm") + 50), append=True)
    assert drift(campaign_plant).heats == 0


def test_an_older_archive_is_left_out_but_late_and_undated_results_count(campaign_plant):
    tests, first = PLANT.later(180), PLANT.past["time"].min()
    before = pl.col("time") - (tests["time"].max() - first) - pl.duration(days=1)
    load(campaign_plant, tests[:120].with_columns(before, pl.col("Rm") + 60, C=0.45), "archive")
    found = drift(campaign_plant)
    assert (found.verdict, found.heats, found.older_heats) == ("not_judged", 0, 120)
    assert "leaves out 120 heats" in found.notes[0]

    load(campaign_plant, tests[120:150].with_columns(time=PLANT.past["time"][100]), "late")
    load(campaign_plant, tests[150:].with_columns(time=pl.lit(None, pl.Datetime)), "undated")
    found = drift(campaign_plant)
    assert (found.heats, found.older_heats, len(found.dead)) == (60, 120, 0)
