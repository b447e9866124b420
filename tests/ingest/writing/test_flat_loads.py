"""Loading flat files again, correcting them, replacing them and undoing that."""

from pathlib import Path

import pytest

from platctl.api.loads import undo_load
from platctl.errors import PlatctlError

KEYED = """heat,billet,sample,grade,C,Rm
H1,1,a,55Cr3,0.5,900
H1,2,b,55Cr3,0.5,910
H2,,a,51CrV4,0.6,950
"""
KEYLESS = "C,Rm\n0.5,900\n0.5,900\n0.6,950\n"


@pytest.mark.parametrize("content", [KEYED, KEYLESS], ids=["keyed", "keyless"])
def test_the_same_file_twice_or_under_another_name_adds_nothing(each_plant, content):
    each_plant.file(content)
    before = each_plant.state()
    reports = [each_plant.file(content, name) for name in ("lab.csv", "copy.csv")]
    assert [(report.id, report.counts.values_unchanged) for report in reports] == [(None, 6)] * 2
    assert (each_plant.state(), each_plant.count("load")) == (before, 1)


def test_a_row_is_a_sample_with_its_own_inputs_even_before_its_result(plant):
    plant.file(KEYED + "H3,,,55Cr3,0.55,\n", dimension=140)
    assert plant.rows(
        "SELECT h.name, b.name, s.name, s.grade, s.dimension FROM sample s"
        " JOIN heat h ON h.id = s.heat_id LEFT JOIN billet b ON b.id = s.billet_id ORDER BY s.id"
    ) == [
        *[("H1", "1", "a", "55Cr3", 140), ("H1", "2", "b", "55Cr3", 140)],
        *[("H2", None, "a", "51CrV4", 140), ("H3", None, None, "55Cr3", 140)],
    ]
    assert plant.rows("SELECT DISTINCT level FROM measurement") == [("sample",)]


@pytest.mark.parametrize("key", ["sample", "batch"])
def test_other_options_replace_the_old_roles_and_an_undo_brings_them_back(each_plant, key):
    content = f"{key},melt,fold,strength\na,H1,1,900\nb,H2,2,950\n"
    each_plant.file(content)
    before = each_plant.state()
    second = each_plant.file(content, heat="melt", properties=["Rm=strength"], ignore=["fold"])
    names = {name for (name,) in each_plant.rows("SELECT parameter FROM plant_values")}
    assert (names - {"batch"}, each_plant.count("sample")) == ({"Rm"}, 2)
    assert each_plant.rows("SELECT MIN(id) FROM sample") == [(3,)]
    undo_load(each_plant.store, second.id)
    assert each_plant.state() == before


def test_a_marker_named_later_turns_a_text_column_into_numbers(plant):
    plant.file("sample,x,Rm\na,N,900\nb,N,910\nc,5,920\n")
    before = plant.state()
    second = plant.file(None, reading={"missing": ["N"]})
    assert plant.column("x") == [5]
    undo_load(plant.store, second.id)
    assert plant.state() == before
    assert plant.rows("SELECT is_text FROM parameter WHERE name = 'x'") == [(True,)]


def test_an_undone_file_is_read_again_under_new_ids(each_plant):
    undo_load(each_plant.store, each_plant.file(KEYED).id)
    assert not any(each_plant.state().values())
    assert each_plant.file(KEYED).counts.values_new == 6
    first = [
        each_plant.rows(f"SELECT MIN(id) FROM {t}")[0][0] for t in ("heat", "billet", "sample")
    ]
    assert first == [3, 3, 4]


def test_another_file_that_numbers_its_samples_from_1_needs_replace(plant):
    plant.file("sample,x,Rm\n1,7,900\n2,8,910\n3,9,920\n", "north.csv")
    other = "sample,y,Rm\n1,1,700\n2,2,710\n"
    with pytest.raises(
        PlatctlError, match=r"2 samples that north.csv .* `replace=True`.* another store"
    ):
        plant.file(other, "south.csv")
    assert plant.column("Rm") == [900, 910, 920]
    plant.file(other, "south.csv", replace=True)
    assert (plant.column("Rm"), plant.column("x")) == ([920, 700, 710], [9])


