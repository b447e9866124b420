import sqlite3
from contextlib import closing


def test_init_names_a_table_that_it_cannot_read(platctl):
    with closing(sqlite3.connect("mill.db")) as mill:
        mill.executescript(
            "CREATE TABLE melt AS SELECT 'H1' heat, 0.2 C; CREATE VIEW stale AS SELECT * FROM gone"
        )
    result = platctl("init", "mill.db")
    assert "1 source" in result.out
    assert "Left out: stale" in result.err
