"""Workbooks of every kind, web pages, Parquet and code pages."""

import re
import zipfile
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
import xlwt
from openpyxl import Workbook
from pyarrow import parquet

from platctl.api.drafting import draft_mapping
from platctl.errors import PlatctlError, UsageError
from platctl.ingest.parsing.model_inputs import read_inputs
from platctl.ingest.plans.plan import CATALOGUE

# One table in each format: heat 0042 is merged over two samples, below a header of two lines.
ROWS = [
    ["heat", "sample", "Chemie", None, "bed_time", "Rm"],
    [None, None, "Si", "Cr", None, None],
    [42, "ä", 0.0025, 1.1, 1.5 / 24, 700],
    [None, "b", 0.003, 1.2, 26 / 24, 710.5],
]
FORMATS = ["0000", "General", "0.00%", "General", "[h]:mm", "General"]
HTML = """<html><head><meta charset="windows-1252"><style>td {}</style></head><body><h1>Lab</h1>
<table><tr><td><table><tr><th rowspan=2>heat<th rowspan=2>sample<th colspan=2>Chemie
<th rowspan=2>bed_time<th rowspan=2><b>R</b><sub>m</sub><tr><th>Si<th>Cr
<tr><td rowspan=2>0042<td>ä<td>0,25%<td>1,1&nbsp;<td>1:30:00<td>700
<tr><td>b<td>0,30%<td>1,2<td>26:00:00<td>710,5</table></td></tr></table></body></html>"""


def write_xlsx(path, rows=ROWS):
    book = Workbook()
    book.active.sheet_state = "hidden"
    for row in (["heat", "Rm"], ["old", 1]):
        book.active.append(row)
    page = book.create_sheet("Lab")
    book.active = 1
    for row in rows:
        page.append(row)
    if rows is ROWS:
        for cells in page["A3:F4"]:
            for cell, shown in zip(cells, FORMATS, strict=True):
                cell.number_format = shown
        for merged in ("A1:A2", "C1:D1", "A3:A4"):
            page.merge_cells(merged)
    book.save(path)


def write_xls(path):
    book = xlwt.Workbook()
    hidden, page = book.add_sheet("Old"), book.add_sheet("Lab", cell_overwrite_ok=True)
    hidden.visibility = 2
    for line, column, cell in [(0, 0, "heat"), (0, 1, "Rm"), (1, 0, "old"), (1, 1, 1)]:
        hidden.write(line, column, cell)
    page.merge(2, 3, 0, 0)
    for line, row in enumerate(ROWS):
        for column, cell in enumerate(row):
            page.write(line, column, cell, xlwt.easyxf(num_format_str=FORMATS[column]))
    book.save(path)


def write_xml(path):
    def cell(value, more=""):
        kind = "DateTime" if ":" in str(value) else "String" if isinstance(value, str) else "Number"
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'

    def row(*cells):
        return f"<Row>{''.join(c if str(c).startswith('<') else cell(c) for c in cells)}</Row>"

    down, share = 'ss:MergeDown="1"', 'ss:StyleID="share"'
    rows = [
        row(cell("heat", down), "sample", cell("Chemie", 'ss:MergeAcross="1"'), "bed_time", "Rm"),
        row(cell("Si", 'ss:Index="3"'), "Cr"),
        row(cell("0042", down), "ä", cell(0.0025, share), 1.1, "1899-12-31T01:30:00.000", 700),
        row(cell("b", 'ss:Index="2"'), cell(0.003, share), 1.2, "1900-01-01T02:00:00.000", 710.5),
    ]
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    Path(path).write_text(
        f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}"><Styles>'
        '<Style ss:ID="share"><NumberFormat ss:Format="Percent"/></Style></Styles>'
        f'<Worksheet ss:Name="Old"><Table>{row("heat", "Rm")}{row("old", 1)}</Table>'
        "<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet>"
        f'<Worksheet ss:Name="Lab"><Table>{"".join(rows)}</Table></Worksheet></Workbook>',
        encoding="utf-8",
    )


def write_html(path):
    Path(path).write_text(HTML, encoding="cp1252")


