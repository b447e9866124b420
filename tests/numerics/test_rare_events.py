import numpy as np

from platctl.numerics.rare_events import Suspects

HEATS = 600


def causes(z, errors, heats=None, grades=None, dated=False):
    rows = np.arange(len(z))
    heats, grades = (rows if heats is None else heats), (0 * rows if grades is None else grades)
    times = rows * (1.0 if dated else np.nan)
    return Suspects(z, heats, grades, times).search(errors, -1).causes


def test_a_cause_of_rare_misses_is_found_and_chance_shows_few():
    found, false = 0, 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        z, errors = random.normal(size=(HEATS, 30)), random.standard_t(4, HEATS)
        false += bool(causes(z, errors))
        flawed = random.random(HEATS) < np.where(z[:, 7] > 0.8, 0.2, 0.002)
        found += causes(z, random.normal(size=HEATS) - 6 * flawed)[:1] == [7]
    assert found >= 18
    assert false <= 2


def test_misses_of_one_grade_are_not_laid_to_what_marks_that_grade():
    random, grades = np.random.default_rng(0), np.arange(HEATS) % 3
    z = np.column_stack([2.0 * (grades == 0) + random.normal(0, 0.2, HEATS)])
    errors = random.normal(size=HEATS) - 6 * (grades == 0) * (random.random(HEATS) < 0.15)
    assert causes(z, errors) == [0]
    assert causes(z, errors, grades=grades) == []


def test_one_bad_campaign_or_one_much_tested_heat_proves_nothing():
    random, run = np.random.default_rng(0), np.arange(HEATS) // 30
    z = random.normal(size=(20, 4))[run]
    errors = random.normal(size=HEATS) - 5 * (z[:, 2] == z[:, 2].max())
    assert causes(z, errors) != []
    assert causes(z, errors, dated=True) == []
    assert causes(z, errors, heats=np.arange(HEATS) // 30) == []
