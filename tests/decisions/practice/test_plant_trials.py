"""A trial's way from plan to verdict, in a plant whose strength follows its carbon."""

from datetime import date

import polars as pl
import pytest

import platctl
from fixtures.practice_cases.trials import as_the_model_says, carried_out, made_to
from fixtures.use_cases import REQUEST, ROLES, WAITING
from platctl.decisions.practice.trials.overview import related_trials

FEW_STEPS = {"steps": 10, "members": 5, "fold_members": 2}
pytestmark = pytest.mark.parametrize("works", ["committee"], indirect=True)


def planned(works, name=None, **asked):
    asked = {"vary": "C", "model": "first"} | asked
    return platctl.plan_trial(works.store, name=name, save=bool(name), **asked)


def refusal(function, *arguments, **named):
    with pytest.raises(platctl.PlatctlError) as refused:
        function(*arguments, **named)
    return str(refused.value)


def searched(works, model="first", **asked):
    return platctl.optimize(works.store, **{"vary": ["C", "Mn"], "model": model} | asked)


def selected(works, query):
    with works.store.reading() as connection:
        return [tuple(row) for row in connection.exec_driver_sql(query)]


def test_a_plan_keeps_to_safe_levels_and_says_what_it_can_show(works):
    trial = planned(works, vary="C=0.2:0.55", confidence=0.8)
    low, high = trial.varied["low_level", "high_level"].row(0)
    assert 0.4 < low < 0.5 and high == 0.55 and trial.rows["chance"].min() >= 0.8
    assert trial.power["model_effect"].item() == pytest.approx(1000 * (high - low), rel=0.25)
    assert "and not from 0.2 to 0.55" in " ".join(trial.notes)
    assert platctl.list_trials(works.store).is_empty()
    assert "too few settings of C" in refusal(planned, works, vary="C=0.31:0.35")
    assert "leaves no two levels" in refusal(planned, works, vary="C=0.8:0.9")
    assert "`heats=` of 5 or more" in refusal(planned, works, heats=4)
    assert "no better than the mean" in refusal(planned, works, vary="Mn", model="second")


def test_a_proposal_is_tried_between_todays_values_and_its_own(works):
    found = searched(works, vary="C", confidence=0.97)
    (run,), today = found.receipt.run_ids, found.varied["start_value"].item()
    trial = platctl.plan_trial(works.store, proposal=run, name="P")
    assert set(trial.rows["C"]) == {today, found.rows["C"][0]} and trial.model.name == "first"
    with works.store.reading() as connection:
        related = related_trials(connection, run)["trial", "assigned", "verdict"]
        assert related.rows() == [("P", 0, None)]
        assert related_trials(connection, run + 1, ["Mn"]).is_empty()


def test_a_limit_that_only_the_proposal_reaches_does_not_shut_out_todays_steel(works):
    found = searched(works, vary="C", require="Rm>=1100")
    trial = platctl.plan_trial(works.store, proposal=found.receipt.run_ids[0], save=False)
    assert set(trial.rows["C"]) == {found.varied["start_value"][0], found.rows["C"][0]}
    assert trial.settings["limits"] == "Rm>=1000" and "Rm>=1100" in trial.notes[0]


def test_a_refuted_influence_is_not_leaned_on_by_this_or_a_later_model(works):
    assert searched(works, confidence=0.6).varied["held"][0] is None
    carried_out(works, "T", lambda tests: tests.with_columns(pl.col("Rm") + 110), per_carbon=-300)
    (row,) = platctl.analyse_trial(works.store, "T").rows.to_dicts()
    assert row["low"] < -300 * (row["high_level"] - row["low_level"]) < row["high"] < 0
    held = searched(works, confidence=0.6)
    assert held.rows["C"][0] == held.varied["start_value"][0]
    refreshed = platctl.refresh(works.store, "first").model.record.id
    trained = platctl.train(
        works.store, platctl.Request(**REQUEST), settings=FEW_STEPS
    ).model.record.id
    for model in 1, refreshed, trained:
        found = searched(works, model, vary=["C=0.55:0.58"], confidence=0.5)
        assert found.rows["trial_first"][0] == "C"
        assert found.varied["held"][0] == "refuted" and "trial T refuted" in " ".join(found.notes)
    query = "SELECT model_id FROM influence_ranking WHERE trial_verdict = 'refuted' ORDER BY 1"
    assert selected(works, query) == [(1,), (refreshed,), (trained,)]
    finding = platctl.influence_findings(works.store, 1).properties["Rm"]
    assert "rises with C" not in finding.summary[0] and "Trial T refuted" in finding.summary[-1]

    # A later trial that settles nothing changes nothing, and one that decides goes first.
    for name, followed, verdict in ("U", 0, "refuted"), ("V", 1, "confirmed"):
        carried_out(works, name, followed=followed)
        platctl.analyse_trial(works.store, name)
        assert platctl.trial_verdicts(works.store, 1)["verdict"].item() == verdict


