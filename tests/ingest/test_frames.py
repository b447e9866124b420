"""Frames and bytes are loaded as the same table in a file would be."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from platctl import Code, PlatctlError, UsageError, ingest_file, ingest_frame, list_loads

STORED = (
    "SELECT heat, sample, parameter, value, text_value, unit FROM plant_values",
    "SELECT name, grade, tested_at FROM sample",
)


def stored(plant):
    return [sorted(plant.rows(query), key=repr) for query in STORED]


def lab_tests(first, count=8, keys=("heat", "sample")):
    rng, numbers = np.random.default_rng(first), range(first, first + count)
    labels = {"heat": [f"H{n}" for n in numbers], "sample": [f"S{n}" for n in numbers]}
    values = {"C": rng.random(count), "oven": rng.random(count), "Rm": rng.normal(900, 20, count)}
    return pl.DataFrame({key: labels[key] for key in keys} | values)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_is_stored_like_its_file(new_plant, library):
    frame = pd.DataFrame(
        {
            "Charge": [7001, 7002, None, 7004],
            "sample": ["a", "b", "c", "d"],
            "grade": pd.Categorical(["55Cr3", None, "55Cr3", "51CrV4"]),
            "when": pd.to_datetime(
                ["2024-03-01 08:15", None, "2024-03-02 09:00", "2024-03-03 00:00"]
            ),
            "C": [0.1 + 0.2, 1 / 3, np.nan, 0.5],
            "N (ppm)": [80, 75, 70, 65],
            "pull [ksi]": [130.123456789012, 131, 132, None],
        }
    ).set_index("Charge")
    frame.to_csv("lab.csv")
    given = frame if library == "pandas" else pl.from_pandas(frame.reset_index())
    options = {"heat": "Charge", "time": "when", "properties": "Rm=pull [ksi]"}
    by_file, by_frame = new_plant(), new_plant()
    counts = ingest_frame(by_frame.store, given, **options).counts
    assert counts == ingest_file(by_file.store, "lab.csv", **options).counts
    assert stored(by_frame) == stored(by_file)
    assert by_frame.by_heat("C") == {"7001": 0.1 + 0.2, "7002": 1 / 3, "7004": 0.5}
    assert ingest_frame(by_file.store, given, **options).id is None


@pytest.mark.parametrize("keys", [("heat", "sample"), ("heat",), ()])
def test_the_same_frame_adds_nothing_and_another_one_spares_it(plant, keys):
    first, second = lab_tests(0, keys=keys), lab_tests(8, keys=keys)
    ids = [ingest_frame(plant.store, f).id for f in (first, first.reverse(), second, first)]
    assert ids == [1, None, 2, None]
    ingest_frame(plant.store, second, ignore="oven")
    ingest_frame(plant.store, lab_tests(16, keys=keys), ignore="oven", replace=True)
    assert plant.column("oven") == first["oven"].to_list()
    assert plant.count("sample") == 24
    assert list_loads(plant.store)["source"].n_unique() == 3


def test_a_corrected_frame_corrects(plant):
    frame = lab_tests(0)
    ingest_frame(plant.store, frame)
    frame[2, "Rm"], frame[3, "C"] = 777.0, None
    counts = ingest_frame(plant.store, frame).counts
    assert (counts.values_new, counts.values_corrected, counts.values_removed) == (0, 1, 1)
    assert plant.by_heat("Rm") == dict(frame["heat", "Rm"].rows())


@pytest.mark.parametrize("keys", [("heat", "sample"), ("heat",), ()])
def test_a_frame_with_a_whole_column_changed_is_neither_added_nor_taken_unasked(plant, keys):
    frame = lab_tests(0, keys=keys)
    ingest_frame(plant.store, frame)
    changed = frame.with_columns(pl.col("Rm") + 5)
    with pytest.raises(PlatctlError) as stop:
        ingest_frame(plant.store, changed)
    assert (stop.value.code, stop.value.argument) == (Code.DUPLICATE_DATA, "replace")
    ingest_frame(plant.store, changed, replace=True)
    assert plant.column("Rm") == changed["Rm"].to_list()


def test_frames_with_one_name_are_states_of_one_table(plant):
    ingest_frame(plant.store, lab_tests(0), name="lab")
    ingest_frame(plant.store, lab_tests(8), name="other lab")
    report = ingest_frame(plant.store, lab_tests(0).head(5), name="lab", replace=True)
    assert (report.source, plant.count("sample")) == ("lab", 13)


def test_an_upload_is_known_as_its_file(plant):
    content = lab_tests(0).write_csv().encode()
    Path("lab.csv").write_bytes(content)
    assert ingest_file(plant.store, content, name="march.csv").source == "march.csv"
    with Path("lab.csv").open("rb") as file:
        again = [ingest_file(plant.store, g).id for g in (file, io.BytesIO(content), "lab.csv")]
    assert (again, plant.count("sample")) == ([None] * 3, 8)


@pytest.mark.parametrize(
    ("given", "options", "argument"),
    [
        ("lab.csv", {}, "frame"),
        (lab_tests(0), {"heat": 3}, "heat"),
        (lab_tests(0), {"dimension": -1}, "dimension"),
        (lab_tests(0), {"replace": True, "append": True}, "append"),
    ],
)
def test_a_wrong_argument_is_named(given, options, argument):
    with pytest.raises(UsageError) as stop:
        ingest_frame("plant.db", given, **options)
    assert (stop.value.argument, Path("plant.db").exists()) == (argument, False)


def test_a_report_shows_as_tables_with_its_text_escaped(plant):
    html = ingest_frame(plant.store, pl.DataFrame({"<b>x": [1, 2]}), name="<i>")._repr_html_()
    assert "No column is a property" in html
    assert ("&lt;b&gt;x" in html, "<b>" in html, "<i>" in html) == (True, False, False)


def test_a_load_says_when_it_joins_simulated_data(small_plant):
    assert "holds simulated data" in " ".join(ingest_frame(small_plant, lab_tests(0)).notes)
    assert "simulated" not in " ".join(ingest_frame("real.db", lab_tests(0)).notes)
