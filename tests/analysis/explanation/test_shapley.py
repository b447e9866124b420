import numpy as np
import pytest

from platctl.analysis.explanation.shapley import shapley


def test_a_few_inputs_get_their_exact_values():
    def formula(x):
        return np.column_stack([x[:, 0] * x[:, 1] * x[:, 2] + 2 * x[:, 0], x[:, :2].max(axis=1)])

    found = shapley(formula, np.zeros(5), np.array([1.0, 2, 3, 4, 0]), 64, 0)
    assert pytest.approx(np.array([[4, 2, 2, 0, 0], [0.5, 1.5, 0, 0, 0]])) == found.T


def test_many_inputs_are_exact_in_pairs_close_in_triples_and_add_up():
    def formula(x):
        pairs = np.sin(x[:, 0]) + 4 * x[:, 1] * x[:, 2]
        return np.column_stack([pairs, 3 * x[:, 3:6].prod(axis=1)])

    found = shapley(formula, np.zeros(34), np.ones(34), 64, 0)
    assert found[:, 0] == pytest.approx([np.sin(1), 2, 2] + [0] * 31)
    assert found[3:6, 1] == pytest.approx([1, 1, 1], abs=0.2)
    assert found.sum(axis=0) == pytest.approx(formula(np.ones((1, 34)))[0])


def test_equal_points_have_no_gap():
    assert not shapley(lambda x: x, np.ones(3), np.ones(3), 64, 0).any()
