"""From a file to a load in the browser, the trail to its rows, its undo, and the demo plant."""

from pathlib import Path

import pytest
from selenium.webdriver.support.ui import Select
from sqlalchemy import func, select

import platctl as api
from platctl.store.tables import all_tables
from platctl_web.pages.data.demo import _set_up

TESTS = """\
Tensile tests of May
Charge;Tensile strength;C;Load
H1;130;0.5;1,200
H2;131;0.51;1,300
H3;132;18;1,400
H4;133;0,50;1,500
"""
KEYED = "heat,sample,grade,Rm,C\nH1,S1,G,900,0.5\nH2,S2,G,910,<0.4\nH3,S3,G,920,0.3\n"


def values_of(store):
    query = "SELECT * FROM plant_values ORDER BY source_row, parameter"
    with api.run_query(store, query) as answer:
        return answer.frame().rows()


def test_a_file_is_loaded_in_the_browser_as_on_the_command_line(screen, platctl):
    file, store = Path("may.csv").absolute(), api.open_store("web.db", create=True)
    file.write_text(TESTS)
    page = screen(store).open("/data")
    page.audit()
    page.one("[type=file]").send_keys(str(file))
    page.sees("Which is the decimal mark?").audit()
    Select(page.one("[name='role.0']")).select_by_visible_text("Heat")
    page.type("#find", "tensile")
    Select(page.one("[data-for-found=role]")).select_by_visible_text("Lab result")
    assert page.one("[name='name.1']").get_property("value") == "Rm"
    page.type("[name='unit.1']", "k=si")
    page.expect_refusal()
    page.press("Point, as in 0.52")
    page.sees("without =", "td:has([name='unit.1'])")
    page.type("[name='unit.1']", "ksi")
    page.press("Point, as in 0.52")
    page.sees("4 rows, with 1 lab result and 2 parameters")
    assert [row[:3] for row in page.rows("rejected")] == [["5", "C", "18"], ["6", "C", "0,50"]]
    page.type("[name='name.3']", "Force")
    assert not page.one("[formaction]").is_displayed()
    page.type("[name='name.3']", "Load")
    page.press("Load")
    page.sees("may.csv is loaded").audit()
    assert page.one("a.primary").get_dom_attribute("href") == "/train"
    page.press("5", "#table-rejected")
    page.sees("Row 5 of may.csv").audit()
    page.open("/data").sees("Coverage").audit()
    assert page.rows("coverage")[0] == ["Composition", "1", "2", "2 (50%)", "2 (50%)"]

    options = ["--heat", "Charge", "--property", "Rm=Tensile strength", "--unit", "Rm=ksi"]
    platctl("--db", "cli.db", "ingest", file, *options, "--decimal", ".")
    assert values_of(store) == values_of(api.open_store("cli.db"))
    assert len(values_of(store)) == 10


def test_a_row_shows_what_it_stored_through_a_correction_and_its_undo(uploader, store):
    page = uploader(store).send(KEYED).press("Load").send(KEYED.replace("910", "915"))
    assert page.press("Load").rows("corrections") == [["H2", "S2", "Rm", "910", "915", "1"]]
    assert page.open("/loads/1?row=3").rows("values") == [
        ["Grade", "G", "–", "–", "Still stands"],
        ["Rm", "910", "MPa", "Lab", "Corrected to 915 by load 2"],
        ["C", "<0.4", "%", "Composition", "Still stands"],
    ]
    assert "Undo those first, newest first: load 2." in page.open("/loads/1").text()
    assert page.client.post("/loads/1/undo").status_code == 409
    assert page.follow(page.client.post("/loads/2/undo")).stored("Rm") == [900, 910, 920]
    assert page.open("/loads/1?row=3").rows("values")[1] == ["Rm", "910", "MPa", "Lab"]
    page.follow(page.client.post("/loads/1/undo")).open("/loads/1?row=3")
    assert {row[-1] for row in page.rows("values")} == {"Removed by load 4"}
    assert "Heat H2" in page.text("//dl/*")
    assert "stored nothing from that row" in page.open("/loads/1?row=99").text()
    assert "Every load has been undone" in page.open("/data/holdings").text("/*")
    assert [row[0] for row in page.open("/data").rows("loads")] == ["4", "3", "2", "1"]
    assert page.client.get("/loads/9").status_code == 404


def load_mapping(store, *, simulated):
    for month in (1, 2):
        Path(f"lab{month}.csv").write_text(f"melt,uts,own\nM{month},90{month},5\n")
    Path("plant.toml").write_text(
        f'simulated = {str(simulated).lower()}\n[[source]]\nname = "lab"\npath = "lab*.csv"\n'
        'heat = "melt"\nproperties = { Rm = "uts" }\nparameters = { own = "own" }\n'
    )
    api.ingest_mapping(store, "plant.toml")


def test_a_source_of_several_files_shows_the_row_of_each(uploader):
    page = uploader()
    load_mapping(page.store, simulated=False)
    assert page.open("/loads/1").rows("columns")[1][:3] == ["uts", "Lab result", "Rm"]
    assert [row[:4] for row in page.open("/loads/1?row=2").rows("values")][::2] == [
        ["lab1.csv", "M1", "Rm", "901"],
        ["lab2.csv", "M2", "Rm", "902"],
    ]
    assert page.open("/loads/1?row=2&file=lab2.csv").rows("values")[0][:2] == ["Rm", "902"]


def sizes(store):
    with store.reading() as connection:
        tables = all_tables().tables.items()
        return {name: connection.scalar(select(func.count()).select_from(t)) for name, t in tables}


def test_the_demo_makes_room_for_real_data_and_never_joins_them(uploader, store):
    api.add_token(store, "anna", "read")
    empty, page = sizes(store), uploader(store)
    load_mapping(store, simulated=True)
    refusal = page.client.post("/uploads", files={"file": ("a.csv", KEYED.encode())})
    assert "Remove the demo plant" in refusal.json()["message"]
    assert "Remove the demo plant" in page.open("/data").text()
    assert "Welcome" in page.follow(page.client.post("/demo/remove")).text()
    assert sizes(store) == empty

    page.send(KEYED).press("Load")
    assert "holds real data" in page.client.post("/demo").json()["message"]
    load_mapping(store, simulated=True)
    held = sizes(store)
    with pytest.raises(api.PlatctlError, match="holds real data"):
        api.remove_demo_plant(store)
    assert sizes(store) == held


def test_a_cancelled_demo_leaves_the_store_empty(tmp_path):
    store = api.open_store("web.db", create=True)
    empty = sizes(store)

    def cancel_after_a_load(task, done, total):
        if api.store_state(store).has_loads:
            raise api.Cancelled

    with pytest.raises(api.Cancelled):
        _set_up(tmp_path, store, cancel_after_a_load)
    assert sizes(store) == empty
