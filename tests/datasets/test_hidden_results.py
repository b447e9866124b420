from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import ndtr

from fixtures.known_answers.cut_tables import SCATTERS, SLOPES, minimum, passes, plant, specs
from fixtures.known_answers.matrices import blanked, dataset_of, matrix_of, prepared
from platctl.datasets.dataset import folds, tables
from platctl.datasets.hidden_results.edges import find_edges
from platctl.datasets.hidden_results.restoring import expected_results, likely_results
from platctl.datasets.matrix import BOUNDS
from platctl.datasets.table import subset
from platctl.plant.bands import Band, Span
from platctl.plant.specs import GradeSpec, Limit, Specs
from platctl.plant.steel_limits import Steels


def bounded(table, most):
    high = table.y > most
    return replace(table, y=np.where(high, np.nan, table.y), above=np.where(high, most, np.nan))


def slope_share(table):
    """A straight line's slopes, as a share of the true ones."""
    known = ~np.isnan(table.y[:, 0])
    return np.polyfit(table.x[known] @ SLOPES, table.y[known, 0], 1)[0]


def test_bounds_give_back_the_true_slopes_and_scatter():
    whole, mean = plant(0, heats=1500)
    table = bounded(whole, 1010)
    restored, high = expected_results(table), table.bounded[:, 0]
    assert slope_share(table) < 0.8
    assert slope_share(restored) == pytest.approx(slope_share(whole), abs=0.04)
    assert (restored.y[high] > 1010).all()
    assert (restored.y[~high] == whole.y[~high]).all()
    drawn = likely_results(table, mean[:, None]).y[:, 0]
    assert (drawn - mean).std() == pytest.approx((whole.y[:, 0] - mean).std(), abs=0.3)


def test_an_export_of_passes_is_noticed_where_each_band_has_its_own_limit():
    whole = plant(0, 1200, grades=1)[0]
    thickness = np.where(whole.heats % 2, 10.0, 30.0)
    thin, limit = Band((Span("t", high=16),)), float(np.quantile(whole.y, 0.35).round())
    banded = {thin: Limit(limit), Band(): Limit(limit - 200)}
    limits = Specs({"0": GradeSpec({}, {"Rm": banded})})
    for kept, found in (
        ((whole.y[:, 0] >= limit) | (thickness > 16), [("0", "t < 16", limit, False)]),
        (thickness > 0, []),
    ):
        table = subset(whole, kept)
        steels = Steels(table.grades.tolist(), "none", None, {"t": thickness[kept]})
        edges = find_edges(table, limits, steels)
        assert [(e.grade, e.band, e.last_pass, e.corrected) for e in edges] == found


def test_a_handful_of_heats_learn_from_their_bounds():
    table = bounded(plant(0, heats=8)[0], 1000)
    restored = expected_results(table).y[table.bounded]
    assert len(restored) > 1
    assert ((restored > 1000) & (restored < 1060)).all()


def test_a_bound_from_below_is_the_mirror_image():
    table = bounded(plant(1)[0], 1010)
    mirrored = replace(table, y=-table.y, above=table.below, below=-table.above)
    gaps = expected_results(table).y + expected_results(mirrored).y
    assert abs(gaps.mean()) < 0.1
    assert (expected_results(mirrored).y[table.bounded] < -1010).all()


def test_a_drawn_result_keeps_its_tie_to_the_samples_other_results():
    whole, mean = plant(2)
    other = whole.y - 300 + np.random.default_rng(9).normal(0, 4, whole.y.shape)
    both = replace(whole, properties=whole.properties * 2, y=np.hstack([whole.y, other]))
    table, means = bounded(both, np.array([1010, np.inf])), mean[:, None] - [0, 300]
    errors = (likely_results(table, means).y - means)[table.bounded[:, 0]]
    assert np.corrcoef(errors.T)[0, 1] > 0.8


def test_a_table_that_hides_nothing_is_left_as_it_is():
    table, mean = plant(0)
    assert expected_results(table) is likely_results(table, mean[:, None]) is table


