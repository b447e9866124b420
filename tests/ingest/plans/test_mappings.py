"""The three shapes of a source, and what a mapping can say about them."""

import pytest

from platctl.errors import PlatctlError
from platctl.ingest import limits


def source(body, name="mill", path="mill.csv"):
    return f'[[source]]\nname = "{name}"\npath = "{path}"\nheat = "heat"\n{body}\n'


CARBON = source('parameters = { C = "c" }')
LAB = source('sample = "probe"\nproperties = { Rm = "rm" }', "lab", "lab.csv")


def test_units_markers_blanks_filters_and_text(each_plant):
    body = """
    step = "rolling_mill"
    missing = [-999]
    where = { state = ["final", "signed"], line = { not = 2 }, kg = { min = 10 } }
    [source.parameters]
    N = { column = "n", unit = "ppm", missing = [0, "n.m."] }
    furnace_temp = { column = "t", unit = "K" }
    lime = { column = "lime", blank = 0, unit = "kg" }
    crew = { column = "crew", text = true }
    """
    cells = """heat,state,line,kg,n,t,lime,crew
    H1,final,1,50,80,1373.15,,007
    H2,signed,1,50,0.0,-999.0,-999,
    H3,draft,1,50,80,1400,1,B
    H4,final,2.0,50,80,1400,1,B
    H5,final,1,5,80,1400,1,B
    H6,final,1,50,n.m.,,3,
    """
    report = each_plant.mapping(source(body), {"mill.csv": cells})
    query = "SELECT heat, parameter, step, value, text_value, unit FROM plant_values"
    assert sorted(each_plant.rows(query)) == [
        ("H1", "N", "composition", 0.008, None, "%"),
        ("H1", "crew", "rolling_mill", None, "007", None),
        ("H1", "furnace_temp", "reheating", 1100, None, "°C"),
        ("H1", "lime", "rolling_mill", 0, None, "kg"),
        ("H6", "lime", "rolling_mill", 3, None, "kg"),
    ]
    assert (report.counts.values_read, report.counts.values_rejected) == (24, 0)


READINGS = """heat,at,t
H1,2024-01-01 10:20,30
H1,2024-01-01 10:00,20
H2,2024-01-01 11:00,5
H1,2024-01-01 10:10,70
H2,2024-01-01 11:10,
"""


@pytest.mark.parametrize("chunk", [5, 500_000], ids=["many chunks", "one chunk"])
def test_reductions(plant, monkeypatch, chunk):
    monkeypatch.setattr(limits, "CHUNK_CELLS", chunk)
    rules = ["first", "last", "mean", "min", "max", "sum"]
    lines = [f'{rule} = {{ column = "t", reduce = "{rule}" }}' for rule in rules]
    lines.append('two = { column = "t", reduce = "mean", at_least = 2 }')
    body = 'time = "at"\n[source.parameters]\n' + "\n".join(lines)
    plant.mapping(source(body), {"mill.csv": READINGS})
    assert {name: plant.by_heat(name) for name in [*rules, "two"]} == {
        "first": {"H1": 20, "H2": 5},
        "last": {"H1": 30},
        "mean": {"H1": 40, "H2": 5},
        "min": {"H1": 20, "H2": 5},
        "max": {"H1": 70, "H2": 5},
        "sum": {"H1": 120, "H2": 5},
        "two": {"H1": 40},
    }


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("last", "H0,2024-01-01,1\nH0,2024-01-02,bad"),
        ("last", "H0,2024-01-01,1\nH0,,2"),
        ("last", "H0,2024-01-01,1\nH0,2024-01-01,2"),
        ("sum", "H0,2024-01-01,1\nH0,2024-01-02,bad"),
        ("mean", "H0,2024-01-01,1\nH0,2024-01-02,<5"),
    ],
)
def test_a_reduction_that_cannot_be_known_is_rejected(plant, rule, rows):
    body = f'time = "at"\nreduce = "{rule}"\nparameters = {{ t = "t" }}'
    report = plant.mapping(source(body), {"mill.csv": f"{READINGS}{rows}\n"})
    assert report.counts.values_rejected
    assert "H0" not in plant.by_heat("t")


