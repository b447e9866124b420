"""Control limits and steps, on series with a known course."""

import numpy as np
import pytest

from platctl.analysis.quality.control.levels import steps_in
from platctl.analysis.quality.control.limits import control_limits, ewma
from platctl.analysis.quality.control.readings import Readings
from platctl.analysis.quality.steps import find_steps, shifts_at

HEAT = np.arange(600)
FIRST_HALF = HEAT < 300


def noise(seed=0, count=600):
    return np.random.default_rng(seed).normal(size=count)


def in_campaigns(seed):
    return noise(seed) + noise(100 + seed, 20).repeat(30)


def readings(values, grades=0, dimensions=np.nan, heats=HEAT):
    sizes = np.broadcast_to(dimensions, len(values)).astype(float)
    return Readings(values, heats, sizes, np.broadcast_to(grades, len(HEAT)).astype(int))


def test_the_ewma_has_the_handbooks_values():
    found = ewma(np.array([52, 47, np.nan, 53, 49.3, 50.1]), 0.3, 50)
    assert found == pytest.approx([50.6, 49.52, np.nan, 50.56, 50.18, 50.16], abs=5e-3, nan_ok=True)


def test_each_grade_has_the_textbooks_limits_from_its_reference_heats_alone():
    grades = HEAT % 2
    values = 1000 + 200 * grades + noise() * np.where(grades, 30, 5) + 500 * ~FIRST_HALF
    limits = control_limits(readings(values, grades), FIRST_HALF)
    for grade in (0, 1):
        own = values[FIRST_HALF & (grades == grade)]
        assert limits.centre[grades == grade] == pytest.approx(own.mean())
        assert limits.sigma[grades == grade] == pytest.approx(abs(np.diff(own)).mean() / 1.128)


def test_a_small_grade_borrows_its_spread_and_a_new_one_has_none():
    grades, values = np.where(HEAT > 590, 2, HEAT % 100 == 7), noise()
    values[grades == 1] = 5
    limits = control_limits(readings(values, grades), FIRST_HALF)
    assert limits.sigma[grades == 1] == pytest.approx(1.05, abs=0.15)
    assert np.isnan(limits.sigma).tolist() == (grades == 2).tolist()


def test_a_changed_mix_of_dimensions_is_no_step():
    is_large = np.where(FIRST_HALF, 1, 9) > HEAT % 10
    found = readings(noise() - 6 * is_large, dimensions=np.where(is_large, 180, 140))
    assert control_limits(found, FIRST_HALF).centre == pytest.approx(-6 * is_large, abs=0.4)
    assert not steps_in(found)


def test_a_heat_of_fewer_tests_has_wider_limits():
    heats = HEAT.repeat(np.where(HEAT % 2, 1, 4))
    values = noise(1)[heats] + 2 * noise(2, len(heats))
    sigma = control_limits(readings(values, heats=heats), FIRST_HALF).sigma
    assert sigma[:2] == pytest.approx([2**0.5, 5**0.5], rel=0.15)


def test_a_wild_value_in_the_reference_moves_no_limit():
    values = noise()
    limits = control_limits(readings(values + 60 * (HEAT == 9)), HEAT < 40)
    assert np.flatnonzero(limits.wild).tolist() == [9]
    assert limits.centre[0] == pytest.approx(np.delete(values[:40], 9).mean())
    assert limits.sigma[0] < 1


def test_one_step_of_rounding_is_no_signal():
    limits = control_limits(readings(0.01 + 0.01 * (HEAT % 40 == 3)), FIRST_HALF)
    assert 0.02 < limits.centre[0] + 3 * limits.sigma[0] < 0.03


def test_campaigns_widen_the_limits_and_are_no_steps():
    found = [control_limits(readings(in_campaigns(seed)), FIRST_HALF) for seed in range(8)]
    # Moving ranges alone would give 1 and 0.33. The doubt about the centre adds to the truth.
    assert 2**0.5 < np.median([each.sigma[-1] for each in found]) < 2
    assert 1 < np.median([each.smooth_sigma[-1] for each in found]) < 1.7
    assert not any(find_steps(in_campaigns(seed)) for seed in range(8))


def test_steps_are_found_with_their_dates_and_sizes():
    values = noise() + 3 * (HEAT >= 200) - 2 * (HEAT >= 450) + 40 * (HEAT == 595)
    values[:50] = np.nan
    up, down = find_steps(values)
    for step, at, size in (up, 200, 3), (down, 450, -2):
        assert at - 5 <= step.earliest <= at <= step.latest <= at + 5
        assert abs(step.size - size) < 2 * step.margin < 0.6
        assert not step.gradual
    assert shifts_at(values, [20, 200, 450])[:, 0] == pytest.approx(
        [np.nan, 3, -2], abs=0.3, nan_ok=True
    )


def test_a_drift_is_not_called_a_step():
    assert [step.gradual for step in find_steps(noise() + HEAT / 200)] == [True]
