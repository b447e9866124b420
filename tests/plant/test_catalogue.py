from collections import Counter
from pathlib import Path

import pint
import polars as pl
import pytest

from platctl.plant.catalogue import PARAMETERS, PROPERTIES

QUANTITIES = {quantity.name: quantity for quantity in (*PARAMETERS, *PROPERTIES)}
REAL_DATA = Path(__file__).parents[3] / "shared" / "data" / "benchmarks"


def allows(name, value):
    return QUANTITIES[name].low <= value <= QUANTITIES[name].high


def test_groups_have_the_papers_sizes():
    assert Counter(parameter.step for parameter in PARAMETERS) == {
        "composition": 24,
        "casting": 12,
        "hydrogen_removal": 2,
        "reheating": 4,
        "rolling_mill": 31,
        "continuous_mill": 43,
        "cooling_bed": 7,
    }
    assert [quantity.name for quantity in PROPERTIES] == ["A", "Rm", "Rp", "HB", "Z"]


def test_names_differ_by_more_than_case():
    assert len({name.lower() for name in QUANTITIES}) == 123 + 5


def test_pint_reads_every_unit_but_hardness():
    registry = pint.UnitRegistry()
    units = {quantity.unit for quantity in QUANTITIES.values()}
    assert {unit for unit in units if unit not in registry} == {"HB"}


@pytest.mark.parametrize(
    ("name", "value"),
    [("furnace_temp", 0), ("liquid_steel_temp", 9999), ("Rp", 0), ("Rm", 6661), ("C", 7.1)],
)
def test_corrupt_values_lie_outside_the_limits(name, value):
    assert not allows(name, value)


def test_no_quantity_allows_minus_999():
    assert not [name for name in QUANTITIES if allows(name, -999)]


@pytest.mark.parametrize(
    ("name", "value"), [("Ni", 21), ("Co", 20), ("Mn", 30), ("Rp", 27), ("Rm", 2600), ("C", 0)]
)
def test_unusual_steels_lie_inside_the_limits(name, value):
    assert allows(name, value)


@pytest.mark.parametrize(
    ("name", "corrupt"),
    [
        ("hot-strip", {("Rp", 0)}),
        ("low-alloy", set()),
        ("matbench-steels", set()),
        ("plate-mill", {("furnace_temp", 0)}),
    ],
)
def test_limits_reject_only_the_corrupt_values_of_real_plants(name, corrupt):
    path = REAL_DATA / f"{name}.csv"
    if not path.exists():
        pytest.skip("the real data sets are not beside the checkout")
    frame = pl.read_csv(path, infer_schema_length=None)
    assert corrupt == {
        (column, value)
        for column in QUANTITIES.keys() & frame.columns
        for value in frame[column].drop_nulls()
        if not allows(column, value)
    }