def test_a_new_export_over_the_old_name_that_reuses_the_keys_needs_replace(plant):
    plant.file("sample,x,Rm\n1,7,900\n2,8,910\n3,9,920\n")
    with pytest.raises(PlatctlError, match="replace=True"):
        plant.file("sample,x,Rm\n1,1,700\n2,2,710\n3,3,720\n")


def test_files_with_other_columns_for_the_same_samples_join(plant):
    plant.file("sample,x\n1,7\n2,8\n", "inputs.csv")
    plant.file("sample,strength\n2,910\n1,900\n", "results.csv")
    plant.file(None, "results.csv", properties=["Rm=strength"])
    assert sorted(plant.rows("SELECT sample, parameter, value FROM plant_values")) == [
        *[("1", "Rm", 900), ("1", "x", 7), ("2", "Rm", 910), ("2", "x", 8)]
    ]


@pytest.mark.parametrize("name", ["lab.csv", "lab-v2.csv"])
def test_a_correction_keeps_the_old_value(each_plant, name):
    each_plant.file(KEYED)
    report = each_plant.file(KEYED.replace("910", "915"), name)
    assert (report.counts.values_corrected, report.counts.values_unchanged) == (1, 5)
    assert each_plant.rows(
        "SELECT heat, sample, parameter, value, new_value, load_id, replaced_by FROM value_history"
    ) == [("H1", "b", "Rm", 910, 915, 1, 2)]


def test_a_blanked_or_unreadable_cell_withdraws_its_value(plant):
    plant.file(KEYED)
    report = plant.file(KEYED.replace("910", "").replace("950", "95O"))
    assert (report.counts.values_removed, plant.column("Rm")) == (2, [900])


def test_a_sample_that_moves_to_another_heat_is_stored_once(plant):
    rows = "heat,sample,Rm\nH1,a,900\nH2,b,910\nH3,c,950\n"
    plant.file(rows)
    before = plant.state()
    load = plant.file(rows.replace("H1,a", "H2,a").replace("H3,c,950\n", ""))
    assert plant.rows("SELECT heat, sample FROM plant_values ORDER BY value") == [
        *[("H2", "a"), ("H2", "b"), ("H3", "c")]
    ]
    assert (load.counts.rows_vanished, plant.count("heat")) == (1, 2)
    undo_load(plant.store, load.id)
    assert plant.state() == before


def test_details_are_corrected_and_undone_like_values(each_plant):
    header = "heat,billet,sample,grade,dimension,condition,void,when,Rm\n"
    each_plant.file(header + "H1,1,a,55Cr3,140,rolled,yes,2024-01-31,900\n", time="when")
    before = each_plant.state()
    report = each_plant.file(header + "H1,2,a,51CrV4,180,QT,no,2024-02-01 08:00,900\n", time="when")
    *details, tested = each_plant.rows(
        "SELECT b.name, grade, s.dimension, condition, void, tested_at FROM sample s"
        " JOIN billet b ON b.id = s.billet_id"
    )[0]
    assert (details, str(tested)[:16]) == (["2", "51CrV4", 180, "QT", False], "2024-02-01 08:00")
    assert report.counts.details_changed == 6
    undo_load(each_plant.store, report.id)
    assert each_plant.state() == before


def test_a_keyless_file_with_rows_added_adds_only_those(plant):
    plant.file(KEYLESS)
    report = plant.file("Rm;C\n990;0,7\n900;0,50\n950;0,6\n900;0,5\n900;0,5\n")
    assert (report.counts.values_new, report.counts.values_unchanged) == (4, 6)


