"""Proposals for a simulated plant whose grades, aims, scatter and effects are known."""

import json
import re

import numpy as np
import polars as pl
import pytest

import platctl as api
from fixtures.aims_plant import AIMS, SCATTER, SPECS, strength, true_chance
from platctl import Code, InfeasibleError, PlatctlError
from platctl_cli import output


@pytest.fixture
def plant(aims_plant):
    return aims_plant


def best(found):
    return found.rows.row(0, named=True)


def test_stated_chances_are_true_with_the_plants_own_scatter(plant):
    found = api.optimize(plant, grade="A", vary="V")
    assert found.varied["scatter"][0] == pytest.approx(0.012, rel=0.1)
    assert best(found)["present_chance"] == pytest.approx(true_chance({}), abs=0.025)
    for row in found.rows.iter_rows(named=True):
        assert row["chance"] == pytest.approx(true_chance({"V": row["V"]}), abs=0.025)
    exact = api.optimize(plant, grade="A", vary="V", scatter={"V": 0.004})
    assert best(exact)["V"] < best(found)["V"] - 0.002
    assert true_chance({"V": best(exact)["V"]}, scatter={"V": 0.004}) == pytest.approx(
        0.9, abs=0.025
    )


def test_an_export_of_passes_gives_the_practice_of_all_heats_made():
    random, least = np.random.default_rng(0), 690
    vanadium, carbon = (random.normal(AIMS[name], SCATTER[name], 1500) for name in ("V", "C"))
    rm = strength(AIMS | {"V": vanadium, "C": carbon}) + random.normal(0, 12, 1500)
    heats = pl.DataFrame({"heat": range(1500), "grade": "A", "V": vanadium, "C": carbon, "Rm": rm})
    store = api.open_store("passes.db", create=True)
    api.ingest_frame(store, passes := heats.filter(pl.col("Rm") >= least))
    api.train(store, api.Request(verification=0), settings={"steps": 100})
    found = api.optimize(store, vary="V", require=f"Rm>={least}", confidence=0.8)
    assert best(found)["present_chance"] == pytest.approx((rm >= least).mean(), abs=0.05)
    assert passes["V"].median() > AIMS["V"] + 0.003
    assert found.varied["start_value"][0] == pytest.approx(AIMS["V"], abs=0.0015)


def test_the_heats_of_the_cheapest_aim_land_inside_the_grades_limit(plant):
    found = api.optimize(plant, grade="A", vary=["V", "C"], confidence=0.5)
    assert best(found)["V"] == pytest.approx(0.065 + 2.05 * 0.012, abs=0.004)
    with pytest.raises(InfeasibleError, match=r"leaves no value.*With a scatter of 0.01"):
        api.optimize(plant, grade="A", vary="V=0.065:0.07")


def test_no_gain_rests_on_a_residual_or_on_what_follows_the_grade(plant):
    found = api.optimize(plant, grade="A", vary=["V", "Nb", "speed"], costs={"speed": 1})
    assert found.varied["held"].to_list() == [None, "residual", "not_established"]
    for name, start in found.varied["parameter", "start_value"].rows()[1:]:
        assert set(found.rows[name]) == {start}
    with pytest.raises(InfeasibleError, match=r"present chance is \d+%\..* speed stays"):
        api.optimize(plant, grade="A", vary="speed", require="Rm>=700")
    forced = best(api.optimize(plant, grade="A", vary="speed=1.05:1.5", confidence=0.8))
    assert (forced["speed"], forced["trial_first"]) == (1.05, "speed")
    assert forced["chance"] <= forced["present_chance"] + 0.005


def test_a_practice_that_is_good_enough_and_costs_nothing_is_left_alone(plant):
    found = api.optimize(plant, grade="A", vary=["T", "C"], confidence=0.7)
    assert [best(found)[name] for name in ("T", "C")] == found.varied["start_value"].to_list()
    assert best(found)["chance"] == best(found)["present_chance"]
    assert "The best proposal is to change nothing." in found.notes


@pytest.mark.parametrize("in_specs", [False, True])
def test_formulas_count_the_elements_that_the_model_leaves_out(plant, tmp_path, in_specs):
    def cev(row):
        return row["C"] + row["Mn"] / 6 + row["V"] / 5 + AIMS["Cu"] / 15

    asked = {"grade": "A", "vary": ["C", "Mn", "V"], "confidence": 0.8}
    most = 0.382 - 2.05 * np.linalg.norm([0.01, 0.04 / 6, 0.012 / 5, 0.03 / 15])
    assert cev(best(api.optimize(plant, **asked))) > most + 0.005
    if in_specs:
        (tmp_path / "specs.toml").write_text(SPECS + "grades.A.composition.CEV.max = 0.382")
        api.load_specs(plant, "specs.toml")
    found = api.optimize(plant, **asked, constraints=[] if in_specs else ["CEV <= 0.382"])
    assert cev(best(found)) == pytest.approx(most, abs=0.003)
    assert "CEV" in found.limits


def test_the_command_shows_and_stores_all_that_an_engineer_checks(plant, platctl):
    asked = "optimize", "--grade=A", "--vary=V", "--vary=Mn=:0.78,0.85:", "--constraint=ratio>=3.5"
    shown = platctl(*asked, "--scatter=Mn=0.02")
    assert "present_chance" in shown.out
    assert "nearest to the best proposal" in shown.out
    assert "need not be cause" in shown.err
    row = json.loads(platctl(*asked, "--scatter=Mn=0.02", "--format=json").out)[0]
    assert not 0.78 < row["Mn"] < 0.85
    query = "SELECT * FROM proposals WHERE rank = 1 AND parameter = 'Mn'"
    stored = json.loads(platctl("sql", query, "--format=json").out)[0]
    assert (stored["present_chance"], stored["value"]) == (row["present_chance"], row["Mn"])
    assert stored["scatter"] == pytest.approx(0.02)


