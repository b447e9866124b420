"""The profiler: its figures are those of `predict`, and its address holds the whole view."""

import csv
import io
import json
import re
import time

import polars as pl
import pytest
from selenium.webdriver import ActionChains, Keys

import platctl as api
from fixtures.flat_plant import flat_plant
from fixtures.hostile_plant import BAD_HEAT, LONG, SCRIPT
from fixtures.workbench import TABLET
from platctl_web.shell import figures
from platctl_web.shell.addresses import address


@pytest.fixture
def plant(small_plant):
    api.load_specs(small_plant, "specs.toml")
    return small_plant


def opening(client, **query):
    page = client.get(address("/profiler", **query)).raise_for_status().text
    return json.loads(re.search(r'id="opening">(.*?)</script>', page)[1]), page


def runs(store):
    with api.run_query(store, "SELECT count(*) FROM analysis_run") as answer:
        return next(answer.rows)[0]


def test_page_and_move_have_the_figures_of_the_command_line(plant, serve, platctl):
    heat = api.predict_pending(plant).rows.drop_nulls(["filled", "chance"])["heat"][0]
    asked = "--heat", heat, "--set", "C=0.53", "--require", "Rm>=1150", "--format", "json"
    row = json.loads(platctl("--db", "plant.db", "predict", "--model", 1, *asked).out)[-1]
    client, before = serve(plant).client, runs(plant)
    query = {"heat": heat, "billet": row["billet"], "set.C": "0,53", "min.Rm": 1150}
    layout = opening(client, **query)[0]["layout"]
    moved = client.get(address("/profiler/move", **query, **{"axis.C": "0.4:0.6"})).json()
    for found in (layout["now"], moved):
        for key, end in (("value", ""), ("low", "_low"), ("high", "_high")):
            expected = [row[each["name"] + end] for each in layout["rows"]]
            assert found[key] == pytest.approx(expected, rel=1e-5)
        assert found["chance"] == pytest.approx(row["chance"], abs=1e-3)
        assert ", ".join(found["unknown"]) == row["filled"]

    table = client.get(address("/profiler/differences", **query, download="differences"))
    differs = {r["what"]: r for r in csv.DictReader(io.StringIO(table.content.decode("utf-8-sig")))}
    assert float(differs["C"]["now"]) == 0.53
    assert float(differs["Rm"]["now"]) == pytest.approx(row["Rm"], rel=1e-5)
    assert float(differs["Alloy cost"]["difference"]) == pytest.approx(
        5 * float(differs["C"]["difference"])
    )
    assert runs(plant) == before


def test_a_stale_address_says_what_it_leaves_out(plant, serve):
    client = serve(plant).client
    stale = {"show": ["Xx", "V"], "set.Yy": 1, "set.C": 51, "min.Zz": 1, "pin.Mn": 0.9}
    found, page = opening(client, **stale)
    assert (found["state"]["columns"], found["state"]["values"]) == (["V"], [])
    assert found["state"]["pin"] == [["Mn", 0.9]]
    for cause in ("named Xx", "named Yy", "C is set to 51", "property Zz"):
        assert cause in page
    assert client.get(address("/profiler/move", **{"set.C": 51})).status_code == 422
    missing = client.get("/profiler?heat=nobody")
    assert missing.status_code == 404
    assert 'value="nobody"' in missing.text
    assert "no heat or sample nobody" in missing.text

    leaders = api.ranking(plant).filter(property="Rm", verdict="supported")["parameter"]
    columns = opening(client, property="Rm", parameter="S")[0]["state"]["columns"]
    assert (columns[:2], len(columns)) == (["S", leaders[0]], 6)
    assert 'href="/runs/7"' in client.get("/profiler/aims?aim=gone&run=7").text


@pytest.mark.parametrize("by", ["dimension", "condition"])
def test_a_heat_of_two_models_opens_where_it_is_riskiest(serve, by):
    store, kinds = (
        api.open_store("plant.db", create=True),
        {"dimension": (140, 160), "condition": "xy"}[by],
    )
    is_weak = pl.int_range(240) % 2 == 0
    steel = {by: pl.Series([*kinds] * 120), "grade": pl.lit("G"), "billet": is_weak.cast(str)}
    table = flat_plant().with_columns(**steel, Rm=pl.col("Rm") - 300 * is_weak)
    api.ingest_frame(store, table, name="tests", **{by: by})
    waiting = [
        {"heat": "W", "billet": str(n), "C": 0.45, "dimension": size}
        for n, size in enumerate((160, 160, 140))
    ]
    waiting = pl.DataFrame(waiting).with_columns(grade=pl.lit("G"))
    api.ingest_frame(store, waiting.drop(["dimension"] * (by != "dimension")), name="waiting")
    api.edit_specs(store, [api.SpecEntry("property", "Rm", "G", minimum=900)])
    for kind in kinds:
        request = api.Request(parameters=["C"], properties="Rm", **{by: kind})
        api.train(store, request, recipe="paper", settings={"epochs": 100, "hidden": 2})
    found = opening(serve(store).client, heat="W")[0]
    assert (found["state"]["start"]["model"], found["layout"]["now"]["chance"] < 0.1) == (1, True)


@pytest.mark.parametrize("works", ["paper"], indirect=True)
def test_an_address_that_outlasts_a_promotion_says_so(works, serve):
    client = serve(works.store).client
    for promoted, other in (("first", None), ("second", 2)):
        api.promote(works.store, promoted)
        assert opening(client, model=1)[0]["layout"]["inUse"] == other


