"""`chart`, from a store to its rows, its sentences, its command and its screen."""

import io
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from selenium.webdriver import ActionChains

from fixtures.campaign_plant import PLANT, load
from fixtures.hostile_plant import BAD_HEAT
from platctl import PlatctlError, chart, ingest_frame, open_store, run_query

HANDBOOK = [49.6, 47.6, 49.9, 51.3, 47.8, 51.2, 52.6, 52.4, 53.6, 52.1]


def day(number):
    return date(2025, 1, 1) + timedelta(number)


def plant(values, name="Rm", **others):
    """A heat a day. A column that is None is left out."""
    numbers = range(len(values))
    columns = {"heat": [f"H{n}" for n in numbers], "time": list(map(day, numbers))} | others
    frame = pl.DataFrame({name: values} | {k: v for k, v in columns.items() if v is not None})
    store = open_store("plant.db", create=True)
    ingest_frame(store, frame, name="x", **{r: r for r in ("heat", "time") if r in frame})
    return store


def steady(count):
    return np.random.default_rng(3).normal(1000, 10, count).round()


def test_the_command_gives_the_handbooks_limits_and_stores_them(platctl):
    store = plant(HANDBOOK, "speed")
    printed = platctl("chart", "speed", "--format", "csv", "-o", "chart.svg")
    rows = pl.read_csv(io.StringIO(printed.out))
    assert rows.columns[:8] == ["heat", "time", "grade", "value", "centre", "low", "high", "signal"]
    assert rows["value"].to_list() == HANDBOOK
    expected = pytest.approx((50.81, 45.8159, 55.8041), abs=5e-5)
    assert rows["centre", "low", "high"].unique().row() == expected
    assert "provisional" in printed.err
    with run_query(store, "SELECT DISTINCT centre, low, high FROM control_charts") as answer:
        assert next(answer.rows) == expected


def test_the_reference_never_holds_the_step_or_the_period(platctl):
    values = steady(300) + 50 * (np.arange(300) >= 100)
    store = plant(values)
    found = chart(store, "Rm")
    assert found.steps["heat", "size"].row() == ("H100", pytest.approx(50, abs=3))
    assert found.rows["reference"].to_list() == [True] * 100 + [False] * 200
    assert "on 2025-04-11, from heat H100." in platctl("chart", "Rm").out
    late = chart(store, "Rm", since=day(280), until=day(289), reference_since=day(100))
    assert late.rows["heat"].to_list() == [f"H{n}" for n in range(280, 290)]
    assert (late.rows["centre"][0], late.is_steady) == (pytest.approx(values[100:280].mean()), True)
    assert "changed inside the reference period" in chart(store, "Rm", since=day(280)).notes[1]
    stated = chart(store, "Rm", reference_since=day(10), reference_until=day(39))
    assert stated.rows["centre"][0] == pytest.approx(values[10:40].mean())
    with pytest.raises(PlatctlError, match="the reference period has 3"):
        chart(store, "Rm", reference_until=day(2))


def test_an_overshoot_signals_and_moves_nothing():
    values = steady(120)
    values[20] = 1900
    found = chart(plant(values), "Rm")
    assert found.rows["value", "signal", "ewma"].row(20) == (1900, True, None)
    assert found.rows["centre"][20] == pytest.approx(np.delete(values[:60], 20).mean())
    assert "H20 (1900 MPa)" in found.findings[0]


def test_bounds_do_not_narrow_the_limits():
    rows = chart(plant([">1003" if v > 1003 else f"{v:g}" for v in steady(400)]), "Rm").rows
    assert rows["centre", "low"].row(0) == pytest.approx((1000, 970), abs=3)
    assert rows.drop_nulls("bound")["value", "signal"].unique().rows() == [(1003, False)]


def test_without_times_the_heats_numbers_give_the_order():
    heats = [f"H{n}" for n in range(30)]
    found = chart(plant(steady(30), heat=heats[::-1], time=None), "Rm")
    assert found.rows["heat"].to_list() == heats
    assert "in the order of their numbers" in found.findings[-1]


def test_without_times_or_numbers_there_is_no_chart():
    with pytest.raises(PlatctlError, match="would have no order"):
        chart(plant(steady(30), heat=None, time=None), "Rm")


def test_a_constant_is_not_judged_and_an_undated_heat_is_left_out():
    found = chart(plant([900.0] * 30, "speed", time=[None, *map(day, range(29))]), "speed")
    assert found.findings == ["speed is 900 in every heat, so there is nothing to judge."]
    assert (len(found.rows), found.notes) == (29, ["Left out for lack of a time: 1 heat."])


@pytest.mark.parametrize("cause", ["inputs", "unrecorded"])
def test_the_models_errors_tell_what_changed(campaign_plant, cause):
    later = PLANT.later(shift=-45 * (cause == "unrecorded"))
    if cause == "inputs":
        moved = later.with_columns(pl.col("C", "Mn") + 1.5 * pl.col("C", "Mn").std().over("grade"))
        later = moved.with_columns(pl.col("Rm") + PLANT.mean(moved)["Rm"] - PLANT.mean(later)["Rm"])
    load(campaign_plant, later)
    found = chart(campaign_plant, "Rm")
    assert found.steps["position", "cause"].row() == (pytest.approx(601, abs=5), cause)
    # Learned heats err as much as new ones, and the model's level hides none of their campaigns.
    errors = found.rows["error"].to_numpy()
    assert np.polyfit(PLANT.level, errors[:600], 1)[0] == pytest.approx(1, abs=0.15)
    assert np.diff(errors[:600]).std() == pytest.approx(np.diff(errors[600:]).std(), rel=0.15)


def test_a_model_without_skill_has_no_errors_to_chart(hostile):
    found = chart(hostile, "Rm")
    assert (found.rows["error"].count(), found.models) == (0, [])
    assert any("no better than its mean" in note for note in found.notes)


def test_the_screen_zooms_and_leads_to_a_heat(hostile, screen):
    screen = screen(hostile)
    screen.open("/quality/chart?name=<b>$y$</b>")
    screen.sees("what the inputs do not explain", ".chart")
    screen.audit()
    assert BAD_HEAT in str(screen.rows("signals"))
    area = screen.one(".nsewdrag")
    ActionChains(screen.driver).drag_and_drop_by_offset(area, 200, 0).perform()
    screen.press("Zoom out")
    point = screen.all(".subplot.xy3 .trace:last-child .point")[0]
    ActionChains(screen.driver).move_to_element(point).pause(0.3).click().perform()
    screen.sees(BAD_HEAT, "h1")
