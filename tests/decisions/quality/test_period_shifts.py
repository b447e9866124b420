"""`explain(since=)`: what is planted in a period is found, and called by its right name."""

import json
from datetime import date

import polars as pl
import pytest

import platctl as api
from fixtures.campaign_plant import PLANT, load
from fixtures.hostile_plant import SCRIPT, hostile_plant
from fixtures.pages import table_at, text_at
from platctl.decisions.quality.history.reading import read_history
from platctl.decisions.quality.shift.split import shift_rows

SINCE = date(2024, 7, 19)  # of the first heat after the past


def explained(store, tests):
    load(store, tests)
    found = api.explain(store, since=SINCE)
    shift = tests["Rm"].mean() - PLANT.past["Rm"].mean()
    assert found.rows["contribution"].sum() == pytest.approx(shift, abs=1e-6)
    return found


def moved(tests, name, by):
    changed = tests.with_columns(pl.col(name) + by)
    added = PLANT.mean(changed)["Rm"] - PLANT.mean(tests)["Rm"]
    return changed.with_columns(pl.col("Rm") + added.round())


def test_a_planted_cause_leads_everywhere(campaign_plant, platctl, serve):
    found = explained(campaign_plant, moved(PLANT.later(20), "Mn", 0.1))
    first = found.rows.row(0, named=True)
    assert (first["parameter"], first["step"], first["verdict"]) == ("Mn", "composition", "clear")
    assert first["low"] < 20 < first["high"]
    assert first["value"] - first["typical_value"] == pytest.approx(0.1, abs=0.03)
    assert (first["heats"], first["earlier_heats"], first["first_day"]) == (20, 600, SINCE)

    query = "SELECT * FROM period_explanations ORDER BY rank"
    stored = json.loads(platctl("sql", query, "--format", "json").out)
    assert [row["contribution"] for row in stored] == found.rows["contribution"].to_list()
    assert stored[0]["earlier_first_day"] == "2024-01-01"
    assert not json.loads(platctl("sql", "SELECT * FROM explanations", "--format", "json").out)
    of_a_heat = api.explain(campaign_plant, "H100601", save=False).rows
    assert set(of_a_heat.columns) <= set(found.rows.columns)
    assert "\nMn (" in platctl("explain", "--since", SINCE).out

    with campaign_plant.reading() as connection:
        history = read_history(connection)
        period = (history.samples["time"].dt.date() >= SINCE).to_numpy()
        rows = shift_rows(connection, history, period, ~period, ["Rm"])
    assert rows.equals(found.rows[rows.columns])

    client, address = serve(campaign_plant).client, f"/quality/changes?since={SINCE}"
    assert found.explained[0].sentences[2] in text_at(client, address)
    assert "/quality/chart?name=Mn&" in client.get(address).text
    assert table_at(client, address, "parts")[0]["parameter"] == "Mn"
    assert "/quality/changes?since=2024-07-19" in client.get("/quality/changes").text
    assert "Mn" in text_at(client, f"/runs/{found.receipt.run_ids[0]}")


def test_an_unrecorded_step_is_unexplained_even_once_the_level_has_learned_it(campaign_plant):
    since = date(2024, 8, 8)
    is_new = pl.col("time") >= since
    furnace = pl.when(is_new).then(pl.lit("new")).otherwise(pl.lit("old"))
    load(campaign_plant, PLANT.later(120).with_columns(pl.col("Rm") - 45 * is_new, furnace=furnace))
    found = api.explain(campaign_plant, since=since)
    first = found.rows.row(0, named=True)
    assert (first["kind"], first["verdict"]) == ("unexplained", "clear")
    assert first["low"] < -45 < first["high"]
    assert found.leads["parameter", "text_value"].row(0) == ("furnace", "new in 100%")
    api.refresh(campaign_plant)
    again = api.explain(campaign_plant, since=since).rows
    assert again["contribution"][0] == pytest.approx(first["contribution"], abs=0.01)


@pytest.mark.parametrize("grade", ["C", "E"])
def test_other_grades_are_grade_mix_and_not_their_chemistry(campaign_plant, grade):
    tests = PLANT.later(30, grade=grade)
    rows = explained(campaign_plant, tests).rows
    assert (rows["kind"][0], rows["verdict"][0]) == ("grade", "clear")
    assert "clear" not in rows["verdict"][1:]
    mean = pl.concat([PLANT.past.filter(grade=grade), tests.filter(grade="E")])["Rm"].mean()
    assert rows["contribution"][0] == pytest.approx(mean - PLANT.past["Rm"].mean())


def test_without_a_model_the_grade_mix_is_still_taken_out(store):
    quenched = PLANT.past.with_columns(pl.col("Rm") + 500, condition=pl.lit("QT"))
    rolled = pl.concat([PLANT.past, PLANT.later(2)]).with_columns(condition=pl.lit("rolled"))
    load(store, pl.concat([quenched, rolled]), condition="condition")
    found = api.explain(store, since=SINCE)
    assert set(found.rows["kind"]) == {"grade", "unmodelled"}
    assert found.rows["typical"][0] == pytest.approx(PLANT.past["Rm"].mean())
    assert found.rows["low"].count() == found.rows["shift_verdict"].count() == 0
    assert "Too few heats" in found.warnings[0]
    assert found.receipt.run_ids
    with pytest.raises(api.UsageError, match="several conditions"):
        api.explain(store, since=date(2024, 7, 1))


def test_odd_names_texts_and_a_constant_property(hostile, serve):
    later = hostile_plant(90).tail(20).with_columns(pl.lit("<b>oil").alias(SCRIPT))
    later = later.with_columns(y=10 * pl.col("$x$") + 0.5 * pl.col("终轧温度") + 70)
    roles = {"heat": "heat", "grade": "grade", "time": "day", "properties": ["<b>$y$</b>=y"]}
    api.ingest_frame(hostile, later, name="later", **roles)
    since = later["day"][0]
    first = api.explain(hostile, since=since).rows.row(0, named=True)
    assert (first["parameter"], first["text_value"]) == (SCRIPT, "<b>oil in 100%")
    noise = api.explain(hostile, since=since, properties=["Rm", "HB"])
    assert "no better than the mean for Rm" in noise.warnings[0]
    assert noise.rows.filter(property="HB")["shift_verdict"][0] == "chance"
    page = serve(hostile).client.get(f"/quality/changes?since={since}").text
    assert "&lt;/script&gt;" in page
    assert SCRIPT not in page


def test_what_cannot_be_answered_is_said(campaign_plant):
    load(campaign_plant, PLANT.later(4).drop("Rm"))
    for asked, message in (
        ({"since": SINCE}, "no result yet for the period's 4 heats"),
        ({"since": "2024-01-01"}, "nothing to compare with"),
        ({"since": "2030-01-01"}, "No sample lies in the period"),
        ({"since": SINCE, "heat": "H100001"}, "not both"),
        ({"since": SINCE, "require": ["Rm>=1"]}, "needs no limits"),
        ({"until": SINCE}, "Add `since=`"),
        ({"grade": "A"}, "Add `since=`"),
    ):
        with pytest.raises(api.PlatctlError, match=message):
            api.explain(campaign_plant, **asked)