def test_a_search_that_cannot_succeed_says_why(plant, serve):
    client = serve(plant).client
    asked = {"vary": "V", "confidence": "90", "scatter": "V=0,005"}
    started = client.post("/profiler/aims?min.Rm=5000", data=asked).json()
    while (state := client.get(f"{started['job']}/progress").json()["state"]) != "done":
        assert state in ("waiting", "running")
        time.sleep(0.2)
    answer = client.get(address("/profiler/aims", aim=started["aim"])).text
    assert "No aim will do" in answer
    assert "Rm&gt;=5000 blocks" in answer
    assert "have changed since" not in answer
    api.edit_specs(plant, [api.SpecEntry("price", "V", price=1)])
    assert "have changed since" in client.get(address("/profiler/aims", aim=started["aim"])).text
    for fields, argument in (({}, "vary"), ({"vary": "V", "to.V": "x"}, "to.V")):
        refused = client.post("/profiler/aims", data=fields | {"confidence": "90"})
        assert (refused.status_code, refused.json()["argument"]) == (422, argument)


def test_dragging_typing_pinning_mapping_and_aiming(plant, screen):
    page, profile = screen(plant).open("/profiler?show=V&show=C"), api.open_profile(plant)
    at = [each.output.name for each in profile.properties].index("Rm")

    def value(name):
        return float(page.one(f"[name='set.{name}']").get_property("value"))

    def shows(changes, of=profile):
        found = (setting := of.at(changes)).found
        page.settle()
        strength = figures.within(found.value[0, at], found.low[0, at], found.high[0, at])
        assert page.all(".value b")[at].text == strength
        assert page.text("#pass b") == figures.chance(found.chance[0])
        assert page.text("#cost b") == f"{setting.cost:.{1 + (setting.cost < 100)}f}"

    def looks():
        return page.all(".column:last-child .line")[at].get_attribute("d"), page.text(".labels")

    shows({})
    page.press("Pin")
    page.settle()
    curve, start, before = looks()[0], value("V"), runs(plant)
    mouse = ActionChains(page.driver, duration=20).click_and_hold(page.one(".plot"))
    mouse.move_by_offset(-20, 0).move_by_offset(-40, 0).release().perform()
    dragged = value("V")
    assert dragged < start
    shows({"V": dragged})
    page.until(lambda: len(page.all("[data-curves=exact]")) == 2)
    assert looks()[0] != curve
    page.one("[role=slider]").send_keys(Keys.ARROW_RIGHT)
    assert dragged < value("V") < dragged + 0.005

    page.type("[name='set.C']", "0.5" + Keys.ARROW_UP)
    assert 0.5 < value("C") < 0.505
    page.type("[name='set.C']", "51\n")
    page.sees("Is the unit right?", ".column:last-child")
    page.press("Limits")
    page.type("[name='min.Rm']", "\n")  # which builds the columns anew
    page.settle()
    assert value("C") == 51
    assert "Is the unit right?" in page.text(".column:last-child")
    page.type("[name='set.C']", "0,9\n")
    shows({"V": value("V"), "C": 0.9})
    assert "Outside the data: C" in page.text("#flags")
    assert "Off specification: C 0.9" in page.text("#flags")
    assert page.all(".column:last-child .outsides > div")

    page.press("Limits")
    page.type("[name='min.Rm']", "1050\n")
    page.settle().press("Map")
    page.settle().one(".area").send_keys(Keys.ARROW_DOWN)
    changes, limited = {"V": value("V"), "C": value("C")}, profile.requiring({"Rm": 1050}, {})
    assert changes["C"] < 0.9
    page.open(page.settle().address)
    shows(changes, limited)
    assert [row[0] for row in page.rows("differences")[:2]] == ["V", "C"]
    assert page.all(".picture .own")
    assert runs(plant) == before

    page.driver.execute_script(
        "for (const box of document.getElementsByName('vary')) box.checked = box.value === 'V'"
    )
    page.type("[name=confidence]", "60\n")
    page.sees("This is stored answer", "#proposals", 120).audit()
    assert runs(plant) == before + 1
    found = api.optimize(
        plant, **profile.for_optimize, vary="V", require="Rm>=1050", confidence=0.6
    )
    page.press("See 1 on the curves")
    page.sees("This is proposal 1")
    assert f"its chance is {figures.chance(found.rows['chance'][0])}" in page.text("#proposal")
    shows({"V": found.rows["V"][0]}, limited)
    page.press("Reset")
    shows({}, limited)
    page.one("#undo").click()
    shows({"V": found.rows["V"][0]}, limited)


def test_names_stay_text_and_a_text_moves_by_its_levels(hostile, screen):
    page = screen(hostile)
    page.resize(*TABLET)
    page.open(address("/profiler", heat=BAD_HEAT, show=[SCRIPT, LONG]))
    assert [head.get_property("textContent") for head in page.all(".head h2")] == [SCRIPT, LONG]
    assert "No skill" in page.text(".labels")
    assert "Do not act on the curves of Rm" in page.text("#notes")
    page.sees("Set a limit to get one")
    slider, profile = page.one("[role=slider]"), api.open_profile(hostile, heat=BAD_HEAT)
    at = [each.output.name for each in profile.properties].index("<b>$y$</b>")
    for key, level in ((Keys.HOME, 0), (Keys.END, -1)):
        slider.send_keys(key)
        found = profile.at({SCRIPT: profile.input(SCRIPT).levels[level]}).found
        expected = figures.within(found.value[0, at], found.low[0, at], found.high[0, at])
        assert page.settle().all(".value b")[at].text == expected

    page.press("Parameters")
    page.type("#parameters [type=search]", "终轧\n")
    page.press("Done")
    page.sees("终轧温度", "#sheet").press("Set a limit to get one")
    page.type("[name='min.<b>$y$</b>']", "600\n")
    page.sees("of all limits together").audit()
    page.open(page.address).sees("for ≥ 600 ✎")
