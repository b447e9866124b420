import logging
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psycopg
import pytest

from fixtures.flat_plant import flat_plant, load_flat
from platctl.api.models import list_models
from platctl.api.tuning import tune
from platctl.store.models.search_scratch import claim

SEARCH = {"recipe": "paper", "trials": 4, "settings": {"epochs": 6}}

# A stand-in for the recipe spares this process the import of torch, and kills it within a trial.
DIES_IN_A_TRIAL = f"""
import os, signal, sys, types
from platctl.api.stores import open_store
from platctl.api.tuning import tune

def fit(*arguments, settings, **options):
    print(repr(settings.alpha), flush=True)
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

sys.modules["platctl.training.paper.recipe"] = types.SimpleNamespace(fit=fit)
tune(open_store(), jobs=1, **{SEARCH})
"""


def column(store, query):
    with store.reading() as connection:
        return connection.exec_driver_sql(query).scalars().all()


def until_another_finishes(store, monkeypatch, caplog, on_start=lambda: None):
    """Holds this process in its first trial until another has finished all the others."""
    from platctl.training.paper import recipe

    fit = recipe.fit
    caplog.set_level(logging.INFO, "platctl.training.worker_processes")

    def slow_fit(*arguments, **options):
        monkeypatch.setattr(recipe, "fit", fit)
        on_start()
        deadline = time.monotonic() + 180
        while len(column(store, "SELECT id FROM trial")) < 3:
            assert time.monotonic() < deadline
            assert "A worker process stopped" not in caplog.text
            time.sleep(0.3)
        return fit(*arguments, **options)

    monkeypatch.setattr(recipe, "fit", slow_fit)


def test_a_killed_search_resumes_with_the_trial_that_died():
    store = load_flat(flat_plant(60))
    tune(store, jobs=1, **SEARCH | {"trials": 2})
    died = subprocess.run([sys.executable, "-c", DIES_IN_A_TRIAL], capture_output=True)
    assert (bool(died.returncode), died.stderr) == (True, b"")
    before = column(store, "SELECT created_at FROM trial")
    assert len(before) == 2
    resumed = tune(store, jobs=1, **SEARCH)
    assert [trial.number for trial in resumed.trials] == [1, 2, 3, 4]
    assert resumed.trials[2].settings["alpha"] == float(died.stdout)
    assert column(store, "SELECT created_at FROM trial ORDER BY id")[:2] == before
    with closing(sqlite3.connect("plant.db.optuna")) as scratch:
        assert scratch.execute("SELECT state FROM trials").fetchall() == [("COMPLETE",)] * 4


def test_a_worker_process_runs_trials_as_its_parent_would(monkeypatch, capfd, caplog):
    store = load_flat(flat_plant(60))
    capfd.readouterr()
    until_another_finishes(store, monkeypatch, caplog)
    shared = tune(store, jobs=2, **SEARCH)
    assert len(set(column(store, "SELECT worker FROM tuning_trials"))) == 2
    assert capfd.readouterr() == ("", "")
    alone = tune(load_flat(flat_plant(60), "alone.db"), jobs=1, **SEARCH | {"trials": 3})
    assert [t.score for t in shared.trials[:3]] == [t.score for t in alone.trials]


def test_two_processes_share_one_search(postgres_url, platctl_process, monkeypatch, caplog):
    url = postgres_url.replace("postgres@", "postgres:pass%25word@")
    store, others = load_flat(flat_plant(60), url), []
    command = ("tune", "--recipe", "paper", "--trials", 4, "--epochs", 6, "--jobs", 1)
    until_another_finishes(
        store,
        monkeypatch,
        caplog,
        lambda: others.append(platctl_process("--db", url, *command, "--name", "b")),
    )
    try:
        mine = tune(store, jobs=1, name="b", **SEARCH)
        printed, noise = others[0].communicate(timeout=180)
    finally:
        others[0].kill()
    assert (others[0].returncode, noise) == (0, "")
    assert "word" not in printed
    workers = column(store, "SELECT worker FROM tuning_trials ORDER BY trial")
    assert workers[0].endswith(f":{os.getpid()}")
    assert (len(workers), workers.count(workers[0])) == (4, 1)
    assert [record.name for record in list_models(store)] == ["b"]
    assert (mine.trained is None) == ("Stored model" in printed)
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT count(*) FROM platctl_optuna.trials").fetchone() == (4,)
        assert connection.execute("SELECT to_regclass('public.studies')").fetchone() == (None,)


def test_a_claim_ends_with_its_process(store, location):
    code = (
        "import sys; from platctl.store.schema.revisions import open_store;"
        " from platctl.store.models.search_scratch import claim\n"
        "with claim(open_store(sys.argv[1]), 'task') as mine: print(mine, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code, location], **pipes) as holder:
        assert holder.stdout.readline() == "True\n"
        with claim(store, "task") as same, claim(store, "other task") as other:
            assert (same, other) == (False, True)
        holder.kill()
    for _ in range(100):
        with claim(store, "task") as mine:
            if mine:
                return
        time.sleep(0.1)
    pytest.fail("the claim outlived its process")
