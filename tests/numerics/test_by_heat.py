import numpy as np
import pytest

from platctl.numerics.by_heat import bootstrap_mean, deviations, heat_means, votes


def test_the_bootstrap_counts_heats_and_not_samples():
    values = np.random.default_rng(0).normal(size=100)
    low, high = bootstrap_mean(values.repeat(20), np.arange(100).repeat(20), 0.95)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)


def test_a_heat_counts_once_however_many_samples_it_has():
    heats, values = np.array([7, 3, 7, 7]), np.array([1.0, 10, 2, 6])
    assert votes(heats) == pytest.approx([1 / 3, 1, 1 / 3, 1 / 3])
    assert heat_means(values, heats).tolist() == [10, 3]
    assert deviations(values, heats).tolist() == [-2, 0, -1, 3]
