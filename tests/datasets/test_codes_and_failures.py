import numpy as np
import polars as pl
import pytest

from fixtures.known_answers.matrices import blanked, dataset_of, matrix_of, prepared
from platctl.analysis.forecast.predictions import model_inputs
from platctl.datasets.dataset import tables
from platctl.datasets.table import Variable

HEATS = 300
FOUR = [3, 50, 51, 200]


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def planted(values, at, value):
    values = np.array(values, dtype=float)
    values[at] = value
    return values


def screened(rng, readings):
    return prepared(
        matrix_of({"x": readings}, {"Rm": rng.normal(600, 30, HEATS)}, heats=range(HEATS))
    )


@pytest.mark.parametrize("at", [[7], FOUR, list(range(60))])
@pytest.mark.parametrize(
    ("low", "high", "code"),
    [
        (480, 690, 999),
        (20, 690, 999),
        (1100, 1250, 999),
        (820, 900, 999.9),
        (2000, 7000, 9999),
        (100, 600, -999.25),
        (500, 900, -99),
        (500, 900, -1),
        (10, 40, 99.9),
        (9000, 21000, 32767),
    ],
)
def test_a_code_is_screened_however_many_heats_have_it(rng, low, high, code, at):
    found = screened(rng, planted(rng.uniform(low, high, HEATS).round(1), at, code))
    assert blanked(found) == {(row, "x", "sensor_code") for row in at}
    assert low <= found.inputs[0].low < found.inputs[0].high <= high


def test_a_repeated_code_needs_only_a_small_gap(rng):
    found = screened(rng, planted(rng.integers(100, 940, HEATS), FOUR, 999))
    assert blanked(found) == {(row, "x", "sensor_code") for row in FOUR}


def test_a_code_stands_out_from_set_points(rng):
    found = screened(rng, planted(rng.choice([560, 620, 680], HEATS), FOUR, 999))
    assert blanked(found) == {(row, "x", "sensor_code") for row in FOUR}


@pytest.mark.parametrize(
    ("others", "value"),
    [
        (range(950, 1050), 999),
        (range(900, 995), 999),
        ([850, 900, 950], 999),
        (range(100, 951, 50), 999),
        (range(40, 90), 99),
        ([0, 25, 50], 99),
        ([0, 1], -1),
        (range(3, 30), -1),
    ],
)
def test_a_true_reading_that_looks_like_a_code_stays(rng, others, value):
    assert blanked(screened(rng, planted(rng.choice(others, HEATS), FOUR, value))) == set()


def test_a_code_is_a_blank_in_a_prediction_too():
    oven = (Variable("oven", "other", "°C", 480, 690, 600),)
    x = model_inputs(oven, pl.DataFrame({"oven": [999.0, 998.0, 600.0]}), 3)
    assert np.array_equal(x[:, 0], [np.nan, 998, 600], equal_nan=True)


@pytest.mark.parametrize(
    ("name", "usual", "failed"),
    [("Z", 55, 0), ("Z", 55, 5.5), ("A", 22, 0), ("KV", 160, 0), ("KV", 160, 7), ("Rm", 1200, 640)],
)
@pytest.mark.parametrize("at", [[7], FOUR])
def test_a_brittle_or_weak_specimen_is_learned_from(rng, name, usual, failed, at):
    results = {name: planted(rng.normal(usual, usual / 50, HEATS), at, failed)}
    found = tables(dataset_of(matrix_of({"a": rng.random(HEATS)}, results, heats=range(HEATS))))
    assert blanked(found.preparation) == set()
    assert (found.training.y == failed).sum() == len(at)


def test_zeros_that_cannot_be_true_are_no_results(rng):
    results = {
        "Rm": planted(rng.normal(900, 20, HEATS), 1, 0),
        "Z": planted(rng.normal(55, 2, HEATS), [1, 2], 0),
        "HV10": planted(rng.normal(280, 6, HEATS), 3, 0),
        "tap temperature": planted(rng.normal(1590, 9, HEATS), 4, 0),
    }
    assert blanked(prepared(matrix_of({"a": rng.random(HEATS)}, results))) == {
        (1, "Rm", "outside_limits"),
        (1, "Z", "zero_reading"),
        (3, "HV10", "zero_reading"),
        (4, "tap temperature", "zero_reading"),
    }
