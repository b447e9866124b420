"""After an ordinary ingest the store holds what its sources hold, apart from their purges."""

from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import Engine, NullPool, create_engine, event, text

from platctl.api.loads import show_load, undo_load
from platctl.errors import PlatctlError
from platctl.ingest import database
from platctl.ingest.urls import address_of

CLOCKS = {
    "time and cursor": 'time = "taken"\ncursor = "changed"',
    "cursor": 'cursor = "changed"',
    "counter": 'cursor = "id"',
    "time": 'time = "taken"',
}
LAB = 'sample = "name"\nproperties = { Rm = "v" }'
HEATS = 'grade = "grade"\nparameters = { x = "v" }'
TAGS = 'tag = "name"\nvalue = "v"\nreduce = "mean"\nparameters = { a = "A", b = "B" }'


def day(number):
    return (datetime(2023, 1, 1, 8) + timedelta(days=number)).isoformat(" ")


class Table:
    """One table of a plant's database, which serves as tests, heats or readings."""

    def __init__(self, plant, url="sqlite:///source.db"):
        self.plant, self.url, self.count = plant, url, 0
        self.engine = create_engine(address_of(url, Path.cwd()).url, poolclass=NullPool)
        texts = ("heat", "billet", "name", "v", "grade", "state", "taken", "changed")
        columns = ", ".join(f"{name} VARCHAR(30)" for name in texts)
        self.run(f"CREATE TABLE t (id INTEGER, {columns})")

    def run(self, statement, **bound):
        with self.engine.begin() as connection:
            connection.execute(text(statement), bound)

    def add(self, heat, name, value, when, **others):
        self.count += 1
        row = {"id": self.count, "heat": heat, "name": name, "v": str(value), "billet": "1"}
        row |= {
            "grade": "S355",
            "state": "final",
            "taken": day(when),
            "changed": day(when),
        } | others
        self.run(f"INSERT INTO t ({', '.join(row)}) VALUES (:{', :'.join(row)})", **row)

    def fill(self, days=(0, 100, 200, 300, 301, 302, 303, 304)):
        for number, when in enumerate(days, 1):
            self.add(f"H{number}", f"S{number}", 600 + number, when)
        return self

    def mapping(self, *lines, heat='"heat"', name="lab", rows='table = "t"'):
        head = f'[[source]]\nname = "{name}"\nurl = "{self.url}"\n{rows}\nheat = {heat}\n'
        return head + "\n".join(lines) + "\n"

    def load(self, *lines, **options):
        return self.plant.mapping(self.mapping(*lines) if lines else None, **options)

    def stored(self, name="Rm"):
        query = "SELECT heat, value FROM plant_values WHERE parameter = :name"
        return sorted(self.plant.rows(query, name=name))

    def stops(self, message, **options):
        before = self.plant.state()
        with pytest.raises(PlatctlError, match=message):
            self.plant.mapping(**options)
        assert self.plant.state() == before


def usual(*without, **moved):
    heats = {f"H{n}": 600 + n for n in range(1, 9) if n not in without}
    return sorted((moved.get(heat, heat), value) for heat, value in heats.items())


def fates(report):
    return report.lost["heat", "fate"].rows()


@pytest.fixture
def table(plant):
    return Table(plant)


@pytest.fixture(params=CLOCKS.values(), ids=CLOCKS)
def clock(request):
    return request.param


@pytest.mark.parametrize("touched", ["changed", f"'{day(305)}'"], ids=["silently", "stamped"])
@pytest.mark.parametrize("clocks", [*CLOCKS.values(), ""], ids=[*CLOCKS, "no clock"])
def test_a_moved_test_is_stored_once_however_old(table, clocks, touched):
    table.fill().load(LAB, clocks)
    table.run(f"UPDATE t SET heat = 'H2', changed = {touched} WHERE name IN ('S1', 'S6')")
    assert fates(table.load()) == [("H1", "moved"), ("H6", "moved")]
    assert table.stored() == usual(H1="H2", H6="H2")
    assert (table.plant.count("sample"), table.plant.count("heat")) == (8, 6)


def test_a_renamed_heat_and_a_moved_billet_take_their_grade_along(table):
    table.fill().load('billet = "name"', HEATS, CLOCKS["cursor"])
    table.run("UPDATE t SET heat = 'H1a' WHERE heat = 'H1'")
    table.run("UPDATE t SET heat = 'H2' WHERE name = 'S3'")
    table.load()
    assert table.stored("x") == usual(H1="H1a", H3="H2")
    assert (table.plant.count("billet"), table.plant.count("heat")) == (8, 7)


def test_a_new_heat_with_a_purged_one_s_value_is_no_move(table):
    table.fill().load(HEATS, CLOCKS["time and cursor"])
    table.run("DELETE FROM t WHERE heat = 'H1'")
    table.add("H9", "S9", 601, 305)
    assert fates(table.load()) == [("H1", "purged")]


