"""Trims with a known answer: the mass balance alone, and a plane with normal errors."""

import numpy as np
import pytest
from scipy.special import ndtri

from fixtures.known_answers.planes import plane
from platctl.analysis.optimization.levers import Evidence
from platctl.analysis.practice.trim.case import Case
from platctl.analysis.practice.trim.ladle import Ladle, Target
from platctl.analysis.practice.trim.mixing import cheapest_mix
from platctl.analysis.practice.trim.search import TrimSearch
from platctl.plant.formula_reader import parse_formula
from platctl.plant.specs import Limit
from platctl.progress import silent


def ladle_of(analysis, prices, weight=50_000.0):
    """With one pure addition for each of the first elements."""
    brings = 100 * np.eye(len(analysis))[: len(prices)]
    values = np.array([*analysis.values()])
    return Ladle(weight, [*analysis], values, brings, brings > 0, np.array(prices, float), {})


def test_rounded_weights_keep_the_limits_of_any_melt():
    random = np.random.default_rng(0)
    for weight in (20.0, 900.0, 50_000.0, 300_000.0):
        before = random.uniform(0.1, 0.5, 4)
        ladle = ladle_of(dict(zip("abcd", before, strict=True)), [1, 2, 3, 0], weight)
        least = before + random.uniform(0, 0.3, 4)
        targets = [Target(n, Limit(v, v + 0.01)) for n, v in zip("abcd", least, strict=True)]
        kg = cheapest_mix(ladle, targets)
        assert (kg == kg.round(ladle.decimals)).all()
        surplus = (weight * before + 100 * kg) / (weight + kg.sum()) - least
        assert surplus.min() >= -1e-12 and surplus.max() < 0.002


def test_a_formula_that_bends_is_met_exactly():
    ladle = ladle_of({"Mn": 0.5, "C": 0.2}, [1.0])
    squared = Target("f", Limit(low=3.2), parse_formula("Mn^2 / C", {}))
    manganese, carbon = ladle.after(cheapest_mix(ladle, [squared]))
    assert 3.2 <= manganese**2 / carbon < 3.2005


def test_nothing_goes_in_only_to_dilute():
    """More Al would make room under the sum's limit, and Al has no maximum."""
    ladle = ladle_of({"C": 0.1, "Al": 0.03, "Mn": 1.0}, [1.0, 1.0])
    total = Target("sum", Limit(high=1.19), parse_formula("C + Mn", {}))
    assert cheapest_mix(ladle, [Target("C", Limit(0.2)), Target("Al", Limit(0.02)), total]) is None


@pytest.fixture(scope="module")
def forecaster():
    """y0 = 100 x0 + 50 x1 + 20 x2, with errors of 1. Only x2 is still to come."""
    random = np.random.default_rng(0)
    x = random.uniform([0.3, 0.6, 0.95], [0.6, 1.0, 1.05], (800, 3))
    errors = random.permutation(ndtri((np.arange(800) + 0.5) / 800))
    return plane(x, [[100], [50], [20]], errors[:, None])


def best(forecaster, limits, established=(True, True), prices=(1.0, 5.0), weight=50_000.0):
    ladle, x = ladle_of({"x0": 0.4, "x1": 0.7}, prices, weight), np.array([0.4, 0.7, np.nan])
    evidence = Evidence(np.array([[*established, True]]).T, [[frozenset()]] * 3)
    search = TrimSearch(
        forecaster, ladle, [], x, [Case(forecaster, "G", np.array([limits]))], evidence
    )
    found = search.best(0.9, silent, widely=True)
    return found, ladle.after(found.kg)


def test_the_cheaper_element_is_raised_just_to_the_confidence(forecaster):
    found, (x0, x1) = best(forecaster, (105, np.inf))
    spread = np.hypot(1, 20 * 0.1 / np.sqrt(12))
    assert 100 * x0 + 50 * x1 + 20 == pytest.approx(105 + ndtri(0.9) * spread, abs=0.15)
    assert found.kg[1] == 0 and 0.9 <= found.chance < 0.905
    assert best(forecaster, (105, np.inf), prices=(5.0, 1.0))[0].kg[0] == 0


def test_a_small_melt_is_not_refused_for_the_rounding(forecaster):
    """0.01 kg in a tonne is 0.1 of the property here."""
    for least in np.linspace(100, 100.1, 4):
        found, _ = best(forecaster, (least, np.inf), weight=1000.0)
        assert found.will_do(0.9) and found.chance < 0.93


def test_a_search_that_strands_outside_the_data_starts_again(forecaster, monkeypatch):
    """Much x0 with little x1 is unseen, and no small step shows the way back."""

    def novelty(self, x):
        return np.where((x[:, 0] > 0.42) & (x[:, 1] < 0.75), 2.0, 0.5)

    monkeypatch.setattr(type(forecaster.predictor), "novelty", novelty)
    assert best(forecaster, (102, np.inf))[0].will_do(0.9)

    def rich_is_unseen(self, x):
        return np.where(x[:, 0] > 0.58, 2.0, 0.5)

    monkeypatch.setattr(type(forecaster.predictor), "novelty", rich_is_unseen)
    assert best(forecaster, (120, np.inf))[0].will_do(0.9)


def test_a_narrow_ridge_between_two_limits_is_found(forecaster):
    found, (x0, x1) = best(forecaster, (105, 109.1))
    assert found.will_do(0.9) and 106.3 < 100 * x0 + 50 * x1 + 20 < 107.1


def test_no_gain_rests_on_an_effect_that_is_not_established(forecaster):
    found, (x0, x1) = best(forecaster, (105, np.inf), established=(False, True))
    assert found.will_do(0.9) and x0 <= 0.4 and x1 > 0.9
    assert best(forecaster, (105, np.inf), established=(False, False))[0].chance < 0.01


def test_no_addition_goes_in_to_weaken_a_heat_by_dilution():
    """Pure x1 does nothing itself, and 2% of it would thin x0 out enough."""
    random = np.random.default_rng(0)
    x = random.uniform([0.3, 0, 0.95], [0.6, 8, 1.05], (800, 3))
    thinned = plane(x, [[1000], [0], [0]], ndtri((np.arange(800) + 0.5) / 800)[:, None])
    found, _ = best(thinned, (-np.inf, 395))
    assert not found.will_do(0.9) and not found.kg.any()


def test_no_element_is_raised_past_the_data(forecaster):
    found, after = best(forecaster, (135, np.inf))
    assert not found.will_do(0.9) and (after <= [0.601, 1.001]).all()
