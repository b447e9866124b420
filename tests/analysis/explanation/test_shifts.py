"""A period's shift on arrays, with functions whose shares are known exactly."""

from collections import Counter

import numpy as np
import pytest

from platctl.analysis.explanation.paired_shares import PairedShares, without_blanks
from platctl.analysis.explanation.periods import Periods
from platctl.analysis.explanation.shift_parts import split_shift, verdict_on
from platctl.datasets.table import Variable


def periods_of(steels, later, heats=None):
    heats = np.arange(len(steels)) if heats is None else np.array(heats)
    return Periods.of(heats, np.array(steels), np.array(later, bool), np.ones(len(heats), bool))


def variables(count, **texts):
    own = [f"x{at}" for at in range(count)]
    return [Variable(name, "other", None, 0, 1, 0, levels=texts.get(name, ())) for name in own]


def shares_of(function, x, periods, **texts):
    matched, inputs = periods.at_same_mix(), variables(x.shape[1], **texts)
    x = without_blanks(x, inputs, matched, 0)
    paired = PairedShares.of(lambda rows: function(rows)[None, :, None], inputs, x, matched, 0)
    return paired.shares(matched, 0)[:, 0]


def test_each_heat_counts_once_and_a_new_steel_is_grade_mix():
    periods = periods_of([0, 0, 0, 1, 0, 2], [0, 0, 0, 0, 1, 1], heats=[1, 1, 2, 3, 4, 5])
    shift = split_shift("Rm", np.array([98.0, 102, 110, 210, 125, 400]), periods, [], {})
    assert shift.total.size == pytest.approx((125 + 400) / 2 - (100 + 110 + 210) / 3)
    sizes = {part.kind: part.estimate.size for part in shift.parts}
    assert sizes == pytest.approx({"grade": (105 + 400) / 2 - 140, "unmodelled": (125 - 105) / 2})
    assert {part.verdict for part in shift.parts} == {None}


def test_shares_find_a_moved_mean_a_wider_scatter_and_a_text_but_not_another_grades_level():
    random, later = np.random.default_rng(0), np.arange(500) >= 400
    steels = 1 * (random.random(500) < np.where(later, 0.8, 0.3))
    x = random.normal(size=(500, 4))
    x[:, 0] += 2 * later
    x[:, 1] *= 1 + later
    x[:, 2] = 10 * steels
    x[:, 3] = np.where(later, 1, random.integers(3, size=500))
    terms = [lambda v: 3 * v, lambda v: v**2, lambda v: 50 * v, lambda v: 4.0 * (v == 1)]
    periods = periods_of(steels, later)
    found = shares_of(
        lambda rows: sum(term(own) for term, own in zip(terms, rows.T, strict=True)),
        *(x, periods),
        x3=("a", "b", "c"),
    )
    true = [periods.at_same_mix().difference(f(own)) for f, own in zip(terms, x.T, strict=True)]
    assert found == pytest.approx(true, abs=1e-6)
    assert found == pytest.approx([6, 3, 0, 8 / 3], abs=0.9)


def test_two_inputs_that_act_together_share_equally():
    later = np.arange(60) >= 40
    x = np.where(later[:, None], [3.0, 5.0], [1.0, 1.0])
    found = shares_of(lambda rows: rows.prod(axis=1), x, periods_of([0] * 60, later))
    assert found == pytest.approx([2 * (1 + 5) / 2, 4 * (1 + 3) / 2])


def test_an_input_that_is_blank_all_through_the_period_gets_no_share():
    later, x = np.arange(60) >= 40, np.random.default_rng(0).normal(size=(60, 2))
    x[later, 0] = np.nan
    found = shares_of(lambda rows: (rows**2).sum(axis=1), x, periods_of([0] * 60, later))
    assert found[0] == pytest.approx(0, abs=1e-9)


def test_intervals_allow_for_campaigns_of_one_grade_each():
    verdicts, later = Counter(), np.arange(420) >= 400
    for seed in range(150):
        random = np.random.default_rng(seed)
        campaign = np.cumsum(random.random(420) < 1 / 15)
        y = random.normal(size=420)[campaign] + random.normal(size=420)
        matched = periods_of(random.integers(4, size=420)[campaign], later).at_same_mix()
        verdicts[verdict_on(matched.estimate(matched.apart(y)))] += 1
    assert 0.84 <= verdicts["chance"] / 150 <= 0.96
    assert verdicts["clear"] <= 5
