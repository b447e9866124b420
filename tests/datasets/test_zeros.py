"""Zeros in many made-up heats: a sensor's, a skipped step's, or a test that was not made."""

import numpy as np
import pytest

from fixtures.known_answers.matrices import blanked, matrix_of, prepared

HEATS = 120
ZERO = np.arange(HEATS) % 4 == 1


def screened(level, shift=0, grades=None, **results):
    random = np.random.default_rng(3)
    carbon, reading = random.uniform(0.2, 0.5, HEATS), random.normal(level, level / 30, HEATS)
    rm = 600 + 900 * carbon - 300 * reading / level + shift * ZERO + random.normal(0, 8, HEATS)
    inputs = {"C": carbon, "t7": np.where(ZERO, 0, reading)}
    matrix = matrix_of(inputs, {"Rm": rm} | results, heats=np.arange(HEATS), grades=grades)
    return blanked(prepared(matrix))


def zeros_of(name):
    return {(row, name, "zero_reading") for row in np.flatnonzero(ZERO)}


def test_a_hot_sensor_that_often_drops_to_zero_is_blanked():
    assert screened(640) == zeros_of("t7")


@pytest.mark.parametrize("shift", [-25, 300])
def test_a_skipped_step_that_shows_in_the_result_stays(shift):
    assert not screened(640, shift)


def test_the_zero_of_an_amount_or_of_a_grade_stays():
    assert not screened(25)
    assert not screened(640, grades=np.where(ZERO, "plain", "tempered").tolist())


def test_no_specimen_has_no_hardness_but_many_may_be_brittle():
    hardness, necking = (np.where(ZERO, 0, np.linspace(low, 1.2 * low, HEATS)) for low in (240, 40))
    assert screened(25, HV10=hardness, Z=necking) == zeros_of("HV10")
