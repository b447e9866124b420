"""A heat number that comes again stops its source, until the key tells the heats apart."""

import pytest

from fixtures.ingest.source_table import CLOCKS, HEATS, LAB, day, usual
from platctl.api.loads import undo_load


@pytest.mark.parametrize("lines", [HEATS, LAB, f'{LAB}\ngrade = "grade"'], ids=["heats", *"ab"])
@pytest.mark.parametrize("same_night", [True, False])
def test_a_reused_heat_number_stops_until_the_key_has_the_year(table, lines, same_night):
    rows = 'query = "SELECT *, substr(taken, 1, 4) AS year FROM t"'
    mapping = table.fill().mapping(lines, CLOCKS["time and cursor"], rows=rows)
    table.plant.mapping(mapping)
    table.run("DELETE FROM t WHERE heat = 'H1'")
    if not same_night:
        table.load()
    table.add("H1", "S1", 700, 366, grade="C45")
    table.stops(r'H1 has come again 366 days later.*heat = \["YEAR", "NO"\]', replace=True)
    table.plant.mapping(mapping.replace('"heat"', '["year", "heat"]'), replace=True)
    rekeyed = [(f"2023/{heat}", value) for heat, value in usual(1)]
    stored = table.stored("x" if lines == HEATS else "Rm")
    assert stored == [*rekeyed, ("2024/H1", 700), ("H1", 601)]


def test_reuse_shows_in_a_lab_that_never_purges(table):
    table.fill().load(LAB, CLOCKS["time"])
    for number in (1, 2, 3):
        table.add(f"H{number}", f"N{number}", 700, 665 + number)
    table.stops("second time: H1, H2, H3")
    assert table.load(accept=True).counts.values_new == 3


def test_a_source_that_cannot_see_a_reuse_heeds_one_that_can(table):
    rows = 'query = "SELECT * FROM t"'
    heats = table.fill().mapping(HEATS, CLOCKS["time"], name="melt shop")
    table.plant.mapping(heats + table.mapping(LAB, CLOCKS["counter"], rows=rows))
    table.run(f"UPDATE t SET v = '700', grade = 'C45', taken = '{day(366)}' WHERE id = 1")
    table.stops(r"Source lab: .*Another source shows it")


def test_a_late_retest_and_single_corrections_are_no_reuse(table):
    table.fill().load(LAB, 'grade = "grade"', CLOCKS["time and cursor"])
    table.add("H1 ", "S1", 650, 400)
    table.run(f"UPDATE t SET v = '555', changed = '{day(400)}' WHERE id = 2")
    table.run(f"UPDATE t SET grade = 'C45', changed = '{day(400)}' WHERE id = 3")
    table.run(f"UPDATE t SET taken = '{day(665)}' WHERE id = 4")
    counts = table.load().counts
    assert (counts.retests, counts.values_new, counts.values_corrected) == (1, 1, 1)
    assert table.stored()[:3] == [("H1", 601), ("H1", 650), ("H2", 555)]


def test_a_cancelled_test_or_one_corrected_value_is_no_reuse(table):
    table.fill().load(LAB, CLOCKS["time"], 'where = { state = "final" }')
    table.run("UPDATE t SET state = 'cancelled' WHERE id = 2")
    table.add("H2", "again", 650, 400)
    assert table.load().counts.values_new == 1
    heats = 'time = "changed"\nparameters = { x = "v", y = "billet" }'
    table.run("DELETE FROM t WHERE name = 'again'")
    table.plant.mapping(table.mapping(heats, name="melt shop", rows='query = "SELECT * FROM t"'))
    table.run(f"UPDATE t SET v = '555', changed = '{day(400)}' WHERE id = 1")
    assert table.load().counts.values_corrected == 1


def test_another_grade_and_other_values_are_reuse_where_there_is_no_clock(table):
    table.fill().load(HEATS)
    table.run("UPDATE t SET v = '700', grade = 'C45' WHERE id = 1")
    table.stops("with the grade C45 in place of S355")


def test_a_longer_key_keeps_purged_results_with_their_heat_until_an_undo(table):
    def mapping(key):
        rows = 'query = "SELECT *, 2023 AS year FROM t{}"'.format
        lab = table.mapping(LAB, CLOCKS["cursor"], heat=key, rows=rows(" WHERE state = 'final'"))
        return table.mapping(HEATS, CLOCKS["time"], heat=key, name="melt", rows=rows("")) + lab

    table.fill().plant.mapping(mapping('"heat"'))
    table.run("UPDATE t SET state = 'purged' WHERE id <= 2")
    table.load()
    before = table.plant.state()
    loads = table.plant.mapping(mapping('["year", "heat"]'), replace=True)
    assert table.stored() == table.stored("x") == [(f"2023/{h}", value) for h, value in usual()]
    for load in reversed(loads):
        undo_load(table.plant.store, load.id)
    assert table.plant.state() == before


@pytest.mark.parametrize("clocks", [CLOCKS["time and cursor"], ""], ids=["clocks", "no clock"])
@pytest.mark.parametrize("key", ['"heat"', '["grade", "heat"]'])
def test_new_keys_and_a_new_column_at_once_store_nothing_twice(table, clocks, key):
    table.fill().run("UPDATE t SET heat = 'A/' || heat")
    table.load(LAB, clocks)
    lab = 'sample = "id"\nproperties = { Rm = "v", A = "billet" }'
    table.plant.mapping(table.mapping(lab, clocks, heat=key), replace=True)
    assert (len(table.stored()), table.plant.count("heat")) == (8, 8)
