import numpy as np
import pytest
from scipy import stats

from platctl.analysis.practice.savings.before_and_after import BeforeAndAfter
from platctl.analysis.practice.savings.following import following_of, together, way_come
from platctl.analysis.practice.savings.levels import Level, mean_of, pass_rate


def sides(before, after):
    later = np.arange(before + after) >= before
    return BeforeAndAfter(~later, later)


def test_a_few_independent_heats_get_students_and_wilsons_intervals():
    values, heats = np.array([3.0, 1, 4, 1, 5, 9, 2, 6]), np.arange(8)
    mean = mean_of(values, heats)
    exact = stats.t.interval(0.9, 7, values.mean(), stats.sem(values))
    assert (mean.low, mean.high) == pytest.approx(exact)
    rate = pass_rate(values > 1, values, heats)
    assert (rate.low, rate.high) == pytest.approx(
        tuple(stats.binomtest(6, 8).proportion_ci(0.9, "wilson"))
    )


def test_equal_tests_of_one_heat_are_no_more_evidence_than_one():
    margins, heats = np.array([3.0, -1, 4, -1, 5, 9, 2, 6]), np.arange(8)
    once = pass_rate(margins > 0, margins, heats)
    thrice = pass_rate(margins.repeat(3) > 0, margins.repeat(3), heats.repeat(3))
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high))


@pytest.mark.parametrize("campaign", [0, 0.7])
def test_the_interval_of_a_shift_holds_nine_times_in_ten(campaign):
    rng, held = np.random.default_rng(0), []
    for _ in range(150):
        shared = rng.normal(0, campaign, 12).repeat(20)[rng.integers(20) :][:200]
        change = sides(160, 40).shift(shared + rng.normal(size=200), 0).change
        held.append(change.low <= 0 <= change.high)
    assert 0.84 <= np.mean(held) <= 0.96


def test_heats_before_an_earlier_change_of_aim_are_not_the_practice_that_was_replaced():
    noise = np.random.default_rng(0).normal(0, 0.1, 130)
    values = np.r_[np.full(60, 3.0), np.full(40, 2.0), np.full(30, 1.5)] + noise
    shift = sides(100, 30).since_last_step(values[:, None]).shift(values, 3)
    assert (shift.earlier, shift.change.value) == (40, pytest.approx(-0.5, abs=0.06))


def test_without_earlier_heats_the_stated_value_stands_in():
    shift = sides(2, 4).shift(np.array([9.0, 9, 1, 2, np.nan, 3]), 5)
    assert (shift.before, shift.earlier, shift.change.value, shift.change.heats) == (5, 0, -3, 3)


def test_a_set_point_that_is_always_hit_has_an_exact_shift():
    assert sides(20, 5).shift(np.r_[[800.0] * 20, [780.0] * 5], 0).change == Level(-20, -20, -20, 5)


def test_the_way_come_weighs_each_parameter_by_its_clearness():
    values = np.array([[1.0, 10], [0, 30], [np.nan, 20], [np.nan, np.nan]])
    way = way_come(values, np.array([0, 10]), np.array([1, 30]), np.array([0.5, 20]))
    assert way == pytest.approx([0.8, 0.2, 0.5, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.8, 1.2, "followed"),
        (0.3, 1.5, "followed"),
        (0.4, 0.6, "partly_followed"),
        (-0.2, 0.3, "not_followed"),
        (0.02, 0.3, "not_followed"),
        (1.5, 2.0, "overshot"),
        (-0.2, 1.2, "unclear"),
        (np.nan, np.nan, "unclear"),
    ],
)
def test_following_is_told_from_the_interval(low, high, verdict):
    assert following_of(Level((low + high) / 2, low, high)) == verdict


def test_one_aim_that_is_clearly_missed_spoils_the_set():
    assert together("followed", ["followed", "unclear"]) == "followed"
    assert together("followed", ["followed", "not_followed"]) == "partly_followed"
    assert together("not_followed", ["not_followed", "followed"]) == "partly_followed"