def write_mhtml(path):
    head = "MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n"
    body = HTML.replace("=", "=3D").replace("ä", "=C3=A4")
    Path(path).write_text(f"{head}Content-Transfer-Encoding: quoted-printable\n\n{body}")


def patch(path, part, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part], changes = re.subn(old, new, parts[part])
    assert changes
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("write", [write_xlsx, write_xls, write_xml, write_html, write_mhtml])
def test_whatever_is_named_xls_loads_drafts_and_predicts(new_plant, write):
    write("lab.xls")
    flat, mapped = new_plant(), new_plant()
    draft_mapping(["lab.xls"])
    assert flat.file(None, "lab.xls").rejections.is_empty()
    assert mapped.mapping().rejections.is_empty()
    for plant in flat, mapped:
        assert plant.rows("SELECT DISTINCT heat, sample FROM plant_values ORDER BY 2") == [
            ("0042", "b"),
            ("0042", "ä"),
        ]
        found = [plant.column(name) for name in ("Si", "Cr", "bed_time", "Rm")]
        assert found == [[0.25, 0.3], [1.1, 1.2], [90, 1560], [700, 710.5]]
    inputs = read_inputs("lab.xls", [CATALOGUE["Si"], CATALOGUE["bed_time"]])
    assert inputs.values.rows() == [(0.25, 90), (0.3, 1560)]


