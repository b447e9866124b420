import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fixtures.plants import SMALLEST, load_small_plant
from platctl.api.models import list_models, open_model
from platctl.api.training import Request, train
from platctl.errors import PlatctlError, UsageError


@pytest.fixture
def trained_on(platctl):
    def load_and_train(columns, *options, steps=60):
        pl.DataFrame(columns).fill_nan(None).write_csv("table.csv")
        platctl("ingest", "table.csv")
        return platctl("train", "--steps", steps, *options)

    return load_and_train


def ask(platctl, query):
    return json.loads(platctl("sql", query, "--format", "json").out)


def contents():
    with closing(sqlite3.connect("plant.db")) as store:
        return list(store.iterdump())


def test_a_random_property_per_heat_is_no_better_than_the_mean(trained_on):
    rng = np.random.default_rng(0)
    columns = {name: rng.uniform(0.2, 1, 40).repeat(5) for name in ("C", "Si", "Mn", "Cr")}
    printed = trained_on(columns | {"Rm": rng.normal(900, 50, 40).repeat(5)}, steps=200).out
    assert "200 samples in 40 groups, by equal composition" in printed
    assert "no better than the mean for Rm" in printed
    assert "Better than" not in printed


def test_pure_noise_has_no_cross_validated_skill(trained_on, platctl):
    rng = np.random.default_rng(0)
    columns = {f"p{number}": rng.normal(size=200) for number in range(123)}
    trained_on(columns | {"Rm": rng.normal(900, 50, 200)}, "--verification", 0, steps=200)
    rows = ask(platctl, "SELECT split, r2 FROM model_accuracy ORDER BY split")
    assert [row["split"] for row in rows] == ["cross_validation", "training"]
    assert rows[0]["r2"] <= 0.05


def test_samples_count_for_the_properties_that_they_have(trained_on, platctl):
    rng = np.random.default_rng(0)
    a, hardness = rng.random(60), np.where(np.arange(60) < 20, 1.0, np.nan)
    rm = 900 + 100 * a + rng.normal(0, 2, 60)
    columns = {"a": a, "Yield stress": 0.7 * rm, "Rm": rm, "HB": hardness * rm / 3}
    result = trained_on(columns, "--verification", 0, steps=150)
    rows = ask(platctl, "SELECT property, samples FROM model_accuracy WHERE split = 'training'")
    assert {row["property"]: row["samples"] for row in rows} == {"Rm": 60, "HB": 20}
    assert "dropped, test result: Yield stress" in result.out
    assert "Better than the mean for Rm" in result.out
    assert "a alone nearly predicts Rm" in result.err


def test_six_heats_give_no_finite_interval(trained_on, platctl):
    columns = {"heat": list("ABCDEF"), "C": [0.4, 0.5, 0.45, 0.6, 0.55, 0.52]}
    printed = trained_on(columns | {"Rm": [900, 990, 960, 1100, 1040, 1030]}).out
    assert "needs 9 training heats" in printed
    result = platctl("predict", "--heat", "A", "--format", "json")
    (row,) = json.loads(result.out)
    assert (row["Rm_low"], row["Rm_high"]) == (None, None)
    assert 800 < row["Rm"] < 1200
    assert "needs 9 training heats" in result.err


def test_a_seed_repeats_a_model_on_either_database(small_plant, postgres_url, tmp_path):
    shared = load_small_plant(postgres_url, tmp_path / "again")
    request, settings = Request(dimension=180, properties="Rm"), SMALLEST | {"steps": 16}
    first, again = (train(each, request, settings=settings).model for each in (small_plant, shared))
    assert first.record.digest == again.record.digest


