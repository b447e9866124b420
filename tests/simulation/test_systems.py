import sqlite3
import tomllib
from contextlib import closing

import numpy as np
import pint
import polars as pl
import pytest

from platctl.errors import PlatctlError
from platctl.plant.catalogue import PARAMETERS, PROPERTIES
from platctl.simulation.plant import simulate
from platctl.simulation.systems import write_systems

PLANT = simulate(heats=80)
QUANTITIES = {quantity.name: quantity for quantity in (*PARAMETERS, *PROPERTIES)}


def read(directory, source):
    with closing(sqlite3.connect(directory / source["url"].removeprefix("sqlite:///"))) as database:
        query = source.get("query") or f"SELECT * FROM {source['table']}"
        return pl.read_database(query, database, infer_schema_length=None)


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_the_mapping_leads_back_to_every_value(tmp_path):
    mapping = tomllib.loads(write_systems(PLANT, tmp_path).read_text(encoding="utf-8"))
    assert mapping["simulated"] is True
    units, found, declared = pint.UnitRegistry(), [], 0
    for source in mapping["source"]:
        rows = read(tmp_path, source)
        keys = [key for key in ("heat", "billet", "sample") if key in source]
        whole = (PLANT.heats, PLANT.billets, PLANT.samples)[len(keys) - 1]
        level = whole.head(rows.height)  # The mill has not yet seen the newest billets.
        for key in keys:
            assert rows[source[key]].str.strip_chars().to_list() == level[key].to_list()
        for name, column in (source.get("parameters") or source["properties"]).items():
            column = {"column": column} if isinstance(column, str) else column
            values = rows[column["column"]].to_numpy()
            missing = np.isin(values, column.get("missing", source.get("missing", [])))
            if "unit" in column:
                converted = units.Quantity(values, column["unit"]).m_as(QUANTITIES[name].unit)
                values = np.where(missing, values, converted)
            np.testing.assert_allclose(values, level[name].to_numpy(), rtol=1e-8, err_msg=name)
            assert QUANTITIES[name].step == source.get("step", "lab")
            assert np.isfinite(values).sum() == whole[name].count()
            found.append(name)
            declared += missing.sum()
    assert sorted(found) == sorted([*PLANT.recorded, "A", "Rm", "Rp", "HB", "Z"])
    assert declared == PLANT.corrupt.filter(kind="declared_missing").height > 0


def test_a_rerun_replaces_its_own_files_and_no_others(tmp_path):
    write_systems(simulate(seed=1, heats=30), tmp_path / "used")
    (tmp_path / "used" / "plant.db").write_bytes(b"a store")
    write_systems(PLANT, tmp_path / "used")
    write_systems(PLANT, tmp_path / "new")
    assert contents(tmp_path / "used") == contents(tmp_path / "new") | {"plant.db": b"a store"}


@pytest.mark.parametrize("name", ["plant.toml", "specs.toml", "lab.db"])
def test_a_users_file_of_the_same_name_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_bytes(b"my own")
    with pytest.raises(PlatctlError, match=f"{name} is not the simulator's"):
        write_systems(PLANT, tmp_path)
    assert contents(tmp_path) == {name: b"my own"}


def test_a_file_in_place_of_the_directory_is_an_error(tmp_path):
    (tmp_path / "demo").touch()
    with pytest.raises(PlatctlError, match="Choose another directory"):
        write_systems(PLANT, tmp_path / "demo")
