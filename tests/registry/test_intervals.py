from dataclasses import replace

import numpy as np
import pytest

from fixtures.known_answers.made_up_tables import folds_of, table_of
from platctl.errors import UsageError
from platctl.registry.model import Model
from platctl.registry.uncertainty.intervals import Calibration, heats_needed
from platctl.training.committee.blend import blend_weights
from platctl.training.committee.calibration import Round, calibrate
from platctl.training.committee.encoded_table import EncodedTable


@pytest.mark.parametrize(("level", "heats"), [(0.5, 1), (0.8, 4), (0.9, 9), (0.95, 19), (0.99, 99)])
def test_an_interval_is_finite_from_the_heats_needed(level, heats):
    def half_width(count):
        errors = np.arange(1.0, count + 1).repeat(3)[:, None]
        return Calibration(-errors, np.arange(count).repeat(3)).half_widths(level)[0]

    assert heats_needed(level) == heats
    assert half_width(heats) == heats
    assert half_width(heats - 1) == np.inf


@pytest.mark.parametrize("level", [0, 1, 90, np.nan])
def test_a_level_is_a_share(level):
    with pytest.raises(UsageError, match="between 0 and 1"):
        heats_needed(level)


PARTS = "sparse", "dense", "process", "curves", "median"


def test_a_much_tested_heat_has_one_vote():
    errors = np.append(np.zeros(1000), np.arange(1.0, 19))[:, None]
    heats = np.append(np.zeros(1000, dtype=int), np.arange(1, 19))
    assert Calibration(errors, heats).half_widths(0.9) == [17]


def test_the_members_spread_gives_the_standard_error_of_a_mean():
    random = np.random.default_rng(0)
    results = random.normal(size=100)
    bags = [random.permutation(100)[:80] for _ in range(2000)]
    model = Model((), (), b"", None, None, tuple(map(tuple, bags)))
    error = model.standard_error(np.array([[results[bag].mean()] for bag in bags]))
    assert error == pytest.approx(results.std(ddof=1) / 10, rel=0.05)
    single = Model((), (), b"", None, None, ((1, 2, 3),))
    assert np.isnan(single.standard_error(np.ones((1, 2)))).all()


def errors_of_parts(heats):
    """Of two properties: one has a perfect part, and the other two equally good ones."""
    random, sizes = np.random.default_rng(0), np.array([[0, 1], [5, 1], [5, 9], [9, 9], [9, 9]])
    return sizes[:, None] * random.normal(size=(5, heats, 2)) + random.normal(size=(heats, 2))


def test_the_blend_takes_the_best_part_and_shares_between_equals():
    alone = [blend_weights(e, PARTS, np.arange(900)) for e in np.dsplit(errors_of_parts(900), 2)]
    np.testing.assert_allclose(
        np.hstack(alone).T, [[1, 0, 0, 0, 0], [0.5, 0.5, 0, 0, 0]], atol=0.06
    )


def test_properties_whose_parts_are_equally_good_borrow_a_blend_from_each_other():
    random, heats = np.random.default_rng(0), np.arange(100)
    errors = np.array([1, 1, 1, 9, 9])[:, None, None] * random.normal(size=(5, 100, 8))
    errors += 2 * random.normal(size=(100, 8))
    alone = np.hstack([blend_weights(each, PARTS, heats) for each in np.dsplit(errors, 8)])
    together = blend_weights(errors, PARTS, heats)
    assert together[:3].std() < 0.6 * alone[:3].std()


def test_a_property_that_needs_another_part_keeps_it_among_few_heats():
    random, sizes = np.random.default_rng(0), np.full((5, 1, 3), 2.0)
    sizes[0, :, :2] = sizes[1, :, 2] = 0.2
    errors = sizes * random.normal(size=(5, 40, 3)) + random.normal(0, 0.5, (40, 3))
    weights = blend_weights(errors, PARTS, np.arange(40))
    assert weights.argmax(axis=0).tolist() == [0, 0, 1] and weights[1, 2] > 0.9


def test_a_property_with_nothing_to_learn_keeps_its_median_beside_one_that_is_learned():
    errors = errors_of_parts(40)
    errors[:, :, 1] = errors[0, :, 1] + np.array([[1], [1], [1], [1], [0]]) * errors[1, :, 0]
    assert blend_weights(errors, PARTS, np.arange(40))[-1].tolist() == [0, 1]


def test_a_rounds_own_results_do_not_choose_its_blend():
    random = np.random.default_rng(0)
    results = random.normal(size=100)
    parts = results[:, None] + random.normal(size=(4, 100, 1))
    signs, table = random.uniform(size=(3, 100, 1)), table_of({"x": np.arange(100)}, {"y": results})
    rounds = []
    for fold in folds_of(table):
        learned, rows = EncodedTable.of(fold.learn, np.ones((1, 80), bool)), fold.test.rows
        said = {"parts": learned.units.standardised(parts[:, rows]), "signs": signs[:, rows]}
        rounds.append(Round(learned, fold.test, said | {"beyond_range": np.ones((len(rows), 1))}))
    first = np.isin(table.rows, rounds[0].test.rows)

    def held_out(results):
        encoded = EncodedTable.of(replace(table, y=results[:, None]), np.ones((1, 100), bool))
        return calibrate(encoded, PARTS, rounds).held_out.value

    before, after = held_out(results), held_out(np.where(first, parts[1, :, 0], results))
    np.testing.assert_array_equal(after[first], before[first])
    assert (after != before)[~first].all()
