"""The list of heats and a heat's page, on a plant whose every verdict is planted."""

import csv
import io
import re
from datetime import date, timedelta
from html import unescape
from pathlib import Path

import polars as pl
import pytest

import platctl
from fixtures.flat_plant import flat_plant
from fixtures.hostile_plant import BAD_HEAT, SCRIPT, hostile_plant
from fixtures.pages import table_at, text_at
from platctl_web.pages.today import words

SPECS = """
[grades.G.composition]
C = { min = 0.3, max = 0.5 }
[grades.G.properties]
Rm = { min = 1000 }
Z = { min = 40 }
"""
# heat, condition, void, Rm, Z
TESTS = [
    ("on_limit", "rolled", "", "1000", "40"),
    ("low", "rolled", "", "999.96", "50"),
    ("retested", "rolled", "", "990", "50"),
    ("retested", "rolled", "", "1020", "51"),
    ("voided", "rolled", "x", "900", "50"),
    ("voided", "rolled", "", "1020", "52"),
    ("only_void", "rolled", "x", "901", "50"),
    ("excluded", "rolled", "", "902", "50"),
    ("excluded", "rolled", "", "1030", "53"),
    ("above", "rolled", "", "1040", ">45"),
    ("unsettled", "rolled", "", "1041", ">35"),
    ("below", "rolled", "", "1042", "<40"),
    ("lacking", "rolled", "", "1043", ""),
    ("soft", "annealed", "", "700", "20"),
    ("hard", "annealed", "", "1044", "50"),
    ("waiting", "rolled", "", "", ""),
]
VERDICTS = {
    "passed": {"on_limit", "voided", "excluded", "above", "soft"},
    "failed": {"low", "retested", "below", "hard"},
    "incomplete": {"unsettled", "lacking"},
    "awaiting": {"only_void", "waiting"},
}


def planted(store):
    """The cases follow 40 usual heats of a year before. `low` was cast fast, and is rich in C."""
    usual = [(f"U{n}", "rolled", "", str(1100 + n), "55") for n in range(40)]
    frame = pl.DataFrame(usual + TESTS, ["heat", "state", "void", "Rm", "Z"], orient="row")
    number, is_low = pl.col("heat").rle_id(), pl.col("heat") == "low"
    frame = frame.with_columns(
        sample=pl.lit("S1"),
        grade=pl.lit("G"),
        day=pl.lit(date(2023, 1, 1)) + timedelta(1) * (number + 365 * (number >= 40)),
        C=pl.when(is_low).then(0.56).otherwise(0.4 + number % 5 / 100),
        speed=pl.when(is_low).then(30.0).otherwise(10.0 + number % 4),
        flow=pl.when(~is_low).then(5.0 + number % 3),
    )
    roles = {"time": "day", "condition": "state", "void": "void"}
    steps = {"speed": "casting", "flow": "cooling_bed"}
    platctl.ingest_frame(store, frame, name="tests", steps=steps, **roles)
    for text, condition in (
        (SPECS, None),
        ("[grades.G.properties]\nRm = { max = 800 }", "annealed"),
    ):
        Path("specs.toml").write_text(text)
        platctl.load_specs(store, "specs.toml", condition=condition)
    broken = platctl.show_heat(store, "excluded").results.filter(value=902)["sample_id"].item()
    platctl.exclude(store, broken, properties="Rm", reason="broke at the grip")
    return store


@pytest.fixture
def client(serve):
    return serve(planted(platctl.open_store("plant.db", create=True))).client


def test_each_heat_is_judged_by_what_counts_and_newest_comes_first(store, serve):
    client = serve(planted(store)).client
    rows = table_at(client, "/heats", "heats")
    assert rows[0]["name"] == "waiting"
    for verdict, heats in VERDICTS.items():
        listed = {row["name"] for row in table_at(client, f"/heats?show={verdict}", "heats")}
        assert {name for name in listed if not name.startswith("U")} == heats
    by_name = {row["name"]: row for row in rows}
    assert [by_name[name]["lowest Rm"] for name in ("voided", "excluded")] == ["1020.0", "1030.0"]
    assert (by_name["above"]["lowest Z"], by_name["above"]["bounds Z"]) == ("", ">45")
    today = text_at(client, "/")
    assert "4 of 11 recently tested heats failed: 3 on Rm, 1 on Z." in today
    assert "For 2 heats, no result settles the limit on Z." in today
    assert "from 2024-01-22 to 2024-02-22" in today
    assert "Next step: a model" in today
    assert "no rhythm yet" in text_at(client, "/today/sources")
    assert "Failed on Rm" in text_at(client, "/heat?name=low")


def add_tests(store, *rows):
    usual = {"sample": "S1", "grade": "G", "state": "rolled", "day": date(2024, 2, 22)}
    usual |= {"C": 0.4, "Z": 50.0}
    frame = pl.DataFrame(usual | {"Rm": 1200.0 + at} | row for at, row in enumerate(rows))
    platctl.ingest_frame(store, frame, name="more", time="day", condition="state")


