import numpy as np
import pytest

from platctl.analysis.quality.screening.associations import slopes_between
from platctl.analysis.quality.screening.changes import changes_in
from platctl.analysis.quality.screening.departures import Steel, departures

PAST, NEW = 300, 20
HEATS = np.arange(PAST + NEW)
GRADES = HEATS % 2


def changes(values, grades=GRADES, first=PAST, risk=0.003):
    return changes_in(departures(values, Steel(HEATS, grades, grades, first)), risk)


def noise(seed=0):
    return np.random.default_rng(seed).normal(size=len(HEATS))


def test_a_shift_is_found_with_its_size_and_its_heats():
    values = 100 * GRADES + 3 * noise() + 6 * (HEATS >= PAST)
    (found,) = changes(values)
    assert (found.kind, found.grade) == ("level", None)
    assert found.stretch.heats.tolist() == HEATS[PAST:].tolist()
    assert found.size == pytest.approx(6 + 3 * (noise()[PAST:].mean() - noise()[:PAST].mean()), 0.1)
    assert found.spread == pytest.approx(3, 0.15)


def test_a_shift_in_one_grade_is_that_grades():
    (found,) = changes(noise() - 3 * (HEATS >= PAST) * GRADES)
    assert found.grade == 1 and found.size == pytest.approx(-3, abs=0.7)


@pytest.mark.parametrize("first", [PAST - 80, PAST + 13], ids=["long period", "began earlier"])
def test_a_shift_is_dated_wherever_the_period_begins(first):
    (found,) = changes(noise() + 3 * (HEATS >= PAST), first=first)
    assert abs(found.stretch.heats[0] - PAST) <= 2


def test_a_shift_that_ended_before_the_period_is_no_news():
    assert changes(noise() + 4 * ((HEATS >= PAST - 20) & (HEATS < PAST))) == []


def test_another_mix_of_grades_is_no_change():
    grades = np.where(HEATS >= PAST, 1, HEATS % 10 == 0)
    assert changes(noise() + 50 * grades, grades, risk=0.05) == []


def test_a_wild_heat_neither_raises_an_alarm_nor_hides_one():
    wild = 40 * np.isin(HEATS, [100, PAST + 5])
    assert changes(noise() + wild, risk=0.05) == []
    assert [each.size < 0 for each in changes(noise() - 3 * (HEATS >= PAST) + wild / 2)] == [True]


def test_a_wider_scatter_is_found():
    (found,) = changes(noise() * np.where(HEATS >= PAST, 4, 1))
    assert found.kind == "scatter" and 3 < found.size < 5.5


def test_what_never_varied_and_now_differs_has_changed():
    (found,) = changes(np.where(HEATS >= PAST + 8, 0.3, 0.1), 0 * GRADES)
    assert (len(found.stretch.heats), found.spread) == (12, 0)
    assert found.size == pytest.approx(0.2)


def test_campaigns_raise_few_alarms_though_a_plain_test_would_raise_many():
    alarms = plain = 0
    for seed in range(60):
        values = 0.5 * noise(seed) + noise(seed + 100)[(HEATS + seed) // 20]
        alarms += bool(changes(values, risk=0.02))
        plain += abs(values[PAST:].mean() - values[:PAST].mean()) > 3 * values.std() / NEW**0.5
    assert alarms <= 3 < 15 < plain


def test_a_campaign_that_both_share_is_no_slope():
    campaign = 5 * noise(1)[HEATS // 30]
    parameters = np.column_stack([noise(2), campaign + noise(3)])
    result = 4 * parameters[:, 0] + campaign + noise(4)
    slopes = slopes_between(parameters, result[:, None])[:, 0]
    assert slopes[0] == pytest.approx(4, abs=0.4)
    assert abs(slopes[1]) < 0.8 < np.polyfit(parameters[:, 1], result, 1)[0]
