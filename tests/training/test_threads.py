"""Training beside other work in the same program, and stopping it."""

import logging
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import optuna
import pytest
import torch

import platctl
from fixtures.flat_plant import flat_plant, load_flat
from fixtures.shared_state import no_setting_changes
from platctl.training.quiet import quiet

QUICK = {"committee": {"steps": 12, "fold_members": 2}, "paper": {"epochs": 5}}


def shared_state():
    with ThreadPoolExecutor(1) as new_thread:
        threads = new_thread.submit(torch.get_num_threads).result()
    return (
        threads,
        [logging.getLogger(name).level for name in ("", "pytorch_lightning", "lightning_fabric")],
        optuna.logging.get_verbosity(),
        [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
    )


@pytest.fixture
def plant():
    return load_flat(flat_plant(30))


@pytest.fixture
def three_torch_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize("recipe", QUICK)
def test_eight_at_once_give_the_model_of_one_alone(plant, recipe, three_torch_threads, capfd):
    def digest(_):
        return platctl.train(plant, recipe=recipe, settings=QUICK[recipe]).model.record.digest

    alone = digest(0)
    before, filters = shared_state(), list(warnings.filters)
    capfd.readouterr()
    with no_setting_changes(), ThreadPoolExecutor(8) as pool:
        assert set(pool.map(digest, range(8))) == {alone}
    assert (shared_state(), warnings.filters, torch.get_num_threads()) == (before, filters, 3)
    assert capfd.readouterr() == ("", "")


def test_eight_at_once_share_one_search(plant, capfd):
    def tuned(store):
        found = platctl.tune(store, recipe="paper", trials=3, settings=QUICK["paper"], jobs=1)
        return found.model.record.id, found.model.record.digest

    alone, before = tuned(load_flat(flat_plant(30), "alone.db")), shared_state()
    capfd.readouterr()
    with no_setting_changes(), ThreadPoolExecutor(8) as pool:
        assert set(pool.map(tuned, [plant] * 8)) == {alone}
    assert (shared_state(), capfd.readouterr()) == (before, ("", ""))


def test_nothing_shared_changes_while_the_networks_train(plant, three_torch_threads):
    import pytorch_lightning  # noqa: F401  (it sets its own loggers' levels)

    before = shared_state()

    def progress(task, done, total):
        if task == "Training the networks":
            # Without torch's count, which a starting Gaussian process holds for an instant.
            assert shared_state()[1:] == before[1:]
            raise platctl.Cancelled

    with pytest.raises(platctl.Cancelled):
        platctl.train(plant, settings=QUICK["committee"], progress=progress)


def test_only_the_quiet_thread_is_silenced(caplog):
    def speak(text):
        logging.getLogger("optuna.made_up").warning(text)
        warnings.warn_explicit(text, FutureWarning, "made_up.py", 1, "pytorch_lightning.made_up")

    logging.getLogger("optuna.made_up").addHandler(caplog.handler)
    with pytest.warns(FutureWarning) as caught, quiet(), ThreadPoolExecutor(1) as other:
        speak("own")
        other.submit(speak, "other").result()
    logging.getLogger("optuna.made_up").removeHandler(caplog.handler)
    assert [str(each.message) for each in caught] == ["other"]
    assert set(caplog.messages) == {"other"}


@pytest.mark.parametrize(
    ("last_task", "steps"),
    [("Training the networks", 1_000_000), ("Verifying", 12), ("Storing the model", 12)],
)
def test_a_cancelled_training_leaves_nothing(plant, last_task, steps):
    threads, stop = set(threading.enumerate()), platctl.Cancelled()

    def progress(task, done, total):
        if task == last_task:
            raise stop

    with pytest.raises(platctl.Cancelled) as raised:
        platctl.train(plant, settings={"steps": steps, "fold_members": 2}, progress=progress)
    assert raised.value is stop
    assert set(threading.enumerate()) <= threads
    with plant.reading() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM dataset").scalar() == 0
