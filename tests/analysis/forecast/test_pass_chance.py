import numpy as np
import pytest
from scipy.stats import norm

from fixtures.known_answers.planes import plane

OPEN = [-np.inf, np.inf]
HEATS = 1000


def normal(seed, count=HEATS):
    """The normal distribution's quantiles, shuffled."""
    return np.random.default_rng(seed).permutation(norm.ppf((np.arange(count) + 0.5) / count))


def forecast(model, x, *bounds, grade="G"):
    return model.forecast(np.array([x], float), [grade], np.array([bounds], float))


@pytest.mark.parametrize(("second", "together"), [(normal(1), 0.5), (normal(2), 0.25)])
def test_the_joint_chance_follows_how_the_errors_go_together(second, together):
    model = plane(normal(0)[:, None], [[1, 1]], np.column_stack([normal(1), second]))
    found = forecast(model, [0], [0, np.inf], [0, np.inf])
    assert found.chances[0] == pytest.approx([0.5, 0.5], abs=0.01)
    assert found.chance[0] == pytest.approx(together, abs=0.025)


def test_properties_never_tested_together_still_have_a_joint_chance():
    errors = np.column_stack([normal(1), normal(2)])
    errors[::2, 0] = errors[1::2, 1] = np.nan
    found = forecast(plane(normal(0)[:, None], [[1, 1]], errors), [0], [-1, 1], [0, np.inf])
    assert found.chance[0] == pytest.approx(0.683 * 0.5, abs=0.04)


def test_a_result_that_rounds_up_to_its_limit_meets_it():
    model = plane(3 * normal(0)[:, None], [[1]], normal(1)[:, None], rounded=True)
    assert forecast(model, [0], [0, np.inf]).chance[0] == pytest.approx(norm.cdf(0.5), abs=0.03)


@pytest.mark.parametrize(("heats", "most"), [(8, np.nan), (9, 0.95), (99, 0.995)])
def test_no_chance_is_surer_than_the_heats_allow(heats, most):
    model = plane(normal(0, heats)[:, None], [[1]], normal(1, heats)[:, None])
    sure, hopeless = (forecast(model, [0], [low, np.inf]).chance[0] for low in (-50, 50))
    assert [sure, hopeless] == pytest.approx([most, 1 - most], nan_ok=True)
    assert np.isnan(forecast(model, [0], OPEN).chance[0])


def test_a_blank_is_drawn_given_the_known_inputs():
    x = np.column_stack([normal(0), 0.8 * normal(0) + 0.6 * normal(2)])
    known, spread = np.linspace(-1.5, 1.5, 9), np.hypot(5 * 0.6, 1)
    true = 5 * 0.8 * known
    bounds = np.column_stack([true - 3, true + np.inf])[:, None]
    rows = np.column_stack([known, known * np.nan])
    found = plane(x, [[0], [5]], normal(1)[:, None]).forecast(rows, ["G"] * 9, bounds)
    assert np.abs(found.value[:, 0] - true).mean() < 0.15 * spread
    assert (found.high - found.low).mean() == pytest.approx(2 * 1.645 * spread, rel=0.07)
    assert found.chance.mean() == pytest.approx(norm.cdf(3 / spread), abs=0.03)
    assert not found.causes.any()


def test_blanks_are_drawn_together_and_from_the_grade():
    grades = np.where(np.arange(HEATS) % 2, "hard", "soft")
    x = np.column_stack([normal(0), normal(2), normal(2) + 10 * (grades == "hard")])
    model = plane(x, [[0], [-20], [20]], normal(1)[:, None], grades=grades)
    for grade, value in (("hard", 200), ("soft", 0)):
        found = forecast(model, [0, np.nan, np.nan], OPEN, grade=grade)
        assert found.value[0, 0] == pytest.approx(value, abs=0.5)
        assert (found.high - found.low)[0, 0] == pytest.approx(2 * 1.645, rel=0.1)


def test_a_row_gets_the_same_figures_in_any_company():
    x = np.column_stack([normal(0), normal(2)])
    rows = np.array([[0.3, np.nan], [1, 1], [np.nan, 0], [-1, np.nan]])
    model, anew = (plane(x, [[1], [2]], normal(1)[:, None]) for _ in range(2))
    together = model.forecast(rows, ["G"] * 4, np.array([[[0, np.inf]]] * 4))
    alone = [forecast(anew, row, [0, np.inf]).chance[0] for row in rows]
    assert together.chance == pytest.approx(alone)


def test_heats_are_similar_in_what_matters_and_never_to_themselves():
    x = np.column_stack([normal(0), normal(2)])
    model = plane(x, [[3], [0]], normal(1)[:, None])
    near = model.past.similar(model.predictor, x[7], "G", "H7")
    assert "H7" not in near["heat"]
    assert near["distance"][:5].to_list() == pytest.approx(np.sort(3 * abs(x[:, 0] - x[7, 0]))[1:6])


def test_medians_that_no_heat_had_give_way_to_a_real_heat():
    # Each heat is rich in one of three elements, so the medians are poor in all.
    x = np.eye(3)[np.arange(300) % 3] + np.random.default_rng(0).normal(0, 0.01, (300, 3))
    model = plane(x, [[1], [2], [3]], normal(1, 300)[:, None])
    typical, row = model.past.peers("G").typical(model.predictor)
    assert typical.tolist() == x[row].tolist()


def test_rivals_and_twins_change_no_figure_of_a_heats_riskiest_billet():
    x = np.column_stack([normal(3), normal(4)])
    model = plane(x, [[2], [5]], normal(1)[:, None])
    billets = [
        *([1, np.nan], [-1, np.nan], [-1, np.nan], [0.5, 0.5]),  # the riskiest has a twin
        *([-1, np.nan], [-9, np.nan]),  # an extrapolation, and a twin of another heat's billet
        *([0, 0], [-1, -1], [-1, np.nan]),
        *([1, np.nan], [1, np.nan]),  # alike but for their limits
    ]
    rows, heats = np.array(billets), np.array([0, 0, 0, 0, 1, 1, 2, 2, 2, 3, 3])
    bounds = np.array([[[0, np.inf]]] * 10 + [[[4, np.inf]]])
    found = model.forecast(rows, ["G"] * 11, bounds, rivals=heats)
    alone = [forecast(model, row, *own) for row, own in zip(rows, bounds, strict=True)]
    assert found.chance.tolist() == [each.chance[0] for each in alone]
    for row in (1, 5, 7, 10):
        assert found.chance[row] == found.chance[heats == heats[row]].min()
        for name in ("value", "low", "high", "causes"):
            np.testing.assert_allclose(getattr(found, name)[row], getattr(alone[row], name)[0])
    assert found.causes[5].any()
    assert np.isnan(found.low[[0, 4, 6, 9]]).all()
