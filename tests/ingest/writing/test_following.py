"""After an ordinary ingest the store holds what its sources hold, apart from their purges."""

import pytest

from fixtures.ingest.source_table import CLOCKS, HEATS, LAB, TAGS, Table, day, fates, usual
from platctl import exclude
from platctl.api.loads import show_load, undo_load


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
    table.stops(f"{message}.*accept=True", **options)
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


@pytest.mark.parametrize("spared", [1, 3])
def test_a_nightly_purge_past_rows_that_are_held_back_loses_nothing(table, spared):
    table.fill(range(100)).load(LAB, CLOCKS["time"])
    for night in range(1, 6):
        table.run("DELETE FROM t WHERE id > :a AND id <= :b", a=spared, b=spared + 4 * night)
        table.load()
    assert len(table.stored()) == 100


def test_a_test_entered_late_does_not_make_a_purge_a_deletion(table):
    table.fill().load(LAB, CLOCKS["time"])
    table.run("DELETE FROM t WHERE id <= 3")
    table.add("H9", "S9", 609, 50)
    assert {fate for _, fate in fates(table.load())} == {"purged"}


def test_a_purge_by_the_heat_s_date_is_known_from_another_source(table):
    table.fill(range(0, 80, 10)).run(f"UPDATE t SET changed = '{day(75)}' WHERE id = 2")
    rows = "query = \"SELECT * FROM t WHERE state = 'final'\""
    heats = table.mapping(HEATS, CLOCKS["time"], name="melt shop")
    table.plant.mapping(heats + table.mapping(LAB, CLOCKS["cursor"], rows=rows))
    table.run("UPDATE t SET state = 'purged' WHERE id <= 3")
    table.load()
    assert table.stored() == usual()


def test_a_purged_value_that_a_new_test_happens_to_have_is_no_move(table):
    table.fill(range(0, 800, 100)).load(LAB, CLOCKS["cursor"])
    table.run("DELETE FROM t WHERE id <= 4")
    table.add("H9", "S9", 601, 701)
    assert {fate for _, fate in fates(table.load())} == {"purged"}


@pytest.mark.parametrize(
    ("clocks", "change", "fate"),
    [("time", f"taken = '{day(900)}'", "moved"), ("cursor", "v = '777'", "in doubt")],
)
def test_the_oldest_sample_is_not_called_purged_when_its_move_changes_more(
    table, clocks, change, fate
):
    table.fill(range(3)).load(LAB, CLOCKS[clocks])
    table.run(f"UPDATE t SET heat = 'H9', changed = '{day(5)}', {change} WHERE id = 1")
    assert fates(table.load()) == [("H1", fate)]


def test_specimen_numbers_that_restart_each_day_are_no_moves(table):
    for night in range(3):
        table.run("DELETE FROM t")
        for number in range(6):
            table.add(f"H{night}{number}", str(number), 600 + number * (night + 1), night)
        table.load(LAB, CLOCKS["time"])
    assert len(table.stored()) == 18


def test_a_source_without_a_clock_goes_by_the_cast_of_its_heats(table):
    heats = table.fill().mapping(HEATS, CLOCKS["time"], name="melt shop")
    table.plant.mapping(heats + table.mapping(LAB, rows='query = "SELECT * FROM t"'))
    table.run("DELETE FROM t WHERE id IN (1, 2, 7)")
    assert fates(table.load()[1]) == [("H7", "deleted"), ("H1", "purged"), ("H2", "purged")]


def test_a_bulk_update_of_the_cursor_does_not_hide_a_deletion(table):
    table.fill().load(LAB, CLOCKS["time and cursor"])
    table.run(f"UPDATE t SET changed = '{day(305)}'")
    table.run("DELETE FROM t WHERE id = 6")
    assert fates(table.load()) == [("H6", "deleted")]


def test_an_excluded_result_stays_excluded_when_it_moves(table):
    table.fill().load(LAB, CLOCKS["time"])
    exclude(table.plant.store, heat="H5", sample="S5", reason="slipped in the grips")
    table.run("UPDATE t SET heat = 'H6' WHERE id = 5")
    table.load()
    assert table.plant.rows("SELECT heat, sample FROM excluded_results") == [("H6", "S5")]


def test_a_shifted_time_freezes_no_mean(table):
    readings(table)
    table.load(TAGS, CLOCKS["time"])
    table.run("UPDATE t SET taken = datetime(taken, '+1 day'), v = v + 500")
    table.load()
    assert {value for _, value in table.stored("a")} == {1600}


def test_a_counter_shows_a_purge_within_one_day(table):
    readings(table)
    table.run("UPDATE t SET taken = date(taken)")
    table.load(TAGS, CLOCKS["time"], CLOCKS["counter"])
    table.run("DELETE FROM t WHERE id = 1")
    table.load()
    assert table.stored("a")[0] == ("H1", 1100)


def test_a_large_purge_loses_no_heat_whose_cursor_was_raised(table):
    table.fill(range(100)).run(f"UPDATE t SET changed = '{day(70)}' WHERE id = 10")
    table.load(LAB, CLOCKS["cursor"])
    table.run("DELETE FROM t WHERE id <= 40 OR id = 99")
    lost = dict(fates(table.load()))
    assert (lost["H10"], lost["H99"], len(table.stored())) == ("in doubt", "deleted", 99)


def test_a_renamed_source_still_owns_its_values(table):
    table.fill().load(LAB, CLOCKS["cursor"])
    table.run("DELETE FROM t WHERE id = 5")
    table.plant.mapping(table.mapping(LAB, CLOCKS["time and cursor"], name="tensile tests"))
    assert table.stored() == usual(5)
