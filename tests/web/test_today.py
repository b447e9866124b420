"""Today finds what is planted, and says what it could not check."""

from datetime import date, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from selenium.webdriver.support.ui import Select

import platctl
from fixtures.pages import table_at, text_at
from fixtures.use_cases import LATER, ROLES, SPECS, WAITING
from platctl.store.tables import columns

ONE_RECIPE = pytest.mark.parametrize("works", ["committee"], indirect=True)
MONDAY = datetime(2025, 3, 3, 2)


def dated(rows, prefix, first, **changes):
    """Other heats, one a day."""
    day = pl.lit(first) + timedelta(1) * pl.col("heat").rle_id()
    return rows.with_columns(day=day, heat=prefix + pl.col("heat"), **changes)


@pytest.fixture
def load_at(monkeypatch):
    """Loads heats into a store as if at that time."""

    def load(store, moment, name, heats, **values):
        monkeypatch.setattr(columns, "datetime", SimpleNamespace(now=lambda _: moment))
        frame = pl.DataFrame({"heat": [f"H{heat}" for heat in heats], **values})
        frame = frame.with_columns(sample=pl.lit("S1"))
        platctl.ingest_frame(store, frame, name=name)

    return load


def test_an_empty_store_is_welcomed(store, serve):
    client = serve(store).client
    assert "demo plant" in text_at(client, "/")
    assert "There is no heat yet" in text_at(client, "/heats")
    for subject in ("risks", "failures", "models", "sources"):
        assert "Not checked" in text_at(client, f"/today/{subject}")


def test_a_source_is_judged_by_its_own_rhythm(load_at):
    store = platctl.open_store("plant.db", create=True)
    load_at(store, MONDAY, "archive", [900], Mn=[0.8])
    for day in (0, 1, 2, 3, 4, 7, 8, 9, 10, 11):
        load_at(store, MONDAY + timedelta(day), f"melt_{day}", [day], C=[0.3 + day / 100])
    friday = MONDAY + timedelta(11)
    after_the_weekend = platctl.check_sources(store, friday + timedelta(3))
    assert [each.verdict for each in after_the_weekend.findings] == ["clear"]
    # A correction is no news.
    load_at(store, friday + timedelta(5), "melt_11", [11], C=[0.5])
    (quiet,) = platctl.check_sources(store, friday + timedelta(6)).findings
    assert quiet.verdict == "alarm"
    assert quiet.text == "melt_11 has brought nothing new for 6 days. Its usual pause is 1 day."


def test_a_source_that_falls_behind_the_heats_is_found(load_at):
    store = platctl.open_store("plant.db", create=True)
    for load in range(3):
        for name, size, first in (("north", 30, 0), ("south", 15, 100)):
            days = range(size * load, size * (load + 1))
            values = {
                "day": [date(2024, 1, 1) + timedelta(day) for day in days],
                "C": [0.3 + (first + day) / 999 for day in days],
            }
            heats = [first + day for day in days]
            load_at(store, MONDAY + timedelta(load), f"{name}_{load}", heats, **values)
    behind, on_time = platctl.check_sources(store, MONDAY + timedelta(3)).findings
    assert behind.text == "south_2 has nothing for the 45 heats after 2024-02-14."
    assert (behind.verdict, on_time.verdict) == ("watch", "clear")


@ONE_RECIPE
def test_only_recent_heats_are_at_risk_and_each_cause_counts(works, serve):
    Path("specs.toml").write_text(SPECS + "[grades.G.composition]\nMn = { max = 0.95 }")
    platctl.load_specs(works.store, "specs.toml")
    heats = pl.DataFrame(
        [
            ("old", 0.31, 0.8, 15.0, date(2025, 3, 1)),
            ("lean", 0.31, 0.8, 15.0, date(2025, 5, 9)),
            ("rich", 0.58, 0.97, 15.0, date(2025, 5, 9)),
            ("fast", 0.58, 0.8, 60.0, date(2025, 5, 9)),
            ("sound", 0.57, 0.8, 15.0, date(2025, 5, 9)),
        ],
        ["heat", "C", "Mn", "speed", "day"],
        orient="row",
    )
    platctl.ingest_frame(works.store, heats.with_columns(grade=pl.lit("G")), time="day")
    platctl.promote(works.store, "first")
    client = serve(works.store).client
    risks = {row["name"]: row["risk"] for row in table_at(client, "/today/risks", "risks")}
    assert [risks.get(heat) for heat in heats["heat"]] == [None, "alarm", "alarm", "watch", "clear"]
    assert "leaves out 1 older heat" in text_at(client, "/today/risks")
    assert "Awaiting the lab: high risk" in text_at(client, "/heat/outlook?name=lean")
    assert "unlike the model's training data in speed" in text_at(client, "/heat/outlook?name=fast")


@ONE_RECIPE
def test_a_chance_that_leaves_out_a_limit_clears_no_heat(works, serve):
    platctl.promote(works.store, "first")
    for name, least in (("Rm", 500), ("Rp", 2000)):
        platctl.edit_specs(works.store, [platctl.SpecEntry("property", name, "G", minimum=least)])
    check = platctl.check_risks(works.store)
    assert "clear" not in {*check.rows["risk"], *(each.verdict for each in check.findings)}
    assert "the chance leaves out the limit on Rp" in check.findings[-1].text
    heat = check.rows.filter(risk="unchecked")["name"][0]
    page = text_at(serve(works.store).client, f"/heat/outlook?name={heat}")
    assert "That leaves out the limit on Rp" in page
    assert "likely to pass" not in page


@ONE_RECIPE
def test_drift_a_dead_sensor_and_a_stale_level_are_told(works, serve):
    platctl.promote(works.store, "first")
    client = serve(works.store).client
    assert "No drift found in 45 later heats" in text_at(client, "/today/models")
    shifted = dated(LATER, "D", date(2026, 1, 1), Rm=pl.col("Rm") + 200, speed=15.0)
    platctl.ingest_frame(works.store, shifted, name="shifted", **ROLES)
    page = text_at(client, "/today/models")
    for told in (
        "Needs attention",
        "Drift in Rm",
        "speed is stuck at 15",
        "level up to 2025-03-21",
    ):
        assert told in page


@ONE_RECIPE
def test_from_today_to_the_reason_for_a_failure(works, screen):
    platctl.promote(works.store, "first")
    seen = screen(works.store).open("/")
    assert "found something to look at" in seen.text("#headline")
    order = ["alarm", "watch", "unchecked", "clear"]
    verdicts = [each.get_attribute("data-verdict") for each in seen.all("[data-verdict]")]
    assert verdicts == sorted(verdicts, key=order.index)
    assert {row[0] for row in seen.rows("risks")} == {*WAITING["heat"]}
    seen.audit()

    heat = seen.rows("failures")[0][0]
    seen.press("See why, starting with the newest.")
    seen.sees("Failed on Rm").sees("Why Rm differs")
    assert seen.address == f"/heat?name={heat}"
    assert seen.text(".bars a") == "C"
    seen.audit()
    tests = Select(seen.one("#explained"))
    other = next(option for option in tests.options if not option.is_selected())
    name, key = other.text, other.get_attribute("value")
    tests.select_by_value(key)
    seen.sees(f"sample {name}", "#gap")
    assert f"sample={key}" in seen.address
    seen.open(seen.address).sees(f"sample {name}", "#gap")

    seen.press("Heats", ".bar")
    seen.sees("Awaiting the lab 5").audit()
    seen.type("[name=find]", f"{heat}\n")
    seen.sees(f"Heat {heat}", "h1")
