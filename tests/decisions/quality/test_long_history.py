"""A plant of 160 simulated heats stands for a long history, once the limits are lowered."""

from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import platctl
from fixtures.pages import text_at
from fixtures.plants import SMALL_PLANT
from platctl.datasets.assembly import todays_samples
from platctl.decisions.quality.history import reading, spans
from platctl.decisions.quality.review import answer, period
from platctl.decisions.quality.shift import answer as shifts
from platctl.decisions.quality.shift import compared
from platctl.simulation.plant import CasterChange, simulate

SINCE, QUIET = date(2024, 5, 10), {"dimension": 140, "save": False}


@pytest.fixture
def shortened(monkeypatch):
    """Lowers the limit. Gives the store anew, and the number of samples in each reading of it."""
    monkeypatch.setattr(period, "_MOST_PAST", 40)
    monkeypatch.setattr(answer, "_STANDING_DAYS", 50)
    for module in shifts, compared:
        monkeypatch.setattr(module, "MOST_EARLIER_HEATS", 30)

    def shorten():
        sizes, read = [], reading.sample_matrix

        def counting(connection, records, samples, progress):
            sizes.append(len(samples))
            return read(connection, records, samples, progress)

        monkeypatch.setattr(spans, "MOST_READ_WHOLE", 150)
        for module in reading, todays_samples:
            monkeypatch.setattr(module, "sample_matrix", counting)
        return platctl.open_store("plant.db"), sizes

    return shorten


def test_a_question_about_a_period_reads_less_and_answers_the_same(small_plant, shortened):
    mistyped = {"heat": ["X1"], "time": ["1924-06-01"], "grade": ["51CrV4"], "Rm": [1000]}
    named = {"heat": "heat", "time": "time", "grade": "grade", "dimension": 140}
    platctl.ingest_file(small_plant, pl.DataFrame(mistyped | {"C": [0.5]}), **named)
    platctl.load_specs(small_plant, "specs.toml")

    def answers(store):
        review = platctl.review(store, **QUIET)
        rows = (
            review.rows,
            review.capability.rows,
            platctl.capability(store, since=SINCE, **QUIET).rows,
            platctl.explain(store, since=SINCE, properties=["Rp"], **QUIET).rows,
        )
        return rows, [review.title, review.headline, *review.notes]

    whole, words = answers(small_plant)
    store, sizes = shortened()
    part, same_words = answers(store)
    for one, other in zip(whole, part, strict=True):
        assert_frame_equal(one, other)
    assert same_words == words
    assert any("failed a test, but whose time" in each and "X1" in each for each in words)
    assert 150 <= min(sizes) <= max(sizes) < 2 / 3 * platctl.store_status(store).samples
    with pytest.raises(platctl.PlatctlError, match="run from 1924-06-01"):
        platctl.capability(store, since=date(2030, 1, 1))


def daily_heats(count):
    """Of grade A, one test a day from 2020 on."""
    days = [date(2020, 1, 1) + timedelta(days=n) for n in range(count)]
    rows = [(f"H{n}", day, "A", 0.5, 1200.0 + n * 7 % 31) for n, day in enumerate(days)]
    return pl.DataFrame(rows, ["heat", "time", "grade", "C", "Rm"], orient="row")


def loaded(heats):
    store = platctl.open_store("plant.db", create=True)
    platctl.ingest_file(store, heats.cast({"time": str}), heat="heat", time="time", grade="grade")
    return store


def test_a_days_mistyped_year_is_told_by_the_whole_history(shortened):
    heats = daily_heats(800)
    heats[list(range(794, 800)), "time"] = date(2025, 3, 1)
    whole = platctl.review(loaded(heats), save=False)
    part = platctl.review(shortened()[0], save=False)
    assert whole.until.year == 2022
    assert (part.title, part.headline, part.notes) == (whole.title, whole.headline, whole.notes)


def test_a_failed_heat_dated_before_its_grade_was_made_is_named(shortened):
    heats = daily_heats(400)
    heats[[10, *range(340, 400)], "grade"] = "B"
    heats[10, "Rm"] = 1090
    Path("specs.toml").write_text("[grades.B.properties]\nRm = { min = 1100 }\n")
    platctl.load_specs(store := loaded(heats), "specs.toml")
    whole = platctl.review(store, grade="B", save=False).notes
    notes = platctl.review(shortened()[0], grade="B", save=False).notes
    assert notes == whole
    assert any("failed a test, but whose time" in each and "H10" in each for each in notes)


def test_a_long_history_without_times_is_read_whole(shortened):
    store = platctl.open_store("plant.db", create=True)
    platctl.ingest_file(store, daily_heats(200).drop("time"), heat="heat")
    with shortened()[0].reading() as connection:
        assert len(spans.read_days(connection, SINCE, None)) == 200


def test_drift_reads_only_the_newest_of_a_large_models_heats(small_plant, shortened):
    past = simulate(**SMALL_PLANT)
    later = simulate(7, 30, pending=0, after=past, caster_change=CasterChange(0, -6)).flat(140)
    later = later.drop("retest").with_columns(condition=pl.lit("as rolled"), V=None)
    platctl.ingest_file(small_plant, later, time="time", condition="condition")
    whole = platctl.drift(small_plant, save=False)
    store, sizes = shortened()
    part = platctl.drift(store, save=False)
    assert whole.verdict == "alarm"
    assert_frame_equal(part.results, whole.results)
    assert sizes[0] - len(later) < 0.5 * len(past.flat(140))


def test_the_pages_open_on_the_newest_year_until_the_day_is_cleared(
    small_plant, shortened, serve, monkeypatch
):
    monkeypatch.setattr("platctl.decisions.quality.history.choices._YEAR", date(2024, 6, 1) - SINCE)
    store, _ = shortened()
    client, day = serve(store).client, str(platctl.quality_choices(store).opening_day)
    opening, cleared = (f"/quality/capability?property=Rm{more}" for more in ("", "&since="))
    assert f'name="since" value="{day}"' in client.get(opening).text
    assert 'href="/quality/review"' in client.get(opening).text
    assert text_at(client, opening) == text_at(client, f"{opening}&since={day}")
    assert text_at(client, opening) != text_at(client, cleared)
