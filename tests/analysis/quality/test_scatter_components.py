"""Planted sources of scatter, copies among tests, and a known plane's inputs."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from fixtures.known_answers.planes import plane
from platctl.analysis.quality.scatter.components import components
from platctl.analysis.quality.scatter.inputs import ModelledTests, aims_of
from platctl.analysis.quality.scatter.repeats import copies, far_results, leading_parameter
from platctl.registry.offsets import Standing
from platctl.registry.uncertainty.tails import Tail, Term


def sds(results, heats, grades=None, kinds=None, times=None):
    grades = 0 * heats if grades is None else grades
    times = np.full(len(heats), np.nan) if times is None else times
    found = components(results, heats, grades, grades if kinds is None else kinds, times)
    return {name: each.variance**0.5 for name, each in found.sources.items()}


def unbalanced(count=3000):
    """Heats of one to four tests, with sd 12 between them and 10 within."""
    random = np.random.default_rng(0)
    heats = np.arange(count).repeat(random.integers(1, 5, count))
    return random, heats, random.normal(0, 12, count)[heats] + random.normal(0, 10, len(heats))


def test_the_check_value():
    results, zero = np.array([1002.0, 998, 1020, 1026, 985, 991, 1010, 1004]), np.zeros(8, int)
    found = components(results, np.arange(8) // 2, zero, zero, np.full(8, np.nan)).sources
    assert list(found) == ["heat", "within_heat"]
    assert found["heat"].variance == pytest.approx(205.917, abs=1e-3)
    # The exact interval of a variance with four degrees of freedom.
    assert list(vars(found["within_heat"]).values()) == pytest.approx([15.5, 6.5348, 87.235], 1e-4)


@pytest.mark.parametrize("length", [5, 40])
def test_campaigns_of_any_length_are_told_from_heats_across_the_grades(length):
    random, heats, results = unbalanced()
    level = np.tile(random.permutation([-1, 1] * 1000), 2)[(heats + 3) // length] * 15
    grades = random.integers(4, size=3000)[heats]
    offsets = np.array([0, 50, 120, 300])[grades]
    found = sds(results + level + offsets, heats, grades, times=heats / 3)
    planted = {"grade": offsets.std(), "period": level.std(), "heat": 12, "within_heat": 10}
    assert found == pytest.approx(planted, rel=0.08)


def test_a_rare_far_grade_counts_by_its_tests_and_many_equal_grades_count_for_nothing():
    random, heats, results = unbalanced(1000)
    rare = 1 * (heats < 5)
    assert sds(results + 900 * rare, heats, rare)["grade"] == pytest.approx(900 * rare.std(), 0.03)
    found = sds(results, heats, random.integers(300, size=1000)[heats])
    assert found["grade"] < 3.5 and found["heat"] == pytest.approx(12, 0.08)


def test_the_dimensions_of_a_heat_are_no_scatter_of_its_tests():
    random, heats = np.random.default_rng(0), np.arange(1000).repeat(2)
    thick = np.arange(2000) % 2
    results = random.normal(0, 12, 1000)[heats] + random.normal(0, 5, 2000) - 60 * thick
    planted = {"dimension": 30, "heat": 12, "within_heat": 5}
    assert sds(results, heats, kinds=thick) == pytest.approx(planted, rel=0.06)


def test_no_variance_is_negative_and_none_is_given_that_cannot_be_told():
    heats = np.arange(40) // 2
    assert sds(np.tile([1.0, -1], 20), heats) == {"heat": 0, "within_heat": pytest.approx(2**0.5)}
    results = np.random.default_rng(0).normal(size=40)
    assert sds(results, np.arange(40)) == pytest.approx({"heat": results.std(ddof=1)})
    assert list(sds(results, heats, heats)) == ["grade", "within_heat"]


def test_copies_are_told_from_the_ties_of_rounding():
    random, heats = np.random.default_rng(0), np.arange(600) // 2
    results = random.normal(500, 8, (600, 1)).round()
    assert (results[::2] == results[1::2]).any() and not copies(results, heats).any()
    assert not copies((results / 20).round(), heats).any()
    results[1:300:2] = results[:300:2]
    assert copies(results, heats)[1:300:2].all()


def test_the_parameter_that_differs_within_heats_is_named_and_no_other():
    random, heats = np.random.default_rng(0), np.arange(900) // 3
    x, noise = random.normal(size=(20, 900)), random.normal(size=900)
    assert leading_parameter(noise + 2 * x[7], heats, x) == (7, pytest.approx(0.8, abs=0.03))
    assert leading_parameter(noise, heats, x) is None
    assert not far_results(noise).any()
    assert np.flatnonzero(far_results(noise + 12 * (np.arange(900) == 4))).tolist() == [4]


@pytest.fixture
def modelled():
    """y = 3a + 2b + an error of sd 2, where a and b correlate by 0.5, and grades differ in a."""
    random, count = np.random.default_rng(0), 4000
    scores = random.normal(size=(count, 4))
    scores = np.linalg.qr(scores - scores.mean(axis=0))[0] * count**0.5
    a, b, errors = scores[:, 0], scores[:, :2] @ [0.5, 0.75**0.5], 2 * scores[:, 3]
    kinds = np.arange(count) % 2
    x = np.column_stack([a + 10 * kinds, b, scores[:, 2]])
    made = plane(x, [[3], [2], [0]], errors[:, None])
    return ModelledTests(
        *(made.predictor, made.scatter, 0, x, aims_of(x, made.model.inputs, kinds), kinds),
        made.past.table.y[:, 0],
        made.model.out_of_bag(np.arange(count)),
        Standing.neutral(count, 1),
        np.column_stack([30 * kinds + ndtri(0.1) * 23**0.5, np.full(count, np.inf)]),
    )


def test_correlated_inputs_share_what_they_explain_together(modelled):
    assert modelled.squares() / 4000 == pytest.approx(23, 0.01)
    assert modelled.explained() / 4000 == pytest.approx([9 + 3, 4 + 3, 0], abs=0.1)


def test_halving_an_input_gives_the_known_scatter_and_failures(modelled):
    halved = 1.5**2 + 4 + 3 + 4
    assert modelled.squares(0) / 4000 == pytest.approx(halved, 0.01)
    chances = [modelled.failures(column) / 4000 for column in (None, 0, 2)]
    assert chances == pytest.approx([0.1, ndtr(ndtri(0.1) * (23 / halved) ** 0.5), 0.1], abs=0.006)


def test_halving_a_cause_of_far_misses_saves_failures_though_it_moves_no_mean(modelled):
    tail = Tail(0, -1, 0.05, -4.0, (Term(2, np.array([0.0, 3]), np.array([0.0, 6])),))
    modelled.predictor.model = replace(modelled.predictor.model, tails=(tail,))
    assert modelled.failures(2) < 0.95 * modelled.failures()
    assert modelled.squares(2) == pytest.approx(modelled.squares())
