"""What keeps a large store quick to read. Work is counted in SQLite's own steps, not timed."""

import sqlite3
from contextlib import closing

import polars as pl
import pytest

import platctl
from fixtures.pages import text_at
from platctl import bundled
from platctl.store.plant import quantities, status


@pytest.mark.parametrize("query", ["coverage", "orphans"])
@pytest.mark.parametrize("heat", ["n / 10", "0"])
def test_status_takes_work_in_proportion_to_the_store(plant, query, heat):
    def steps(first, last):
        numbers = f"WITH c(n) AS (SELECT {first} UNION SELECT n + 1 FROM c WHERE n < {last})"
        for rows in (
            f"heat (id, name) SELECT {heat}, {heat} FROM c",
            f"billet (id, heat_id, name) SELECT n, {heat}, n FROM c",
            f"sample (id, heat_id, billet_id) SELECT n, {heat}, IIF(n % 2, n, NULL) FROM c",
            "measurement (level, owner_id, parameter_id, value, load_id, source_row)"
            " SELECT 'billet', n, id, 1, 1, 1 FROM c, parameter WHERE name = 'furnace_temp'",
        ):
            database.execute(f"{numbers} INSERT OR IGNORE INTO {rows}")
        ticks = []
        database.set_progress_handler(lambda: ticks.append(1), 100)
        database.execute(bundled.sql_texts("queries")[query]).fetchall()
        return len(ticks)

    with closing(sqlite3.connect(plant.location)) as database:
        assert 5 * steps(1, 200) > steps(201, 800)


def test_a_quick_count_is_that_of_the_newest_heats(each_plant, monkeypatch):
    store = platctl.open_store(each_plant.location, create=True)
    rows = {"heat": ["H1", "H2", "H3", "H3"], "C": [None, 0.5, None, None], "Rm": [1, 2, 3, 4]}
    platctl.ingest_file(store, pl.DataFrame(rows | {"furnace_temp": [1100, None, 1200, 1210]}))
    whole = platctl.store_status(store, quick=True)
    monkeypatch.setattr(status, "_MOST_COUNTED", 3)
    monkeypatch.setattr(status, "_NEWEST_HEATS", 2)
    quick = platctl.store_status(store, quick=True)
    assert (whole.counted, quick.counted, quick.heats, quick.samples) == (None, (2, 3), 3, 4)
    assert quick.coverage.filter(pl.col("heats") > 0).rows() == [
        ("composition", 1, 1, 1, 1),
        ("reheating", 1, 2, 1, 2),
        ("lab", 1, 3, 2, 3),
    ]
    assert (whole.orphans["heat"].to_list(), quick.orphans["heat"].to_list()) == (
        ["H1", "H3", "H2"],
        ["H3", "H2"],
    )
    assert platctl.store_status(store).coverage.equals(whole.coverage)


def test_a_quick_count_shows_a_step_that_the_newest_heats_lack(plant, serve, monkeypatch):
    store = platctl.open_store(plant.location, create=True)
    rows = {"heat": ["H1", "H2"], "C": [0.4, 0.5], "furnace_temp": [1100, None], "Rm": [900, 910]}
    platctl.ingest_file(store, pl.DataFrame(rows))
    monkeypatch.setattr(status, "_MOST_COUNTED", 1)
    monkeypatch.setattr(status, "_NEWEST_HEATS", 1)
    client = serve(store).client
    assert "Reheating 0 0 0 (0%)" in text_at(client, "/data/holdings")
    assert "Reheating 1 1 1 (50%)" in text_at(client, "/data/holdings?count=all")
    assert "only the newest" in platctl.store_status(store, quick=True)._repr_html_()


def test_a_parameter_of_one_old_sample_counts_as_recorded(plant, monkeypatch):
    store = platctl.open_store(plant.location, create=True)
    rows = {"C": [0.4, 0.5, 0.6], "V": [0.1, None, None], "Rm": [900, 910, 920]}
    platctl.ingest_file(store, pl.DataFrame(rows))
    monkeypatch.setattr(quantities, "_OWNERS_ASKED", 1)
    assert [each.name for each in platctl.inventory(store).parameters] == ["C", "V"]
