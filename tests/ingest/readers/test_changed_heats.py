"""Whatever a cursor holds, every change at a source database is found."""

from datetime import date

import pytest
from sqlalchemy import Engine, event

from fixtures.ingest.source_table import CLOCKS, LAB, Table, usual
from platctl.errors import PlatctlError
from platctl.store.sources import source_table


@pytest.mark.parametrize(("old", "new"), [(50_000, 0), (20_520_100, 20_240_100)])
def test_no_cursor_value_hides_a_row(table, old, new):
    table.count = old
    table.fill().load(LAB, CLOCKS["counter"])
    table.count = new
    table.add("H9", "S9", 609, 305)
    table.add("H10", "S10", 610, 306)
    assert table.load().counts.values_new == 2
    table.run("DELETE FROM t WHERE heat IN ('H1', 'H2')")
    table.load()
    assert len(table.stored()) == 10


def test_a_cursor_that_gives_no_order_is_refused(table):
    table.add("H1", "S1", 600, 0, changed="01.03.2024")
    with pytest.raises(PlatctlError, match="order of time"):
        table.load(LAB, CLOCKS["cursor"])


@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_a_server_finds_every_change_and_sends_only_those(plant, request, server):
    table = Table(plant, request.getfixturevalue(f"{server}_url")).fill()
    table.add(None, "S0", 600, 10)
    table.add("h3", "S3", 599, 11)
    table.load(LAB, CLOCKS["cursor"], "overlap = 0")
    assert table.load().counts.rows_read == 1
    table.add("H1 ", "S1", 650, 20)
    table.run("UPDATE t SET v = '555' WHERE id = 3")
    table.run("UPDATE t SET heat = 'H0' WHERE heat IS NULL")
    table.run("DELETE FROM t WHERE id = 2")
    assert table.load().counts.rows_read == 5
    others = [("H0", 600), ("H1", 650), ("H3", 555), ("h3", 599)]
    assert table.stored() == sorted(usual(2, 3) + others)


def test_a_zero_date_is_no_cursor_value(plant, mariadb_url):
    table = Table(plant, mariadb_url).fill()
    table.run("ALTER TABLE t MODIFY changed DATETIME")
    table.run("UPDATE t SET changed = '0000-00-00' WHERE id = 4")
    table.load(LAB, CLOCKS["cursor"])
    table.run("UPDATE t SET v = '555' WHERE id = 4")
    assert table.load().counts.values_corrected == 1
    assert plant.rows("SELECT cursor FROM load")[-1][0].startswith(str(date(2023, 11, 1)))


def test_a_query_is_sent_as_written_to_a_server_that_forbids_it_as_a_subquery(table, monkeypatch):
    """No SQL Server is at hand, so SQLite stands in for it."""
    assert "mssql" in source_table.AS_WRITTEN
    monkeypatch.setattr(source_table, "AS_WRITTEN", ("sqlite",))
    query, sent = "WITH tests AS (SELECT * FROM t) SELECT * FROM tests ORDER BY id DESC", set()

    def note(connection, cursor, statement, *_):
        sent.update([statement.strip()] if "tests AS" in statement else [])

    event.listen(Engine, "before_cursor_execute", note)
    try:
        table.plant.mapping(table.fill().mapping(LAB, CLOCKS["cursor"], rows=f'query = "{query}"'))
        table.run("DELETE FROM t WHERE id = 2")
        assert table.load().counts.rows_read == 5
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert (sent, table.stored()) == ({query}, usual(2))