def test_a_deleted_test_leaves_and_an_undo_brings_it_back(each_plant, clock):
    table = Table(each_plant).fill()
    table.load(LAB, clock)
    before = each_plant.state()
    table.run("DELETE FROM t WHERE name IN ('S2', 'S8')")
    report = table.load()
    assert (table.stored(), each_plant.count("sample")) == (usual(2, 8), 6)
    assert show_load(each_plant.store, report.id).lost.rows() == [
        *[("H2", None, "S2", "deleted", "removed"), ("H8", None, "S8", "deleted", "removed")]
    ]
    undo_load(each_plant.store, report.id)
    assert each_plant.state() == before
    table.load()
    assert table.stored() == usual(2, 8)


def test_a_purge_stays_whatever_the_options(table, clock):
    table.fill().load(LAB, clock)
    table.run("DELETE FROM t WHERE id <= 3 OR id = 6")
    report = table.load() if "id" not in clock else table.load(accept=True)
    assert fates(report) == [("H6", "deleted"), *[(f"H{n}", "purged") for n in (1, 2, 3)]]
    for option in ("full", "replace", "append", "accept", "remove_doubtful"):
        assert table.load(**{option: True}).id is None
    assert table.stored() == usual(6)
    table.load(remove_heats="H2")
    assert table.stored() == usual(2, 6)


def test_a_purge_that_spares_a_row_or_has_a_ragged_edge_loses_nothing(table):
    table.fill(range(0, 400, 4)).load(LAB, CLOCKS["time and cursor"])
    table.run("DELETE FROM t WHERE id BETWEEN 2 AND 12 OR id = 15")
    assert {fate for _, fate in fates(table.load())} == {"in doubt"}
    assert len(table.stored()) == 100


