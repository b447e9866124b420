"""The stores that releases made open whole after `db upgrade`."""

import json
import shutil
import subprocess
import sys
import uuid
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import Table, inspect

import platctl as api
from fixtures.released import RELEASES, contents, restore, run
from fixtures.systems import KILL, KILLED
from platctl import bundled
from platctl.store.connection import Store
from platctl.store.location import store_url
from platctl.store.schema.revisions import revisions, stored_revision
from platctl.store.tables import all_tables

OWN_VIEWS = """
CREATE VIEW "Strong heats" AS
    SELECT heat, value FROM plant_values WHERE parameter LIKE 'Rm%' AND value > 1050;
CREATE VIEW strong_count AS SELECT count(*) AS tests FROM "Strong heats";
CREATE VIEW graded AS SELECT name, grade FROM heat;
"""
# SQLite copies `heat` for this, and other tables and views depend on it.
LATER_REVISION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "f00", {!r}

def upgrade():
    op.create_table("remark", sa.Column("id", sa.Integer, primary_key=True))
    with op.batch_alter_table("heat") as heat:
        heat.create_check_constraint("named", "name <> ''")
"""
KILLED_UPGRADE = f"""
import os, sys
from sqlalchemy import Engine, event
import platctl

@event.listens_for(Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *_):
    if "VIEW plant_values AS" in statement:
        os.kill(os.getpid(), {KILL:d})

