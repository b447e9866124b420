"""Limits, prices and formulas are edited as they are stored, by several people at once."""

import json

import polars as pl
import pytest
from lxml import html
from selenium.webdriver.support.ui import Select

import platctl
from fixtures.flat_plant import flat_plant
from fixtures.hostile_plant import LONG, SCRIPT

ODD = f'a/b&c "{SCRIPT} 钢'
SPECS = f"""
prices = {{ C = 5, Mn = 0.30000000000000004 }}
formulas.ratio = "Mn / C"
grades.G.composition = {{ C = {{ min = 0.3, max = 0.6123456789012345 }}, ratio.min = 1e-7 }}
grades.G.properties = {{ Rm.min = 900 }}
grades.G.conditions.QT = {{ Rp.min = 700 }}
grades.{json.dumps(ODD)}.properties.Rm.max = 1500
"""
ENTRY = "kind", "grade", "condition", "name", "minimum", "maximum", "price", "formula"
PLANT = flat_plant(40).with_columns(
    pl.col("gap").alias(LONG),
    grade=pl.Series(["G"] * 60 + [ODD] * 20),
    state=pl.Series(["QT", "AR"] * 40),
)


def with_limits(store):
    platctl.ingest_frame(store, PLANT, name="lab", heat="heat", grade="grade", condition="state")
    platctl.load_specs(store, SPECS.encode())
    return store


@pytest.fixture
def plant():
    return with_limits(platctl.open_store("plant.db", create=True))


def entries(store, version=None):
    return set(platctl.list_specs(store, version)[ENTRY].rows())


class Sheet:
    """A page's grid as a browser would send it, with its cells known by their labels."""

    def __init__(self, client, path, **query):
        self.client, page = client, html.fromstring(client.get(path, params=query).text)
        self.form = page.get_element_by_id("entries")
        inputs = self.form.xpath(".//input[not(ancestor::template)]")
        self.values = {each.name: each.get("value", "") for each in inputs}
        self.names = {each.get("aria-label"): each.name for each in inputs}

    def save(self, typed):
        cells = {self.names[label]: text for label, text in typed.items()}
        return self.client.post(self.form.action, data=self.values | cells).json()


def test_a_save_changes_just_what_was_typed(store, serve):
    client, before = serve(with_limits(store)).client, entries(store)
    for path, grade in (("", "G"), ("", ODD), ("/prices", ""), ("/formulas", "")):
        assert "no new version" in Sheet(client, f"/limits{path}", grade=grade).save({})["notice"]
    typed = {"Minimum C": "0,35", "Minimum ratio": "", "Maximum Rm, AR": "1200"}
    assert "version 2" in Sheet(client, "/limits", grade="G").save(typed)["notice"]
    assert entries(store) - before == {
        ("composition", "G", None, "C", 0.35, 0.6123456789012345, None, None),
        ("property", "G", "AR", "Rm", None, 1200, None, None),
    }
    assert {entry[3] for entry in before - entries(store)} == {"C", "ratio"}
    Sheet(client, "/limits/prices").save({"Price C": ""})
    formulas = {"Formula ratio": "", "Name of a new formula": "sum", "New formula": "C + Mn"}
    Sheet(client, "/limits/formulas").save(formulas)
    client.post("/limits/remove", params={"grade": "G", "based_on": 4})
    assert entries(store) == {
        ("property", ODD, None, "Rm", None, 1500, None, None),
        ("price", None, None, "Mn", None, None, 0.1 + 0.2, None),
        ("formula", None, None, "sum", None, None, None, "C + Mn"),
    }
    assert platctl.show_specs(store).versions["author"].to_list() == ["owner"] * 4 + [None]
    assert entries(store, 1) == before


def test_additions_are_edited_and_outlast_other_edits(plant, serve):
    client, new = serve(plant).client, "of a new addition"
    typed = {f"Name {new}": "FeV", f"Price {new}": "28", f"Composition {new}": "V 80, al=1,5"}
    for label, text, message in (
        (f"Recovery {new}", "V 95", "allowed 0 to 1"),
        (f"Composition {new}", "80", "not an element with a number"),
        (f"Price {new}", "", "price is missing"),
    ):
        fault = (sheet := Sheet(client, "/limits/additions")).save(typed | {label: text})
        assert fault["argument"] == sheet.names[label] and message in fault["message"]
    Sheet(client, "/limits/additions").save(typed | {f"Recovery {new}": "V 0.95"})
    Sheet(client, "/limits/prices").save({"Price C": "6"})
    assert "no new version" in Sheet(client, "/limits/additions").save({})["notice"]
    stored = platctl.list_specs(plant).filter(kind="addition")
    assert stored["name", "price", "element", "content", "recovery"].rows() == [
        ("FeV", 28, "V", 80, 0.95),
        ("FeV", 28, "Al", 1.5, 1),
    ]
    emptied = dict.fromkeys(("Price FeV", "Composition FeV", "Recovery FeV"), "")
    assert "the addition FeV" in Sheet(client, "/limits/additions").save(emptied)["notice"]
    assert platctl.list_specs(plant).filter(kind="addition").is_empty()


