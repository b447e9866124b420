import numpy as np
import pytest
from scipy.stats import norm

from fixtures.known_answers.planes import plane
from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.proposals import (
    InfeasibleError,
    cost_goal,
    property_goal,
    propose,
)
from platctl.plant.specs import Limit

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 10, (1000, 3))
ERRORS = RANDOM.permuted(np.tile(norm.ppf((np.arange(1000) + 0.5) / 1000), (2, 1)), axis=1).T
# y0 = 2 x0 + x1 + x2, and y1 = x0 − x1
SLOPES = [[2, 1], [1, -1], [1, 0]]
MODEL = plane(X, SLOPES, ERRORS)
Z90 = norm.ppf(0.9)


def proposals(limits, *, model=MODEL, billets=([5, 5, 5],), goals=None, prices=(1, 1)):
    aims = Aims(model, np.array(billets, float), "G", np.array([0, 1]))
    goals = goals or [cost_goal(np.array(prices, float))]
    return propose(aims, np.array([[1.0, 9], [1, 9]]), limits, goals, 0.9)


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


def test_two_goals_give_the_exact_front():
    goals = [property_goal(0, -1, 2), property_goal(1, 1, 2)]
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