def test_the_nearest_heats_are_shown_with_their_results(plant):
    found = api.optimize(plant, grade="A", vary="V")
    assert found.nearest["V"].to_list() == pytest.approx([best(found)["V"]] * 5, abs=0.002)
    for heat, measured in found.nearest["heat", "Rm"].rows():
        assert api.explain(plant, heat, properties="Rm").rows["measured"][0] == measured


def test_other_grades_are_drawn_on_only_where_the_grades_own_heats_will_not_do(plant):
    near, far = (api.optimize(plant, grade="B", vary="V", require=f"Rm>={rm}") for rm in (715, 758))
    assert [any("other grades" in note for note in f.notes) for f in (near, far)] == [False, True]
    assert (best(near)["trial_first"], best(far)["trial_first"]) == (None, "V")
    assert true_chance({"V": best(far)["V"]}, 758 - 60) == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize(
    ("asked", "obstacle"),
    [
        ({"vary": "V=:0.1", "require": "Rm>=680"}, "more V, but .* range that you gave.* widen"),
        ({"vary": "V", "require": "Rm>=760"}, "more V, but .* training range.* trial heats"),
        ({"vary": "V", "require": "Rm<=700"}, "less V, but .* composition limits.*scatter="),
        (
            {"vary": "V", "require": "Rm>=690", "constraints": ["V <= 0.125"]},
            "more V, but .* break a constraint",
        ),
    ],
)
def test_a_refusal_names_the_real_obstacle(plant, asked, obstacle):
    with pytest.raises(InfeasibleError, match=obstacle) as refusal:
        api.optimize(plant, grade="A", **asked)
    assert ("widen" in refusal.value.remedy) == ("widen" in obstacle)
    assert "adding C, Mn, T to" in refusal.value.remedy


def test_a_refusal_says_where_no_similar_heat_was_made():
    """The plant adds much V only to steel with much Mn."""
    random, rich = np.random.default_rng(0), np.arange(300) % 2
    values = {"V": random.normal(0.1 + 0.1 * rich, 0.008), "Mn": random.normal(0.8 + rich, 0.04)}
    rm = strength(AIMS | values) + random.normal(0, 3, 300)
    store = api.open_store("two.db", create=True)
    api.ingest_frame(store, pl.DataFrame({"heat": range(300), "Rm": rm} | values))
    api.train(store, api.Request(verification=0), recipe="paper")
    with pytest.raises(InfeasibleError, match="more V, but no similar heats were made") as refusal:
        api.optimize(store, heat="0", vary="V", require="Rm>=780")
    assert "widen" not in refusal.value.remedy


def test_the_demos_unrolled_heat_gets_an_aim_at_the_confidence_that_its_refusal_names(demo):
    """By the demo plant's truth, the best aim inside the composition limits passes 75% of tests."""
    asked = {"heat": "H100740", "vary": ["V", "Cr=0.9:1.2"], "require": "Rm>=1150"}
    asked |= {"costs": {"V": 30, "Cr": 3}}
    with pytest.raises(InfeasibleError, match="composition limits") as refusal:
        api.optimize(demo, **asked)
    named = float(re.findall(r"`confidence=` to ([\d.]*\d)", refusal.value.remedy)[0])
    assert 0.6 <= named <= 0.75  # the manual's example asks for 0.6
    assert best(api.optimize(demo, **asked, confidence=named))["chance"] >= named


def test_the_answer_comes_first_and_notes_of_one_kind_are_merged(plant, platctl, monkeypatch):
    monkeypatch.setattr(output, "note", output.say)  # one stream shows the order
    varied = ["V=0:1", "Mn=0:9", "Nb", "speed"]
    shown = platctl("optimize", "--grade=A", *(f"--vary={each}" for each in varied)).out
    assert shown.index("Proposals for") < shown.index("Nb stays")
    notes = api.optimize(plant, grade="A", vary=varied).notes
    for words in (" stays: ", " is cut to "):
        assert [note.count(words) for note in notes if words in note] == [2]


def test_a_grade_never_seen_gets_no_proposal(plant):
    api.ingest_frame(plant, pl.DataFrame([{"heat": "new", "grade": "D"} | AIMS]))
    with pytest.raises(PlatctlError, match="learned from no heat of D") as refusal:
        api.optimize(plant, heat="new", vary="V", require="Rm>=500")
    assert refusal.value.code == Code.NOT_ENOUGH_DATA


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scatter", "V=-1"], "below zero"),
        (["--scatter", "Mn=0.1"], "not varied"),
        (["--constraint", "Mn >= 2*C"], "no varied parameter"),
        (["--constraint", "V <= Unobtainium"], "formula Unobtainium"),
        (["--vary", "T=800:860,700:760"], "rising ranges"),
        (["--vary", "Mn=0,7:0,9"], "decimal points"),
    ],
)
def test_a_wrong_request_is_explained(plant, platctl, options, message):
    assert message in platctl("optimize", "--grade=A", "--vary=V", *options, status=2).err
