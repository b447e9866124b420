"""Stores with a trained model, each made once for all test processes."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from offline import run_offline
from platctl.api.loading import ingest_mapping
from platctl.api.stores import open_store
from platctl.api.training import Request, train
from platctl.simulation.plant import simulate
from platctl.simulation.systems import write_systems

QUICK = {"steps": 60}
SMALL_PLANT = {"seed": 1, "heats": 160}


def made_once(tmp_path_factory, name, make):
    """A folder that `make` fills. Tests copy from it, and never write to it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(f"{folder}.lock"):
        if not (folder / "made").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / "made").touch()
    return folder


def load_small_plant(location, folder):
    ingest_mapping(location, write_systems(simulate(**SMALL_PLANT), folder))
    return open_store(location)


@pytest.fixture(scope="session")
def small_plant_folder(tmp_path_factory):
    def make(folder):
        train(load_small_plant(folder / "plant.db", folder), Request(dimension=140), settings=QUICK)

    return made_once(tmp_path_factory, "small_plant", make)


@pytest.fixture
def small_plant(small_plant_folder, tmp_path):
    """./plant.db: `simulate(**SMALL_PLANT)` with a rough model for 140 mm, and its sources."""
    shutil.copytree(small_plant_folder, tmp_path, dirs_exist_ok=True)
    return open_store(tmp_path / "plant.db")


@dataclass
class Demo:
    folder: Path
    printed: str


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """One real `platctl demo`, in a process of its own, with no network and an empty home."""

    def make(folder):
        command = [sys.executable, "-m", "platctl_cli", "demo"]
        done = run_offline(command, folder, PLATCTL_DB=str(folder / "elsewhere.db"))
        assert done.returncode == 0, done.stdout
        (folder / "printed.txt").write_text(done.stdout, "utf-8")

    folder = made_once(tmp_path_factory, "demo_run", make)
    return Demo(folder, (folder / "printed.txt").read_text("utf-8"))


@pytest.fixture
def demo(demo_run, tmp_path):
    """./plant.db: the demo's store with its fully trained model, and its sources."""
    shutil.copytree(demo_run.folder / "demo", tmp_path, dirs_exist_ok=True)
    return open_store(tmp_path / "plant.db")
