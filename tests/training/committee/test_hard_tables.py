"""Tables that tempt a model into a wrong number."""

import logging
import os
import signal

import numpy as np
import pytest
import torch

from fixtures.known_answers.made_up_tables import fitted, swings, table_of
from platctl.errors import UsageError
from platctl.registry.predictor import Predictor
from platctl.training.settings import Settings


def small_table(seed=0, heats=30):
    random = np.random.default_rng(seed)
    a, b = random.uniform(size=(2, heats))
    return table_of({"a": a, "b": b}, {"Rm": 900 + 50 * a + random.normal(size=heats)})


def test_exact_linear_truths_come_out_whatever_their_units():
    a, b, boron = np.random.default_rng(0).uniform(size=(3, 150))
    boron = np.append([0.0002, 0.0008], 0.0002 + 0.0006 * boron[2:])
    table = table_of({"a": a, "b": b, "B": boron}, {"y": 1000 + 3 * a + b, "z": 1e4 * boron})
    found = swings(Predictor(fitted(table, steps=200).model))
    exact = [[3 * np.ptp(a), 0], [np.ptp(b), 0], [0, 6]]
    np.testing.assert_allclose(found, exact, atol=0.04)


def test_noise_by_heat_is_not_predicted():
    random = np.random.default_rng(0)
    heats = np.repeat(np.arange(40), 5)
    inputs = {f"x{n}": random.normal(size=40)[heats] for n in range(20)}
    table = table_of(inputs, {"y": random.normal(size=40)[heats]}, heats)
    assert np.mean((fitted(table).held_out.value - table.y) ** 2) > 0.95 * table.y.var()


def test_six_heats_and_one_input_give_no_finite_interval():
    carbon = np.linspace(0.4, 0.6, 6)
    lone = np.array([300.0, *[np.nan] * 5])
    result = fitted(table_of({"C": carbon}, {"Rm": 2000 * carbon, "HB": lone}))
    predicted = Predictor(result.model).predict(np.array([[0.5]]))
    assert predicted.value[0] == pytest.approx([1000, 300], rel=0.03)
    assert predicted.low.tolist() == [[-np.inf] * 2]
    assert predicted.high.tolist() == [[np.inf] * 2]
    assert np.isinf(result.held_out.low[:, 0]).all()
    assert np.isnan(result.held_out.value[0, 1]), "its round had no hardness to learn from"


def test_the_seed_alone_decides_the_model(monkeypatch):
    first = fitted(small_table(), steps=24)
    monkeypatch.setattr(os, "cpu_count", lambda: 7)
    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        again = fitted(small_table(), steps=24, verification=small_table(seed=5))
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(threads)
    assert again.model.graph == first.model.graph
    assert again.model.description() == first.model.description()
    assert fitted(small_table(), steps=24, seed=1).model.graph != first.model.graph


def test_training_speaks_through_progress_alone(capfd, caplog, recwarn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calls = []
    with caplog.at_level(logging.INFO):
        fitted(small_table(), steps=12, progress=lambda *call: calls.append(call))
    assert ("Training the networks", 12, 12) in calls
    assert capfd.readouterr() == ("", "")
    assert not caplog.records
    assert not recwarn.list
    assert not list(tmp_path.iterdir())


def test_an_interruption_stays_an_interruption():
    def interrupt(task, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(small_table(), steps=12, progress=interrupt)
    assert signal.getsignal(signal.SIGINT) != signal.SIG_IGN


@pytest.mark.parametrize("setting", [{"steps": 0}, {"dense_dropout": 1}, {"learning_rate": np.nan}])
def test_impossible_settings_are_refused(setting):
    with pytest.raises(UsageError, match=next(iter(setting))):
        Settings(**setting)
