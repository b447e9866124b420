"""The rounds are the same whichever process makes them."""

from concurrent.futures import Future
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from fixtures.known_answers.matrices import dataset_of, matrix_of
from platctl.datasets.dataset import tables
from platctl.datasets.draft import Draft
from platctl.numerics.threads import one_blas_thread
from platctl.progress import silent
from platctl.training import rounds, worker_processes
from platctl.training.committee import groundwork
from platctl.training.recipes import RECIPES, Recipe

RECIPE = RECIPES["committee"]


@pytest.fixture
def draft(monkeypatch):
    monkeypatch.setattr(rounds, "_is_worth_a_process", lambda *_: True)
    monkeypatch.setattr(Recipe, "load", lambda *_: None)
    a, b, noise = np.random.default_rng(0).normal(size=(3, 90))
    results, grades = {"Rm": 900 + 20 * a + noise}, ["A", "B", "C"] * 30
    dataset = dataset_of(matrix_of({"a": a, "b": b}, results, heats=range(90), grades=grades))
    return Draft(dataset, tables(dataset))


def made(draft):
    with rounds.round_maker(draft.dataset.matrix, RECIPE, silent) as rounds_of:
        return rounds_of(draft)[1]


def test_another_process_gives_the_same_rounds_with_their_groundwork(draft, monkeypatch):
    here = rounds.with_rounds(draft, RECIPE, silent)[1]
    with one_blas_thread():
        expected = [groundwork.groundwork_of(fold.learn).offsets for fold in here]
    monkeypatch.setattr(groundwork, "FirstOffsets", None)
    for ours, theirs, offsets in zip(here, made(draft), expected, strict=True):
        np.testing.assert_array_equal(theirs.test.x, ours.test.x)
        brought = groundwork.groundwork_of(theirs.learn).offsets
        np.testing.assert_array_equal(brought.freedom, offsets.freedom)


@pytest.mark.parametrize("fails", ["to start", "before the job", "in the job"])
def test_the_rounds_are_made_here_if_the_other_process_fails(draft, monkeypatch, fails):
    def submit(*_):
        if fails == "before the job":
            raise RuntimeError
        (job := Future()).set_exception(MemoryError())
        return job

    def worker(_):
        if fails == "to start":
            raise PermissionError
        return nullcontext(SimpleNamespace(submit=submit))

    monkeypatch.setattr(worker_processes, "worker", worker)
    assert sum(len(fold.test.rows) for fold in made(draft)) == 90
