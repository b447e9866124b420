"""The chance of a later mean, in simulated series of 600 earlier and 120 later heats."""

import numpy as np
import pytest
from scipy.stats import t

from platctl.analysis.evaluation.campaigns import Campaigns

EVENLY = [np.full(600, 1 / 600)]


def stream(seed, campaign_spread):
    random = np.random.default_rng(seed)
    return np.split(
        random.normal(0, campaign_spread, 24).repeat(30) + random.normal(0, 10, 720), [600]
    )


def test_without_an_order_it_is_a_t_test():
    old, new = stream(0, 0)
    new = 0.9 * new + 2
    error = old.std(ddof=1) * np.sqrt(1 / 600 + 1 / 120)
    exact = 2 * t.sf(abs(new.mean() - old.mean()) / error, 119)
    assert Campaigns(old, ordered=False).p_value(new, EVENLY) == pytest.approx(exact)


def test_campaigns_are_allowed_for_and_a_shift_is_still_found():
    found = []
    for old, new in (stream(seed, 8) for seed in range(200)):
        ordered, unordered = Campaigns(old, ordered=True), Campaigns(old, ordered=False)
        trials = (unordered, new), (ordered, new), (ordered, new + 20)
        found.append([past.p_value(later, EVENLY) < 0.01 for past, later in trials])
    naive, false, true = np.mean(found, axis=0)
    assert (naive > 0.4, false <= 0.03, true >= 0.85) == (True, True, True)


def test_independent_heats_lose_little():
    streams = (stream(seed, 0) for seed in range(20))
    assert all(Campaigns(old, True).p_value(new + 7, EVENLY) < 0.01 for old, new in streams)


def test_a_wandering_level_is_measured_from_the_newest_heats():
    random = np.random.default_rng(0)
    old, new = np.linspace(0, 60, 600) + random.normal(0, 3, 600), random.normal(0, 3, 30)
    past, references = Campaigns(old, True), [*EVENLY, (np.arange(600) >= 580) / 20]
    assert past.p_value(new + 60, references) > 0.1
    assert past.p_value(new + old.mean(), references) < 0.001
