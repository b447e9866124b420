"""Headers over several lines, stacked tables, summaries and ditto marks."""

from pathlib import Path

import pytest

from platctl.errors import PlatctlError
from platctl.ingest import limits
from platctl.ingest.parsing.model_inputs import read_inputs
from platctl.ingest.plans.plan import CATALOGUE

HEADER = "Line;heat;sample;Si;Rp;Note\n"
ROWS = "L1;K1;a;0,2;400;\nL1;K2;a;0,3;430;ok\nL2;K3;a;0,7;490;\n"
RP = {"K1": 400, "K2": 430, "K3": 490}
MAPPING = "[[source]]\nname='lab'\npath='lab.csv'\nheat='heat'\nsample='sample'\nproperties.Rp='Rp'"


@pytest.mark.parametrize(
    "foot",
    [
        "L2;Mittelwert;;0,4;440;\nL2;Stdabw.;;0,26;45,8;\n",
        ";;;0,4;440;Moyenne\n;;;0,26;45,8;Écart type\n",
        "L1 Total;;;0,5;830;\nL2 Total;;;0,7;490;\n",
        "L2;K3;mean;0,7;490;\n;Среднее;3;0,4;440;\n",
        "L2;Keskiarvo;;0,4;440;\nL2;Suurin;;0,7;490;\n",
        ";;;0,4;440;átlag\n;;;1,2;1320;\n",
    ],
    ids=["in heat", "in note", "groups", "in sample", "unknown words", "unknown word and none"],
)
def test_summaries_are_skipped_wherever_their_label_is(new_plant, foot):
    flat, mapped = new_plant(), new_plant()
    for report in flat.file(HEADER + ROWS + foot), mapped.mapping(MAPPING):
        assert (report.counts.rows_read, report.counts.lines_skipped) == (3, 2)
    assert flat.by_heat("Rp") == mapped.by_heat("Rp") == RP
    assert read_inputs("lab.csv", [CATALOGUE["Si"]]).values["Si"].to_list() == [0.2, 0.3, 0.7]


def test_summaries_are_found_without_keys_and_across_chunks(plant, monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_CELLS", 28)
    rows = "".join(f"0.{n},{400 + 10 * n},\n" for n in range(1, 7))
    plant.file(f"Si,Rp,Note\n{rows}0.35,435,average\n0.6,460,max\n")
    assert plant.column("Rp") == [410, 420, 430, 440, 450, 460]


@pytest.mark.parametrize(
    "row",
    [
        "L2;K4;a;0,7;490;max",
        "L2;K4;mean;0,4;440;",
        "L2;;;0,4;440;",
        "L2;;a;0,7;490;ok",
        "L2;;;0,5;410;below average",
    ],
)
def test_a_test_that_resembles_a_summary_loads(plant, row):
    assert plant.file(f"{HEADER}{ROWS}{row}\n").counts.rows_read == 4


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("heat;Ofen;Walz;Rp\n;temperatur;kraft;", ["Ofen temperatur", "Walz kraft", "Rp"]),
        (";Entry;Exit;\nheat;speed;speed;Rp", ["Entry speed", "Exit speed", "Rp"]),
        ("heat;Mill;;Lab\n;Speed;Gap;Rp", ["Speed", "Gap", "Rp"]),
        ("heat;Charpy;;Rp\n;first;second;", ["Charpy first", "Charpy second", "Rp"]),
        (
            "heat;Coil;Strip;Rp\n;inner;exit;\n;width;width;",
            ["Coil inner width", "Strip exit width", "Rp"],
        ),
        ("Report;week;;\nheat;x;y;Rp", ["x", "y", "Rp"]),
        ("heat;x;y;Rp\nK0;open;open;open", ["x", "y", "Rp"]),
    ],
)
def test_a_header_over_several_lines(plant, heading, names):
    report = plant.file(f"{heading}\nK1;1;2;400\nK2;3;4;430\n")
    assert [plant.column(name) for name in names] == [[1, 3], [2, 4], [400, 430]]
    assert report.rejections.is_empty() == ("open" not in heading)


def test_a_groups_unit_counts_for_its_columns(plant):
    plant.file("heat;Gases (ppm);;Strength [ksi];;\n;N;O;Rp;Rm;HB\nK1;60;20;50;70;150\n")
    found = [plant.column(name)[0] for name in ("N", "O", "Rp", "Rm", "HB")]
    assert found == pytest.approx([0.006, 0.002, 344.738, 482.633, 150], rel=1e-5)


