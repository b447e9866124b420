"""Whatever the loader asks about an uploaded file can be answered in its page."""

import io

import openpyxl
import pytest

import platctl


def table(header, *columns, delimiter=","):
    rows = zip(*(column.split() for column in columns), strict=True)
    return "\n".join([header, *(delimiter.join(row) for row in rows)]) + "\n"


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, first in (("May", 900), ("<b>June", 950)):
        sheet = book.create_sheet(title)
        for row in (["Tensile tests"], [], ["heat", "Rm"], ["H1", first], ["H2", first + 1]):
            sheet.append(row)
    book.save(file)
    return file.getvalue()


HEATS, RM = "H1 H2 H3 H4", "900 910 920 930"
PLAIN = table("heat,Rm,speed", HEATS, RM, "11 12 13 14")
ONE_CLICK = {
    "decimal": (
        table("heat;Rm", HEATS, "1,100 1,110 1,120 1,130", delimiter=";"),
        *("Point, as in 0.52", "Rm", [1100, 1110, 1120, 1130]),
    ),
    "sheet": (workbook(), "<b>June", "Rm", [950, 951]),
    "header": ("1.5 900\n2.5 910\n3.5 920\n", "It has no header", "column_2", [900, 910, 920]),
    "fraction": (
        table("heat,A (%)", HEATS, "0.11 0.12 0.13 0.14"),
        *("Fractions: 0.22 means 22%", "A", [11, 12, 13, 14]),
    ),
    "clock": (
        table("heat,Rm,Holding", HEATS, RM, "26:15 26:30 27:00 28:00"),
        *("Minutes and seconds", "Holding", [26.25, 26.5, 27, 28]),
    ),
    "unknown unit": (table("heat,Rm [Â°F]", HEATS, RM), "It is in MPa", "Rm", [900, 910, 920, 930]),
    "marker": (
        table("heat,Rm", HEATS, "k.A. k.A. k.A. 930"),
        "“k.A.” means not measured",
        "Rm",
        [930],
    ),
    "rubbish": (table("heat,Rm,C", HEATS, RM, "a b c d"), "Ignore this column", "C", []),
}


@pytest.mark.parametrize("case", ONE_CLICK)
def test_a_question_is_answered_by_one_click(uploader, case):
    content, answer, name, values = ONE_CLICK[case]
    page = uploader().send(content)
    assert page.question
    assert not {*page.question} & {*"`="}
    assert "mapping" not in page.question
    assert not page.page.xpath("//button[text()='Load']")
    assert page.press(answer).press("Load").stored(name) == pytest.approx(values)


def test_an_encoding_can_be_chosen_and_a_wrong_one_is_asked_about(uploader):
    page = uploader().send(table("炉号,终轧温度,Rm", HEATS, "850 851 852 853", RM).encode("gbk"))
    page.fill(encoding="utf-8").press("Check again")
    assert "cannot be read as utf-8" in page.question
    assert page.press("Simplified Chinese (GBK)").headers == ["炉号", "终轧温度", "Rm"]


def test_what_was_typed_outlasts_each_question(uploader):
    days = "01/02/2024 01/03/2024 01/04/2024 01/05/2024"
    page = uploader().send(table("Cast,Day,UTS,N,V", HEATS, days, RM, "60 70 80 90", "3 4 5 6"))
    assert "N is 60" in page.question
    page.fill("Cast", role="heat").fill("Day", role="time").fill("N", unit="ppm")
    page.fill("UTS", role="property", name="Rm").fill("V", role="parameter").press("Check again")
    assert "V is the name of an element" in page.question
    page.fill("V", name="volts", step="casting").press("Check again")
    page.press("Month, day, year").press("Load")
    assert page.rows("columns") == [
        ["Cast", "Heat", "–", "–", "–", "–"],
        ["Day", "Time", "–", "–", "–", "–"],
        ["UTS", "Lab result", "Rm", "–", "MPa", "Lab"],
        ["N", "Composition", "N", "ppm", "%", "Composition"],
        ["V", "Parameter", "volts", "–", "–", "Casting"],
    ]
    assert ["Time", "2024-01-03 00:00:00"] in [
        r[:2] for r in page.open("/loads/1?row=3").rows("values")
    ]
    assert page.stored("N") == pytest.approx([0.006, 0.007, 0.008, 0.009])


def test_roles_that_clash_are_asked_about(uploader):
    page = uploader().send(table("grade,Steel,Rm,UTS,bar", HEATS, HEATS, RM, RM, "1 2 3 4"))
    assert (
        "cannot both be the grade" in page.fill("Steel", role="grade").press("Check again").question
    )
    page.press("Ignore this column").fill("bar", role="billet").press("Check again")
    assert page.question.endswith("Name the heat's column with the role “Heat”.")
    page.fill("Steel", role="heat").fill("UTS", name="Rp").press("Check again")
    page.press("It is a lab result").fill("Rm", name="Rp").press("Check again")
    assert page.press("Ignore Rm").press("Load").stored("Rp") == [900, 910, 920, 930]


