from itertools import cycle

import numpy as np
import pytest

from fixtures.known_answers.formulas import (
    METHODS,
    always,
    fitted_to,
    least_squares,
    rows_of,
    verdicts,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=METHODS)
def judge(request):
    return lambda *data, **options: METHODS[request.param](fitted_to(*data, **options))


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("gates", [[[0, 2]], [[1, 2]], [[0, 2], [1, 2]], [[0, 1, 2]]])
def test_twins_are_inseparable_whichever_the_members_keep(judge, random, gates):
    carbon, other = random.random((2, 300))
    y = 5 * carbon + 3 * other + random.normal(0, 0.3, 300)
    kept = cycle(gates)
    ranking = judge(np.c_[carbon, 2 * carbon, other], y, lambda *d: least_squares(next(kept))(*d))
    assert verdicts(ranking) == ["inseparable", "inseparable", "supported"]
    assert ranking["partners"].to_list() == ["x1", "x0", None]


def test_twins_without_an_effect_show_no_evidence(judge, random):
    carbon, other = random.random((2, 300))
    y = 3 * other + random.normal(0, 0.3, 300)
    ranking = judge(np.c_[carbon, 2 * carbon, other], y, least_squares([2]))
    assert verdicts(ranking) == ["no_evidence", "no_evidence", "supported"]


def test_a_dropped_twin_is_named(judge, random):
    x = random.random((300, 2))
    ranking = judge(x, x @ [5, 3], least_squares(), dropped={"x0": ["Cr"]})
    assert ranking["verdict", "partners"].rows() == [("inseparable", "Cr"), ("supported", None)]


def test_a_text_that_follows_a_number_is_its_partner(judge, random):
    line = np.arange(300) % 2
    y = 2 * line + random.normal(0, 0.3, 300)
    ranking = judge(np.c_[line, 900 + 50 * line], y, least_squares([1]), levels=("old", "new"))
    assert verdicts(ranking) == ["inseparable", "inseparable"]


@pytest.mark.parametrize(
    ("scatter", "expected"), [(0.05, ["supported", "no_evidence"]), (1.5, ["inseparable"] * 2)]
)
def test_elements_tied_by_the_grade_part_where_the_data_allow(judge, random, scatter, expected):
    x = (np.arange(400) % 2)[:, None] + random.normal(0, 0.02, (400, 2))
    assert np.corrcoef(x.T)[0, 1] > 0.99
    ranking = judge(x, 2 * x[:, 0] + random.normal(0, scatter, 400), least_squares([0]))
    assert verdicts(ranking) == expected


def test_noise_is_not_supported_however_many_samples_repeat_it(judge, random):
    x, y = (random.normal(size=(60, width)).repeat(8, axis=0) for width in (8, 3))
    ranking = judge(x, y, least_squares(), heats=np.arange(60).repeat(8))
    assert set(ranking["verdict"]) <= {"uncertain", "no_evidence"}


def test_members_that_agree_on_a_trifle_do_not_support_it(judge, random):
    x = random.random((300, 2))
    y = 5 * x[:, 0] + random.normal(size=300)
    assert verdicts(judge(x, y, always(lambda x: x @ [5, 0.01]))) == ["supported", "no_evidence"]


def test_members_that_disagree_leave_a_large_swing_uncertain(random):
    x, formulas = random.random((300, 1)), cycle([lambda x: 9 * x, lambda x: x])
    fitted = fitted_to(x, 5 * x, lambda *_: next(formulas))
    assert verdicts(METHODS["swing"](fitted)) == verdicts(METHODS["sobol"](fitted)) == ["uncertain"]


def test_nothing_is_supported_by_a_model_no_better_than_the_mean(judge, random):
    x = random.random((100, 1))
    (row,) = judge(x, 5 * x, least_squares(), learned=False).to_dicts()
    assert row["verdict"] == "uncertain"
    assert "does not predict y0 clearly better than the mean" in row["note"]


def test_a_single_fit_has_no_bounds_and_is_uncertain(judge, random):
    x = random.random((200, 2))
    ranking = judge(x, 5 * x[:, 0], least_squares([0]), members=1)
    assert ranking["low", "high", "verdict"].rows() == [(None, None, "uncertain")] * 2
    assert ranking["value"][0] > 0.9
    assert "single fit" in ranking["note"][0]


def test_a_swings_interval_holds_the_truth_nine_times_in_ten(random):
    heats = np.arange(80).repeat(4)
    x = random.random((80, 1))[heats]
    y = 5 * x + random.normal(size=(80, 200))[heats]  # 200 properties, as so many repeats
    ranking = METHODS["swing"](fitted_to(x, y, least_squares(), heats=heats))
    held = (ranking["low"] <= 5 * np.ptp(x)) & (ranking["high"] >= 5 * np.ptp(x))
    assert 0.87 <= held.mean() <= 0.98


def test_a_shut_input_keeps_room_for_the_effect_that_the_data_could_hide(random):
    x = random.random((300, 2))
    y = 5 * x[:, 0] + random.normal(size=300)
    shut = rows_of(METHODS["swing"](fitted_to(x, y, least_squares([0]))))["x1"]
    assert shut["value"] == shut["low"] == 0
    assert shut["high"] == pytest.approx(1.83 * np.sqrt(12 / 300), rel=0.15)