@pytest.mark.parametrize("between", ["", "\nSecond shift;;\nheat;furnace_temp;Rp\n"])
def test_each_stacked_table_has_its_own_units(new_plant, between):
    plant = new_plant()
    plant.file(
        f"heat;furnace_temp;Rp\n;°C;MPa\nK1;1100;400\n{between};°F;ksi\nK2;2192;100\n"
        f"{between};°C;MPa\nK3;1150;490\n"
    )
    assert plant.by_heat("furnace_temp") == {"K1": 1100, "K2": 1200, "K3": 1150}
    assert plant.column("Rp") == pytest.approx([400, 689.4757, 490])
    assert plant.count("heat") == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("heat;HB\n;HB\nK1;200\nheat;HB\n;HRC\nK2;30\n", "row 5: HB is in HRC"),
        ("heat;Rp\n;MPa\nK1;400\nheat;Rp\n;kpz\nK2;30\n", "row 5: Rp is in kpz"),
        ("heat;Rp\n;kpz\nK1;400\n", "kpz cannot be converted"),
        ("heat;Rp (MPa)\nK1;400\nheat;Rp (ksi)\nK2;60\n", "row 3 starts a table"),
        (";In MPa;\nheat;Rp;Rm\nK1;400;500\n\n;In ksi;\nheat;Rp;Rm\nK2;60;70\n", "row 5 starts"),
        ("heat;gap\nK1;20\nheat;gap\n;inch\nK2;1\n", "unstated unit"),
        ("heat;Si;Rp\nK1;0,2;400\n\nCoil;Width;Gauge\nC7;1,2;3\n", "row 4 starts a table"),
        ("heat;Rp;heat;Rp\nK1;400;K3;490\nK2;430;;\n", "side by side"),
        ("heat;Si;Rp;;Cast;Si;Rp\nK1;0,2;400;;K3;0,3;590\n", "side by side"),
        ("Charge;Rp;;Charge;Rm\nK1;400;;K3;590\n", "side by side"),
    ],
)
def test_tables_that_do_not_fit_together_stop_the_load(plant, content, message):
    with pytest.raises(PlatctlError, match=message):
        plant.file(content)


def test_a_test_that_awaits_its_results_is_no_header_and_no_row_of_units(plant):
    plant.file("heat;Shift;Si;Rp\nK1;day;;\nK2;day;0,2;400\n\nK3;day;tbd;open\nK4;day;0,3;430\n")
    assert plant.count("heat") == 4


def test_a_join_that_repeats_the_heat_is_one_table(plant):
    plant.file("heat;Si;;heat;Rp\nK1;0,2;;K1;400\nK2;0,3;;K2;430\n")
    assert plant.by_heat("Rp") == {"K1": 400, "K2": 430}


@pytest.mark.parametrize(
    "rows",
    [
        '"\t2\t430\tb\n"\t3\t490\tc\n',
        'K2\t1\t430\t"\nK3\t1\t490\t1/2"\n',
        'K2\t"\t430\t"\nK3\t1\t490\tc\n',
        'K2\t1\t430\t"bent\nK3\t1\t490\t2"\n',
    ],
)
def test_a_stray_quotation_mark_swallows_no_row(plant, rows):
    with pytest.raises(PlatctlError, match="row 3: a quotation mark stands alone"):
        plant.file(f"heat\tx\tRp\tbar\nK1\t1\t400\ta\n{rows}")


def test_inch_marks_and_quoted_line_breaks_stay_as_typed(plant):
    plant.file('heat,Rp,bar\nK1,400,5/8"\nK2,430,"\nround, bent"\nK3,490,","\n')
    assert plant.column("bar") == ['5/8"', "round, bent", ","]


def test_a_ditto_mark_in_a_sound_cell_repeats_the_cell_above(plant, monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_CELLS", 14)
    plant.file('heat,Si,Rp\nK1,0.2,400\n"""",〃,430\n"""",〃,490\n')
    assert (plant.count("heat"), plant.column("Si")) == (1, [0.2] * 3)


def test_a_file_whose_summaries_were_once_loaded_loses_them(plant, monkeypatch):
    Path("lab.csv").write_text(f"{HEADER}{ROWS}L2;Average;;0,4;440;\n")
    with monkeypatch.context() as unaware:
        unaware.setattr(
            "platctl.ingest.readers.layout.only_samples.skip_summaries", lambda *_: None
        )
        plant.file(None)
    assert len(plant.column("Rp")) == 4
    plant.file(None)
    assert plant.by_heat("Rp") == RP