def test_no_spelling_other_condition_or_good_result_hides_a_fault():
    store = planted(platctl.open_store("plant.db", create=True))
    add_tests(
        store,
        {"heat": "rich", "C": 0.51},
        {"heat": "spelled", "grade": "g", "Rm": 900.0},
        {"heat": "both"},
        {"heat": "both", "sample": "S2", "state": "annealed", "Rm": None},
    )
    verdicts = dict(platctl.list_heats(store).rows["name", "verdict"].rows())
    assert (verdicts["spelled"], verdicts["both"]) == ("failed", "incomplete")
    (off_spec,) = (f for f in platctl.check_failures(store).findings if f.verdict == "watch")
    assert off_spec.text.endswith("outside the grade's composition: rich, low.")


def test_a_mistyped_year_hides_no_failure():
    store = platctl.open_store("plant.db", create=True)
    days = [date(2024, 1, 1) + timedelta(day) for day in range(60)]
    usual = [{"heat": f"U{at}", "day": day} for at, day in enumerate(days)]
    ahead = [{"heat": f"A{at}", "day": date(2025, 3, 1)} for at in range(5)]
    usual[2]["Rm"] = usual[-2]["Rm"] = 900.0
    add_tests(store, *usual, {"heat": "behind", "day": date(2023, 3, 1), "Rm": 901.0}, *ahead)
    platctl.load_specs(store, SPECS.encode(), name="specs.toml")
    assert platctl.check_failures(store).rows["name"].to_list() == ["U58", "behind"]


def test_a_filter_finds_what_a_table_shows_and_guesses_no_number(client):
    waiting = table_at(client, "/heats?heats.filter=awaiting+the+lab", "heats")
    assert {row["name"] for row in waiting} == VERDICTS["awaiting"]
    assert "could be 1060 or 1.060" in text_at(client, "/heats?heats.filter=Rm<1,060", 422)


def test_a_heats_page_needs_no_model(client):
    page = text_at(client, "/heat?name=low")
    assert "Rm is 999.96 MPa in S1, and must be at least 1000 (rolled)." in page
    assert "outside the grade's limits in C" in page
    assert "High speed 30 (usually 10 to 13)" in page
    assert "Cooling bed No record" in page
    assert "Train a model" in page
    assert "does not undo a failure" in text_at(client, "/heat?name=retested")
    assert "only a bound for Z" in text_at(client, "/heat?name=unsettled")
    assert "902 (excluded)" in text_at(client, "/heat?name=excluded")
    assert "1 test, 1 void" in text_at(client, "/heat?name=only_void")
    assert "(usually" not in text_at(client, "/heat?name=soft")
    assert table_at(client, "/heat?name=low", "casting")[0]["Value"] == "30.0"


def test_a_search_goes_to_the_heat_or_suggests_the_nearest(client):
    assert client.get("/heats?find=+LOW").headers["location"] == "/heat?name=low"
    assert {row["name"] for row in table_at(client, "/heats?find=void", "heats")} == {
        "voided",
        "only_void",
    }
    assert "The nearest names are retested" in text_at(client, "/heats?find=retsted")
    assert "The nearest names are retested" in text_at(client, "/heat?name=retsted", 404)
    assert "no sample 999" in text_at(client, "/heat?sample=999", 404)
    assert client.get("/heat").headers["location"] == "/heats"
    for wrong in ("/heat?sample=x", "/heat?name=%00", "/heats?show=x", "/?days=0"):
        assert client.get(wrong).status_code == 422


def test_page_and_command_line_agree_and_the_page_stores_nothing(small_plant, serve, platctl):
    def printed(*arguments):
        return list(csv.DictReader(io.StringIO(platctl(*arguments, "--format", "csv").out)))

    client, runs = serve(small_plant).client, "select count(*) as runs from analysis_run"
    Path("specs.toml").write_text(
        "".join(
            f'[grades."{grade}".properties]\nRm = {{ min = 1100 }}\n'
            for grade in ("51CrV4", "52CrMoV4", "55Cr3", "54SiCr6")
        )
    )
    platctl("specs", "load", "specs.toml")
    before, risks = printed("sql", runs), table_at(client, "/today/risks", "risks")
    failed = "select min(heat) as heat from held_out_results"
    heats = next(row["name"] for row in risks if row["chance"]), printed("sql", failed)[0]["heat"]
    shown = [
        (
            table_at(client, f"/heat/outlook?name={heat}", "predictions"),
            table_at(client, f"/heat/explanation?name={heat}&property=Rm", "contributions"),
            table_at(client, f"/heat/similar?name={heat}", "similar"),
        )
        for heat in heats
    ]
    assert "Not judged" in text_at(client, "/today/models")
    assert printed("sql", runs) == before

    def near(text):
        return pytest.approx(float(text), rel=1e-5, abs=1e-6)

    pending = {row["heat"]: row["chance"] for row in printed("predict", "--pending")}
    for row in risks:
        assert float(row["chance"] or -1) == near(pending[row["name"]] or -1)
    for heat, (figures, shares, similar) in zip(heats, shown, strict=True):
        billets = {row["billet"]: row for row in printed("predict", "--heat", heat)}
        assert len(figures) == 5 * len(billets)
        for row in figures:
            told, name = billets[row["billet"]], row["property"]
            ours = [float(row[key]) for key in ("predicted", "low", "high", "overall")]
            assert ours == [near(told[k]) for k in (name, f"{name}_low", f"{name}_high", "chance")]
        told = printed("explain", "--heat", heat, "--property", "Rm")
        assert [float(r["contribution"]) for r in shares] == [near(r["contribution"]) for r in told]
        assert len(similar) == 5
        assert all(row["heat"] in platctl("predict", "--heat", heat).out for row in similar[:1])