@pytest.mark.parametrize(("grades", "specified"), [(1, False), (4, False), (1, True), (8, True)])
def test_missing_failures_are_noticed_and_restored(grades, specified):
    whole, mean = plant(3, heats=900, grades=grades)
    table = passes(whole)
    edges = find_edges(table, specs(table) if specified else Specs())
    assert [(e.side, e.specified, e.corrected) for e in edges] == [
        ("minimum", specified, True)
    ] * grades
    assert sorted(e.last_pass for e in edges) == pytest.approx(minimum(range(grades)), abs=3)
    table, mean = replace(table, edges=edges), mean[table.rows]
    assert (expected_results(table).y[:, 0] - mean).mean() == pytest.approx(0, abs=1)
    assert (table.y[:, 0] - mean).mean() > 1.5
    failed = likely_results(table, mean[:, None]).y[:, 0] < minimum(table.grades) - 0.5
    due = ndtr((minimum(table.grades) - 0.5 - mean) / 10)
    assert failed.mean() == pytest.approx(due.mean(), abs=0.02)


def test_one_mistyped_result_hides_no_edge():
    table = passes(plant(4)[0])
    table.y[7] = 910
    (edge,) = find_edges(table, Specs())
    assert (edge.last_pass, edge.beyond, edge.corrected) == (985, 1, True)


def test_a_few_missing_failures_give_a_warning_and_no_correction():
    table = passes(plant(0, heats=250)[0])
    edges = find_edges(table, Specs())
    assert [edge.corrected for edge in edges] == [False]
    assert not replace(table, edges=edges).hides_results


def test_an_edge_is_dropped_for_later_heats_that_hold_their_failures():
    edges, later = find_edges(passes(plant(0)[0]), Specs()), plant(1, heats=100)[0]
    assert replace(passes(later), edges=edges).hides_results
    assert not replace(later, edges=edges).hides_results


@pytest.mark.parametrize("scatter", SCATTERS)
def test_whole_exports_have_no_edge(scatter):
    for seed, step in enumerate((0.01, 1, 5, 10, 20)):
        for grades in (1, 6):
            table, _ = plant(seed, 600, grades, scatter, step, even_inputs=bool(seed % 2))
            assert find_edges(table, Specs()) == find_edges(table, specs(table, 940)) == ()


def test_neither_a_physical_limit_nor_a_floor_nor_bounds_are_an_edge():
    whole = plant(0)[0]
    table = passes(whole)
    for results in (table.y - 984, 1084 - table.y):
        assert find_edges(replace(table, y=results), Specs()) == ()
    assert find_edges(replace(whole, y=whole.y.clip(985)), Specs()) == ()
    assert find_edges(bounded(whole, 1015), Specs()) == ()


def bounded_matrix(table, bounds):
    results = table.y[:, 0].copy()
    results[list(bounds)] = np.nan
    matrix = matrix_of({f"x{at}": x for at, x in enumerate(table.x.T)}, {"Rm": results})
    rows = [(row, "Rm", ">", value) for row, value in bounds.items()]
    return replace(matrix, bounds=pl.DataFrame(rows, BOUNDS, orient="row"))


def test_a_sample_with_only_a_bound_is_kept_unless_that_is_corrupt():
    matrix = bounded_matrix(plant(0, heats=100)[0], {3: 1010.0, 4: 5000.0})
    assert blanked(prepared(matrix)) == {(4, "Rm", "stray_bound")}
    training = tables(dataset_of(matrix)).training
    assert set(range(100)) - set(training.rows) == {4}
    assert (training.above[3, 0], training.bounded.sum()) == (1010, 1)
    assert np.isnan(training.y[3, 0])


def test_a_round_restores_its_bounds_from_its_own_heats():
    table = plant(0, heats=100)[0]
    bounds = dict.fromkeys(np.flatnonzero(table.y > 1010).tolist(), 1010.0)

    def first_round(table):
        dataset = dataset_of(bounded_matrix(table, bounds))
        return folds(dataset, tables(dataset).training)[0]

    before = first_round(table)
    changed = subset(table, np.arange(100))
    changed.y[before.test.rows] -= 25
    after = first_round(changed)
    assert before.learn.bounded.any()
    assert (expected_results(before.learn).y == expected_results(after.learn).y).all()