platctl.upgrade_store(sys.argv[1])
"""


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def released(release, location, monkeypatch):
    """What the release read in its store, which is at `location`."""
    monkeypatch.setenv("PLATCTL_DB", location)
    return restore(release, location)


@pytest.fixture
def later_revision(tmp_path, monkeypatch):
    """One more revision, which adds a table and alters another."""
    folder = bundled.folder
    copy = shutil.copytree(folder("migrations"), tmp_path / "migrations")
    (copy / "versions" / "9999_f00_later.py").write_text(LATER_REVISION.format(revisions()[-1]))
    monkeypatch.setattr(bundled, "folder", lambda n: copy if n == "migrations" else folder(n))
    remark = Table("remark", all_tables())
    yield
    all_tables().remove(remark)


def read(location, *names):
    with Store(store_url(location)).reading() as connection:
        return contents(connection, names)


def assert_views_hold(location, views):
    for name, found in read(location, *views).items():
        columns, rows = views[name]["columns"], views[name]["rows"]
        assert found["columns"][: len(columns)] == columns, name
        kept = Counter(repr(row[: len(columns)]) for row in found["rows"])
        assert kept == Counter(map(repr, rows)), name


def audited(platctl, *options, status=0):
    rows = json.loads(platctl("audit", *options, "--format=json", status=status).out)
    return {row["subject"]: row["status"] for row in rows}


def test_every_record_and_prediction_is_as_released(released, location, platctl):
    with Store(store_url(location)).reading() as connection:
        tables = contents(connection, inspect(connection).get_table_names())
    assert all(table["rows"] for table in tables.values())
    assert "platctl db upgrade" in platctl("status", status=1).err
    platctl("db", "upgrade")
    assert_views_hold(location, released["views"])
    store = api.open_store()
    assert {record.name for record in api.list_models(store)} == released["models"].keys()
    for name, stated in released["models"].items():
        found = api.open_model(store, name).predictor.predict(np.array(stated["x"]))
        for part in ("value", "low", "high"):
            np.testing.assert_allclose(getattr(found, part), stated[part], rtol=1e-6)
    assert set(audited(platctl).values()) == {"ok", "stale", "not_repeatable"}
    for command in ("status", "loads", "specs", "datasets show 1", "predict --pending", "drift"):
        platctl(*command.split())


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_an_audit_checks_the_values_of_an_older_method_and_repeats_only_new_runs(
    released, location, platctl
):
    platctl("db", "upgrade")
    platctl("influence", "--method=sobol")
    assert "knows no grades or times" in platctl("models", "show", "first").out
    assert "an older method trained it" in platctl("models", "refresh", "first", status=1).err
    assert "the paper's recipe has none" in platctl("models", "refresh", "tuned", status=1).err
    found = audited(platctl, "--model=first", "--retrain")
    assert {found[name] for name in ("digests", "accuracy", "sobol influences")} == {"ok"}
    assert {found[name] for name in ("sobol influences (older)", "retraining")} == {
        "not_repeatable"
    }
    for edit, subject in (
        ("curve_point SET predicted = predicted {} 1", "swing influences (older)"),
        ("influence SET value = value {} 1", "swing influences (older)"),
        ("influence SET rank = rank {} 1", "sobol influences (older)"),
        ("held_out_prediction SET low = low {} 1", "accuracy"),
    ):
        run(location, f"UPDATE {edit.format('+')}")
        assert audited(platctl, "--model=first", status=3)[subject] == "mismatch"
        run(location, f"UPDATE {edit.format('-')}")


def test_the_unchanged_sources_change_no_value(released, location, platctl):
    platctl("db", "upgrade")
    before = read(location, "plant_values", "value_history")
    platctl("ingest")
    platctl("ingest", "hardness.csv", "--heat", "Charge", "--property", "HB=Brinell")
    platctl("ingest", "--full")
    assert_views_hold(location, before)
    limits = api.list_specs(api.open_store())
    platctl("specs", "load", "specs.toml")
    assert repr(api.list_specs(api.open_store())) == repr(limits)

    run("lims.db", "UPDATE analysis SET c = 0.46, changed = '2024-04-02 10:00' WHERE heat = 'H1'")
    platctl("ingest")
    changed = "SELECT heat, new_value FROM value_history WHERE parameter = 'C' AND heat = 'H1'"
    assert platctl("sql", changed, "--format=csv").out.split()[1:] == ["H1,0.46"]


def test_plant_values_tells_a_voided_test_with_its_grade_and_times(released, platctl):
    platctl("db", "upgrade")

    def rows(where):
        query = f"SELECT parameter, grade, cast_at, tested_at FROM plant_values WHERE {where}"
        with api.run_query(api.open_store(), f"{query} ORDER BY 1") as answer:
            return [tuple(cell and str(cell)[:13] for cell in row) for row in answer.rows]

    heat = "G1", "2024-01-05 06"
    assert rows("void") == [("A", *heat, "2024-01-07 06"), ("Rm", *heat, "2024-01-07 06")]
    assert rows("NOT void AND heat = 'H4' AND parameter IN ('C', 'gap')") == [
        ("C", *heat, None),
        *[("gap", *heat, None)] * 2,
    ]


def test_own_views_survive_several_revisions(released, location, later_revision, platctl):
    run(location, OWN_VIEWS)
    before = read(location, '"Strong heats"', "strong_count", "graded")
    assert all(view["rows"] for view in before.values())
    assert "to f00" in platctl("db", "upgrade").out
    assert_views_hold(location, before | released["views"])


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_own_triggers_survive_and_a_view_that_would_break_stops_the_upgrade(
    released, location, later_revision, platctl
):
    run(
        location,
        """
        CREATE TABLE seen (heat TEXT);
        CREATE TRIGGER watch AFTER INSERT ON heat BEGIN INSERT INTO seen VALUES (new.name); END;
        CREATE VIEW broken_already AS SELECT * FROM gone;
        CREATE VIEW by_grade AS SELECT grade, value FROM plant_values JOIN heat ON name = heat;
        """,
    )
    before = read(location, "by_grade")
    assert "by_grade would fail" in platctl("db", "upgrade", status=1).err
    assert_views_hold(location, before | released["views"])
    run(location, "DROP VIEW by_grade")
    platctl("db", "upgrade")
    run(location, "INSERT INTO heat (name) VALUES ('new')")
    assert read(location, "seen")["seen"]["rows"] == [["new"]]


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_grants_survive_and_reach_new_tables(released, location, later_revision, platctl):
    narrow, wide = (f"role_{uuid.uuid4().hex}" for _ in range(2))
    run(
        location,
        f"""
        CREATE ROLE {narrow} LOGIN; GRANT SELECT ON plant_values TO {narrow};
        CREATE ROLE {wide} LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {wide};
        """,
    )
    as_narrow, as_wide = (location.replace("postgres@", f"{role}@") for role in (narrow, wide))
    assert "owner" in platctl("--db", as_wide, "db", "upgrade", status=1).err
    platctl("db", "upgrade")
    assert_views_hold(as_narrow, {"plant_values": released["views"]["plant_values"]})
    assert_views_hold(as_wide, released["views"] | {"remark": {"columns": ["id"], "rows": []}})
    platctl("--db", as_wide, "status")
    with pytest.raises(api.PlatctlError, match="permission denied"):
        read(as_narrow, "remark")


def test_a_kill_during_the_upgrade_leaves_the_released_store(released, location, platctl):
    run(location, OWN_VIEWS)
    views = released["views"] | read(location, "strong_count")
    store = Store(store_url(location))
    revision = stored_revision(store)
    killed = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, location])
    assert (killed.returncode, stored_revision(store)) == (KILLED, revision)
    assert_views_hold(location, views)
    platctl("db", "upgrade")
    assert_views_hold(location, views)
    for backup in Path().glob("plant-backup-*.db"):
        assert_views_hold(str(backup), views)
