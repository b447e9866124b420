"""A verdict is on what a trial really did, and a plan asks only for what can be made."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import platctl
from fixtures.practice_cases.trials import as_the_model_says, carried_out, made_to
from fixtures.use_cases import LEARNED, REQUEST
from platctl.decisions.practice.trials import analysis_notes
from platctl.decisions.practice.trials.bonds import kept_orders
from platctl.decisions.practice.trials.followers import Followers
from platctl.decisions.practice.trials.moves import moves_of
from platctl.decisions.quality.history.reading import read_history
from platctl.registry.trial_steel import model_effects

committee = pytest.mark.parametrize("works", ["committee"], indirect=True)
SIDES = np.tile([-0.5, 0.5], 6)


def elements(count=60):
    random = np.random.default_rng(0)
    return {name: random.uniform(0.1, 0.6, count) for name in ("C", "Mn", "Mo")}


def equivalent(made):
    return made["C"] + made["Mn"] / 6 + made["Mo"] / 5


def summing(*names):
    """A model whose Rm is the sum of its inputs."""
    inputs = [SimpleNamespace(name=name, levels=(), fill=0.0) for name in names]
    model = SimpleNamespace(inputs=inputs, properties=[SimpleNamespace(name="Rm")])
    return SimpleNamespace(model=model, from_inputs=lambda x: x.sum(axis=1)[None, :, None])


def test_a_plan_moves_an_equivalent_only_where_the_records_follow_its_formula():
    made = elements()
    heeding, ignoring = (
        Followers.among(made | {"Ceq": equivalent(made | {"Mo": share * made["Mo"]})}, {})
        for share in (1, 0)
    )
    assert heeding.slopes("Mo", ["Mo"]) == pytest.approx({"Mo": 1, "Ceq": 0.2})
    assert ignoring.slopes("Mo", ["Mo"]) == {"Mo": 1} and heeding.derived == {"Ceq"}
    base = pl.DataFrame({"Ceq": [0, 0, 0, 0.4]}, strict=False)
    assert model_effects(summing("Ceq"), base, {"Ceq": 0.08})["Rm"] == pytest.approx(0.02)


@pytest.mark.parametrize(
    ("landed", "own", "along"), [(0.08, 0.08, 0), (0, 0, 0), (0.02, 0.02, 0), (0.2, 0.08, 0.12)]
)
def test_an_equivalent_counts_with_its_landed_change(landed, own, along):
    made = elements()
    followers = Followers.among(made | {"Ceq": equivalent(made)}, {})
    varied = {"parameter": ["Mo"], "low_level": 0.3, "high_level": 0.7, "partners": None}
    values = {"Mo": 0.5 + 0.4 * SIDES, "Ceq": 0.4 + landed * SIDES}
    trial, heats = (
        SimpleNamespace(varied=pl.DataFrame(varied)),
        SimpleNamespace(parameter=values.get),
    )
    design = np.column_stack([np.ones(12), SIDES])
    (move,) = moves_of(trial, heats, design, summing("Mo", "Ceq"), followers)
    assert (move.own["Ceq"], move.along.get("Ceq", 0)) == pytest.approx((own, along), abs=1e-9)


@committee
def test_a_model_that_is_right_about_the_tested_steel_is_confirmed(works):
    def other_steel(tests):
        tests = tests.with_columns(Mn=pl.col("Mn") + 0.18, speed=pl.col("speed") - 4)
        return as_the_model_says(works, tests, 1)

    planned = carried_out(works, "T", other_steel, per_carbon=0).power["model_effect"].item()
    found = platctl.analyse_trial(works.store, "T")
    (row,) = found.rows.to_dicts()
    assert row["verdict"] == "confirmed" and not row["low"] < planned < row["high"]
    judged = platctl.trial_verdicts(works.store, 1)["model_effect"].item()
    assert judged == pytest.approx(row["model_effect"])

    # Its dates lag the clock, which casts doubt on real data only.
    with works.store.reading() as connection:
        simulated = replace(read_history(connection), simulated=True)
    assert "came days after" in found.notes[0]
    assert not analysis_notes.on_heats(found.trial, found.heats, simulated)


@committee
def test_an_effect_that_another_input_carries_gives_no_verdict(works):
    def with_carbon(tests):
        return as_the_model_says(works, tests.with_columns(pl.col("C") + pl.col("speed") / 100))

    carried_out(works, "T", with_carbon, vary="speed=11:16", per_carbon=0)
    (row,) = platctl.analyse_trial(works.store, "T").rows.to_dicts()
    assert 0 < row["low"] < row["model_effect"] < row["high"]
    assert "C moved with speed" in platctl.trial_verdicts(works.store, 1)["finding"].item()
    with works.store.reading() as connection:
        query = "SELECT verdict, carried_by FROM plant_trial_verdicts WHERE model_id = 1"
        assert tuple(connection.exec_driver_sql(query).one()) == ("inconclusive", "C")
    found = platctl.optimize(works.store, vary=["speed", "Mn"], model=1, confidence=0.5)
    assert found.varied["held"][0] == "not_established"
    assert "from that of C" in " ".join(found.notes)


@committee
def test_every_what_if_tells_of_a_refutation(works):
    def told(name, value):
        store, profile = works.store, platctl.open_profile(works.store, model=1)
        notes = (
            platctl.predict(store, heat="H1", changes={name: value}, model=1, save=False).notes,
            platctl.sweep(store, 1, name, "Rm").notes,
            profile.cautions(profile.at({name: value})),
        )
        verdict = profile.axes([name], [profile.at()])[0].effects[0].verdict
        return [verdict == "refuted"] + ["Trial T refuted" in " ".join(own) for own in notes]

    carried_out(works, "T", per_carbon=-300)
    platctl.open_profile(works.store, model=1)  # what is kept of it must not outlast the verdict
    platctl.analyse_trial(works.store, "T")
    assert all(told("C", 0.5)) and not any(told("Mn", 0.7))


def test_old_results_and_impossible_plans_are_refused_on_postgresql(postgres_store_url):
    """In a plant without heats or grades, where `part` is a share of `flow`."""
    store = platctl.open_store(postgres_store_url)
    part = pl.col("flow") * (0.85 + pl.col("gap") / 200)
    old = LEARNED.select("C", "Mn", "speed", "flow", "Rm", coil="sample", part=part)
    old = old.with_columns(flow_drop=pl.col("flow") - pl.col("speed"))
    platctl.ingest_frame(store, old, name="old")
    request = platctl.Request(properties=REQUEST["properties"])
    platctl.train(store, request, recipe="paper", settings={"epochs": 30, "hidden": 4})
    with pytest.raises(platctl.PlatctlError, match=r"flow_drop is worked out from (speed|flow), "):
        platctl.plan_trial(store, vary="flow_drop", save=False)
    both = platctl.plan_trial(store, vary=["flow", "part"], save=False).rows
    assert (both["part"] <= both["flow"]).all()

    trial = platctl.plan_trial(store, name="T", vary="C")
    assert "Mn 0.8" in trial.recipe or "Mn 0.7" in trial.recipe
    with pytest.raises(platctl.PlatctlError, match="s7 is in the store as the coil"):
        platctl.assign_trial(store, "T", "s7")
    new = made_to(trial, per_carbon=-300).drop("sample", "grade", "day")
    new = new.filter(pl.col("heat") != "T-1")
    again = old.head(1).drop("coil").with_columns(heat=pl.lit("T-1"))
    platctl.assign_trial(store, "T", [f"T-{run}" for run in range(1, 13)])
    platctl.undo_load(store, 1)
    platctl.ingest_frame(store, pl.concat([again, new], how="diagonal"), name="T", heat="heat")
    found = platctl.analyse_trial(store, "T")
    assert found.heats["state"].to_list() == ["repeated"] + ["tested"] * 11
    assert platctl.trial_verdicts(store)["verdict"].item() == "refuted"


def test_only_close_partners_keep_their_order():
    total = np.linspace(0.02, 0.05, 40)
    learned = pl.DataFrame({"a": total, "b": total - 0.002, "c": total * 20, "d": total[::-1] / 9})
    dataset = SimpleNamespace(parameters=[SimpleNamespace(name=n, unit="%") for n in "abcd"])
    for varied in ["a"], ["b"], ["a", "b"]:
        orders = kept_orders(dataset, learned, varied, Followers.among({}, {}))
        assert [order.text for order in orders] == ["b <= a"]
