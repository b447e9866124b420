"""Untidy files give the right values, or a message that asks for what they leave open."""

import zipfile
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest
from openpyxl import Workbook

from platctl.errors import PlatctlError, UsageError
from platctl.ingest import limits
from platctl.ingest.notation.times import parse_times


def table(header, *cells, sep=";"):
    return f"sample{sep}{header}\n" + "".join(f"s{n}{sep}{c}\n" for n, c in enumerate(cells))


def workbook(**pages):
    book = Workbook()
    book.remove(book.active)
    for title, rows in pages.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    return book


def test_heat_numbers_are_trimmed_and_otherwise_as_typed(plant):
    heats = ["00123", "123", "12E3", "CAC", "CaC", "  7A06878 "]
    plant.file("heat,Rm\n" + "".join(f"{heat},900\n" for heat in heats))
    assert sorted(plant.by_heat("Rm")) == sorted(heat.strip() for heat in heats)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,51", "1.234,5", "1 234,5", "1\xa0234,5", "1.234"], [0.51, *[1234.5] * 3, 1234]),
        (["1,234.5", "1,234", "−1.5e-2", "０．５"], [1234.5, 1234, -0.015, 0.5]),
        (["1"] * 3000 + ["0,51"], [1] * 3000 + [0.51]),
        (["500"] * 29_000 + ["500.6"], [500] * 29_000 + [500.6]),
        (["1", "", "NULL", "N/A", "-", "?", "#DIV/0!", "nan", "0"], [1, 0]),
    ],
    ids=["comma", "point", "late comma", "late fraction", "missing"],
)
def test_numbers(plant, cells, expected):
    assert plant.file(table("x", *cells)).rejections.is_empty()
    assert plant.column("x") == expected


@pytest.mark.parametrize(("other", "expected"), [("0,5", 1.234), ("0.5", 1234)])
def test_the_rest_of_the_file_settles_the_decimal_mark(plant, other, expected):
    plant.file(table("x;y", f"1,234;{other}"))
    assert plant.column("x") == [expected]


@pytest.mark.parametrize("content", [table("x", "1,234"), table("x;grade", "1.234;1.7225")])
def test_an_open_decimal_mark_is_asked_for(plant, content):
    with pytest.raises(UsageError, match=r"column x .* `decimal="):
        plant.file(content)
    plant.file(content, reading={"decimal": "," if "," in content else "."})
    assert plant.column("x") == [1.234]


def test_a_bad_cell_is_rejected_and_the_rest_of_its_row_loads(plant):
    cells = ["150-200;1", "459Hv10;2", "inf;3", "9000;4", *["300;5"] * 4]
    report = plant.file(table("HB;x", *cells))
    assert report.rejections.rows() == [
        ("lab.csv", 2, "HB", "150-200", "not a number"),
        ("lab.csv", 3, "HB", "459Hv10", "not a number"),
        ("lab.csv", 4, "HB", "inf", "not a number"),
        ("lab.csv", 5, "HB", "9000", "HB must lie between 1 and 950 HB"),
    ]
    assert plant.column("x") == [1, 2, 3, 4, 5, 5, 5, 5]


def test_a_mostly_rejected_column_fails_the_load_with_its_likely_cause(plant):
    content = table("N;Rm", "80;900", "75;910", "3;920", "90;930")
    with pytest.raises(PlatctlError, match=r"row 2: N is 80; .* 3 of 4 .* `units=.N=UNIT"):
        plant.file(content)
    assert plant.count("load") == plant.count("sample") == 0
    plant.file(content, reading={"units": ["N=ppm"]})
    assert plant.column("N") == [0.008, 0.0075, 0.0003, 0.009]


@pytest.mark.parametrize("header", ["share", "A", "A (%)"])
def test_22_percent_never_stands_as_22_beside_0_22(plant, header):
    content = table(header, "0.21", "22%", "0.23")
    with pytest.raises(UsageError, match="units="):
        plant.file(content)
    plant.file(content, reading={"units": [f"{header}=fraction"]})
    expected = [0.21, 0.22, 0.23] if header == "share" else [21, 22, 23]
    assert plant.column(header.removesuffix(" (%)")) == expected


def test_a_percent_sign_in_a_column_of_percentages_changes_nothing(plant):
    plant.file(table("C;share", "0.21;5%", "0.22%;6 %"))
    assert (plant.column("C"), plant.column("share")) == ([0.21, 0.22], [5, 6])
    assert plant.rows("SELECT unit FROM parameter WHERE name = 'share'") == [("%",)]


