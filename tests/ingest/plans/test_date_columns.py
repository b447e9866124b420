"""A flat table's column of dates becomes its time, and no earlier load suffers by it."""

from datetime import date, datetime, timedelta
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from platctl import draft_mapping, ingest_frame
from platctl.errors import PlatctlError
from platctl.ingest.parsing.model_inputs import loaded_roles, read_inputs
from platctl.ingest.plans import column_roles
from platctl.plant.catalogue import CATALOGUE

DAYS = [datetime(2024, 1, 5) + timedelta(days=3 * n) for n in range(60)]


def dates(spelling="%Y-%m-%d", later=0, days=DAYS):
    # On Windows, strftime takes only the letters of the system's code page.
    escaped = spelling.encode("unicode_escape").decode()
    written = ((day + timedelta(days=later)).strftime(escaped) for day in days)
    return [text.encode().decode("unicode_escape") for text in written]


def export(columns, rows=slice(None), *, keyed=False):
    row = pl.int_range(pl.len())
    table = pl.DataFrame(columns).with_columns(C=0.5, Rm=900 + row)
    return (table.with_columns(heat=row, sample=row) if keyed else table)[rows].write_csv()


def time_column(report):
    return report.columns.filter(role="time")["column"].first()


def times(plant):
    found = plant.rows("SELECT tested_at FROM plant_values WHERE parameter = 'Rm' ORDER BY value")
    return [time and datetime.fromisoformat(str(time)) for (time,) in found]


@pytest.fixture
def load_as_text(plant, monkeypatch):
    """Loads as the releases did that took no time unasked."""

    def load(content):
        with monkeypatch.context() as patch:
            patch.setattr(column_roles, "found_time", lambda *_: None)
            return plant.file(content)

    return load


@pytest.mark.parametrize(
    ("header", "spelling"),
    [
        *[("time", "%Y-%m-%d %H:%M"), ("x", "%d.%m.%y"), ("x", "%m/%d/%Y"), ("x", "%b %d, %Y")],
        *[("x", "%d%b%Y:%H:%M:%S"), ("x", "%Y年%m月%d日"), ("PROD_DT", "%Y%m%d")],
    ],
)
def test_dates_in_any_spelling_are_the_time_and_no_parameter(plant, header, spelling):
    assert time_column(plant.file(export({header: dates(spelling)}))) == header
    assert (times(plant), plant.column(header)) == (DAYS, [])


def test_typed_dates_of_a_frame_and_a_workbook_are_the_time(new_plant):
    frame = pl.DataFrame({"x": DAYS, "Rm": range(900, 960)}).cast({"x": pl.Date})
    book, one, other = openpyxl.Workbook(), new_plant(), new_plant()
    for row in [frame.columns, *frame.rows()]:
        book.active.append(row)
    book.save("lab.xlsx")
    ingest_frame(one.store, frame)
    other.file(None, "lab.xlsx")
    assert times(one) == times(other) == DAYS


def test_what_is_no_date_of_the_heat_is_not_taken(plant):
    rows = range(len(DAYS))
    columns = {
        "time": [f"01:{n:02}:10" for n in rows],
        "Start time": [f"1899-12-30 08:{n:02}" for n in rows],
        "Date": [45292 + n for n in rows],
        "Cast date id": [20240101001 + n for n in rows],
        "Cast no": dates("%Y%m%d"),
        "Lot": dates("%d-%m-%y"),
        "Stand": [f"2024-06-01 08:00:{n:02}" for n in rows],
        "DueDate": dates(),
        "Planned cast date": dates(),
        "Liefertermin": dates(),
        "Frist": dates(later=(date.today() - DAYS[0].date()).days),
    }
    assert time_column(plant.file(export(columns))) is None


@pytest.mark.parametrize(
    ("columns", "why"),
    [
        ({"Tested": dates(), "ROLL_DATE": dates(later=1), "Gießdatum": dates(later=2)}, "casting"),
        ({"x": dates(), "Tested": dates(), "轧制日期": dates(later=1)}, "production"),
        ({"x": dates(later=4), "y": dates()}, "earliest"),
        ({"Cast": [*dates()[:5], *[None] * 55], "Tested": dates()}, "more rows"),
    ],
)
def test_the_best_of_several_is_taken_by_a_load_and_a_draft(plant, columns, why):
    report, best = plant.file(export(columns, keyed=True)), [*columns][-1]
    assert time_column(report) == best
    assert why in report.notes[-1]
    assert f'time = "{best}"' in draft_mapping("lab.csv")


