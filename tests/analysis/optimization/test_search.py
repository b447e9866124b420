from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from fixtures.known_answers.planes import plane
from platctl.analysis.optimization.aims import Aims, Credit
from platctl.analysis.optimization.practice import practice_of
from platctl.analysis.optimization.proposals import (
    InfeasibleError,
    cost_goal,
    property_goal,
    propose,
)
from platctl.analysis.optimization.region import Region, Rule
from platctl.plant.formula_reader import parse_constraint
from platctl.plant.specs import Limit
from platctl.registry.uncertainty.tails import Tail, Term

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 10, (1000, 3))
ERRORS = RANDOM.permuted(np.tile(norm.ppf((np.arange(1000) + 0.5) / 1000), (2, 1)), axis=1).T
# y0 = 2 x0 + x1 + x2, and y1 = x0 − x1
SLOPES = [[2, 1], [1, -1], [1, 0]]
MODEL = plane(X, SLOPES, ERRORS)
WHOLE = [Limit(1, 9)]
Z90 = norm.ppf(0.9)


def proposals(
    limits,
    *,
    model=MODEL,
    billets=([5, 5, 5],),
    goals=None,
    prices=(1, 1),
    scatter=(0, 0),
    ranges=(WHOLE, WHOLE),
    constraint=None,
    credit=None,
):
    x, matters = np.array(billets, float), np.ones(3, bool)
    practice = practice_of(model.past, "G", x[0], np.array([0, 1]), matters)
    aims = Aims(model, x, "G", practice.with_scatter(dict(enumerate(scatter))))
    aims.credit = credit
    rules = [Rule(parse_constraint(constraint, {}), [{}])] if constraint else []
    goals = goals or [cost_goal(aims.start, np.array(prices, float), np.ones(2, bool))]
    return propose(aims, Region(aims, ranges, matters, rules), limits, goals, 0.9)


def test_the_cheapest_setting_is_the_exact_one_and_safer_ones_follow():
    found = proposals({"y0": Limit(low=20)})
    assert found[0].setting == pytest.approx([(14 + Z90) / 2, 1], abs=0.03)
    chances = np.array([proposal.forecast.chance[0] for proposal in found])
    assert chances == pytest.approx([0.9, 0.95, 0.98], abs=0.006)
    assert chances[0] >= 0.9


def test_two_limits_are_met_together_and_not_each_alone():
    best = proposals({"y0": Limit(low=20), "y1": Limit(high=2)})[0].setting
    true = norm.cdf(2 * best[0] + best[1] - 15) * norm.cdf(2 - best[0] + best[1])
    assert true == pytest.approx(0.9, abs=0.012)


def test_the_weakest_billet_decides():
    best = proposals({"y0": Limit(low=20)}, billets=([5, 5, 7], [5, 5, 3], [5, 5, 5]))[0]
    assert (best.billet, best.setting[0]) == (1, pytest.approx((16 + Z90) / 2, abs=0.03))


def test_an_unknown_input_scatters_too():
    best = proposals({"y0": Limit(low=15)}, billets=([np.nan] * 3,))[0].setting
    true = norm.cdf(2 * best[0] + best[1] + np.linspace(0, 10, 999) - 15).mean()
    assert true == pytest.approx(0.9, abs=0.025)


def test_a_move_that_the_members_dispute_needs_more_margin():
    best = proposals({"y0": Limit(low=20)}, model=plane(X, SLOPES, ERRORS, doubt=0.5))[0].setting
    doubt = 0.5 * (best - 5).sum()
    assert 2 * best[0] + best[1] - 15 == pytest.approx(Z90 * np.hypot(1, doubt), abs=0.06)
    assert abs(doubt) > 0.4


def test_a_proposal_keeps_to_combinations_that_were_made():
    x = X.copy()
    x[:, 1] = x[:, 0] + np.random.default_rng(1).normal(0, 0.2, len(x))
    model = plane(x, SLOPES, ERRORS)
    best = proposals({"y0": Limit(low=20)}, model=model)[0].setting
    assert 0.9 < model.predictor.novelty(np.array([[*best, 5]]))[0] <= 1
    with pytest.raises(InfeasibleError, match=r"like the training heats, because of x2"):
        proposals({"y0": Limit(low=20)}, billets=([5, 5, 40],))


def test_the_scatter_of_an_aim_needs_its_own_margin():
    best = proposals({"y0": Limit(low=20)}, scatter=(0.5, 0))[0]
    assert best.setting @ [2, 1] == pytest.approx(15 + Z90 * np.hypot(1, 2 * 0.5), abs=0.1)