@pytest.mark.parametrize(
    ("content", "skipped"),
    [
        ("Lab export\nDate:,2024-01-31\n\nheat,C,x,Rm\nH1,0.5,1,900\nH2,0.6,2,950\n", 3),
        ("heat,C,x,Rm\n,%,mm,MPa\nH1,0.5,1,900\n\n,,,\nH2,0.6,2,950\n", 3),
        ("heat,C,x,Rm\nH1,0.5,1,900\nheat,C,x,Rm\nH2,0.6,2,950\nTotal,1.1,3,1850\n", 2),
        ("\ufeff heat , C , x ,Rm ,\r\nH1,0.5,1,900,\r\nH2,0.6,2,950,", 0),
        (",heat,C,x,Rm\n0,H1,0.5,1,900\n1,H2,0.6,2,950\n", 0),
        ("heat   C    x  Rm\n  H1   0.5  1  900\nH2 0.6 2    950\n", 0),
        ("sep=;\nheat;C;x;Rm\nH1;0,5;1;900\nH2;0,6;2;950\n(2 rows)\n", 2),
        ("Keys,Inputs,Inputs,Lab\nheat,C,x,Rm\nH1,0.5,1,900\nH2,0.6,2,950\n", 1),
        ("heat\tC\tx\tRm\nH1\t0.5\t1\t900\nH2\t0.6\t2\t950\n".encode("utf-16"), 0),
    ],
)
def test_an_untidy_file_loads_as_the_clean_one(plant, content, skipped):
    report = plant.file(content)
    assert sorted(plant.rows("SELECT heat, parameter, value FROM plant_values")) == [
        *[("H1", "C", 0.5), ("H1", "Rm", 900), ("H1", "x", 1)],
        *[("H2", "C", 0.6), ("H2", "Rm", 950), ("H2", "x", 2)],
    ]
    assert (report.counts.lines_skipped, report.rejections.height) == (skipped, 0)


def test_source_row_is_the_line_of_the_file(plant):
    plant.file('Title\n\nsample,note,Rm\na,"two\nlines",900\n\nb,,910\n')
    query = "SELECT source_row FROM plant_values WHERE parameter = 'Rm' ORDER BY 1"
    assert plant.rows(query) == [(4,), (7,)]


def test_a_row_whose_cells_may_have_shifted_is_rejected_whole(plant):
    report = plant.file("heat,x,Rm\nH1,1,900\nH2,0,5,900\nH3,2,910\nH4,3,920\nH5,93")
    assert report.rejections["source_row"].to_list() == [3, 6]
    assert sorted(plant.by_heat("x")) == ["H1", "H3", "H4"]


def test_units_come_from_the_header_or_the_row_below_it(plant):
    header = "Rm [ksi];furnace_temp;N_ppm;mould_temp_difference (°F);bar_diameter"
    plant.file(f"{header}\n;°F;;;inch\n100;2012;80;18;2\n")
    assert dict(plant.rows("SELECT parameter, value FROM plant_values")) == pytest.approx(
        {"Rm": 689.475729, "furnace_temp": 1100, "N": 0.008}
        | {"mould_temp_difference": 10, "bar_diameter": 50.8}
    )


def test_vickers_hardness_is_not_taken_for_brinell(plant):
    with pytest.raises(PlatctlError, match="HV cannot be converted to HB"):
        plant.file(table("Hardness (HV)", "300"), properties=["HB=Hardness (HV)"])


def test_equal_and_nearly_equal_headers_stay_apart(plant):
    report = plant.file(table("temp;temp;Co;CO;N", "1;2;3;4;0.005"))
    assert [plant.column(n) for n in ("temp", "temp_2", "Co", "CO", "N")] == [
        [1],
        [2],
        [3],
        [4],
        [0.005],
    ]
    assert any("also called temp" in note for note in report.notes)


def test_headers_are_text_everywhere(each_plant, platctl):
    names = ["温度", 'a"; DROP TABLE x', "<b>", "=1+1", "[red]x", "^.*$", "%s :x", "row"]
    quoted = ",".join('"' + name.replace('"', '""') + '"' for name in ["C [%]", *names])
    Path("odd.csv").write_text(f"{quoted}\n0.5,1,2,3,4,5,6,7,8\n", encoding="utf-8")
    printed = platctl("--db", each_plant.location, "ingest", "odd.csv").out
    assert all(name in printed for name in names)
    stored = each_plant.rows("SELECT parameter FROM plant_values ORDER BY value")
    assert [name for (name,) in stored] == ["C", *(n.replace("$", "$_") for n in names)]


@pytest.mark.parametrize(("other", "month"), [("23/05/2019", 5), ("05/23/2019", 3)])
def test_the_rest_of_the_column_settles_day_and_month(plant, other, month):
    plant.file(table("when;Rm", "03/05/2019;900", f"{other};900"), time="when")
    assert plant.rows("SELECT tested_at FROM sample ORDER BY id")[0][0][:7] == f"2019-0{month}"


