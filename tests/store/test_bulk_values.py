"""Values written and read in bulk keep every bit, and two readers see one snapshot."""

import sqlite3
from datetime import datetime

import numpy as np
import polars as pl
import psycopg
import pytest
import sqlalchemy as sa

from fixtures.servers import behind_pgbouncer
from platctl.store.bulk import write_many
from platctl.store.frames import write_frame
from platctl.store.loads.history import open_load
from platctl.store.plant.current_values import read_measurements
from platctl.store.plant.values import FIELDS, Shelf
from platctl.store.schema.revisions import open_store
from platctl.store.twins import twin_of

BILLETS = Shelf("parameter", "billet")
COUNT = "SELECT count(*) FROM measurement"


def awkward_values():
    """Of 40 parameters, with blanks, texts and bounds among them."""
    rng = np.random.default_rng(0)
    powers = 2.0 ** np.arange(-70, 70)
    sizes = np.concatenate(
        [
            *(powers, np.nextafter(powers, 0), np.nextafter(powers, np.inf)),
            rng.random(1000) * 10.0 ** rng.integers(-12, 12, 1000),
            rng.random(200) * 10.0 ** rng.integers(-320, 307, 200),
            [5e-324, 9.9e307, 0.1, 0.1 + 0.2],
        ]
    )
    numbers = rng.permutation([*sizes, *-sizes, *[0.0] * 20])
    owner, quantity = np.divmod(np.sort(rng.permutation(4400)[: len(numbers)]), 40)
    frame = pl.DataFrame({"owner_id": owner + 1, "quantity_id": quantity + 1, "value": numbers})
    is_text, number = pl.col("quantity_id") > 38, pl.int_range(pl.len())
    return frame.with_columns(
        value=pl.when(~is_text).then("value"),
        text_value=pl.when(is_text).then(
            pl.lit(pl.Series(["007", 'a, "ü"\\\n'])).gather(number % 2)
        ),
        qualifier=pl.when(~is_text, number % 9 == 0).then(pl.lit("<")),
        load_id=pl.lit(1, pl.Int64),
        source_row=pl.col("owner_id") + 1,
        source_file=number % 3 + 1,
    ).select(FIELDS)


def add(store, values):
    with store.writing() as connection:
        BILLETS.add(connection, values, open_load(connection, source="mill", options={}))


@pytest.mark.parametrize("count", [100, 4000])
def test_values_come_back_to_the_last_bit(store, count):
    values = awkward_values().head(count)
    add(store, values)
    with store.reading() as connection:
        row_by_row = BILLETS.read(connection, values["owner_id"])
        packed = read_measurements(connection, "billet", range(200))
    assert row_by_row.sort("owner_id", "quantity_id").equals(values)
    assert packed.equals(values.rename({"quantity_id": "parameter_id"}).select(packed.columns))


@pytest.mark.parametrize("fault", ["repeated", "empty", "infinite"])
def test_a_large_batch_meets_the_same_constraints(store, fault):
    values = awkward_values()
    last = values.tail(1).with_columns(
        text_value=pl.lit(None, pl.String), qualifier=None, source_file=None
    )
    value = {"repeated": 1.0, "empty": None, "infinite": np.inf}[fault]
    last = last.with_columns(pl.col("quantity_id") + (fault != "repeated"), value=value)
    values = pl.concat([values, last], how="vertical_relaxed").with_columns(source_file=1)
    with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError)):
        add(store, values)


def test_a_twin_sees_the_first_snapshot_or_there_is_none(store):
    values = awkward_values()
    add(store, values[:5])
    with store.reading() as connection:
        assert connection.exec_driver_sql(COUNT).scalar() == 5
        with twin_of(connection) as twin:
            add(store, values[5:7])
            assert twin.execute(COUNT).fetchone() == (5,)
        with twin_of(connection) as late:
            assert late is None if store.path else late.execute(COUNT).fetchone() == (5,)
    with store.writing() as connection, twin_of(connection) as twin:
        assert twin is None


def test_a_twin_never_waits_for_its_first(postgres_url):
    store = open_store(postgres_url, create=True)
    with psycopg.connect(postgres_url) as other, store.reading() as connection:
        other.execute("LOCK TABLE measurement")
        with twin_of(connection) as twin:
            assert twin is None
    with (
        behind_pgbouncer(postgres_url, "session") as url,
        open_store(url).reading() as connection,
        twin_of(connection) as twin,
    ):
        assert twin is None


def test_many_rows_are_stored_as_few_are(store):
    table = sa.Table(
        "tests",
        sa.MetaData(),
        *(sa.Column(name, sa.Integer) for name in ("way", "row")),
        sa.Column("time", sa.DateTime),
        sa.Column("name", sa.Text),
        sa.Column("void", sa.Boolean),
        sa.Column("value", sa.Double),
    )
    frame = pl.DataFrame(
        {
            "time": [datetime(2024, 3, 1), datetime(2024, 3, 1, 8, 0, 0, 50), None],
            "name": ["", None, "NULL"],
            "void": [True, None, False],
            "value": [0.1 + 0.2, np.nan, -np.inf],
            "other": 1,
        }
    ).with_row_index("row")
    with store.writing() as connection:
        table.create(connection)
        for way, write in enumerate((write_frame, write_many)):
            write(connection, table, frame, way=way)
        rows = connection.exec_driver_sql("SELECT * FROM tests ORDER BY 1, 2").all()
    assert len(rows) == 6 and [row[1:] for row in rows[:3]] == [row[1:] for row in rows[3:]]