def test_each_fault_names_its_cell_and_stores_nothing(plant, serve):
    client = serve(plant).client
    grade, formulas = Sheet(client, "/limits", grade="G"), Sheet(client, "/limits/formulas")
    new = "Name of a new formula", "New formula"
    for sheet, typed, message in (
        (grade, {"Maximum C": "61"}, "C is 61; allowed 0 to 7 %"),
        (grade, {"Minimum C": "0.7"}, "above max"),
        (grade, {"Minimum Rp, QT": "1,060"}, "could be 1060 or 1.060"),
        (grade, {"Maximum Rm": "900 MPa"}, "is not a number"),
        (formulas, {"Formula ratio": ""}, "has a limit in G"),
        (formulas, {"Formula ratio": "Rm / C"}, "no lab results"),
        (formulas, {new[1]: "Mn / Cc", new[0]: "x"}, "Did you mean C"),
        (formulas, {new[0]: "ratio", new[1]: "C"}, "given twice"),
        (formulas, {new[0]: "Mn", new[1]: "C"}, "is taken"),
    ):
        fault = sheet.save(typed)
        assert message in fault["message"]
        assert fault["argument"] == sheet.names[next(iter(typed))]
    assert platctl.show_specs(plant).number == 1


def test_bands_are_edited_one_by_one_and_no_save_loses_them(plant, serve):
    def bands():
        return dict(platctl.list_specs(plant).filter(grade="K")["band", "minimum"].rows())

    def sheet():
        return Sheet(client, "/limits", grade="K")

    text = "[{min = 3, where = 'flow <= 15'}, {min = 2, where = '15 < flow < 18'}, {min = 1}]"
    platctl.load_specs(plant, f"grades.K.properties.Rm = {text}".encode())
    client, low, high = serve(plant).client, "Rm, flow <= 15", "Rm, 15 < flow < 18"
    assert "flow ≤ 15" in client.get("/limits").text
    assert "no new version" in sheet().save({f"Band {low}": "15>=FLOW"})["notice"]
    for band, message in (("flow < 16", "overlap"), ("flo < 1", "mean flow"), ("", "twice")):
        assert message in sheet().save({f"Band {low}": band})["message"]
    assert sheet().save({f"Band {low}": "Rm < 1"})["argument"] == sheet().names[f"Band {low}"]
    sheet().save({f"Band {low}": "15 < flow < 18", f"Band {high}": "flow <= 15"})
    assert bands() == {"15 < flow < 18": 3, "flow <= 15": 2, None: 1}
    form = sheet()
    form.values |= {f"entry.added{n}": '["property", null, "Rm"]' for n in (1, 2)}
    form.values |= {"band.added1": "flow > 19", "minimum.added1": "4"}
    form.save({f"Band {low}": "", f"Minimum {low}": ""})
    assert bands() == {"15 < flow < 18": 3, "flow > 19": 4, None: 1}
    client.post("/limits/remove", params={"grade": "K", "based_on": 4})
    assert not bands()


def test_two_editors_keep_each_others_changes_and_are_told_of_a_clash(plant, serve):
    client = serve(plant).client
    first, second = (Sheet(client, "/limits", grade="G") for _ in range(2))
    first.save({"Minimum Rm": "950"})
    clash = second.save({"Maximum Rm": "1300", "Minimum C": "0.31"})
    assert (clash["code"], clash["argument"]) == ("changed_meanwhile", second.names["Minimum Rm"])
    assert "≥ 950" in clash["message"]
    assert "version 3" in second.save({"Minimum C": "0.31"})["notice"]
    limits = platctl.list_specs(plant).filter(grade="G")
    assert dict(limits["name", "minimum"].rows()) == {
        "C": 0.31,
        "ratio": 1e-7,
        "Rm": 950,
        "Rp": 700,
    }


