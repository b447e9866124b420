"""The demo's simulated plant, whose truth is known."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from platctl.api.datasets import show_dataset
from platctl.api.influence import ranking
from platctl.api.models import model_accuracy, open_model
from platctl.simulation import truth
from platctl.simulation.plant import simulate


def test_the_demo_writes_only_its_folder_and_says_simulated(demo_run):
    names = {path.name for path in demo_run.folder.iterdir()}
    assert names == {"demo", "offline", "printed.txt", "made"}
    assert all((demo_run.folder / "demo" / f"{p}.html").is_file() for p in ("report", "review"))
    _, *commands = demo_run.printed.split("\n$ platctl")
    assert len(commands) >= 4
    assert demo_run.printed.rstrip().endswith(f"platctl --db {Path('demo/plant.db')} serve")
    assert all("simulated" in command for command in commands)
    assert all(text in demo_run.printed for text in ("Confirmed: V", "The plant followed it"))
    assert not any(noise in demo_run.printed for noise in ("GPU", "Lightning", "Warning"))


def test_the_dataset_has_the_papers_size(demo):
    dataset = show_dataset(demo)
    _, _, samples, heats = dataset.funnel.row(by_predicate=pl.col("stage") == "usable")
    assert (samples, heats) == (pytest.approx(1879, rel=0.02), pytest.approx(600, rel=0.05))
    assert (len(dataset.parameters), dataset.parameters["kept"].sum()) == (123, 34)
    assert dataset.funnel["samples"][:-3].sum() == samples


def test_no_planted_corrupt_value_reaches_the_model_and_no_sound_one_is_lost(demo):
    model, corrupt = open_model(demo), simulate().corrupt
    with demo.reading() as connection:
        data = model.training_data(connection)
    checked = 0
    for table in filter(None, (data.training, data.verification)):
        heats = data.samples["heat"].to_numpy()[table.rows]
        for variables, values in ((table.inputs, table.x), (table.properties, table.y)):
            for variable, column in zip(variables, values.T, strict=True):
                for heat, value in corrupt.filter(parameter=variable.name)["heat", "value"].rows():
                    assert not np.isclose(column[heats == heat], value, rtol=1e-6).any()
                    checked += (heats == heat).any()
    assert checked >= 21
    blanked = show_dataset(demo).blanked
    assert set(blanked["heat"]) == set(corrupt.filter("within_limits")["heat"])


def test_the_strongest_true_influences_rank_on_top(demo):
    model = open_model(demo)
    ranked = ranking(demo, model)
    with closing(sqlite3.connect("plant.db")) as plain:
        base = dict(
            plain.execute("SELECT parameter, value FROM base_point WHERE analysis_run_id = 1")
        )
    ranges = {v.name: (v.low, v.high) for v in model.predictor.model.inputs}
    for name, swings in truth.swings(ranges, base).items():
        true = sorted(swings, key=swings.get, reverse=True)
        found = ranked.filter(property=name)
        assert found["parameter"][0] in true[:2]
        assert set(true[:3]) <= set(found["parameter"][:5])
        assert found["value"][0] == pytest.approx(swings[found["parameter"][0]], rel=0.25)


def test_hardness_rises_with_carbon_around_five_points(demo, platctl):
    curves = pl.DataFrame(json.loads(platctl("sweep", "C", "HB", "--format", "json").out))
    assert curves["point"].value_counts()["count"].to_list() == [101] * 5
    for curve in curves.partition_by("point"):
        assert (np.diff(curve["predicted"][::10]) > 0).all()


def test_the_model_beats_both_baselines_on_held_out_heats(demo):
    held_out = model_accuracy(demo, open_model(demo)).filter(split="verification")
    assert len(held_out) == 5
    assert (held_out["mae"] < held_out["ridge_mae"]).all()
    assert (held_out["ridge_mae"] < held_out["grade_mean_mae"]).all()
    assert 0.85 < held_out["coverage"].mean() < 0.95


def test_simulated_data_never_joins_real_data(platctl):
    Path("real.csv").write_text("heat,C,Rm\n1,0.5,1000\n")
    platctl("ingest", "real.csv")
    assert "holds real data" in platctl("demo", ".", status=1).err
    assert not Path("plant.toml").exists()


@pytest.mark.parametrize("command", [["predict", "--heat", "H100002"], ["influence"], ["--help"]])
def test_using_a_model_never_imports_torch(small_plant, command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "platctl_cli", *command],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"torch", "pytorch_lightning", "alembic"})
    assert ("onnxruntime" in imported) == (command != ["--help"])
