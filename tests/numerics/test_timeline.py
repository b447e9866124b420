import numpy as np
import pytest

from platctl.numerics.grades_and_time.timeline import (
    completed_times,
    first_day,
    pace,
    without_strays,
)

HEATS = np.arange(300)
TIMES = 19_000 + HEATS / 4


def test_a_standstill_does_not_change_the_pace():
    assert pace(TIMES + 365 * (HEATS > 200)) == 0.25
    assert pace(np.floor(TIMES)) == pytest.approx(0.25, rel=0.1)


def test_a_mistyped_year_is_put_back_by_the_heats_number():
    mistyped = TIMES + 730 * (HEATS == 100) + 365 * (HEATS == 17)
    assert np.flatnonzero(np.isnan(without_strays(mistyped, HEATS))).tolist() == [17, 100]
    assert completed_times(mistyped, HEATS) == pytest.approx(TIMES, abs=1e-9)


def test_the_first_day_passes_over_a_year_mistyped_too_early():
    assert first_day(TIMES, HEATS) == first_day(TIMES - 3650 * (HEATS == 17), HEATS) == TIMES[0]
    assert first_day(np.full(300, np.nan), HEATS) == -np.inf


def test_many_heats_after_a_standstill_keep_their_times():
    times = TIMES + 365 * (HEATS >= 280)
    assert (completed_times(times, HEATS) == times).all()


def test_undated_heats_take_their_place_by_number_or_else_go_first():
    undated = (HEATS < 90) | (HEATS % 7 == 0)
    assert completed_times(np.where(undated, np.nan, TIMES), HEATS) == pytest.approx(TIMES, abs=5)
    shuffled = np.where(undated, np.nan, np.random.default_rng(0).permutation(TIMES))
    found = completed_times(shuffled, HEATS)
    assert (np.diff(found[undated]) > 0).all()
    assert found[undated].max() < found[~undated].min()
