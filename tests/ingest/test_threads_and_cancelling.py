"""Loads side by side in one program, and loads that their caller stops."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

import platctl
from fixtures.ingest.loading import Plant

MAPPING = """
[[source]]
name = "{0}"
path = "{0}.csv"
heat = "heat"
sample = "sample"
properties.Rm = "Rm"
"""


def test_eight_threads_load_their_files_into_one_new_store():
    for n in range(8):
        rows = (f"H{n}-{i},s{i},{n + i / 100},{1500 + n},{130 + i + n / 8}" for i in range(20))
        Path(f"{n}.csv").write_text(
            "\n".join([f"heat,sample,own{n},tap [°F],Rm [ksi]", *rows]), "utf-8"
        )
    together = Barrier(8)

    def load(n):
        together.wait()
        return platctl.ingest_file("plant.db", f"{n}.csv", steps={"tap*": "casting"})

    with ThreadPoolExecutor(8) as threads:
        reports = list(threads.map(load, range(8)))
    assert sorted(report.id for report in reports) == [*range(1, 9)]
    plant = Plant("plant.db")
    assert (plant.count("sample"), plant.count("plant_values")) == (160, 480)
    assert plant.rows("SELECT step FROM parameter WHERE name LIKE 'tap%'") == [("casting",)]


@pytest.mark.parametrize("task", ["Reading", "Checking", "Storing"])
@pytest.mark.parametrize("stop", [platctl.Cancelled(), BrokenPipeError()], ids=repr)
def test_what_progress_raises_ends_a_mapping_and_stores_nothing(plant, task, stop):
    def progress(doing, done, total):
        if doing.startswith(task):
            raise stop

    files = {f"{name}.csv": f"heat,sample,Rm\nH1,{name},900\n" for name in "ab"}
    with pytest.raises(type(stop)) as caught:
        plant.mapping(MAPPING.format("a") + MAPPING.format("b"), files, progress=progress)
    assert (caught.value, plant.count("load"), plant.count("heat")) == (stop, 0, 0)


def test_a_cancelled_undo_changes_nothing(plant):
    plant.file("heat,C,Rm\nH1,0.5,900\n")
    before = plant.state()

    def progress(doing, done, total):
        if done > 3:
            raise platctl.Cancelled

    with pytest.raises(platctl.Cancelled):
        platctl.undo_load(plant.store, 1, progress=progress)
    assert (plant.state(), plant.count("load")) == (before, 1)
