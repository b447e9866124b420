"""Simulated heats that land around known aims with a known scatter."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from fixtures.known_answers.matrices import table_of
from platctl.analysis.forecast.comparable_heats import Past
from platctl.analysis.optimization.levers import Evidence, is_residual
from platctl.analysis.optimization.practice import practice_of
from platctl.datasets.table import Variable

HEATS, SCATTER = 600, 0.012
ORDER = np.arange(HEATS)


def practice(aims, *, grades="G", start=(np.nan,) * 3, dated=False, decimals=4):
    """Three elements, of which the first is varied."""
    x = np.zeros((HEATS, 3)) + np.reshape(aims, (HEATS, -1))
    x = (x + np.random.default_rng(0).normal(0, SCATTER, x.shape)).round(decimals)
    table = table_of(x, x[:, 0])
    elements = tuple(replace(variable, step="composition") for variable in table.inputs)
    table = replace(table, inputs=elements, times=ORDER * (1.0 if dated else np.nan))
    grades = pl.Series(np.resize(np.array(grades, object), HEATS).tolist(), dtype=pl.String)
    past = Past(
        table, x == x, pl.DataFrame({"grade": grades}).with_columns(split=pl.lit("training"))
    )
    return practice_of(past, grades[0], np.array(start), np.array([0]), np.ones(3, bool))


@pytest.mark.parametrize("decimals", [4, 2])
@pytest.mark.parametrize("dated", [False, True])
def test_scatter_is_measured_within_the_grade(decimals, dated):
    found = practice(0.1 + 0.03 * (ORDER % 3), grades=list("ABC"), decimals=decimals, dated=dated)
    assert found.scatter[0] == pytest.approx(SCATTER, rel=0.12)
    assert len(found.x) == found.among == 200


def test_a_grade_of_two_recipes_is_taken_one_at_a_time():
    aims = np.where(ORDER % 5, 0.5, 0.8)
    commonest, other = practice(aims), practice(aims, start=(0.79, 0.8, 0.8))
    assert (len(commonest.x), len(other.x)) == (480, 120)
    assert [*commonest.scatter, *other.scatter] == pytest.approx([SCATTER] * 2, rel=0.12)


def test_set_points_that_change_between_campaigns_are_no_scatter():
    found = practice(np.random.default_rng(1).normal(0.5, 0.06, 20).repeat(30), dated=True)
    assert found.scatter[0] == pytest.approx(SCATTER, rel=0.12)
    assert len(found.x) == HEATS


def test_an_aim_that_was_changed_for_good_is_todays():
    found = practice(np.where(ORDER < 480, 0.15, 0.12), dated=True)
    assert np.median(found.x[:, 0]) == pytest.approx(0.12, abs=0.004)
    assert found.scatter[0] == pytest.approx(SCATTER, rel=0.12)


@pytest.mark.parametrize("steels", [1, 4, 15])
def test_without_grades_scatter_is_that_of_like_heats(steels):
    aims = np.random.default_rng(2).uniform(0.1, 1, (steels, 3))
    found = practice(aims[ORDER % steels], grades=None, start=aims[0])
    assert found.scatter[0] == pytest.approx(SCATTER, rel=0.25)
    assert not found.unknown[0]


def test_values_that_were_chosen_all_over_the_range_show_no_scatter():
    found = practice(np.random.default_rng(3).uniform(0.1, 0.6, (HEATS, 3)))
    assert (found.unknown[0], found.scatter[0]) == (True, 0)
    stated = found.with_scatter({0: 0.005})
    assert (stated.unknown[0], stated.scatter[0]) == (False, pytest.approx(0.005))


@pytest.mark.parametrize(
    ("name", "unit", "level", "scatter", "residual"),
    [
        ("Nb", "%", 0.001, 0.0008, True),
        ("Nb", "%", 0.012, 0.002, False),
        ("Ni", "%", 0.18, 0.06, True),
        ("Ni", "%", 0.18, 0.01, False),
        ("C", "%", 0.002, 0.001, False),
        ("Nb", "ppm", 10, 8, True),
        ("rare earths", None, 0.03, 0.003, False),
    ],
)
def test_a_residual_is_known_by_its_level_and_scatter(name, unit, level, scatter, residual):
    variable = Variable(name, "composition", unit, 0, 1, 0)
    assert is_residual(variable, level, scatter) == residual
    assert not is_residual(replace(variable, step="casting"), level, scatter)


def test_an_inseparable_effect_counts_only_with_its_partners():
    partners = [[frozenset(names)] for names in ([], ["Cr"], ["grade"], ["Ceq"])]
    evidence = Evidence(np.ones((4, 1), bool), partners)
    assert [evidence.established(at, ["Mn"])[0] for at in range(4)] == [True, False, False, True]
    assert evidence.established(1, ["Mn", "Cr"])[0]