@pytest.mark.parametrize("name", ["lab.csv", "lab-v2.csv"])
@pytest.mark.parametrize(
    ("choice", "expected"), [("replace", [900, 900, 955]), ("append", [900, 900, 950, 955])]
)
def test_keyless_rows_that_vanish_and_appear_need_a_choice(plant, name, choice, expected):
    plant.file(KEYLESS)
    changed = KEYLESS.replace("950", "955")
    with pytest.raises(
        PlatctlError, match=r"1 new rows and lacks 1 .* `replace=True` .* `append=True`"
    ):
        plant.file(changed, name)
    plant.file(changed, name, **{choice: True})
    assert plant.column("Rm") == expected
    assert plant.file(changed + "0.7,990\n", name).counts.values_new == 2


def test_replacing_a_later_period_spares_the_earlier_one(plant):
    plant.file(KEYLESS)
    plant.file("C,Rm\n0.7,990\n", append=True)
    plant.file("C,Rm\n0.7,995\n", replace=True)
    assert plant.column("Rm") == [900, 900, 950, 995]


def test_a_repeated_sample_key_is_a_retest_in_whatever_order_the_rows_come(plant):
    first = plant.file("sample,Rm\na,700\nb,900\na,905\nb,900\n")
    assert (first.counts.retests, first.counts.values_skipped) == (1, 1)
    assert plant.file("sample,Rm\na,905\nb,900\na,700\n").id is None
    assert plant.rows("SELECT name, retest FROM sample ORDER BY id") == [
        ("a", 0),
        ("b", 0),
        ("a", 1),
    ]


def test_a_later_file_is_converted_to_the_unit_that_the_store_has(plant):
    plant.file("sample,width,Rm\na,1200,900\n", "a.csv", reading={"units": ["width=mm"]})
    plant.file("sample,WIDTH,Rm\nb,1.3,900\n", "b.csv", reading={"units": ["WIDTH=m"]})
    assert plant.column("width") == [1200, 1300]
    with pytest.raises(PlatctlError, match="kg cannot be converted to mm"):
        plant.file("sample,width,Rm\nc,1,900\n", "c.csv", reading={"units": ["width=kg"]})


def test_undo_refuses_while_a_later_load_has_touched_the_same_values(each_plant):
    each_plant.file(KEYED)
    each_plant.file(KEYED.replace("910", "915"))
    with pytest.raises(PlatctlError, match=r"Load 1 cannot be undone.* first: 2\."):
        undo_load(each_plant.store, 1)
    undo_load(each_plant.store, 2)
    for number, message in ((2, "already undone"), (3, "itself an undo"), (9, "no load 9")):
        with pytest.raises(PlatctlError, match=message):
            undo_load(each_plant.store, number)
    undo_load(each_plant.store, 1)
    assert each_plant.count("plant_values") == 0


def test_a_dry_run_shows_the_changes_and_stores_nothing(each_plant, platctl):
    each_plant.file(KEYED)
    before = each_plant.state()
    Path("lab.csv").write_text(KEYED.replace("910", "915"))
    printed = platctl("--db", each_plant.location, "ingest", "lab.csv", "--dry-run").out
    assert "1 corrected" in printed
    assert ["H1", "b", "Rm", "910", "915"] in [line.split() for line in printed.splitlines()]
    assert (each_plant.state(), each_plant.count("load")) == (before, 1)


def test_a_failed_or_dry_first_ingest_leaves_no_store(platctl):
    Path("lab.csv").write_text(KEYED)
    assert "Did you mean grade?" in platctl("ingest", "lab.csv", "--grade", "grde", status=1).err
    assert "does not exist" in platctl("ingest", "other.csv", status=1).err
    assert "s3cret" not in platctl("ingest", "postgresql://me:s3cret@lims/lab", status=1).err
    assert "in mm" in platctl("ingest", "lab.csv", "--dimension", "nan", status=2).err
    assert "6 new" in platctl("ingest", "lab.csv", "--dry-run").out
    assert [path.name for path in Path().iterdir()] == ["lab.csv"]
