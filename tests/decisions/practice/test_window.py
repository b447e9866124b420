"""Windows for a simulated plant whose grades, scatter and effects are known."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import platctl as api
from fixtures.aims_plant import AIMS, LEAST, true_chance
from fixtures.refuted_plant import refute_vanadium
from platctl import Code, InfeasibleError, PlatctlError

EXACT = {"V": 0, "C": 0}


def by_name(found):
    return {row["parameter"]: row for row in found.rows.to_dicts()}


def test_the_command_states_the_true_chance_stores_it_and_writes_the_card(aims_plant, platctl):
    asked = "--grade", "a", "--vary", "v", "--vary", "C", "-o", "card.html", "--format", "json"
    vanadium, carbon = json.loads(platctl("--db", "plant.db", "window", *asked).out)
    lowest = {"V": vanadium["low"], "C": carbon["low"]}
    assert 0.9 <= carbon["chance"] < min(carbon["mean_chance"], 0.92)
    assert carbon["chance"] == pytest.approx(true_chance(lowest, scatter=EXACT), abs=0.03)
    aims = {"V": vanadium["aim"], "C": carbon["aim"]}
    assert carbon["aim_chance"] == pytest.approx(true_chance(aims), abs=0.02)
    assert (vanadium["low_set_by"], vanadium["high_set_by"]) == (f"Rm>={LEAST}", "the data")
    assert vanadium["low"] == round(vanadium["low"], 3) and carbon["shortfall"] is None
    with api.run_query(aims_plant, "SELECT low, run_id FROM windows ORDER BY position") as answer:
        lows, runs = zip(*answer.rows, strict=True)
    assert lows == tuple(lowest.values())
    card = Path("card.html").read_text("utf-8")
    assert f">{vanadium['low']}" in card and f"Stored as run {runs[0]}." in card


def test_later_heats_are_counted_apart_and_can_contradict_a_window(aims_plant):
    later = pl.DataFrame({"heat": [f"L{n}" for n in range(30)], "grade": "A"} | AIMS)
    later = later.with_columns(
        V=np.repeat([0.11, 0.08], [20, 10]), Rm=np.resize([LEAST, LEAST - 1], 30)
    )
    api.ingest_frame(aims_plant, later, name="later")
    found = api.window(aims_plant, grade="A", vary="V=0.1:0.13", as_given=True)
    unseen = found.record.filter(among="unseen")
    assert unseen["heats", "failed_heats", "passed"].rows() == [(20, 10, 0.5), (10, 5, 0.5)]
    assert found.record.filter(among="all")["heats"].sum() == 430
    assert "learned from 400 of these heats" in found.record_caution
    assert any("never saw passed 50%" in warning for warning in found.warnings)


def test_limits_constraints_and_unproven_parameters_fence_a_window(aims_plant):
    found = api.window(
        aims_plant,
        grade="A",
        vary=["V=:0.125", "speed", "Nb", "Mn"],
        constraints="Mn <= 7*V + 0.35",
        confidence=0.5,
    )
    rows = by_name(found)
    assert (rows["V"]["high"], rows["V"]["high_set_by"]) == (0.125, "the range given")
    assert rows["Mn"]["high"] <= 7 * rows["V"]["low"] + 0.35 + 1e-9
    for name in ("speed", "Nb"):
        assert rows[name]["low"] < rows[name]["aim"] == pytest.approx(AIMS[name], rel=0.1)
        assert rows[name]["high_set_by"] == "its usual range"
        assert any(note.startswith(f"{name} keeps to its usual range") for note in found.notes)


def test_no_gain_rests_on_a_residual(aims_plant):
    steel = api.open_window(aims_plant, api.WindowRequest(grade="A", vary="Nb", require="Rm>=690"))
    today = float(steel.aims.start[0])
    less, usual, more = (steel.at({"Nb": (nb, nb)}).chance for nb in (0.001, today, 0.003))
    assert less < usual - 0.05 and more < usual + 0.01


def test_a_refuted_parameter_counts_by_the_worse_of_model_and_trial(aims_plant):
    refute_vanadium(aims_plant)
    steel = api.open_window(aims_plant, api.WindowRequest(grade="A", vary="V"))
    today = float(steel.aims.start[0])
    true = true_chance({"V": today - 0.01}, scatter={"V": 0})
    for vanadium in (today - 0.01, today + 0.01):
        assert steel.at({"V": (vanadium, vanadium)}).chance == pytest.approx(true, abs=0.05)
    given = api.window(aims_plant, grade="A", vary=f"V={today}:{today + 0.01}", as_given=True)
    assert given.rows["chance"][0] == pytest.approx(true, abs=0.05) and given.shortfalls
    found = api.window(aims_plant, grade="A", vary="V")
    assert found.rows["high"][0] < today + 0.008 and "Trial T refuted" in found.warnings[0]


def test_a_looser_requirement_hides_no_band(aims_plant):
    bands = f'[{{ min = {LEAST}, where = "T <= 826" }}, {{ min = 650, where = "T > 826" }}]'
    api.load_specs(aims_plant, f"grades.A.properties.Rm = {bands}".encode())
    asked = {"grade": "A", "vary": "V=0.1:0.12", "as_given": True, "save": False}
    plain, looser = (api.window(aims_plant, **asked, require=r) for r in ((), "Rm>=500"))
    assert looser.rows.equals(plain.rows) and looser.limits == plain.limits
    assert "T <= 826" in looser.limits
    with pytest.raises(PlatctlError, match="crosses bands"):
        api.window(aims_plant, grade="A", vary="T", require="Rm>=500")


def test_a_window_that_is_seldom_hit_says_so(aims_plant):
    asked = {"grade": "A", "vary": "V=0.1:0.112", "as_given": True}
    loose, tight = (api.window(aims_plant, **asked, scatter=s) for s in (None, {"V": 0.002}))
    assert loose.rows["lands_in_window"][0] == pytest.approx(0.383, abs=0.05)
    assert "too wide" in loose.warnings[0] and not tight.warnings


def test_ranges_that_fall_short_are_marked_on_a_card_where_names_stay_text(aims_plant):
    found = api.window(aims_plant, grade="A", vary="V=0.06:0.11", as_given=True, save=False)
    assert found.rows["chance"][0] < 0.3 and not found.receipt.run_ids
    assert "V leaves the composition limit (V>=0.065)." in found.shortfalls
    card = api.window_card(replace(found, steel="<script>"))
    assert "Not fit for use" in card and "<script" not in card


def test_a_refusal_gives_the_best_chance_in_reach(aims_plant):
    with pytest.raises(InfeasibleError, match="Rm>=720 blocks") as refused:
        api.window(aims_plant, grade="A", vary="V=:0.12", require="Rm>=720")
    true = true_chance({"V": 0.12}, 720, {"V": 0})
    assert refused.value.fields["best_chance"] == pytest.approx(true, abs=0.06)
    assert "infeasible" in api.show_run(aims_plant, api.list_runs(aims_plant)["id"][0]).settings


def test_bad_questions_are_refused_with_their_cause(aims_plant):
    for asked, cause in (
        ({"vary": list("ABCDEFG")}, "names 7 parameters"),
        ({"vary": "V=0.3:0.4"}, "leaves no value"),
        ({"vary": "V=0.1:", "as_given": True}, "one whole range"),
        ({"vary": "V=10:12", "as_given": True}, "far beyond the training range"),
        ({"vary": "V", "constraints": "V <= 0.001"}, "keep V <= 0.001"),
        ({"vary": "V", "grade": "B"}, "no limit to meet"),
    ):
        with pytest.raises(PlatctlError, match=cause):
            api.window(aims_plant, **{"grade": "A"} | asked, save=False)


@pytest.mark.parametrize("works", ["committee"], indirect=True)
def test_a_model_without_skill_gives_no_window(works):
    with pytest.raises(PlatctlError) as refused:
        api.window(works.store, vary="Mn", model="second")
    assert refused.value.code == Code.NO_SKILL
