"""Durations, times, fractions and codes."""

from datetime import datetime
from pathlib import Path

import polars as pl
import pytest
from openpyxl import Workbook

from platctl.api.drafting import draft_mapping
from platctl.errors import PlatctlError, UsageError
from platctl.ingest.notation.times import parse_times
from platctl.ingest.parsing.model_inputs import loaded_roles, read_inputs
from platctl.ingest.plans.plan import CATALOGUE


def column(header, *cells, first=0):
    return f"heat;{header}\n" + "".join(f"K{n};{cell}\n" for n, cell in enumerate(cells, first))


def unit(plant, name):
    return plant.rows("SELECT unit FROM parameter WHERE name = :name", name=name)[0][0]


@pytest.mark.parametrize("header", ["rolling_time", "Glühdauer", "Czas"])
def test_durations_are_stored_in_minutes(new_plant, header):
    flat, mapped = new_plant(), new_plant()
    flat.file(column(header, "0:04:30", "02:00:00", "-", "1 day, 0:30:00", "0:00:01,5"))
    draft_mapping(["lab.csv"])
    mapped.mapping()
    for plant in flat, mapped:
        assert sorted(plant.column(header)) == [0.025, 4.5, 120, 1470]
        assert unit(plant, header) == "min"


def test_a_duration_takes_the_unit_in_its_header(plant):
    plant.file(column("Anneal (h)", "1:30:00", "0:45:00", "2"))
    assert (plant.column("Anneal (h)"), unit(plant, "Anneal (h)")) == ([1.5, 0.75, 2], "h")


@pytest.mark.parametrize("header", ["bed_time", "Soak"])
@pytest.mark.parametrize(("clock", "minutes"), [("h:mm", [150, 45]), ("mm:ss", [2.5, 0.75])])
def test_two_parts_are_asked_about(new_plant, header, clock, minutes):
    flat, mapped = new_plant(), new_plant()
    with pytest.raises(UsageError, match=rf"row 2: .* `units=.{header}=h:mm.` or .*=mm:ss"):
        flat.file(column(header, "2:30", "0:45"))
    flat.file(None, reading={"units": [f"{header}={clock}"]})
    mapped.mapping(
        "[[source]]\nname='a'\npath='lab.csv'\nheat='heat'\n"
        f"parameters.{header} = {{ column = '{header}', unit = '{clock}' }}"
    )
    assert flat.column(header) == mapped.column(header) == minutes


def test_a_file_to_predict_has_the_notation_that_was_loaded(plant):
    needed = [CATALOGUE["bed_time"]]
    load = plant.file(column("bed_time", "2:30"), reading={"units": ["bed_time=h:mm"]})
    with pytest.raises(UsageError, match="h:mm"):
        read_inputs("lab.csv", needed)
    for cell in "1:15", "75":
        Path("new.csv").write_text(column("bed_time", cell))
        inputs = read_inputs("new.csv", needed, None, loaded_roles(plant.store, [load.id]))
        assert inputs.values.item() == 75


def test_a_plain_number_among_clock_times_is_rejected(plant):
    report = plant.file(column("Soak", "1:30", "2", "0"), reading={"units": ["Soak=h:mm"]})
    assert (plant.column("Soak"), report.rejections["cell"].to_list()) == ([90, 0], ["2"])


@pytest.mark.parametrize(
    ("header", "cell"),
    [("Start", "06:15:00"), ("Tap time", "14:30:00"), ("Shift", "06:00"), ("Dilution", "1:20")],
)
def test_times_of_day_and_ratios_stay_text(plant, header, cell):
    plant.file(column(header, cell))
    assert plant.column(header) == [cell]


@pytest.mark.parametrize("shown", ["h:mm", "[mm]:ss", "hh:mm:ss"])
def test_a_workbooks_durations_count_whole_whatever_is_shown(plant, shown):
    book = Workbook()
    for row in ["heat", "bed_time"], ["K1", 0.0625], ["K2", 1.25]:
        book.active.append(row)
    book.active["B2"].number_format = book.active["B3"].number_format = shown
    book.save("lab.xlsx")
    plant.file(None, "lab.xlsx")
    assert plant.column("bed_time") == [90, 1800]


def test_times_as_systems_write_them():
    written = ["09OCT2021:16:05:30", "9oct21 16:05:30", "09OKT2021:16:05:30.000"]
    written += ["09-OCT-21 04.05.30.000000 PM", "2021-10-09-16.05.30", "09/Oct/2021:18:05:30 +0200"]
    written += ["9. Oktober 2021 16:05:30"]
    assert set(parse_times(pl.Series(written), "dmy")) == {datetime(2021, 10, 9, 16, 5, 30)}


@pytest.mark.parametrize("name", ["A", "Z", "mould_level"])
def test_a_percentage_that_looks_like_a_fraction_is_asked_about(new_plant, name):
    for told, stored in ("fraction", [31, 45]), ("%", [0.31, 0.45]):
        plant = new_plant()
        with pytest.raises(UsageError, match=f"like a fraction.*{name}=fraction.*{name}=%"):
            plant.file(column(name, "0,31", "0,45"))
        plant.file(None, reading={"units": [f"{name}={told}"]})
        assert plant.column(name) == stored


def test_a_fraction_is_asked_about_after_a_file_with_percent_signs(plant):
    plant.file(column("Scrap share", "31%", "45%"))
    with pytest.raises(UsageError, match="like a fraction"):
        plant.file(column("Scrap share", "0,3", first=5), "later.csv")


def test_a_brittle_sample_and_a_stated_unit_are_no_fractions(plant):
    plant.file(column("Z;Skin pass (%)", "0,5;0,4", "40;0,8", "45;0,9"))
    assert (plant.column("Z"), plant.column("Skin pass (%)")) == ([0.5, 40, 45], [0.4, 0.8, 0.9])


def test_codes_are_declared_a_category_and_stay_one(plant, platctl):
    plant.file(column("Strand;V;Rm", "1;7;700", "2;8;710"))
    options = "--category", "Strand", "--category", "Vessel=V"
    platctl("--db", plant.location, "ingest", "lab.csv", *options)
    plant.file(column("Strand;Rm", "3;720", first=5), "later.csv")
    assert [plant.column(n) for n in ("Strand", "Vessel", "V")] == [["1", "2", "3"], ["7", "8"], []]


def test_a_category_is_never_stored_as_a_number(plant):
    plant.file(column("Strand;Rm", "1;700"))
    with pytest.raises(PlatctlError, match="categories="):
        plant.file(column("Strand;Rm", "2;710", first=5), "later.csv", categories=["Strand"])