def test_a_confirmed_influence_is_established_and_needs_no_further_trial(works):
    asked = {"vary": "speed=11:12", "confidence": 0.5}
    assert searched(works, **asked).rows["trial_first"][0] == "speed"
    carried_out(works, "T", lambda tests: as_the_model_says(works, tests, 0.5), vary="speed=11:16")
    assert platctl.analyse_trial(works.store, "T").rows["verdict"].item() == "confirmed"
    found = searched(works, **asked)
    assert (found.varied["held"][0], found.rows["trial_first"][0]) == (None, None)


def test_a_parameter_that_the_model_left_out_can_be_tried_and_its_follower_is_named(works):
    def with_flow(tests):
        tests = as_the_model_says(works, tests.with_columns(speed=pl.col("flow")))
        return tests.with_columns(pl.col("Rm") + 12 * pl.col("flow"))

    carried_out(works, "T", with_flow, vary=["C", "flow"])
    rows = platctl.analyse_trial(works.store, "T").rows
    assert rows["parameter", "verdict", "moved_along"].rows() == [
        ("C", "confirmed", None),
        ("flow", "refuted", "speed"),
    ]


def test_a_plan_that_was_not_followed_refutes_nothing(works):
    carried_out(works, "T", lambda tests: tests.with_columns(C=0.45), per_carbon=1000)
    found = platctl.analyse_trial(works.store, "T")
    assert found.rows["verdict", "followed"].row(0) == ("inconclusive", False)
    assert found.rows["low"].item() > 0 and "not followed" in " ".join(found.notes)


def test_only_a_heat_that_never_had_a_result_can_be_assigned(works):
    store, waiting = works.store, WAITING["heat"][0]
    tests = made_to(planned(works, "T"))
    other = pl.DataFrame({"heat": ["X"], "sample": ["X"], "grade": ["K"], "C": [0.4]})
    platctl.ingest_frame(store, other.with_columns(day=date(2025, 6, 1)), name="other", **ROLES)
    platctl.ingest_frame(store, tests, name="early", **ROLES)
    platctl.undo_load(store, platctl.store_state(store).load[0])
    notes = platctl.assign_trial(store, "T", waiting.lower(), run=3, author="Anna").notes
    assert f"already has a value of C for {waiting}" in notes[-1]
    for heat, fault in {
        "h1": "H1 got a result in load 1",
        "T-1": "T-1 got a result",
        "X": "is of K",
        waiting: "assigned already, to run 3 of trial T",
        "new": "named twice",
    }.items():
        assert fault in refusal(platctl.assign_trial, store, "T", ["New", heat])
    assert "has heat" in refusal(platctl.assign_trial, store, "T", "New", run=3)
    query = "SELECT position, heat, assigned_by FROM plant_trial_runs WHERE heat IS NOT NULL"
    assert selected(works, query) == [(3, waiting, "Anna")]


def test_heats_that_cannot_count_are_named_and_widen_the_interval(works):
    def spoiled(tests):
        early = pl.when(heat="T-1").then(date(2025, 1, 5)).otherwise("day")
        grade = pl.when(heat="T-2").then(pl.lit("K")).otherwise("grade")
        return tests.filter(pl.col("heat") != "T-3").with_columns(day=early, grade=grade)

    store = works.store
    carried_out(works, "T", spoiled)
    found = platctl.analyse_trial(store, "T")
    assert found.heats["state"][:4].to_list() == [
        "tested_before",
        "other_grade",
        "not_loaded",
        "tested",
    ]
    assert found.rows["heats"].item() == 9 and "intervals are wider" in " ".join(found.notes)
    assert "so it stays" in refusal(platctl.withdraw_trial_heat, store, "T", "T-4", reason="Low")
    platctl.withdraw_trial_heat(store, "T", "T-3", reason="Scrapped")
    assert platctl.assign_trial(store, "T", "T-13").heats["heat"][2] == "T-13"
    assert selected(works, "SELECT count(*) FROM plant_trial_assignment") == [(14,)]

    # Its results are taken back, and with them the verdict.
    assert platctl.trial_verdicts(store, 1)["verdict"].item() == "confirmed"
    platctl.undo_load(store, platctl.store_state(store).load[0])
    assert not platctl.analyse_trial(store, "T", save=False).is_in_force
    platctl.analyse_trial(store, "T")
    assert selected(works, "SELECT verdict FROM plant_trial_verdicts WHERE model_id = 1") == [
        ("inconclusive",)
    ]