def test_a_free_input_moves_only_for_a_gain():
    found = proposals({"y0": Limit(low=10)}, prices=(1, 0))
    assert found[0].setting.tolist() == [1, 5]
    assert found[-1].setting[1] > 5  # which makes the last one safer
    assert proposals({"y0": Limit(low=10)}, prices=(0, 0))[0].setting.tolist() == [5, 5]


def test_an_effect_that_is_not_established_counts_only_where_it_harms():
    credit = Credit(np.array([[True, True], [False, True]]), np.array([1e9, 0]))
    cheap = proposals({"y0": Limit(low=22)}, prices=(1, 0), credit=credit)[0]
    assert cheap.setting == pytest.approx([(12 + Z90) / 2, 5], abs=0.03)
    lower = WHOLE, [Limit(3, 3)]
    forced = proposals({"y0": Limit(low=22)}, prices=(1, 0), credit=credit, ranges=lower)[0]
    assert forced.setting == pytest.approx([(14 + Z90) / 2, 3], abs=0.03)


@pytest.mark.parametrize(("prices", "best"), [((1, 1), [8, 1]), ((1, 0.2), [3.65, 9])])
def test_the_best_side_of_a_gap_is_found(prices, best):
    ranges = [Limit(1, 4), Limit(8, 9)], WHOLE
    found = proposals({"y0": Limit(low=20)}, prices=prices, ranges=ranges)
    assert found[0].setting == pytest.approx(best, abs=0.04)
    assert not any(4 < proposal.setting[0] < 8 for proposal in found)


@pytest.mark.parametrize("scatter", [0, 0.3])
def test_nearly_all_heats_land_inside_a_constraint(scatter):
    best = proposals({"y0": Limit(low=20)}, constraint="x0 <= 2*x1", scatter=(scatter, 0))[0]
    assert 2 * best.setting[1] - best.setting[0] == pytest.approx(2.05 * scatter, abs=0.12)
    assert best.forecast.chance[0] == pytest.approx(0.9, abs=0.01)
    with pytest.raises(InfeasibleError, match=r"x0 >= 12\*x1 blocks"):
        proposals({"y0": Limit(low=20)}, constraint="x0 >= 12*x1")


def test_a_proposal_lies_near_heats_that_were_made():
    """One stray heat lies in the cheap corner, so that is no extrapolation."""
    kept, stray = (X[:, 0] < 5) | (X[:, 1] > 5), np.array([[7.64, 1, 5]])
    x = np.vstack([stray, X[kept]])
    model = plane(x, SLOPES, ERRORS[: len(x)])
    best = proposals({"y0": Limit(low=20)}, model=model)[0].setting
    assert model.predictor.novelty(stray)[0] <= 1
    assert np.sort(np.linalg.norm(x[:, :2] - best, axis=1))[4] < 1.1


def test_two_goals_give_the_exact_front():
    goals = [property_goal(0, -1), property_goal(1, 1)]
    front = np.array([proposal.setting for proposal in proposals({}, goals=goals)])
    assert front == pytest.approx(np.column_stack([np.linspace(9, 1, 7), [9] * 7]), abs=0.15)


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"y0": Limit(low=32), "y1": Limit(high=5)}, r"y0>=32 blocks: its best chance is (49|50)%"),
        ({"y0": Limit(low=29), "y1": Limit(high=-3)}, r"(?=.*y0>=29)(?=.*y1<=-3).* each other"),
    ],
)
def test_what_blocks_is_named(limits, message):
    with pytest.raises(InfeasibleError, match=message):
        proposals(limits)


def test_a_cause_of_rare_failures_is_avoided_though_it_moves_no_mean():
    """Above 4, x1 makes low results of y0 likelier."""
    errors = ERRORS - 8 * (norm.ppf(0.1) > ERRORS)
    model = plane(X, [[2, 1], [0, 0], [1, 0]], errors)
    tail = Tail(0, -1, 0.1, -5, (Term(1, np.array([3.0, 5]), np.array([0.0, 3.5])),))
    model.scatter = replace(model.scatter, tails=(tail,))
    best = proposals({"y0": Limit(low=12)}, model=model, prices=(0, 0))[0]
    assert best.setting == pytest.approx([5, 4.6], abs=0.08)  # where the odds are 1 to 9
    assert best.forecast.chance[0] >= 0.9


def test_a_recorded_carbon_equivalent_follows_its_elements():
    model = plane(X, SLOPES, ERRORS)
    names = zip(model.model.inputs, ("C", "Mn", "Ceq"), strict=True)
    model.model = replace(model.model, inputs=tuple(replace(v, name=name) for v, name in names))
    best = proposals({"y0": Limit(low=20)}, model=model)[0]
    carbon, manganese = best.setting
    ceq = 5 + (carbon - 5) + (manganese - 5) / 6
    assert best.forecast.value[0, 0] == pytest.approx(2 * carbon + manganese + ceq)
