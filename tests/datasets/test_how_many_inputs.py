"""The paper's 34 inputs, unless more pay."""

import numpy as np
import pytest

from fixtures.known_answers.matrices import dataset_of, matrix_of, prepared
from platctl.datasets.dataset import folds, tables
from platctl.datasets.request import Request
from platctl.training.recipes import RECIPES


def wide(rows, columns, truth, noise):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns))
    results = {"Rm": 900 + truth(x) + random.normal(0, noise, rows)}
    return matrix_of({f"p{at}": column for at, column in enumerate(x.T)}, results)


def many_effects(rows):
    return wide(rows, 50, lambda x: 3 * x[:, :44].sum(axis=1), 4)


def taken(preparation):
    return {int(variable.name[1:]) for variable in preparation.inputs}


@pytest.mark.parametrize("rows", [280, 500], ids=["by curves", "by likeness"])
def test_all_of_44_real_effects_are_taken_and_the_reason_is_given(rows):
    found = prepared(many_effects(rows))
    assert taken(found) >= set(range(44))
    assert sum("better than 34" in c.detail for c in found.choices) == len(found.inputs) - 34


def test_idle_parameters_do_not_raise_the_number():
    found = prepared(wide(500, 50, lambda x: 3 * x[:, :12].sum(axis=1), 4))
    assert len(found.inputs) == 34
    assert taken(found) >= set(range(12))


def test_a_number_is_a_hard_limit_and_the_papers_recipe_has_one():
    assert len(prepared(many_effects(280), parameters=34).inputs) == 34
    assert RECIPES["paper"].settled(Request()).parameters == 34
    assert RECIPES["paper"].settled(Request(parameters=40)).parameters == 40
    assert RECIPES["committee"].settled(Request()).parameters == "auto"


def test_each_round_is_as_wide_as_the_model():
    dataset = dataset_of(many_effects(280))
    training = tables(dataset).training
    assert {len(fold.learn.inputs) for fold in folds(dataset, training)} == {len(training.inputs)}


def test_echoes_of_kept_parameters_neither_raise_the_number_nor_displace_a_cause():
    random = np.random.default_rng(0)
    causes = random.normal(size=(280, 33))
    x = np.hstack([causes, causes[:, :30] + random.normal(0, 0.7, (280, 30))])
    rm = 900 + causes @ ([3] * 30 + [1] * 3) + random.normal(0, 2, 280)
    matrix = matrix_of({f"p{at}": column for at, column in enumerate(x.T)}, {"Rm": rm})
    found = prepared(matrix, keep=[f"p{at}" for at in range(30)])
    assert len(found.inputs) == 34
    assert taken(found) >= set(range(33))


@pytest.mark.parametrize("count", [3, 34])
def test_kept_parameters_count_toward_the_number_and_do_not_stop_it_growing(count):
    keep = [f"p{at}" for at in range(count)]
    found = prepared(many_effects(280), keep=keep)
    assert taken(found) >= set(range(44))
    reason = f"; {len(found.inputs)} predict held-out heats better than 34"
    assert any(choice.detail.endswith(reason) for choice in found.choices)
    assert len(prepared(many_effects(280), keep=keep, parameters=34).inputs) == 34
