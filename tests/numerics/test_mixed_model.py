import numpy as np
import pytest

from platctl.numerics.grades_and_time.campaigns import periods_in_campaigns
from platctl.numerics.grades_and_time.design import Groups
from platctl.numerics.grades_and_time.jackknife import Block, inflation
from platctl.numerics.grades_and_time.mixed_model import period_count, regress
from platctl.numerics.grades_and_time.periods import are_dated, blocks, periods
from platctl.numerics.grades_and_time.scatter import pooled_scatter

HEATS = np.arange(600)
NONE = np.full(600, -1)
IN_TIME = Groups(HEATS, NONE, HEATS // 6, 0, 100)


def slopes(found, x, y):
    """Under the ridge that the regression chose, as the committee's curves are fitted."""
    x = x - x.mean(axis=0)
    return np.linalg.solve(x.T @ x + np.diag(1 / found.freedom), x.T @ y)


def test_a_clear_slope_is_that_of_least_squares_and_an_idle_one_is_about_zero():
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 3))
    y = x @ [8, -5, 0] + random.normal(0, 10, 600)
    found = regress(x, y, Groups(HEATS, NONE, NONE, 0, 0))
    exact = np.linalg.lstsq(np.column_stack([x[:, :2], np.ones(600)]), y)[0]
    assert found.established.tolist() == [True, True, False]
    assert slopes(found, x, y) == pytest.approx([*exact[:2], 0], abs=0.15)


def test_a_setting_that_only_differs_by_grade_gets_no_credit_for_the_offsets():
    random = np.random.default_rng(1)
    grade, offsets = random.integers(5, size=600), np.array([0.0, 20, 40, 60, 80])
    idle = (offsets[grade] - 40) / 28 + random.normal(0, 0.25, 600)
    real = grade - 2 + random.normal(size=600)
    y = offsets[grade] + 9 * real + random.normal(0, 10, 600)
    x = np.column_stack([idle, real])
    found = regress(x, y, Groups(HEATS, grade, NONE, 5, 0))
    assert found.established.tolist() == [False, True]
    assert slopes(found, x, y - found.offsets[grade])[1] == pytest.approx(9, abs=1)
    assert found.offsets - found.offsets[0] == pytest.approx(offsets, abs=8)


def test_independent_heats_have_no_level():
    for seed in range(5):
        y = np.random.default_rng(seed).normal(900, 10, 600)
        assert not regress(np.zeros((600, 0)), y, IN_TIME).level.any()


def test_a_lasting_step_is_found_with_its_place_and_size():
    y = np.random.default_rng(2).normal(900, 10, 600) - 25 * (HEATS >= 480)
    found = regress(np.zeros((600, 0)), y, IN_TIME)
    assert found.movement.step == 80
    assert found.step_size == pytest.approx(-25, abs=3)


def test_set_points_that_change_with_the_campaigns_are_seldom_established():
    established = []
    for seed in range(5):
        random, campaign = np.random.default_rng(seed), HEATS // 30
        x = np.column_stack([random.normal(size=600), random.normal(size=(20, 4))[campaign]])
        y = 8 * x[:, 0] + random.normal(0, 15, 20)[campaign] + random.normal(0, 10, 600)
        established.append(regress(x, y, IN_TIME).established)
    real, *idle = np.sum(established, axis=0)
    assert real == 5
    assert sum(idle) <= 1


def test_the_jackknife_counts_copied_rows_once():
    random = np.random.default_rng(3)
    rows = random.normal(size=(2000, 2))
    for each, expected, within in (rows, 1, 0.15), (rows[:500].repeat(4, axis=0), 4, 0.8):
        found = inflation(list(map(Block, np.split(each, 500))), each.T @ each, np.zeros(1))
        assert found == pytest.approx([expected], abs=within)


def test_a_wide_grade_keeps_its_scatter_and_a_tiny_one_borrows():
    random = np.random.default_rng(4)
    grade = np.r_[np.repeat([0, 1, 2], 199), 3, 3, 3]
    errors = random.normal(size=600) * np.array([1, 1, 3, 0])[grade]
    scatter = pooled_scatter(errors, grade, HEATS, 4)
    assert scatter[2] / scatter[0] == pytest.approx(3, rel=0.2)
    assert scatter[3] > 2 * 0.05


def test_periods_follow_the_times_and_keep_a_heat_whole():
    times, heats = np.array([5.0, 1, 9, 2, np.nan, 7]), np.array([0, 1, 1, 2, 3, 4])
    assert periods(times, heats, 2).tolist() == [1, 0, 0, 0, -1, 1]


def test_few_or_missing_times_leave_each_heat_by_itself():
    for times in (HEATS // 100 * 1.0, np.where(HEATS < 250, HEATS, np.nan)):
        assert not are_dated(times, HEATS)
        assert period_count(times, HEATS) == 0
        assert (blocks(times, HEATS, 10) == HEATS).all()


def test_campaigns_begin_where_the_set_points_jump():
    random, campaign = np.random.default_rng(5), (HEATS + 11) // 50
    set_points = random.normal(size=(13, 4))[campaign] + random.normal(0, 0.05, (600, 4))
    x = np.column_stack([set_points, random.normal(size=(600, 3))])
    period, of_periods = periods_in_campaigns(x, HEATS * 1.0, HEATS, 40)
    assert (of_periods[period] == campaign).all()
    assert not periods_in_campaigns(x[:, 4:], HEATS * 1.0, HEATS, 40)[1].any()


def test_one_campaign_far_off_is_no_lasting_step():
    offsets = np.array(
        [5, -5, 10, 0, -10, 5, 35, -20, 10, 5, -10, 10, 0, -15, -25, -10, 0, 15, 0, 5]
    )
    y = offsets[HEATS // 30] + np.random.default_rng(6).normal(0, 10, 600)
    assert regress(np.zeros((600, 0)), y, IN_TIME).movement.step is None
