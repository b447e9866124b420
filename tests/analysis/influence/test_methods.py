import numpy as np
import pytest
from scipy import stats

from fixtures.known_answers.formulas import METHODS, always, fitted_to, least_squares, rows_of
from platctl.analysis.influence.observed import _donors
from platctl.errors import PlatctlError

pytestmark = pytest.mark.filterwarnings("error")
each_method = pytest.mark.parametrize("method", METHODS)


def uniform(inputs, rows=400):
    """Independent inputs whose ranges are exactly 0 to 1."""
    x = np.random.default_rng(0).random((rows, inputs))
    x[1], x[2] = 0, 1
    return x


def exact(method, formula, x, **options):
    return METHODS[method](fitted_to(x, formula(x), always(formula), **options))


def test_boron_swings_by_six():
    x = uniform(2) * [0.0006, 1] + [0.0002, 0]
    boron, other = rows_of(exact("swing", lambda x: 1e4 * x[:, 0], x)).values()
    assert (boron["value"], boron["low"], boron["high"]) == pytest.approx((6, 6, 6))
    assert (boron["rank"], boron["direction"], boron["verdict"]) == (1, "rises", "supported")
    assert (other["value"], other["direction"], other["verdict"]) == (0, "none", "no_evidence")


def test_sobol_indices_of_a_sum():
    rows = rows_of(exact("sobol", lambda x: 1000 + 3 * x[:, 0] + x[:, 1], uniform(2))).values()
    for index in ("value", "first_order"):
        assert [row[index] for row in rows] == pytest.approx([0.9, 0.1], abs=0.003)


def test_sobol_finds_a_pure_interaction():
    rows = rows_of(exact("sobol", lambda x: (x[:, 0] - 0.5) * (x[:, 1] - 0.5), uniform(2)))
    for row in rows.values():
        assert (row["value"], row["first_order"]) == pytest.approx((1, 0), abs=0.03)
        assert (row["direction"], row["verdict"]) == ("mixed", "supported")


def test_the_observed_loss_is_the_mean_distance_between_two_values():
    rows = rows_of(exact("observed", lambda x: 3 * x[:, 0] - 6 * x[:, 1], uniform(2)))
    for row, loss in zip(rows.values(), (1, 2), strict=True):
        assert row["value"] == pytest.approx(loss, rel=0.06)
        assert 0.85 * loss < row["low"] < row["value"] < row["high"] < 1.15 * loss


@each_method
def test_directions(method):
    def formula(x):
        return x[:, 0] - 2 * x[:, 1] + np.sin(np.pi * x[:, 2])

    rows = rows_of(exact(method, formula, uniform(4))).values()
    assert [row["direction"] for row in rows] == ["rises", "falls", "mixed", "none"]
    assert [row["verdict"] for row in rows] == [*["supported"] * 3, "no_evidence"]


@pytest.mark.parametrize(
    ("method", "value"), [("swing", 3), ("sobol", 14 / 14.75), ("observed", 4 / 3)]
)
def test_a_text_input(method, value):
    def formula(x):
        return np.array([0, 3, 1])[x[:, 0].astype(int)] + x[:, 1]

    x = uniform(2, 600)
    x[:, 0] = np.arange(600) % 3
    line = rows_of(exact(method, formula, x, levels=("east", "north", "west")))["x0"]
    assert line["value"] == pytest.approx(value, rel=0.05)
    assert (line["direction"], line["verdict"]) == ("highest at north", "supported")


@each_method
def test_a_constant_property(method):
    ranking = exact(method, lambda x: np.column_stack([np.full(len(x), 12.3), x[:, 0]]), uniform(1))
    row = rows_of(ranking)["x0"]
    assert row["value"] == (None if method == "sobol" else pytest.approx(0, abs=1e-12))
    assert row["verdict"] == "no_evidence"
    assert "y0 is 12.3 in every training sample" in row["note"]
    assert ("undefined" in row["note"]) == (method == "sobol")
    assert rows_of(ranking, "y1")["x0"]["verdict"] == "supported"


def test_observed_scores_no_heat_that_its_member_learned():
    def memorise(x, y):
        return lambda rows: y[abs(rows[:, :1] - x[:, 0]).argmin(axis=1)]

    noise = np.random.default_rng(1).normal(size=300)
    row = rows_of(METHODS["observed"](fitted_to(uniform(1, 300), noise, memorise)))["x0"]
    assert row["value"] < 0.15  # on the heats that they learned, the members would lose 1.13
    assert row["verdict"] != "supported"


def test_observed_needs_unseen_heats():
    x = uniform(1, 10)
    with pytest.raises(PlatctlError, match=r"needs 5 heats .* there are 2"):
        METHODS["observed"](fitted_to(x, x, least_squares(), members=1))


def test_a_heat_takes_all_its_values_from_one_other_heat():
    random = np.random.default_rng(0)
    heats = random.permutation(np.arange(30).repeat(random.integers(1, 5, 30)))
    pairs = set(zip(heats, heats[_donors(heats, random)], strict=True))
    assert len(pairs) == len({giver for _, giver in pairs}) == 30
    assert all(taker != giver for taker, giver in pairs)


@pytest.mark.parametrize("members", [5, 10])
@pytest.mark.parametrize("level", [0.9, 0.99])
def test_the_margin_is_students_t(members, level):
    x = uniform(1)
    model = fitted_to(x, x, least_squares(), members=members).model
    assert model.margin(level) == pytest.approx(stats.t.ppf((1 + level) / 2, members - 1), rel=0.02)