def test_a_heat_that_no_model_fits_keeps_its_results(small_plant, serve):
    only_180 = """select h.name from heat h join billet b on b.heat_id = h.id
        join sample s on s.heat_id = h.id group by h.name having min(b.dimension) = 180"""
    with platctl.run_query(small_plant, only_180) as answer:
        heat = answer.frame()["name"][0]
    client = serve(small_plant).client
    outlook = text_at(client, f"/heat/outlook?name={heat}")
    assert "There is no model for 180 mm" in outlook
    assert "Rm MPa" in outlook
    assert "There is no explanation" in text_at(client, f"/heat/explanation?name={heat}")


def test_samples_stand_in_for_heats_and_names_stay_text(serve):
    store, tests = platctl.open_store("plant.db", create=True), hostile_plant()
    tests = tests.rename({"heat": "sample", "y": "chance"}).drop("day", "HB", "Rm")
    tests = tests.with_columns(chance=pl.when(pl.int_range(pl.len()) < 68).then("chance"))
    platctl.ingest_frame(store, tests, name="tests", properties="chance")
    platctl.train(store, recipe="paper", settings={"epochs": 300, "hidden": 4})
    Path("specs.toml").write_text('[grades."<i>A".properties]\nchance = { min = 900 }')
    platctl.load_specs(store, "specs.toml")
    client = serve(store).client
    page = client.get("/heats", params={"find": BAD_HEAT}).headers["location"]
    assert page == "/heat?sample=8"
    parts = [page.replace("?", f"{part}?") for part in ("", "/outlook", "/similar", "/explanation")]
    for address in ("/", "/heats", "/today/risks", "/today/models", *parts):
        answer = client.get(address)
        assert answer.status_code == 200, address
        assert not re.search("<img src=x|<b>H7|<i>A|<b>oil", answer.text)
    assert SCRIPT in unescape(answer.text)
    assert "No samples have a time" in text_at(client, "/")
    assert {row["name"] for row in table_at(client, "/today/risks", "risks")} == {"H68", "H69"}
    assert "8" not in [row["sample_id"] for row in table_at(client, parts[2], "similar")]
    predicted = table_at(client, parts[1], "predictions")[0]["predicted"]
    explained = platctl.explain(store, sample=BAD_HEAT).rows["predicted"][0]
    assert float(predicted) == pytest.approx(explained)
    assert "This cannot be explained" in text_at(client, f"{parts[3]}&property=none")


def test_an_untested_heat_is_judged_in_each_condition_that_has_a_model(serve):
    store, tests = platctl.open_store("plant.db", create=True), flat_plant(120)
    is_soft = pl.int_range(pl.len()) % 2 == 0
    tests = tests.with_columns(
        Rm=pl.col("Rm") - 300 * is_soft,
        state=pl.when(is_soft).then(pl.lit("soft")).otherwise(pl.lit("hard")),
        grade=pl.lit("G"),
    )
    platctl.ingest_frame(store, tests, name="tests", condition="state")
    waiting = pl.DataFrame({"heat": "W", "grade": "G", "C": 0.5, "Mn": 0.8})
    platctl.ingest_frame(store, waiting, name="waiting")
    Path("specs.toml").write_text(SPECS)
    platctl.load_specs(store, "specs.toml")
    for condition in ("soft", "hard"):
        request = platctl.Request(condition=condition, properties=["Rm"], parameters=["C", "Mn"])
        platctl.train(store, request, recipe="paper", settings={"epochs": 300, "hidden": 3})
    client = serve(store).client
    (risk,) = table_at(client, "/today/risks", "risks")
    assert (risk["name"], risk["condition"], risk["risk"]) == ("W", "soft", "alarm")
    predicted = table_at(client, "/heat/outlook?name=W", "predictions")
    assert {row["condition"] for row in predicted} == {"soft", "hard"}
    assert "this one (soft) is predicted" in text_at(client, "/heat/explanation?name=W")


def test_a_result_has_the_digits_that_tell_it_from_its_limit():
    limits = {"minimum": 1060.0, "maximum": None}
    shown = [words.result(limits | {"value": value}) for value in (1059.6, 1101.26)]
    assert shown == ["1059.6", "1101"]
