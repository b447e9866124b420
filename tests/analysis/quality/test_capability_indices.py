"""Ppk, its interval and the tails, on arrays whose truth is known."""

import numpy as np
import pytest
from scipy.stats import norm

from fixtures.known_answers.steady_plants import SteadyPlant
from platctl.analysis.quality.capability import tails
from platctl.analysis.quality.capability.indices import Results
from platctl.plant.specs import Limit


def independent(values):
    return Results(np.asarray(values, float), np.arange(len(values)), ordered=0)


def normal_scores(count):
    return norm.ppf((np.arange(count) + 0.5) / count)


@pytest.mark.parametrize(("heats", "factor"), [(10, 2.9110), (50, 2.0650)])
def test_the_characteristic_value_has_the_published_factors(heats, factor):
    results = independent(normal_scores(heats))
    for side in (-1, 1):
        assert results.characteristic(side) / results.sd == pytest.approx(side * factor, abs=5e-5)


def test_copies_of_a_test_are_no_further_evidence():
    once = independent(normal_scores(15))
    often = Results(once.values.repeat(20), once.heats.repeat(20), ordered=0)
    assert often.effective == pytest.approx(15)
    assert often.interval(Limit(-3)) == pytest.approx(once.interval(Limit(-3)))
    assert often.characteristic(-1) == pytest.approx(once.characteristic(-1))


@pytest.mark.parametrize(
    "plant", [SteadyPlant(150, 10, 0.4), SteadyPlant(60, within=0.8)], ids=["campaigns", "none"]
)
def test_the_interval_holds_the_truth_nine_times_in_ten(plant):
    random = np.random.default_rng(0)
    ends = [Results(*plant.drawn(random), plant.heats).interval(Limit(-3)) for _ in range(800)]
    assert 0.87 <= np.mean([low <= 1 <= high for low, high in ends]) <= 0.94


def test_cpk_is_of_a_single_test_and_leaves_out_the_campaigns():
    plant = SteadyPlant(3000, 100, 0.5, tests=4, within=0.8)
    results = Results(*plant.drawn(np.random.default_rng(0)), plant.heats)
    sigma = (results.mean + 3) / (3 * results.cpk(Limit(-3)))
    assert sigma == pytest.approx(0.5**0.5, rel=0.03)


def test_a_result_that_is_rounded_up_to_its_limit_passes():
    results = independent((11.5 + normal_scores(2000)).round())
    share = tails.expected_share(results, Limit(10), step=1)
    assert share == pytest.approx(norm.cdf(-2), rel=0.03)
    assert tails.disagreement(results, (results.values < 10).sum(), share) == 0
    assert tails.cut_off_at(results, Limit(10), step=1) is None


def test_failures_of_one_heat_are_no_proof_of_a_long_tail():
    apart = independent(normal_scores(600))
    clumped = Results(normal_scores(100).repeat(6), np.arange(100).repeat(6), ordered=0)
    assert tails.disagreement(apart, 6, 0.002) == 1
    assert tails.disagreement(clumped, 6, 0.002) == 0
    assert tails.disagreement(apart, 0, 0.02) == -1