@pytest.mark.parametrize("write", [write_xlsx, write_xls, write_xml, write_html])
def test_a_file_that_was_cut_short_is_refused(plant, write):
    write("lab.xls")
    content = Path("lab.xls").read_bytes()
    with pytest.raises(PlatctlError, match=r"damaged|cut short"):
        plant.file(content[: len(content) // 2], "lab.xls")


def test_a_web_pages_tables_are_joined_or_chosen(plant):
    def table(header, row):
        return "".join(f"<tr><td>{'<td>'.join(line.split())}" for line in (header, row))

    parts = table("heat Rm", "K1 700"), table("heat Rm", "K2 710"), table("Order No", "x 5")
    with pytest.raises(UsageError, match="Table 1, Table 2"):
        plant.file("".join(f"<table>{part}</table>" for part in parts), "lab.html")
    plant.file(None, "lab.html", reading={"sheet": "Table 1"})
    assert plant.by_heat("Rm") == {"K1": 700, "K2": 710}


@pytest.mark.filterwarnings("error")
def test_a_workbook_is_read_without_a_librarys_warning():
    book = Workbook()
    for row in (["heat", "Si", "Cr"], ["H1", 0.2, 1.1], ["H2", 0.3, 1e12]):
        book.active.append(row)
    book.active["C3"].number_format = "yyyy-mm-dd"
    book.save("plain.xlsx")
    extension = b'<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"/></extLst></worksheet>'
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("lab.xlsx", "w") as extended:
        for name in plain.namelist():
            extended.writestr(name, plain.read(name).replace(b"</worksheet>", extension))
    inputs = read_inputs("lab.xlsx", [CATALOGUE["Si"], CATALOGUE["Cr"]])
    assert inputs.values.rows() == [(0.2, 1.1), (0.3, None)]


def test_a_hidden_sheet_loads_only_by_name(plant):
    write_xlsx("lab.xlsx", [["heat", "Rm"]])
    with pytest.raises(UsageError, match=r"hidden sheets: Sheet\..*`sheet=`"):
        plant.file(None, "lab.xlsx")
    plant.file(None, "lab.xlsx", reading={"sheet": "Sheet"})
    assert plant.by_heat("Rm") == {"old": 1}


@pytest.mark.parametrize(
    ("old", "new"),
    [(rb"<fill>.*?</fill>", b"<fill/>"), (rb'<family val="2"', b'<family val="99"')],
)
def test_a_style_that_is_out_of_order_changes_nothing(plant, old, new):
    write_xlsx("lab.xlsx")
    patch("lab.xlsx", "xl/styles.xml", old, new)
    plant.file(None, "lab.xlsx")
    assert plant.column("Si") == [0.25, 0.3]


@pytest.mark.parametrize("result", [b"<v/>", b"", b"<v>0</v>"])
def test_formulas_that_were_never_calculated(plant, result):
    rows = [["heat", "ratio", "Rm"], ["K1", "=C2/2", 700], ["K2", "=C3/2", 710]]
    write_xlsx("lab.xlsx", [*rows, ["Mean", None, "=AVERAGE(C2:C3)"]])
    patch("lab.xlsx", "xl/worksheets/sheet2.xml", rb"<v ?/>|<v></v>", result)
    with pytest.raises(PlatctlError, match=r"row 2: ratio .* never calculated.* Excel"):
        plant.file(None, "lab.xlsx")
    plant.file(None, "lab.xlsx", ignore=["ratio"])
    assert plant.by_heat("Rm") == {"K1": 700, "K2": 710}


def test_a_formula_may_give_zero_or_an_empty_text(plant):
    write_xlsx("lab.xlsx", [["heat", "x", "y"], ["K1", "=0", '=""']])
    sheet = "xl/worksheets/sheet2.xml"
    patch("lab.xlsx", sheet, rb"<f>0</f>(<v ?/>|<v></v>)", b"<f>0</f><v>0</v>")
    patch("lab.xlsx", sheet, rb'r="C2"', b'r="C2" t="str"')
    plant.file(None, "lab.xlsx")
    assert (plant.column("x"), plant.column("y")) == ([0], [])


@pytest.mark.parametrize("key", [datetime(2025, 7, 4), "04-Jul", "04. Jul", "Jul-04", "7/4/2025"])
@pytest.mark.parametrize("role", ["heat", "sample"])
def test_a_key_that_became_a_date_is_rejected(plant, role, key):
    write_xlsx("lab.xlsx", [["Rm", role], [700, "7-44"], [710, key], [720, "7-45"]])
    ((_, row, _, _, reason),) = plant.file(None, "lab.xlsx").rejections.rows()
    assert (row, plant.column("Rm")) == (3, [700, 720])
    assert f"{role} number became a date" in reason


def test_a_date_is_a_sound_part_of_a_key_but_no_heat(plant):
    days = [[datetime(2025, 7, day), 1, 700] for day in (4, 5)]
    write_xlsx("lab.xlsx", [["day", "no", "Rm"], *days])
    with pytest.raises(PlatctlError, match="became a date"):
        plant.file(None, "lab.xlsx", heat="day")
    assert plant.file(None, "lab.xlsx", heat=["day", "no"]).counts.values_new == 2


def test_parquet_types_that_python_lacks(plant):
    times = [datetime(2025, 7, 4, 12, tzinfo=UTC)] * 3 + [datetime(1, 1, 1, tzinfo=UTC)]
    columns = {
        "heat": pa.array(["K1", "K2", "K3", "K4"]).dictionary_encode(),
        "Si": pa.array([Decimal("0.25")] * 4, pa.decimal256(50, 4)),
        "bed_time": pa.array([timedelta(hours=25)] * 4, pa.duration("ns")),
        "when": pa.array(times, pa.timestamp("ms", "-03:30")),
    }
    parquet.write_table(pa.table(columns), "lab.parquet")
    report = plant.file(None, "lab.parquet", time="when")
    assert report.rejections["source_row", "reason"].rows() == [(4, "not a date or time")]
    assert (plant.column("Si"), plant.column("bed_time")) == ([0.25] * 4, [1500] * 4)
    assert plant.rows("SELECT tested_at FROM sample")[0][0].startswith("2025-07-04 12:00:00")


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Tloušťka předvalku", "cp1250"),
        ("Çıkış sıcaklığı", "cp1254"),
        ("圧延温度", "cp932"),
        ("终轧温度", "gb18030"),
        ("압연 온도", "cp949"),
        ("Épaisseur laminée", "cp1252"),
        ("Größe", "utf-16-le"),
    ],
)
def test_the_encoding_is_found_among_many_digits_and_printed(plant, header, encoding):
    rows = "".join(f"K{n},{n}\r" for n in range(300))
    report = plant.file(f"heat,{header}\r{rows}".encode(encoding))
    assert (len(plant.column(header)), report.notes[0]) == (300, f"Encoding: {encoding}.")


def test_the_encoding_can_be_overridden(plant):
    plant.file("heat,Θερμοκρασία\nK1,5\n".encode("cp1253"), reading={"encoding": "cp1253"})
    assert plant.column("Θερμοκρασία") == [5]