def test_one_reading_is_never_both_input_and_property(plant):
    body = """time = "at"
    parameters.start = { column = "t", reduce = "RULE" }
    properties.end = { column = "t", reduce = "last" }"""
    cells = {"mill.csv": READINGS + "H3,2024-01-01 12:00,9\n"}
    with pytest.raises(PlatctlError, match="share readings of t"):
        plant.mapping(source(body.replace("RULE", "mean")), cells)
    plant.mapping(source(body.replace("RULE", "first")))
    assert (plant.by_heat("start"), plant.by_heat("end")) == (
        {"H1": 20, "H2": 5, "H3": 9},
        {"H1": 30},
    )
    assert plant.count("sample") == 3


def test_tag_and_value_rows(plant):
    body = """billet = "b"
    tag = "tag"
    value = "v"
    reduce = "mean"
    grade = "g"
    dimension = 140
    parameters.furnace_temp = { column = "TI-101", unit = "°F" }
    parameters.pass_1_force = "F1"
    parameters.mode = { column = "MODE", text = true, reduce = "last" }"""
    rows = ["1,TI-101,2002", "1,F1,500", "2,F1,600", "1,TI-101,2022", "1,OTHER,x", "2,MODE,auto"]
    cells = "heat,g,b,tag,v\n" + "".join(f"H1,55Cr3,{row}\n" for row in rows)
    report = plant.mapping(source(body), {"mill.csv": cells})
    assert sorted(plant.rows("SELECT billet, parameter, value, text_value FROM plant_values")) == [
        *[("1", "furnace_temp", 1100, None), ("1", "pass_1_force", 500, None)],
        *[("2", "mode", None, "auto"), ("2", "pass_1_force", 600, None)],
    ]
    assert plant.rows("SELECT grade, dimension FROM heat, billet") == [("55Cr3", 140)] * 2
    assert report.counts.values_read == 6
    assert any("OTHER" in note for note in report.notes)


def test_lab_results_as_tag_and_value_rows_have_retests(plant):
    body = 'sample = "s"\ntag = "test"\nvalue = "v"\nproperties = { Rm = "UTS", A = "EL" }'
    cells = "heat,s,test,v\nH1,a,UTS,700\nH1,a,EL,12\nH1,a,UTS,905\nH1,a,EL,12\n"
    assert plant.mapping(source(body), {"mill.csv": cells}).counts.retests == 1
    query = "SELECT sample_id, parameter, value FROM plant_values"
    assert sorted(plant.rows(query)) == [(1, "A", 12), (1, "Rm", 700), (2, "Rm", 905)]


def test_a_heat_twice_with_different_values_is_reported(plant):
    cells = "heat,c\nH1,0.5\nH2,0.6\nH1,0.52\nH2,0.6\nH3,\nH3,0.7\n,0.4\n"
    report = plant.mapping(CARBON, {"mill.csv": cells})
    assert plant.by_heat("C") == {"H2": 0.6, "H3": 0.7}
    assert report.rejections["source_row", "cell"].rows() == [(2, "0.5"), (4, "0.52"), (8, None)]
    assert plant.mapping().id is None


def test_readings_without_a_rule_ask_for_one(plant):
    with pytest.raises(PlatctlError, match="Add `reduce`"):
        plant.mapping(source('parameters = { t = "t" }'), {"mill.csv": READINGS})


def test_two_sources_that_disagree_do_not_overwrite_each_other(plant):
    both = CARBON + source('parameters = { C = "c" }', "ladle", "ladle.csv")
    files = {"mill.csv": "heat,c\nH1,0.5\n", "ladle.csv": "heat,c\nH1,0.52\n"}
    reason = plant.mapping(both, files)[1].rejections["reason"].item()
    assert reason.startswith("mill already gives 0.5")
    assert [report.id for report in plant.mapping()] == [None, None]
    plant.mapping(sources=["ladle"], replace=True)
    assert plant.by_heat("C") == {"H1": 0.52}


