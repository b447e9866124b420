import numpy as np
import polars as pl
import pytest

from fixtures.known_answers.matrices import blanked, dataset_of, matrix_of, prepared
from platctl.datasets.dataset import folds, tables

HEATS = 200


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def with_value(values, at, value):
    values = np.array(values, dtype=float)
    values[at] = value
    return values


@pytest.mark.parametrize(
    ("name", "centre", "value", "rule"),
    [
        ("furnace_temp", 1200, 0, "outside_limits"),
        ("出炉温度", 1200, 0, "zero_reading"),
        ("oven", 1200, 9999, "sensor_code"),
        ("oven", 1200, -999, "sensor_code"),
        ("oven", 1200, 120.3, "slipped_decimal"),
        ("oven", 1200, 3400, "overshoot"),
        ("C", 0.52, 5.2, "slipped_decimal"),
        ("C", 0.52, 0.052, "slipped_decimal"),
    ],
)
def test_a_corrupt_input_is_blanked_and_its_sample_stays(rng, name, centre, value, rule):
    readings = with_value(rng.normal(centre, centre / 40, HEATS), 7, value)
    matrix = matrix_of({name: readings}, {"Rm": rng.normal(900, 30, HEATS)}, heats=range(HEATS))
    found = tables(dataset_of(matrix))
    sound = np.delete(readings, 7)
    assert blanked(found.preparation) == {(7, name, rule)}
    assert len(found.training.x) == HEATS
    assert found.training.x[7, 0] == np.median(sound)
    assert (found.training.inputs[0].low, found.training.inputs[0].high) == (min(sound), max(sound))


def test_corrupt_results_go_and_a_sample_only_with_its_last_one(rng):
    rp, rm = rng.uniform(300, 400, HEATS), rng.uniform(450, 890, HEATS)
    hb = with_value(rng.uniform(150, 250, HEATS), 2, np.nan)
    rp[0], rm[1], rp[2], rm[2], rm[3] = 0, 6661, 470, 460, 4661
    results = {"Rp": rp, "Rm": rm, "HB": hb}
    found = tables(dataset_of(matrix_of({"a": rng.random(HEATS)}, results)))
    assert blanked(found.preparation) == {
        (0, "Rp", "outside_limits"),
        (1, "Rm", "outside_limits"),
        (2, "Rp", "yield_above_tensile"),
        (2, "Rm", "yield_above_tensile"),
        (3, "Rm", "slipped_decimal"),
    }
    assert set(range(HEATS)) - set(found.training.rows) == {2}


def test_rp_above_rm_is_screened_though_only_rm_is_learned(rng):
    results = {"Rp": with_value(np.full(HEATS, 300), 5, 520), "Rm": rng.uniform(450, 500, HEATS)}
    matrix = matrix_of({"a": rng.random(HEATS)}, results)
    assert 5 not in tables(dataset_of(matrix, properties=("Rm",))).training.rows


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("rare", [1, 3])
def test_rarity_alone_screens_nothing(rng, graded, rare):
    few = slice(rare)
    inputs = {
        "Si": with_value(rng.normal(0.25, 0.02, HEATS), few, 1.4),
        "Nb": with_value(rng.uniform(0.0001, 0.001, HEATS), few, 0.05),
        "addition": with_value(rng.gamma(2, 50, HEATS), slice(10), 0),
        "cover": with_value(np.ones(HEATS), few, 0),
        "tempering": with_value(rng.normal(600, 10, HEATS), slice(60), 0),
        "force": with_value(rng.normal(9500, 400, HEATS), few, 9999),
    }
    grades = ["54SiCr6"] * rare + ["55Cr3"] * (HEATS - rare) if graded else None
    matrix = matrix_of(inputs, {"Rm": rng.normal(900, 30, HEATS)}, grades=grades)
    assert blanked(prepared(matrix)) == set()


def test_what_a_whole_grade_has_is_no_slipped_decimal(rng):
    inputs = {"V": with_value(rng.uniform(0.012, 0.018, HEATS), slice(2), 0.15)}
    grades = ["51CrV4"] * 2 + ["55Cr3"] * (HEATS - 2)
    matrix = matrix_of(inputs, {"Rm": rng.normal(900, 30, HEATS)}, grades=grades)
    assert blanked(prepared(matrix)) == set()


def test_a_bound_far_above_the_measured_values_is_blanked(rng):
    vanadium = with_value(rng.uniform(0.01, 0.39, HEATS), [0, 1], [2.5, 0.005])
    marks = [(0, "V", True, 2.5, 2.5), (1, "V", True, 0.005, 0.005)]
    found = prepared(matrix_of({"V": vanadium}, {"Rm": rng.normal(900, 30, HEATS)}, marks=marks))
    assert blanked(found) == {(0, "V", "loose_bound")}
    assert found.inputs[0].low == 0.005


def test_a_mean_does_not_hide_a_corrupt_billet(rng):
    oven = with_value(rng.normal(1200, 30, HEATS), 0, 1146)
    marks = [(0, "oven", False, 120.0, 1210.0)]
    found = prepared(matrix_of({"oven": oven}, {"Rm": rng.normal(900, 30, HEATS)}, marks=marks))
    assert blanked(found) == {(0, "oven", "slipped_decimal")}


def test_nothing_learned_sees_its_own_test(rng):
    inputs = {f"p{number}": rng.normal(100, 5, HEATS) for number in range(8)}
    results = {"Rm": rng.normal(900, 30, HEATS)}

    def learned(held_out=()):
        def spoiled(columns):
            return {
                k: with_value(v, list(held_out), 5 * v[list(held_out)]) for k, v in columns.items()
            }

        matrix = matrix_of(spoiled(inputs), spoiled(results), heats=range(HEATS))
        dataset = dataset_of(matrix, verification=0.2, parameters=3)
        found = tables(dataset)
        return found, folds(dataset, found.training)

    first, rounds = learned()
    second, _ = learned(first.verification.rows)
    assert second.training.inputs == first.training.inputs
    assert second.preparation.screen == first.preparation.screen
    assert np.array_equal(second.training.x, first.training.x)
    _, again = learned(rounds[0].test.rows)
    assert again[0].learn.inputs == rounds[0].learn.inputs
    assert again[1].learn.inputs != rounds[1].learn.inputs


@pytest.mark.parametrize(
    ("name", "elements"), [("hot-strip", ["Cr", "Nb", "Ti"]), ("plate-mill", ["Mn"])]
)
def test_real_alloy_additions_are_kept(real_data, name, elements):
    table = pl.read_csv(real_data / "benchmarks" / f"{name}.csv", infer_schema_length=None)
    found = prepared(matrix_of(table[elements].to_dict(), table[["Rm"]].to_dict()))
    assert blanked(found) == set()