def test_a_downloaded_file_brings_its_version_back(plant, serve):
    client, before = serve(plant).client, entries(plant)

    def upload(content, **fields):
        return client.post("/limits/upload", files={"path": ("mine.toml", content)}, data=fields)

    assert "no new version" in upload(client.get("/limits/specs.toml").content).json()["notice"]
    upload(b"grades.K.properties.Rm.min = 1\ngrades.G.conditions.QT = {}")
    assert [entry[1:4] for entry in before - entries(plant)] == [("G", "QT", "Rp")]
    earlier = client.get("/limits", params={"grade": "G", "version": 1}).text
    assert "0.6123456789012345" in earlier and 'name="minimum' not in earlier
    upload(client.get("/limits/specs.toml?version=1").content, replace="on")
    assert entries(plant) == before
    assert platctl.show_specs(plant).changes["grade", "after"].sort("grade").rows() == [
        ("G", "≥ 700"),
        ("K", None),
    ]
    for content in (b"", b"\xff\xfe", b"prices.Cc = 1"):
        fault = upload(content).json()
        assert (fault["argument"], fault["message"][:9]) == ("path", "mine.toml")


def test_the_ranges_are_those_of_the_grade_and_the_condition(plant, serve):
    found = serve(plant).client.get("/limits/ranges", params={"grade": ODD}).json()
    ranges = {(r["condition"], r["name"]): (r["low"], r["high"]) for r in found["ranges"]}
    own = PLANT.filter(grade=ODD)
    for key, values in (
        ((None, "ratio"), own["Mn"] / own["C"]),
        ((None, "Rm"), own["Rm"]),
        (("QT", "Rm"), own.filter(state="QT")["Rm"]),
    ):
        assert ranges[key] == pytest.approx((values.min(), values.max()))


def test_a_store_without_grades_says_where_limits_go(serve):
    store = platctl.open_store("plant.db", create=True)
    client = serve(store).client
    for path in ("", "?grade=G", "/prices", "/formulas", "/versions", "/ranges"):
        assert client.get(f"/limits{path}").status_code == 200
    platctl.ingest_frame(store, flat_plant(5), name="lab")
    assert "files name none" in client.get("/limits").text
    Sheet(client, "/limits/prices").save({"Price Mn": "15"})
    assert "version 2" in Sheet(client, "/limits/prices").save({"Price Mn": ""})["notice"]
    assert "version 3" in Sheet(client, "/limits/prices").save({"Price C": "0"})["notice"]


def test_a_limit_is_added_mended_and_removed_in_the_browser(plant, screen):
    page = screen(plant).open("/limits")
    page.audit()
    page.press(ODD)
    page.sees(f"Grade {ODD}")
    Select(page.one(".adding select")).select_by_value("Mn")
    page.press("Add")
    Select(page.one(".adding select")).select_by_value(LONG)
    page.press("Add")
    page.type(f"[aria-label='Minimum {LONG}']", "10,5")
    page.type("[aria-label='Minimum Mn']", "70")
    page.sees("Is the unit right?")
    page.one("[aria-label='Remove Rm']").click()
    page.expect_refusal()
    page.press("Save")
    page.sees("Mn is 70; allowed 0 to 50 %", "td:has([aria-label='Minimum Mn'])")
    page.audit()
    page.type("[aria-label='Minimum Mn']", "0,7")
    page.one("[aria-label='Add band to Mn']").click()
    page.type("[aria-label^='Band Mn, new']", "flow > 15")
    page.type("[aria-label^='Minimum Mn, new']", "0.8")
    page.press("Save")
    page.sees("Saved as version 2")
    limits = platctl.list_specs(plant).filter(grade=ODD)
    assert limits["name", "minimum"].rows() == [("Mn", 0.7), ("Mn", 0.8), (LONG, 10.5)]
    assert limits["band"].to_list() == [None, "flow > 15", None]
    for path in ("prices", "formulas", "versions"):
        page.open(f"/limits/{path}").audit()
    assert ["Property", ODD, "Rm", "", "≤ 1500", "removed"] in page.rows("changes")


@pytest.mark.parametrize("text", ["a = " + "[" * 5000, "a = " + "9" * 5000], ids=["deep", "long"])
def test_a_file_that_toml_cannot_hold_is_refused(serve, text):
    client = serve(platctl.open_store(create=True)).client
    answer = client.post("/limits/upload", files={"path": ("specs.toml", text)})
    assert (answer.status_code, answer.json()["code"]) == (422, "invalid_specs")
