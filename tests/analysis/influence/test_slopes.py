import numpy as np
import pytest

from fixtures.known_answers.formulas import METHODS, always, fitted_to, least_squares, rows_of
from platctl.analysis.influence.slopes import round_step
from platctl.datasets.table import Variable
from platctl.plant.text import per_step

pytestmark = pytest.mark.filterwarnings("error")


def swings(formula, x, **options):
    return list(
        rows_of(METHODS["swing"](fitted_to(x, formula(x), always(formula), **options))).values()
    )


def test_a_line_has_its_own_slope_and_a_text_or_a_hump_has_none():
    x = np.random.default_rng(0).uniform([0, 0.5, 800, 0, 0], [3, 1.5, 900, 1, 1], (400, 5))
    x[:, 0] = x[:, 0].astype(int)

    def formula(x):
        return 9 * x[:, 0] + 80 * x[:, 1] - 0.3 * x[:, 2] + 50 * np.sin(2.8 * x[:, 3])

    text, rising, falling, hump, inert = swings(formula, x, levels=("a", "b", "c"))
    assert (rising["slope"], rising["slope_per"]) == pytest.approx((8, 0.1))
    assert (falling["slope"], falling["slope_per"]) == pytest.approx((-3, 10))
    assert (text["slope"], hump["slope"], inert["slope"]) == (None, None, 0)


def test_a_stray_heat_does_not_flatten_the_slope():
    x = np.random.default_rng(0).random((400, 1))
    x[5] = 4
    (row,) = swings(lambda x: 10 * np.minimum(x[:, 0], 1.1), x)
    assert row["slope"] / row["slope_per"] == pytest.approx(10)
    assert row["slope_from"] < 0.1 and 0.9 < row["slope_to"] < 1.1


def test_nine_intervals_in_ten_or_a_few_more_hold_the_true_slope():
    held, widths = [], []
    for seed in range(10):
        random, truth = np.random.default_rng(seed), np.linspace(-20, 20, 10)
        x = random.random((200, 10))
        fitted = fitted_to(x, x @ truth + random.normal(size=200), least_squares())
        for row, slope in zip(rows_of(METHODS["swing"](fitted)).values(), truth, strict=True):
            held.append(row["slope_low"] < slope * row["slope_per"] < row["slope_high"])
            widths.append((row["slope_high"] - row["slope_low"]) / row["slope_per"])
    assert np.mean(held) >= 0.88
    assert 1 < np.mean(widths) / (2 * 1.645 * np.sqrt(12 / 200)) < 1.5


@pytest.mark.parametrize(
    ("name", "unit", "seen", "step"),
    [
        ("C", "%", [0.1, 0.6], "per 0.01%"),
        ("C", "%", [0.001, 0.005], "per 0.001%"),
        ("Mn", "%", [0.5, 1.6], "per 0.1%"),
        ("B", "%", [0, 0.00005], "per 0.00001%"),
        ("tempering", "°C", [200, 700], "per 10 K"),
        ("coiler", "°F", [1000, 1400], "per 10 °F"),
        ("time", "s", [3000, 20000], "per 1000 s"),
        ("passes", None, [5, 6, 7], "per 1"),
    ],
)
def test_a_step_suits_the_unit_and_the_range(name, unit, seen, step):
    found = round_step(Variable(name, "other", unit, seen[0], seen[-1], 0), np.array(seen, float))
    assert per_step(dict(zip(("slope_per", "slope_per_unit"), found, strict=True))) == step