def test_a_bad_entry_is_refused_beside_its_field(uploader):
    page = uploader().send(PLAIN)
    for header, name, text in [
        ("speed", "name", "a=b"),
        ("speed", "unit", "a=b"),
        ("speed", "missing", "a=b"),
        (None, "dimension", "wide"),
        (None, "dimension", "-3"),
    ]:
        refusal = page.open(page.address).fill(header, **{name: text}).post("Check again")
        assert refusal.status_code == 422
        assert refusal.json()["argument"] == page.field(name, header).name


def test_odd_headers_get_the_roles_that_are_shown(uploader):
    headers = ["x", "Rm=x", "a, b", 'say "hi"', "</script><b>", "*"]
    quoted = ",".join('"' + header.replace('"', '""') + '"' for header in headers)
    page = uploader().send(table(quoted, RM, *["1 2 3 4"] * 5), "../<i>.csv")
    assert (page.headers, page.text("//h1")) == (headers, "<i>.csv")
    page.fill("x", role="property", name="Rm").fill("Rm=x", role="category")
    page.fill("a, b", role="heat").fill('say "hi"', role="heat")
    page.fill("</script><b>", unit="s", missing="1; 2").fill("*", step="casting")
    page.press("Check again").press("Load")
    assert [page.stored(name) for name in ("Rm", "Rm=x", "</script><b>")] == [
        [900, 910, 920, 930],
        ["1", "2", "3", "4"],
        [3, 4],
    ]
    steps = {row[0]: row[-1] for row in page.rows("columns")}
    assert (steps["*"], steps["</script><b>"]) == ("Casting", "Other")


def test_a_change_is_shown_before_it_is_loaded(uploader):
    page = uploader().send(PLAIN).fill("speed", role="ignored").press("Load")
    assert page.field("role", "speed").value == "ignored"
    assert platctl.list_loads(page.store).is_empty()
    platctl.ingest_file(page.store, PLAIN.encode(), name="other", ignore="speed")
    assert "another load came between" in page.press("Load").notice
    assert "has all of tests.csv already" in page.press("Load").notice


def test_next_months_file_comes_up_as_the_last_was_loaded(uploader):
    page, header = uploader(), "No,Day,UTS,Oven,Note,Soak"
    may = table(header, "1 2", "2024-05-01 2024-05-02", "130 -1", "1 2", "a b", "5 6")
    platctl.ingest_file(
        page.store,
        may.encode(),
        name="may.csv",
        **{"heat": ["day", "no"], "time": "Day", "dimension": 140, "ignore": "note"},
        **{"properties": "rm=uts", "categories": "Oven", "steps": {"Soak": "reheating"}},
        reading=platctl.ReadOptions(units="Rm=ksi", missing="-1"),
    )
    page.send(may.replace("-05-", "-06-").replace("130", "140"), "june.csv")
    assert "filled in as in load 1 (may.csv)" in page.text()
    assert page.field("step", "Soak").value == "reheating"
    june = page.press("Load").rows("columns")
    assert june == page.open("/loads/1").rows("columns")
    assert page.stored("Rm") == pytest.approx([896.3, 965.3], abs=0.1)
    assert "140" in page.open("/loads/2?row=2").text("//*[@id='table-values']")
    page.send(may.replace("UTS", "Tensile").replace("-05-", "-07-"), "july.csv")
    assert "lacks its columns UTS" in page.text()


@pytest.mark.parametrize(("answer", "count"), [("Replace", 4), ("Add", 5)])
def test_a_changed_file_of_the_same_name_replaces_or_adds(uploader, answer, count):
    page = uploader().send(PLAIN).press("Load").send(PLAIN.replace("930", "935"))
    assert "Choose “Replace” if the rows were corrected" in page.question
    assert len(page.press(answer).press("Load").stored("Rm")) == count


def test_stored_values_get_a_unit_only_from_the_user(uploader):
    page = uploader().send(PLAIN).press("Load")
    page.send(table("heat,Rm,speed", "H5 H6", "940 950", "60 120"), "next.csv")
    assert "the stored speed has no unit" in page.fill("speed", unit="m/min").press("Load").question
    page.fill("speed", stored_unit="m/s").press("Check again").press("Load")
    assert page.stored("speed") == pytest.approx([11, 12, 13, 14, 1, 2])


def test_what_is_no_table_says_so_without_a_path_of_the_server(uploader):
    page = uploader()
    mapping = '[[source]]\nname = "lab"\npath = "tests.csv"\n'
    refusal = page.client.post("/uploads", files={"file": ("plant.toml", mapping.encode())})
    assert "run from the command line" in refusal.json()["message"]
    for name, content, cause in [
        ("a.csv", b"", "a.csv is empty"),
        ("b.csv", b"heat,Rm\n", "b.csv has a header but no rows"),
        ("c.xlsx", b"PK\x03\x04", "c.xlsx"),
        ("d.db", b"SQLite", "d.db is a database"),
    ]:
        assert page.send(content, name).question.startswith(cause)
        assert str(page.server.workbench.folder) not in page.text()


def test_old_uploads_are_cleared(uploader):
    page = uploader().send(b"")
    first = page.address
    for _ in range(10):
        page.send(b"")
    assert len([*page.server.workbench.folder.iterdir()]) == 10
    assert "no longer has this upload" in page.client.get(first).json()["message"]
