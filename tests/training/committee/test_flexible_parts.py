"""Product families whose effects differ, which no sum of curves can follow."""

import numpy as np
import pytest

from fixtures.known_answers.made_up_tables import fitted, table_of
from platctl.registry.predictor import Predictor

FLEXIBLE = {"dense", "waves", "neighbours", "broad_process"}


def truth(family, a, b):
    return 600 + 40 * np.sin(2.3 * family) + 25 * np.cos(3 * family) * a + 10 * (family % 2) * b


def families(seed, heats):
    random = np.random.default_rng(seed)
    family, (a, b, idle) = random.integers(8, size=heats), random.normal(size=(3, heats))
    rm = truth(family, a, b) + random.normal(0, 2, heats)
    hardness = np.where(random.random(heats) < 0.3, rm / 3, np.nan)
    return table_of({"family": family, "a": a, "b": b, "idle": idle}, {"Rm": rm, "HB": hardness})


@pytest.fixture(scope="module")
def result():
    return fitted(families(0, 400), steps=150, first_fold_without="idle")


def test_they_are_trained_and_each_has_learned(result):
    errors = result.choices["errors"]["Rm"]
    assert max(errors[name] for name in FLEXIBLE) < 0.6 * errors["curves"]
    fresh = families(1, 500)
    on_new_heats = np.nanmean(abs(Predictor(result.model).values(fresh.x) - fresh.y), axis=0)
    assert on_new_heats[0] < min(errors.values())
    assert on_new_heats[1] < 0.5 * result.choices["errors"]["HB"]["median"]


def test_a_curve_has_no_steps_and_few_bends(result):
    rows = np.zeros((401, 4))
    rows[:, 1] = np.linspace(-1.5, 1.5, len(rows))
    moves = np.diff(Predictor(result.model).values(rows)[:, 0])
    assert moves.sum() == pytest.approx(75, rel=0.2)
    assert abs(moves).sum() < 1.05 * moves.sum()
    assert abs(moves).max() < 3 * moves.mean()


def test_a_straight_line_does_without_them():
    random = np.random.default_rng(0)
    x = random.normal(size=(12, 100))
    inputs = {f"x{at}": column for at, column in enumerate(x)}
    table = table_of(inputs, {"Rm": 600 + 30 * x[0] + random.normal(0, 5, 100)})
    assert not FLEXIBLE & fitted(table, steps=150).choices["weights"]["Rm"].keys()
