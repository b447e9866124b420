"""The runs of a plant trial, and the statistics of its analysis, against known answers."""

import numpy as np
import pytest
from scipy import stats

from fixtures.known_answers.planes import plane
from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.practice import practice_of
from platctl.analysis.practice.trials.effects import (
    detectable,
    estimate,
    heats_needed,
    risk_of_each,
)
from platctl.analysis.practice.trials.exchange import (
    best_runs,
    determinant,
    main_effects,
    random_order,
)
from platctl.analysis.practice.trials.safe_runs import Field, safe_runs

TWO_LEVELS = main_effects(np.zeros(1), np.ones(1))(np.resize([0.0, 1.0], 16)[:, None])


def anywhere(runs):
    return np.ones(len(runs), dtype=bool)


def test_the_best_four_runs_to_add_to_corners_and_centre_are_the_edges_midpoints():
    def quadratic(runs):
        return np.column_stack([np.ones(len(runs)), runs, runs**2, runs.prod(axis=1)])

    given = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0)], float)
    levels, random = [np.array([-1.0, 0, 1])] * 2, np.random.default_rng(0)
    added = best_runs(levels, 4, quadratic, anywhere, given, given, random)
    assert sorted(map(tuple, added)) == [(-1, 0), (0, -1), (0, 1), (1, 0)]
    assert determinant(quadratic(np.vstack([given, added]))) == pytest.approx(5184)


def test_three_parameters_get_an_orthogonal_design_from_a_start_that_shows_nothing():
    terms, random = main_effects(np.zeros(3), np.ones(3)), np.random.default_rng(0)
    middle, levels = np.full((1, 3), 0.5), [np.linspace(0, 1, 5)] * 3
    x = terms(best_runs(levels, 8, terms, anywhere, middle, middle[:0], random))
    assert x.T @ x == pytest.approx(np.diag([8, 2, 2, 2]))


def test_every_run_truly_passes_where_a_corner_would_not():
    random = np.random.default_rng(0)
    forecaster = plane(random.uniform(-3, 3, (400, 2)), [[1], [1]], random.normal(size=(400, 1)))
    both, blank = np.arange(2), np.full((1, 2), np.nan)
    practice = practice_of(forecaster.past, "G", blank[0], both, np.ones(2, bool))
    aims = Aims(forecaster, blank, "G", practice.with_scatter({0: 0, 1: 0}))
    levels, bounds = [np.linspace(-2, 2, 9)] * 2, np.array([[-2.0, np.inf]])
    field = Field(aims, levels, np.zeros(2), both, {}, [], bounds)
    runs, chances = safe_runs(field, 12, 0.8, np.zeros((0, 2)), novel=True)
    assert chances == pytest.approx(stats.norm.cdf(runs.sum(axis=1) + 2), abs=0.04)
    assert runs.sum(axis=1).min() == -1 and np.ptp(runs, axis=0).tolist() == [4, 4]


def test_the_order_follows_the_seed_and_never_the_time():
    runs = np.repeat([[0.0], [1.0]], 6, axis=0)
    orders = np.array([random_order(runs, seed)[:, 0] for seed in range(100)])
    assert np.array_equal(orders[7], random_order(runs, 7)[:, 0])
    assert len(np.unique(orders, axis=0)) > 60 and abs(orders.mean(axis=0) - 0.5).max() < 0.2
    assert max(abs(np.corrcoef(order, np.arange(12))[0, 1]) for order in orders) < 0.2


def test_without_a_covariate_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=16)
    found, known = estimate(TWO_LEVELS, values), stats.ttest_ind(values[1::2], values[::2])
    ends = found.effect + np.array([-1, 1]) * found.margin(0.05)
    assert ends == pytest.approx(known.confidence_interval())


def test_the_stated_effect_is_shown_four_times_in_five():
    random = np.random.default_rng(0)
    size = detectable(TWO_LEVELS, np.ones(1), 3, np.array([16])).item()
    shown = []
    for others, noise in random.normal(size=(800, 2, 16)):
        found = estimate(TWO_LEVELS, size * TWO_LEVELS[:, 1] + 5 * others + noise, others)
        shown.append(found.effect > found.margin(risk_of_each(3)))
    assert np.mean(shown) == pytest.approx(0.8, abs=0.04)
    assert heats_needed(TWO_LEVELS, np.ones(3), np.array([[size, -size, 0]]) * 1.001)[
        0
    ] == pytest.approx([16, 16, np.nan], nan_ok=True)


def test_looking_after_every_heat_hardly_adds_false_findings():
    def errs(values):
        found = stats.ttest_ind(values[::2], values[1::2])
        return found.pvalue < risk_of_each(1, len(values) / 16)

    trials = np.random.default_rng(0).normal(size=(16, 10_000))
    looks = np.array([errs(trials[:count]) for count in range(5, 17)])
    assert looks[:-1].any(axis=0).mean() < 0.025 and 0.045 < looks.any(axis=0).mean() < 0.06


def test_bounds_do_not_shrink_the_effect():
    trials = 2 * TWO_LEVELS[:, 1] + np.random.default_rng(0).normal(size=(300, 16))
    found = [estimate(TWO_LEVELS, y.clip(max=1), None, 1 * (y > 1)) for y in trials]
    found = [each for each in found if each]
    assert np.mean([each.effect for each in found]) == pytest.approx(2, abs=0.12)
    assert np.mean([abs(each.effect - 2) < each.margin(0.05) for each in found]) > 0.93
    assert estimate(TWO_LEVELS, trials[0], None, np.resize([0, 1], 16)) is None
