"""Work is counted in SQLite's own steps, which no other job disturbs."""

import sqlite3
from contextlib import closing

import pytest

from platctl import bundled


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