def test_each_dimension_and_grade_trains_apart(small_plant, platctl):
    quick = "--steps", 20, "--parameters", "C,V", "--property", "Rm"
    platctl("train", "--dimension", 180, "--name", "big", *quick)
    platctl("train", "--dimension", 140, "--grade", "51crv4", *quick)
    records = list_models(small_plant)
    assert [(r.dimension, r.grade) for r in records] == [(140, None), (180, None), (140, "51CrV4")]
    shared = "SELECT sample_id FROM dataset_sample WHERE split IS NOT NULL AND dataset_id"
    assert ask(platctl, f"{shared} = 1 INTERSECT {shared} = 2") == []
    assert open_model(small_plant, dimension=140).record.id == 1
    assert open_model(small_plant, "big").record.id == 2
    with pytest.raises(UsageError, match=r"Several models fit: 3 .*2 \(big.*1 "):
        open_model(small_plant)
    with pytest.raises(PlatctlError, match="not for 140 mm"):
        open_model(small_plant, "big", 140)
    assert "named big already" in platctl("train", "--name", "big", status=1).err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("train --dimension 150", 1, "No lab sample has dimension 150 mm. Choose from 140, 180."),
        ("train", 2, "Choose one with --dimension."),
        ("train --dimension 140 --until 1990-01-01", 1, "Widen the period"),
        ("train --dimension 140 --property Rn", 1, "There is no measured property Rn."),
        ("train --dimension 140 --exclude furnace_tmp", 1, "Did you mean furnace_temp?"),
        ("train --dimension 140 --verification 15", 2, "from 0 to 0.5"),
        ("predict absent.csv", 1, "absent.csv"),
        ("predict few.csv", 1, "has no column for"),
        ("predict --heat nowhere", 1, "no heat nowhere"),
        ("predict --heat H100002 --level 90", 2, "such as 0.9"),
        ("predict --heat H100002 --set superheat=30", 1, "derived: a linear function of"),
        ("predict --heat H100002 --set C=52", 1, "allowed 0 to 7"),
        ("predict --heat H100002 --set C=nan", 1, "allowed 0 to 7"),
        ("predict --heat H100002 --set C", 2, "NAME=VALUE"),
        ("influence --model 7", 1, "There is no model 7."),
        ("influence --dimension 180", 1, "`platctl train --dimension 180`"),
        ("sweep bed_cover HB", 1, "constant: always 0"),
        ("datasets show 7", 1, "no dataset 7"),
        ("sql top_tree", 1, "Did you mean top_three?"),
        ("--db plnat.db influence", 1, "There is no store at"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(
    small_plant, platctl, arguments, status, message
):
    Path("few.csv").write_text("C,Si\n0.5,0.2\n")
    before = Path("plant.db").read_bytes(), set(Path().iterdir())
    result = platctl(*arguments.split(), status=status)
    (line,) = [line for line in result.err.splitlines() if not line.startswith("Using model")]
    assert line.startswith("Error: ")
    assert message in line
    assert result.out == ""
    assert (Path("plant.db").read_bytes(), set(Path().iterdir())) == before


def test_too_few_samples_change_nothing(platctl):
    Path("few.csv").write_text("heat,C,Rm\n1,0.5,1000\n1,0.5,1010\n2,0.6,1100\n")
    platctl("ingest", "few.csv")
    before = contents()
    assert "3 usable of 3, from 2 heats" in platctl("train", status=1).err
    assert contents() == before


def test_an_edited_model_is_refused(small_plant, platctl):
    with closing(sqlite3.connect("plant.db")) as store, store:
        (graph,) = store.execute("SELECT graph FROM model").fetchone()
        store.execute("UPDATE model SET graph = ?", [graph[:-1] + b"?"])
    assert "no longer matches its digest" in platctl("influence", status=1).err


def test_the_exported_matrix_holds_every_sample_with_its_fate(small_plant, platctl):
    platctl("datasets", "export", 1, "-o", "matrix.parquet")
    platctl("datasets", "export", 1, "-o", "matrix.csv")
    matrix = pl.read_parquet("matrix.parquet")
    assert matrix["split"].is_null().equals(matrix["rule"].is_not_null())
    assert pl.read_csv("matrix.csv", infer_schema_length=None)["Rm"].equals(matrix["Rm"])
    (listed,) = json.loads(platctl("datasets", "--format", "json").out)
    assert listed["training"] == (matrix["split"] == "training").sum() > 0
    shown = platctl("datasets", "show").out
    assert all(text in shown for text in ("other_dimension", "slipped_decimal", "redundant"))
