import numpy as np
import pytest

from fixtures.known_answers.matrices import table_of
from platctl.analysis.evaluation.accuracy import near_copies, replicate_error, wild_results
from platctl.analysis.evaluation.baselines import grade_mean, ridge
from platctl.analysis.influence.curves import central_row, random_rows


def test_grade_mean_falls_back_to_the_mean_for_a_new_grade():
    table = table_of(np.zeros((5, 1)), [1, 3, 8, np.nan, np.nan])
    predicted = grade_mean(table, table, np.array([0, 0, 1, 1, 2]))
    assert predicted[:, 0].tolist() == [2, 2, 8, 8, 4]


def test_ridge_recovers_a_plane_and_shrinks_on_noise():
    rng = np.random.default_rng(0)
    x, new = rng.random((100, 30)), rng.random((50, 30))
    learn = table_of(x, np.column_stack([1000 + 3 * x[:, 0] + x[:, 1], rng.normal(size=100)]))
    predicted = ridge(learn, table_of(new, np.zeros((50, 2))))
    assert predicted[:, 0] == pytest.approx(1000 + 3 * new[:, 0] + new[:, 1], abs=1e-3)
    assert predicted[:, 1].std() < 0.2


def test_replicates_give_the_error_of_a_perfect_model():
    rng = np.random.default_rng(0)
    groups = np.concatenate([np.arange(4000).repeat(2), np.arange(4000, 6000)])
    results = rng.normal(0, 100, 6000)[groups] + rng.normal(0, 10, len(groups))
    named = np.zeros(len(groups), bool)
    floor, sets = replicate_error(results, groups, named)
    assert (floor, sets) == (pytest.approx(10 * np.sqrt(2 / np.pi), rel=0.03), 4000)
    assert np.isnan(replicate_error(results, np.arange(len(groups)), named)[0])
    assert replicate_error(results, groups, ~named) == (floor, sets)
    assert replicate_error(results, groups, groups >= 100)[1] == 100
    assert replicate_error(results, groups, groups < 2000)[1] == 2000


def test_an_input_that_nearly_predicts_a_property_is_named():
    x = np.random.default_rng(0).random((200, 2))
    assert [found[:2] for found in near_copies(table_of(x, x @ [0.1, 1]))] == [("x1", "y0")]
    assert near_copies(table_of(x, x @ [1, 1])) == []


def test_the_base_point_is_nearest_the_centre_in_shares_of_each_range():
    table = table_of([[0, 0], [1, 1000], [0.9, 500], [0.5, 600]], np.zeros(4))
    assert central_row(table) == 3


def test_random_points_come_from_different_heats():
    table = table_of(np.zeros((60, 1)), np.zeros(60), np.arange(6).repeat(10))
    assert len(set(table.heats[random_rows(table, 5, 0)])) == 5


def test_one_mixed_up_specimen_is_wild_and_a_heavy_tail_is_not():
    random = np.random.default_rng(0)
    errors = random.normal(0, 10, 90)
    assert not wild_results(errors).any()
    assert not wild_results(random.standard_t(4, 2000)).any()
    errors[7] = -400
    assert np.flatnonzero(wild_results(errors)).tolist() == [7]
    errors[8] = 400
    assert np.flatnonzero(wild_results(errors)).tolist() == [7, 8]
    assert not wild_results(errors[:15]).any(), "too few to tell"