@pytest.mark.parametrize("clocks", ["cursor", "time"])
def test_a_nightly_purge_by_a_date_that_the_mapping_lacks_loses_nothing(table, clocks):
    """Each heat is tested up to five days after it is cast, and purged by the day of its cast."""
    for number in range(300):
        table.add(f"H{number}", "1", 600 + number, number // 3 + number * 7 % 6)
    table.load(LAB, CLOCKS[clocks])
    for night in range(1, 8):
        table.run("DELETE FROM t WHERE id <= :last", last=3 * night)
        table.load()
    assert len(table.stored()) == 300
    kept = dict(table.plant.rows("SELECT heat, fate FROM lost_rows"))
    assert {kept[f"H{number}"] for number in range(6)} == {"purged"}


def test_rows_in_doubt_are_listed_until_a_command_removes_them(table, platctl):
    table.fill().load(LAB)
    table.run("DELETE FROM t WHERE name = 'S5'")
    run = ("--db", table.plant.location)
    assert "--remove-doubtful" in platctl(*run, "ingest").out
    assert "in doubt" in platctl(*run, "loads", "show", "2").out
    assert "H5" in platctl(*run, "sql", "lost_rows").out
    assert "H5" in platctl(*run, "ingest", "--replace").out
    assert table.stored() == usual()
    platctl(*run, "ingest", "--remove-doubtful")
    assert table.stored() == usual(5)


def test_without_a_clock_the_order_of_loads_tells_the_age(table):
    table.fill().load(LAB)
    table.add("H9", "S9", 609, 305)
    table.load()
    table.run("DELETE FROM t WHERE name = 'S9'")
    assert fates(table.load()) == [("H9", "deleted")]


def test_a_row_that_comes_back_is_the_same_row(table):
    table.fill().load(LAB, CLOCKS["cursor"])
    before = table.plant.state()
    table.run("DELETE FROM t WHERE name = 'S1'")
    table.load()
    table.add("H1", "S1", 601, 0)
    table.load()
    assert (table.plant.state(), table.plant.count("lost_rows")) == (before, 0)


@pytest.mark.parametrize("clocks", [CLOCKS["cursor"], ""], ids=["cursor", "no clock"])
def test_a_test_that_fails_where_leaves_however_old(table, clocks):
    table.fill().run("UPDATE t SET state = 'draft' WHERE id BETWEEN 3 AND 7")
    table.load(LAB, clocks)
    table.load(LAB, clocks, 'where = { state = "final" }')
    assert table.stored() == usual(3, 4, 5, 6, 7)
    table.run("UPDATE t SET state = 'cancelled' WHERE id = 1")
    assert fates(table.load()) == [("H1", "filtered out")]
    assert table.stored() == usual(1, 3, 4, 5, 6, 7)


def test_an_old_draft_does_not_turn_a_purge_into_a_cancellation(table):
    table.fill().add("H1", "S1", 500, 1, state="draft")
    table.load(LAB, CLOCKS["cursor"], 'where = { state = "final" }')
    table.run("DELETE FROM t WHERE id = 1")
    assert fates(table.load()) == [("H1", "purged")]


def readings(table):
    for heat, start in (("H1", 0), ("H2", 100), ("H3", 200)):
        for hour, (tag, value) in enumerate([("A", 1000), ("B", 10), ("A", 1200), ("B", 20)]):
            table.add(heat, tag, value, start + hour / 24)


def test_deleted_and_bad_readings_leave(table, clock):
    readings(table)
    table.load(TAGS, clock, 'where = { state = "final" }')
    table.run("DELETE FROM t WHERE heat = 'H2' AND (name = 'A' OR v = '20')")
    table.run("UPDATE t SET state = 'bad' WHERE heat = 'H1' AND name = 'A'")
    table.load()
    assert table.stored("a") == [("H3", 1100)]
    assert table.stored("b") == [("H1", 15), ("H2", 10), ("H3", 15)]


@pytest.mark.parametrize("clocks", [*CLOCKS.values(), ""], ids=[*CLOCKS, "no clock"])
def test_a_purge_through_a_heat_s_readings_leaves_their_mean(table, clocks):
    readings(table)
    table.load(TAGS, clocks)
    before = table.plant.state()
    table.run("DELETE FROM t WHERE id = 1")
    assert fates(table.load()) == [("H1", "partly purged" if clocks else "partly in doubt")]
    for purged in (1, 2, 4):
        table.run(f"DELETE FROM t WHERE id <= {purged}")
        table.load(full=True, replace=True)
        assert table.plant.state() == before


def test_readings_that_were_deleted_at_the_old_end_can_be_removed(table):
    readings(table)
    table.load(TAGS, CLOCKS["time"])
    table.run("DELETE FROM t WHERE id = 1")
    table.load()
    table.load(remove_heats=["H1"])
    assert table.stored("a")[0] == ("H1", 1200)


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


def test_a_retest_does_not_overwrite_a_purged_first_test(table):
    table.fill().add("H1", "S1", 650, 150)
    table.load(LAB, CLOCKS["cursor"])
    table.run("DELETE FROM t WHERE id = 1")
    table.load()
    table.run(f"UPDATE t SET v = '655', changed = '{day(305)}' WHERE heat = 'H1'")
    table.add("H1", "S1", 660, 306)
    table.load()
    assert table.stored()[:3] == [("H1", 601), ("H1", 655), ("H1", 660)]
    assert table.plant.rows("SELECT retest FROM sample WHERE name = 'S1'") == [(0,), (1,), (2,)]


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


@pytest.mark.parametrize("options", [{}, {"replace": True}, {"remove_doubtful": True}])
@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ("DELETE FROM t", "It is empty"),
        ("DELETE FROM t WHERE id >= 6", "3 of its 5 recent samples"),
        ("UPDATE t SET state = 'FINAL'", "5 of its 5 recent samples"),
        ("UPDATE t SET v = NULL", "v has lost 8 of its 8 values"),
    ],
)
def test_what_looks_like_an_accident_stops(table, slip, message, options):
    table.fill().load(LAB, CLOCKS["cursor"], 'where = { state = "final" }')
    table.run(slip)
    table.stops(f"{message}.*--accept", **options)
    table.load(accept=True)
    assert len(table.stored()) == {"DELETE FROM t": 8}.get(slip, 5 if "6" in slip else 0)


def test_a_file_that_holds_only_the_latest_period_keeps_the_earlier_ones(plant):
    mapping = '[[source]]\nname = "lab"\npath = "lab.csv"\nheat = "heat"\n' + LAB
    for week in range(3):
        rows = "".join(f"H{n},1,{600 + n}\n" for n in range(5 * week, 5 * week + 6))
        plant.mapping(mapping, {"lab.csv": "heat,name,v\n" + rows})
    assert plant.count("lab_result") == 16


def test_a_result_overwritten_with_a_word_leaves(table):
    table.fill().load(LAB, CLOCKS["cursor"])
    table.run("UPDATE t SET v = 'invalid' WHERE id IN (1, 2)")
    assert table.load().rejections["cell"].to_list() == ["invalid"] * 2
    assert table.stored() == usual(1, 2)


def test_a_value_that_two_sources_give_stays_until_both_drop_it(table):
    table.fill()
    first = table.mapping(HEATS, CLOCKS["cursor"], 'where = { state = "final" }', name="first")
    second = table.mapping(HEATS, CLOCKS["cursor"], 'where = { billet = "1" }', name="second")
    table.plant.mapping(second)
    table.plant.mapping(first + second)
    table.run("UPDATE t SET billet = '2' WHERE id = 2")
    table.load()
    assert table.stored("x") == usual()
    table.run("UPDATE t SET state = 'draft' WHERE id = 2")
    table.load()
    assert table.stored("x") == usual(2)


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
    assert "mssql" in database.AS_WRITTEN
    monkeypatch.setattr(database, "AS_WRITTEN", ("sqlite",))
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
