import numpy as np
import pytest
from scipy.stats import binomtest, norm

from fixtures.known_answers.planes import plane
from platctl.analysis.optimization.aims import Aims, Credit
from platctl.analysis.optimization.practice import practice_of
from platctl.analysis.practice.window.landing import aim_in, landing_shares
from platctl.analysis.practice.window.probes import lows
from platctl.analysis.practice.window.record import PastTests
from platctl.analysis.practice.window.rounding import rounded_inward
from platctl.analysis.practice.window.support import Support
from platctl.analysis.practice.window.surface import Surface
from platctl.analysis.practice.window.widest import Domain, widest_box

SQUARE = Domain(np.array([[0.0, 0], [1, 1]]), np.array([0.4, 0.45]), np.full(2, 0.1))
BOUNDS = np.array([[0.6, 1.4]])
SCORES = norm.ppf((np.arange(2000) + 0.5) / 2000)


def spare(points):
    """y = x1 + x2 with noise sd 0.1 and limits 0.6 and 1.4, over a chance of 0.9."""
    y = points.sum(axis=1)
    return norm.cdf(1.4, y, 0.1) - norm.cdf(0.6, y, 0.1) - 0.9


def exact_aims(x, slopes):
    model = plane(x, slopes, 0.1 * np.resize(SCORES[:: len(SCORES) // len(x)], (len(x), 1)))
    blank, varied = np.full((1, x.shape[1]), np.nan), np.array([0, 1])
    practice = practice_of(model.past, "G", blank[0], varied, np.zeros(x.shape[1], bool))
    return Aims(model, blank, "G", practice.with_scatter({0: 0, 1: 0}))


def test_the_check_value():
    box = widest_box([spare], SQUARE)
    assert np.ptp(box, axis=0) / 2 == pytest.approx([0.13592] * 2, abs=5e-4)
    assert box.mean(axis=0).sum() == pytest.approx(1, abs=1e-3)


def test_the_check_value_through_a_model_and_after_rounding():
    aims = exact_aims(np.random.default_rng(0).random((2000, 2)), [[1], [1]])
    surface = Surface(aims, BOUNDS, SQUARE.box)
    box = widest_box([lambda points: surface.margin(points, 0.9)], SQUARE)
    assert np.ptp(box, axis=0) / 2 == pytest.approx([0.13592] * 2, abs=1e-3)
    assert box.mean(axis=0).sum() == pytest.approx(1, abs=1e-3)
    rooms = [lambda points: surface.chance(points) - 0.9]
    plain = rounded_inward(box, rooms, SQUARE, np.ones((2, 2), bool), np.zeros(2)).box
    assert (plain == plain.round(2)).all() and spare(plain).min() >= 0
    assert np.ptp(plain, axis=0).prod() > 0.98 * (2 * 0.13592) ** 2


def test_other_inputs_scatter_and_an_unproven_effect_gives_no_gain():
    random = np.random.default_rng(0)
    x = np.column_stack([random.normal(0.5, 0.1, (500, 2)), random.permuted(0.1 * SCORES[2::4])])
    aims, least = exact_aims(x, [[1], [1], [1]]), np.array([[0.9, np.inf]])
    points = aims.start + np.array([[0, 0], [0.1, 0], [0, 0.1], [0, -0.1]])
    true = norm.sf(0.9, points.sum(axis=1), np.hypot(0.1, 0.1))
    assert Surface(aims, least, SQUARE.box).chance(points) == pytest.approx(true, abs=0.02)
    aims.credit = Credit(np.array([[True], [False]]), np.array([1e9]))
    found = Surface(aims, least, SQUARE.box).chance(points)
    assert found == pytest.approx(true[[0, 1, 0, 3]], abs=0.02)


def test_a_hollow_inside_a_box_is_found_and_left_out():
    def room(points):
        return np.hypot(*(points - [0.3, 0.6]).T) - 0.1

    assert lows(room, SQUARE.box).values[0] < -0.09
    box = widest_box([room], SQUARE)
    assert lows(room, box).values[0] > -0.005
    assert np.ptp(box, axis=0).prod() > 0.7 * 0.6  # the best lies to the right of the hollow
    assert widest_box([lambda points: room(points) - 1], SQUARE) is None


def test_support_leaves_out_a_stray_and_the_corners_that_were_never_made():
    random = np.random.default_rng(0)
    x = random.normal(0.5, 0.1, (200, 1)) + random.normal(0, 0.01, (200, 2))
    x[0] = 1.5
    support = Support(exact_aims(x, [[1], [1]]), np.ones(2, bool), [], "G")
    assert support.box[1] == pytest.approx(x[1:].max(axis=0))
    assert (support.near(np.array([[0.6, 0.6], [0.6, 0.4]])) >= 0).tolist() == [True, False]


def test_rounding_does_not_shut_out_todays_trace():
    domain = Domain(np.array([[0.0001], [0.0352]]), np.array([0.0002]), np.ones(1))
    rooms, written = [lambda points: np.ones(len(points))], np.zeros((2, 1), bool)
    box = rounded_inward(domain.box, rooms, domain, written, np.zeros(1)).box
    assert box.ravel().tolist() == [0.0001, 0.035]


def test_an_aim_keeps_clear_of_the_sides_and_of_a_near_limit():
    box, today = np.array([[0.0] * 4, [10] * 4]), np.array([4.0, 1, 1, 1])
    safe = np.array([[-np.inf, -np.inf, 9, -np.inf], [np.inf] * 4])
    aim = aim_in(box, today, np.array([1.0, 4, 4, 4]), safe, np.arange(4) == 3, np.zeros(4))
    assert aim.tolist() == [4, 5, 7.5, 1]
    each, _ = landing_shares(box[:, :1] + 20, np.array([25.0]), 5 * SCORES[:, None])
    assert each == pytest.approx(0.683, abs=0.002)


def test_the_record_counts_heats_and_not_their_tests():
    heats = np.r_[np.arange(20), [20] * 50, 21, 21]
    values = np.r_[[0.5] * 70, 0.5, 2][:, None]
    failed = np.r_[[False] * 20, [True] * 50, False, True]
    past, box = PastTests(values, heats, failed), np.array([[0.0], [1]])
    within, outside = past.fared(box)
    assert (within.heats, within.failed_tests, within.passed) == (21, 50, pytest.approx(20 / 21))
    assert (within.low, within.high) == pytest.approx(binomtest(20, 21).proportion_ci(0.9))
    assert (outside.heats, outside.passed, past.straddling(box)) == (1, 0.5, 1)