@pytest.mark.parametrize(
    "cells",
    [
        [f"{1 + n % 12:02}/{1 + n // 12:02}/2024" for n in range(60)],
        dates("%y-%m-%d"),
        [*dates()[:50], *["soon"] * 10],
    ],
    ids=["day or month", "year or day", "no dates"],
)
def test_a_doubtful_column_stays_text_with_a_note(plant, cells):
    note = plant.file(export({"Date": cells})).notes[-1]
    assert "`time=`" in note
    assert "`date_order=`" in note
    assert (plant.column("Date"), times(plant)) == (cells, [None] * 60)


@pytest.mark.parametrize("stray", ["soon", "1900-01-01"])
def test_a_row_with_a_stray_cell_loads_undated(plant, stray):
    report = plant.file(export({"Date": [stray, *dates()[1:]]}))
    assert times(plant) == [None, *DAYS[1:]]
    assert stray in report.notes[-1]


def test_an_ignored_column_stays_out_even_if_the_option_is_forgotten(plant):
    plant.file(export({"Date": dates()}, slice(40)), ignore=["Date"])
    with pytest.raises(PlatctlError, match="Date was ignored"):
        plant.file(export({"Date": dates()}))
    assert times(plant) == [None] * 40


@pytest.mark.parametrize("keyed", [True, False])
@pytest.mark.parametrize("name", ["lab.csv", "copy.csv"])
def test_a_store_with_the_dates_as_text_gains_times_and_keeps_its_rows(
    plant, load_as_text, keyed, name
):
    def rows(*ends):
        return export({"Date": dates()}, slice(*ends), keyed=keyed)

    load_as_text(rows(40))
    load_as_text(rows(10, 40))
    assert plant.file(rows(10, 40), name).counts.values_removed == 0
    assert times(plant) == [*[None] * 10, *DAYS[10:40]]
    assert loaded_roles(plant.store, {1, 2}).times == ["Date"]
    assert plant.file(rows(10, 40), name).id is None
    assert plant.file(rows(60), name).counts.values_new == 20 * 3
    assert (times(plant), plant.count("sample")) == (DAYS, 60)


def test_a_grown_copy_of_a_file_with_the_dates_as_text_adds_only_its_new_rows(plant, load_as_text):
    load_as_text(export({"Date": dates()}, slice(40)))
    plant.file(export({"Date": dates()}), "grown.csv")
    assert (times(plant), plant.count("sample")) == (DAYS, 60)


@pytest.mark.parametrize("first", [{}, {"time": "Date", "reading": {"date_order": "mdy"}}])
def test_later_files_and_predictions_keep_the_column_and_its_order(plant, first):
    days = [*DAYS[:59], datetime(2024, 7, 3)]
    columns = {"Date": dates("%m/%d/%Y", days=days)}
    plant.file(export(columns, slice(40)), **first)
    plant.file(export(columns, slice(59)))
    plant.file(export(columns, slice(59, 60)), "one day.csv")
    assert (times(plant), plant.count("sample")) == (days, 60)
    roles = loaded_roles(plant.store, {1})
    inputs = read_inputs(Path("one day.csv"), [CATALOGUE["C"]], roles=roles)
    assert inputs.times[0].to_list() == days[59:]


@pytest.mark.parametrize(("named", "later"), [({}, 0), ({"time": "Tested"}, 2)])
def test_two_tables_of_the_same_samples_may_have_different_dates(each_plant, named, later):
    keys = {"heat": range(60), "sample": range(60)}
    each_plant.file(pl.DataFrame(keys | {"Cast": dates(), "Mn": 1.0}).write_csv(), "melts.csv")
    each_plant.file(export({"Tested": dates(later=2)}, keyed=True), **named)
    assert times(each_plant) == [day + timedelta(days=later) for day in DAYS]