def test_an_open_date_order_is_asked_for(plant):
    with pytest.raises(UsageError, match=r"03/05/2019.*`date_order="):
        plant.file(table("when;Rm", "03/05/2019;900"), time="when")
    plant.file(None, time="when", reading={"date_order": "mdy"})
    assert plant.rows("SELECT tested_at FROM sample")[0][0].startswith("2019-03-05")


def test_times():
    written = ["2019-05-03T13:30:00", "3.5.2019 13:30", "3 May 2019 1:30 PM", "May 3, 2019 13:30"]
    written += ["2019-05-03 15:30:00+02:00", "43588.5625", "20190503133000", "2019/5/3 13:30"]
    assert set(parse_times(pl.Series(written), "dmy")) == {datetime(2019, 5, 3, 13, 30)}
    wrong = ["2019-02-30", "soon", "12", "2019-05-03 25:61", "0001-01-01"]
    assert set(parse_times(pl.Series(wrong), "dmy")) == {None}


def test_a_windows_code_page_is_read_and_named(plant):
    content = "Probe;Größe;Prüfer;Rm\n1;2,5;Müller, Jürgen;900\n2;3,5;Schäfer;910\n"
    report = plant.file(content.encode("cp1252"))
    assert plant.column("Größe") == [2.5, 3.5]
    assert report.notes[0].startswith("Encoding: cp125")


def test_a_workbook_keeps_late_values_bounds_and_padded_numbers(plant):
    rows = [["heat", "B", "x", "A"], *([n, None, 1.234, 0.225] for n in range(1, 1501))]
    book = workbook(
        Notes=[["By the lab"]], Data=[*rows, [7, 0.0003, "0,5"], [8, "<0,0005", "#N/A"]]
    )
    book["Data"]["A2"].number_format = "00000"
    for (cell,) in book["Data"]["D2:D1501"]:
        cell.number_format = "0.0%"
    book.save("lab.xlsx")
    plant.file(None, "lab.xlsx")
    query = "SELECT value, qualifier, source_row FROM plant_values WHERE parameter = 'B' ORDER BY 3"
    assert plant.rows(query) == [(0.0003, None, 1502), (0.0005, "<", 1503)]
    assert (set(plant.column("x")), set(plant.column("A"))) == ({1.234, 0.5}, {22.5})
    assert "00001" in plant.by_heat("x")


def test_a_workbook_with_several_tables_needs_a_sheet_and_loads_each(plant):
    workbook(Jan=[["C", "Rm"], [0.5, 900]], Feb=[["C", "Rm"], [0.6, 950]]).save("lab.xlsx")
    with pytest.raises(UsageError, match=r"Jan, Feb.*`sheet=`"):
        plant.file(None, "lab.xlsx")
    for sheet in ("Jan", "Feb"):
        plant.file(None, "lab.xlsx", reading={"sheet": sheet})
    assert plant.column("Rm") == [900, 950]


def test_parquet(plant):
    carbon = pl.Series([0.512, float("nan")], dtype=pl.Float32)
    pl.DataFrame({"heat": [123.0, 124.0], "C": carbon, "Rm": [900, 910]}).write_parquet("a.parquet")
    plant.file(None, "a.parquet")
    assert (plant.by_heat("C"), plant.by_heat("Rm")) == ({"123": 0.512}, {"123": 900, "124": 910})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "heat,Rm\n", "no rows"),
        ("a.csv", "H1,0.5,900\nH2,0.6,910\n", "`header=False`"),
        ("a.csv", 'heat,Rm\n"H1,900\nH2,910\n', "row 2: a quotation mark"),
        ("a.csv", "x,y,Rm\n1,2,900\ny,x,Rm\n3,4,910\n", "row 3 starts a table"),
        ("a.csv", ",".join(f"c{n}" for n in range(5001)) + "\n1", "5,001 columns"),
        ("a.xlsx", "heat,Rm\nH1,900\n", "damaged"),
        ("a.parquet", "PAR1 cut short", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "damaged, or has a password"),
        ("a.db", "", "platctl.draft_mapping"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_says_why(plant, name, content, message):
    with pytest.raises(PlatctlError, match=message):
        plant.file(content, name)


def test_files_past_the_limits_are_refused_unread(plant, monkeypatch):
    with Path("big.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(PlatctlError, match="limit is 1 GiB"):
        plant.file(None, "big.csv")
    Path("big.csv").unlink()
    monkeypatch.setattr(limits, "UNPACKED_WORKBOOK_BYTES", 1000)
    with zipfile.ZipFile("big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 1001)
    with pytest.raises(PlatctlError, match="unpacks to"):
        plant.file(None, "big.xlsx")