def test_a_lab_result_that_arrives_before_its_heat_joins_it_later(plant):
    plant.mapping(LAB, {"lab.csv": "heat,probe,rm\n123.0,a,900\n"})
    plant.mapping(LAB + CARBON, {"mill.csv": "heat,c\n123,0.5\n"})
    assert (plant.by_heat("Rm"), plant.by_heat("C")) == ({"123": 900}, {"123": 0.5})
    assert plant.count("heat") == 1


def test_heat_numbers_that_restart_each_year(plant):
    plant.mapping(CARBON, {"mill.csv": "year,heat,c\n2023,1,0.5\n"})
    cells = {"mill.csv": "year,heat,c\n2023,1,0.5\n2024,1,0.6\n"}
    with pytest.raises(PlatctlError, match=r"keys have changed.*replace=True"):
        plant.mapping(CARBON.replace('heat = "heat"', 'heat = ["year", "heat"]'), cells)
    plant.mapping(replace=True)
    assert (plant.by_heat("C"), plant.count("heat")) == ({"2023/1": 0.5, "2024/1": 0.6}, 2)


def test_a_column_mapped_to_another_name_leaves_nothing_under_the_old(plant):
    plant.mapping(CARBON, {"mill.csv": "heat,c\nH1,0.5\n"})
    plant.mapping(CARBON.replace("C =", "Cr ="))
    assert plant.rows("SELECT parameter FROM plant_values") == [("Cr",)]


def test_a_glob_keeps_each_value_s_file_and_each_file_s_notation(plant):
    files = {
        "m1.csv": "heat,x,y\nH1,1.234,0.5\nH2,2,0.5\n",
        "m2.csv": "y;x;heat\n0,5;1.234;H3\n0,5;2;H2\n0,5;oops;H4\n",
    }
    report = plant.mapping(source('parameters = { x = "x" }', path="m*.csv"), files)
    assert sorted(plant.rows("SELECT heat, value, source_file, source_row FROM plant_values")) == [
        *[("H1", 1.234, "m1.csv", 2), ("H2", 2, "m1.csv", 3), ("H3", 1234, "m2.csv", 2)]
    ]
    assert report.rejections["place", "source_row"].rows() == [("m2.csv", 4)]


def test_a_status_that_cannot_be_read_counts_as_void(plant):
    body = 'sample = "s"\nvoid = "v"\ncondition = { value = "QT" }\nproperties = { Rm = "rm" }'
    cells = "heat,s,v,rm\nH1,a,,900\nH1,b,TRUE,900\nH1,c,0,900\nH1,d,maybe,900\n"
    assert plant.mapping(source(body), {"mill.csv": cells}).rejections["cell"].item() == "maybe"
    assert plant.rows("SELECT void, condition FROM sample") == [(0, "QT"), (1, "QT")] * 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('curser = "at"', "source mill: unknown key curser. Did you mean cursor?"),
        ('parameters.C = { column = "c", units = "%" }', "parameters.C: .* Did you mean unit?"),
        ('step = "castin"\ngrade = "c"', "step: castin is not allowed. Did you mean casting?"),
        ('parameters.C = { unit = "%" }', "parameters.C.column: this key is missing"),
        ('parameters.C = { column = "c", unit = "kg" }', "kg cannot be converted to %"),
        ('parameters.C = "carbon"', "mill.csv has no column carbon"),
        ('parameters.Rm = "c"', "Rm is a built-in property"),
        ('tag = "c"\ngrade = "c"', "both tag and value"),
        ("grade = c", "line 5"),
        ("", "maps nothing"),
    ],
)
def test_a_mistake_names_its_key_and_the_nearest_valid_one(plant, body, message):
    with pytest.raises(PlatctlError, match=message):
        plant.mapping(source(body), {"mill.csv": "heat,c\nH1,0.5\n"})
