"""What goes into a workbook comes back with its value and its type."""

import tempfile
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from openpyxl.utils.escape import unescape

import platctl
from fixtures.workbooks import about, opened
from platctl import Code, Worksheet, save_workbook


def cells(values, name="x", **labels):
    book = opened(save_workbook(Worksheet("T", [[value] for value in values], [name], **labels)))
    return [book["T"].cell(row + 2, 1) for row in range(len(values))], about(book)[None]


def test_a_frame_comes_back_whole_under_a_frozen_header(monkeypatch):
    frame = pl.DataFrame(
        {
            "heat": ["0012", "炉2"],
            "Rm": [0.1 + 0.2, 1159.7829384004594],
            "chance": [0.99996, None],
            "tests": [3, -4],
            "signal": [True, False],
            "time": [datetime(2024, 3, 1, 6, 30), datetime(2024, 3, 2)],
        }
    )
    monkeypatch.setattr(tempfile, "tempdir", "no such folder")
    content = save_workbook(Worksheet("Heats", frame, units={"Rm": "MPa"}), "heats.xlsx")
    assert [file.read_bytes() for file in Path().iterdir()] == [content]
    tab = opened(content)["Heats"]
    assert list(tab.values) == [tuple(frame.columns), *frame.rows()]
    assert [cell.data_type for cell in tab[2]] == [*"snnnbd"]
    assert (tab.freeze_panes, tab.auto_filter.ref) == ("A2", "A1:F3")
    shown = [tab[place].number_format for place in ("B1", "B2", "B3", "C2", "F2")]
    assert shown == ['@" (MPa)"', "0.000", "0.0", "0.000%", "yyyy-mm-dd hh:mm"]
    assert tab.column_dimensions["F"].width > len("2024-03-01 06:30")
    assert pd.read_excel("heats.xlsx")["Rm"].tolist() == frame["Rm"].to_list()


def test_text_stays_text():
    texts = ["=1+1", "{=1+1}", "+x", "-x", "@x", "0012", "1E5", "1-2", "TRUE", "#N/A", "'a", " a "]
    texts += ["https://example.com", "_x000D_", "<r>a</r>", "a&b\n\tc", "2024-01-01", "😀"]
    found, notes = cells(texts)
    assert [(c.value, c.data_type, c.hyperlink) for c in found] == [(t, "s", None) for t in texts]
    assert not any(cell.quotePrefix for cell in found) and not notes
    assert opened(save_workbook(pl.DataFrame({"=A1": [1]})))["Table"]["A1"].data_type == "s"


def test_control_characters_are_escaped_as_excel_does():
    text = "a\x00b\x1b[0m\r\n\uffff"
    assert unescape(cells([text])[0][0].value) == text


@pytest.mark.parametrize(
    ("value", "held", "note"),
    [
        ("😀" * 20_000, "😀" * 16_383 + "…", "cut after 32,767"),
        (10**15 - 1, 10**15 - 1, None),
        (2**63 - 1, "9223372036854775807", "15 digits"),
        (float("nan"), None, None),
        (float("-inf"), None, "infinity"),
        (1e-300, 1e-300, None),
        (np.int64(7), 7, None),
        (Decimal("1.25"), 1.25, None),
        (date(1899, 5, 1), "1899-05-01", "before March 1900"),
        (date(1900, 3, 1), datetime(1900, 3, 1), None),
        (
            datetime(2024, 1, 1, 8, tzinfo=timezone(timedelta(hours=2))),
            datetime(2024, 1, 1, 6),
            None,
        ),
        (timedelta(hours=30), timedelta(hours=30), None),
        (["=a", "b"], "=a, b", None),
        (b"\0\1", "(2 bytes)", None),
        ("a\udc80", "a?", None),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_what_excel_cannot_hold_is_changed_and_said(value, held, note):
    (cell,), notes = cells([value])
    assert cell.value == held
    assert [note in each for each in notes] == [True] * bool(note)


def test_a_query_gives_the_stores_times_and_no_other_text_as_dates():
    stored = "2024-01-01 06:00:00.000000"
    assert cells([stored, None], from_query=True)[0][0].value == datetime(2024, 1, 1, 6)
    assert cells([stored], "heat", from_query=True)[0][0].value == stored
    assert cells([stored, "soon"], from_query=True)[0][0].value == stored
    assert cells(["2024-01-01"], "first_day")[0][0].value == datetime(2024, 1, 1)
    assert cells([stored])[0][0].value == stored


def test_any_names_and_empty_tables_make_a_workbook():
    names = ["a/b[c]", "A b c", "about", "'", "长" * 200, "长" * 200]
    twice = Worksheet("Twice", [(1, 2)], ["x", "x"], units={"x": 'in"'})
    book = opened(save_workbook([twice, *(Worksheet(name, pl.DataFrame()) for name in names)]))
    tabs = ["a b c", "A b c 2", "about 2", "Table", "长" * 28, "长" * 28 + " 2"]
    assert book.sheetnames == ["Twice", *tabs, "About"]
    assert list(book["Twice"].values) == [("x", "x"), (1, 2)]


@pytest.mark.parametrize(
    "sheet",
    [Worksheet("", [(1,)] * 1_048_576, ["x"]), Worksheet("", [], ["x"] * 16_385)],
    ids=["rows", "columns"],
)
def test_too_large_a_table_is_refused_and_the_old_file_stays(sheet):
    Path("old.xlsx").write_text("old")
    with pytest.raises(platctl.PlatctlError, match="that Excel can hold") as refusal:
        save_workbook(sheet, "old.xlsx")
    assert refusal.value.code == Code.TOO_LARGE
    assert Path("old.xlsx").read_text() == "old"


@pytest.mark.parametrize("tables", [[], "x", Worksheet("T", [(1, 2)], ["x"]), Worksheet("T", 1)])
def test_what_is_no_table_is_a_usage_error(tables):
    with pytest.raises(platctl.UsageError):
        save_workbook(tables)


def test_the_store_gives_units_and_the_last_sheet_hides_passwords(store):
    plant = pl.DataFrame({"heat": ["a", "b"], "gain": [2.0, 3.0], "Rm": [900.0, 950.0]})
    platctl.ingest_frame(store, plant, name="tests", heat="heat")
    wide = plant.with_columns(Rm_low=800.0, Rm_chance=0.5)
    long = pl.DataFrame({"property": ["Rm"], "gain": [0.5], "mae": [3.0], "mean": [925.0]})
    facts = {"From": "postgresql://anna:hunter2@db/plant"}
    book = opened(save_workbook([wide, long], None, store, facts=facts, notes=["pwd=hunter2"]))
    first, second, _ = book.worksheets
    assert [c.number_format for c in first[1]] == ["@", "@", '@" (MPa)"', '@" (MPa)"', "@"]
    assert ["%" in c.number_format for c in (first["B2"], first["E2"], second["B2"])] == [0, 1, 1]
    said = about(book)
    assert "hunter2" not in str(said) and "anna" in said["From"]
    assert said["Newest load"].startswith("Load 1,") and said["In MPa"] == "Rm"
    assert said["mae"] == platctl.TERMS["mae"] and {"mean", "Data"}.isdisjoint(said)
    assert abs(said["Saved (UTC)"].replace(tzinfo=UTC) - datetime.now(UTC)) < timedelta(hours=1)
