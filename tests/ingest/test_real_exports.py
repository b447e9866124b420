"""Published steel data, unedited: every stored value is checked against the file."""

import csv
from collections import defaultdict

import pytest

from fixtures.plants import SMALLEST
from platctl.api.training import Request, train

# Each file's delimiter, options, and the cells that no steel can have.
FILES = {
    "hot-strip.csv": (";", {"properties": ["Rp=yield-strength", "Rm=tensile-strength"]}, ["0"]),
    "low-alloy.csv": (
        ",",
        {"heat": "Alloy code", "properties": ["Rm=Tensile Strength (MPa)"]},
        ["6661"],
    ),
    "plate-mill.csv": (",", {"grade": "牌号", "properties": ["Rm=实验抗拉值"]}, []),
}


def check_every_cell(plant, report, lines, first_line, missing=("",)):
    query = "SELECT source_row, parameter, qualifier, value, text_value FROM plant_values"
    stored = {(row, name): rest for row, name, *rest in plant.rows(query)}
    rejected = set(report.rejections["source_row", "source_column"].rows())
    columns = report.columns["column", "stored_as"].rows()
    for row, cells in enumerate(lines, first_line):
        for (column, name), cell in zip(columns, cells, strict=True):
            if name and cell not in missing and (row, column) not in rejected:
                qualifier, value, text = stored.pop((row, name))
                assert text == cell or value == float(cell.removeprefix(qualifier or ""))
    assert not stored


@pytest.mark.parametrize("name", FILES)
def test_flat_exports(plant, real_data, name):
    delimiter, options, impossible = FILES[name]
    path = real_data / "exports" / name
    report = plant.file(None, path, **options)
    assert report.rejections["cell"].to_list() == impossible
    _, *lines = csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=delimiter)
    check_every_cell(plant, report, lines, 2)


def test_weld_metal_without_a_header(plant, real_data):
    path = real_data / "exports" / "weld-metal.data"
    report = plant.file(
        None,
        path,
        reading={"header": False, "missing": ["N"]},
        composition=["C=1", "Si=2", "Mn=3", "V=9"],
        properties=["Rp=31", "Rm=32", "A=33", "Z=34"],
    )
    lines = [line.split() for line in path.read_text().splitlines()]
    check_every_cell(plant, report, lines, 1, missing=["N"])
    assert {"150-200", "459Hv10"} <= set(report.rejections["cell"])
    assert all(not cell.replace(".", "").isdigit() for cell in report.rejections["cell"])
    assert "-" in plant.column("column_25")


def ladle_mapping(folder):
    def source(name, body):
        path = folder / f"data_{name}.csv"
        return f"[[source]]\nname = '{name}'\npath = '{path}'\nheat = 'key'\n{body}\n"

    def additions(name, count):
        columns = "".join(
            f"parameters.{name}_{n} = '{name.title()} {n}'\n" for n in range(1, count + 1)
        )
        return source(name, f"blank = 0\n{columns}")

    readings = """time = 'Sampling time'
    parameters.first_temp = { column = 'Temperature', reduce = 'first' }
    properties.last_temp = { column = 'Temperature', reduce = 'last' }"""
    arc = source("arc", "reduce = 'sum'\nparameters.power = 'Active power'")
    return (
        arc
        + additions("bulk", 15)
        + additions("wire", 9)
        + additions("gas", 1)
        + source("temp", readings)
    )


def test_the_ladle_furnace_loads_through_one_mapping_and_trains(plant, real_data):
    folder = real_data / "exports" / "ladle-furnace"

    def by_batch(name):
        batches = defaultdict(list)
        for key, *cells in list(csv.reader((folder / f"data_{name}.csv").read_text().splitlines()))[
            1:
        ]:
            batches[key].append(cells)
        return batches

    assert all(report.rejections.is_empty() for report in plant.mapping(ladle_mapping(folder)))
    stored = defaultdict(dict)
    for name, heat, value in plant.rows("SELECT parameter, heat, value FROM plant_values"):
        stored[name][heat] = value
    for name in ("bulk", "wire", "gas"):
        for key, (cells,) in by_batch(name).items():
            found = [stored[f"{name}_{n}"][key] for n in range(1, len(cells) + 1)]
            assert found == [float(cell or 0) for cell in cells]
    power = {key: sum(float(row[2]) for row in rows) for key, rows in by_batch("arc").items()}
    assert stored["power"] == pytest.approx(power, rel=1e-12)
    temps = {key: [t for _, t in sorted(rows)] for key, rows in by_batch("temp").items()}
    assert stored["first_temp"] == {key: float(t[0]) for key, t in temps.items() if t[0]}
    assert stored["last_temp"] == {key: float(t[-1]) for key, t in temps.items() if t[1:] and t[-1]}
    assert len(stored["last_temp"]) == 2475

    train(plant.store, Request(), settings=SMALLEST | {"steps": 20})
    query = "SELECT SUM(samples) FROM model_accuracy WHERE split <> 'cross_validation'"
    assert 2400 < plant.rows(query)[0][0] <= 2475
