"""The process and the blend, against exact answers."""

from functools import partial

import numpy as np
import pytest
import torch

from fixtures.known_answers.made_up_tables import fitted, table_of
from platctl.registry.predictor import Predictor
from platctl.training.committee.blend import blend_weights
from platctl.training.committee.gaussian_process import _measured_together, _solved


def test_a_missing_result_counts_as_a_missing_sample_for_its_property_alone():
    random = np.random.default_rng(0)
    places, results = random.normal(size=40), random.normal(size=(40, 3))
    covariance = np.exp(-abs(places[:, None] - places)) + 0.1 * np.eye(40)
    results[:7, 0] = results[5:12, 1] = np.nan
    precision = torch.tensor(np.linalg.inv(covariance), dtype=torch.float32)
    pulls = _solved(precision.matmul, torch.tensor(results, dtype=torch.float32)).numpy()
    for own, y, known in zip(pulls.T, results.T, ~np.isnan(results.T), strict=True):
        exact = np.linalg.solve(covariance[np.ix_(known, known)], y[known])
        np.testing.assert_allclose(own[known], exact, atol=1e-4)
        assert not own[~known].any()


def test_missing_results_cost_no_precision_where_the_scatter_is_small():
    random = np.random.default_rng(0)
    places = random.normal(size=600)
    covariance = np.exp(-np.sqrt((places[:, None] - places) ** 2 + 1e-3) / 20) + 1
    covariance = torch.tensor(covariance + 3e-4 * np.eye(600), dtype=torch.float32)
    results = torch.tensor(places[:, None], dtype=torch.float32)
    results[:150] = torch.nan
    by_precision = partial(torch.cholesky_solve, input2=torch.linalg.cholesky(covariance))
    known = covariance.double()[150:, 150:]
    exact = torch.linalg.solve(known, results[150:].double())
    assert (known @ (_solved(by_precision, results)[150:] - exact)).abs().max() < 1e-3


@pytest.mark.parametrize("odd", [0, 1], ids=["in the table", "in one round"])
def test_intervals_are_numbers_though_no_property_varies(odd):
    table = table_of({"a": np.arange(60)}, {"Z": 50 + odd * (np.arange(60) == 7)})
    found = Predictor(fitted(table, steps=10).model).predict(table.x[30:])
    np.testing.assert_allclose([found.low, found.high], 50, atol=0.5)


def test_a_scarce_property_has_a_kernel_of_its_own():
    known = np.arange(100)[:, None] < [100, 20, 90, 0]
    assert [np.flatnonzero(group).tolist() for group in _measured_together(known)] == [[0, 2], [1]]


@pytest.mark.parametrize(("second", "share"), [("process", 0.3), ("neighbours", 0.2)])
def test_independent_errors_are_weighed_by_their_precision_up_to_a_limit(second, share):
    random = np.random.default_rng(0)
    errors = random.normal(size=(4, 20_000, 1)) * np.array([1, 1.5, 30, 30])[:, None, None]
    names = "sparse", second, "curves", "median"
    weights = blend_weights(errors, names, np.arange(20_000))[:, 0]
    assert weights == pytest.approx([1 - share, share, 0, 0], abs=0.02)
