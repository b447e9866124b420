import os
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import CheckConstraint, inspect, select, text

from platctl.errors import PlatctlError
from platctl.store.schema import revisions
from platctl.store.schema.revisions import VERSION_TABLE, open_store
from platctl.store.tables import all_tables
from platctl.store.tables.plant import lab_property, parameter

ROOT = Path(__file__).parents[2]

VIEWS = {
    "plant_values": "heat billet sample step parameter value text_value qualifier unit load_id"
    " source source_row",
    "model_accuracy": "model_id property split samples mae rmse r2 max_relative_error coverage",
    "influence_ranking": "model_id run_id method property parameter step rank value unit low high"
    " verdict",
}


def test_migrations_and_table_definitions_agree(store):
    with store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, all_tables()) == []
        for table in all_tables().tables.values():
            stored = {c["name"] for c in inspect(connection).get_check_constraints(table.name)}
            assert stored == {c.name for c in table.constraints if isinstance(c, CheckConstraint)}


def test_file_names_give_the_revisions_that_alembic_finds():
    found = ScriptDirectory(ROOT / "migrations").walk_revisions()
    assert [script.revision for script in found][::-1] == revisions.revisions()


def test_views_start_with_the_promised_columns(store):
    with store.reading() as connection:
        for view, promised in VIEWS.items():
            columns = list(connection.execute(text(f"SELECT * FROM {view}")).keys())
            assert columns[: len(promised.split())] == promised.split()


def test_a_new_store_holds_the_papers_catalogue(store):
    with store.reading() as connection:
        steps = Counter(connection.scalars(select(parameter.c.step)))
        units = dict(connection.execute(select(lab_property.c.name, lab_property.c.unit)).all())
    assert sorted(steps.values()) == [2, 4, 7, 12, 24, 31, 43]
    assert units == {"A": "%", "Rm": "MPa", "Rp": "MPa", "HB": "HB", "Z": "%"}


def test_alembic_upgrade_head_works_from_the_root_and_again(location):
    for _ in range(2):
        subprocess.run(
            [sys.executable, "-m", "alembic", "upgrade", "head"],
            cwd=ROOT,
            env=os.environ | {"PLATCTL_DB": location},
            check=True,
        )
    with open_store(location).reading() as connection:
        assert connection.scalar(text("SELECT count(*) FROM parameter")) == 123
        assert connection.scalar(text("SELECT count(*) FROM plant_values")) == 0


def test_a_mistyped_path_creates_nothing(tmp_path):
    with pytest.raises(PlatctlError, match=r"no store at .*plnt\.db"):
        open_store("plnt.db")
    with pytest.raises(PlatctlError, match="folder does not exist"):
        open_store("nowhere/plant.db", create=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("create", [False, True])
def test_another_programs_file_is_left_as_it_is(tmp_path, create):
    with closing(sqlite3.connect("lab.db")) as lab:
        lab.execute("CREATE TABLE tensile (rm REAL)")
    Path("heats.csv").write_text("heat,C\n" * 100)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(PlatctlError, match=r"not a platctl store.*tensile"):
        open_store("lab.db", create=create)
    with pytest.raises(PlatctlError, match="not a database"):
        open_store("heats.csv", create=create)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_unknown_schema_asks_for_a_newer_package(store, location):
    with store.writing() as connection:
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = 'f00'"))
    for attempt in (lambda: open_store(location, create=True), lambda: revisions.upgrade(store)):
        with pytest.raises(PlatctlError, match=r"schema f00.*Upgrade platctl"):
            attempt()


def test_an_older_schema_asks_for_a_migration(store, location, monkeypatch):
    later = [*revisions.revisions(), "f00"]
    monkeypatch.setattr(revisions, "revisions", lambda: later)
    with pytest.raises(PlatctlError, match="upgrade_store"):
        open_store(location)
