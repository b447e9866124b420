"""Datasets and models of a made-up file that names no heat, sample or grade."""

import json
import re

import polars as pl

from fixtures.flat_plant import flat_plant


def table(platctl, *command):
    return json.loads(platctl(*command, "--format", "json").out)


def test_a_wrong_result_is_found_and_excluded_by_its_row(platctl):
    tests = flat_plant(30).drop("heat")
    tests.with_columns(pl.col("Rm") + 150 * (pl.int_range(pl.len()) == 10)).write_csv("a.csv")
    platctl("ingest", "a.csv")
    platctl("train", "--steps", 50)
    (worst,) = table(platctl, "datasets", "suspects", "--count", 1)
    assert (worst["source_row"], worst["property"]) == (12, "Rm")
    flat_plant(40).drop("heat").tail(12).write_csv("b.csv")
    platctl("ingest", "b.csv")
    exclude = "datasets", "exclude", "--property", "rm", "--reason", "grip", "--row"
    assert "Choose one with --file" in platctl(*exclude, 12, status=2).err
    assert "No such sample" in platctl(*exclude, 900, status=1).err
    platctl(*exclude, 12, "--file", "a.csv")
    assert table(platctl, "datasets", "suspects")[0] == worst | {"excluded": True}

    platctl("train", "--steps", 50)
    blanked = table(platctl, "datasets", "show", "--part", "blanked")
    assert [(row["sample_id"], row["rule"]) for row in blanked] == [
        (worst["sample_id"], "excluded")
    ]
    listed = {row["parameter"] for row in table(platctl, "datasets", "show")}
    assert listed == set(tests.columns) - {"Rm", "Rp"}
    for model in (1, 2):
        platctl("models", "promote", model)
    assert "model 1 " in platctl("models", "rollback").out
    assert {row["status"] for row in table(platctl, "audit")} == {"ok"}


def test_no_count_legend_or_remedy_speaks_of_what_the_plant_lacks(platctl):
    flat_plant(30).drop("heat").write_csv("a.csv")
    platctl("ingest", "a.csv")
    trained = platctl("train", "--steps", 50).out
    assert "grade" not in trained
    assert "heats" not in trained
    assert "heats" not in platctl("datasets", "show").out
    explained = platctl("explain", "--row", 12, "--property", "Rm")
    assert "(one of each group)" in explained.err
    assert "unexplained: measured minus predicted" in explained.out
    assert "Leave out --dimension" in platctl("influence", "--dimension", 140, status=1).err
    assert "Leave out --condition" in platctl("influence", "--condition", "QT", status=1).err
    undated = platctl("train", "--split", "time", status=1).err
    assert "--split random" in undated
    assert "--time (of `platctl ingest`)" in undated
    assert "--since" not in undated
    flat_plant(2).select("gap").write_csv("short.csv")
    assert "Add a column for each" in platctl("predict", "short.csv", status=1).err

    flat_plant(40).drop("heat").tail(12).write_csv("b.csv")
    platctl("ingest", "b.csv")
    refused = platctl("sweep", "Rm", "--from", "row 12", "--to", "row 13", status=2).err
    start = re.search(r'Choose from "(.*?)"', refused)[1]
    assert "Warning" not in platctl("sweep", "Rm", "--from", start, "--to", "row 40").err


def test_a_column_that_was_loaded_again_as_a_result_is_no_unrecorded_parameter(platctl):
    flat_plant(30).drop("heat").rename({"Rp": "second"}).write_csv("a.csv")
    platctl("ingest", "a.csv")
    platctl("ingest", "a.csv", "--property", "Rp=second", "--replace")
    platctl("train", "--steps", 50)
    listed = {row["parameter"] for row in table(platctl, "datasets", "show")}
    assert listed == {"C", "Mn", "quench", "speed", "flow", "gap"}
