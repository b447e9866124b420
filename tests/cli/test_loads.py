"""init, status, loads and db, as a user meets them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from platctl import bundled
from platctl.store.schema.revisions import revisions


def test_a_draft_loads_as_it_is(plant, platctl):
    with closing(sqlite3.connect("lims.db")) as lims:
        lims.executescript(
            """
            CREATE TABLE analysis (HEAT_NO, PCT_C, N_PPM, "odd ""name", operator, modified_at);
            INSERT INTO analysis VALUES (1, 0.5, 80, 3, 'x', '2024-01-31 10:00');
            CREATE TABLE history (heat, tag, value);
            INSERT INTO history VALUES (1, 'furnace_temp', 1100), (1, 'furnace_temp', 1120);
            CREATE TABLE users (name);
            """
        )
    Path("lab.csv").write_text("Charge;Probe;Zugfestigkeit\n1;a;900,5\n")
    Path("etc").mkdir()
    assert "3 sources" in platctl("init", "lims.db", "lab*.csv", "-o", "etc/plant.toml").out
    platctl("--db", plant.location, "ingest", "etc/plant.toml")
    assert dict(plant.rows("SELECT parameter, value FROM plant_values")) == {
        **{"C": 0.5, "N": 0.008, 'odd "name': 3, "furnace_temp": 1110, "Rm": 900.5}
    }
    assert "overwrites nothing" in platctl("init", "lab.csv", "-o", "etc/plant.toml", status=1).err


def test_status_shows_coverage_and_orphans(each_plant, platctl):
    sources = {
        "melt": ('parameters.C = "v"', "H1,,,0.5\nH3,,,0.5"),
        "mill": ('billet = "b"\nparameters.furnace_temp = "v"', "H1,1,,1100\nH2,1,,1100"),
        "lab": (
            'billet = "b"\nsample = "s"\nproperties.Rm = "v"',
            "H1,1,a,900\nH1,2,b,900\nH2,,c,900",
        ),
    }
    each_plant.mapping(
        "simulated = true\n"
        + "".join(
            f'[[source]]\nname = "{name}"\npath = "{name}.csv"\nheat = "h"\n{body}\n'
            for name, (body, _) in sources.items()
        ),
        {f"{name}.csv": f"h,b,s,v\n{rows}\n" for name, (_, rows) in sources.items()},
    )
    result = platctl("--db", each_plant.location, "status", "--format", "json")
    reached = {row["step"]: (row["heats"], row["samples"]) for row in json.loads(result.out)}
    assert [reached[step] for step in ("composition", "reheating", "casting", "lab")] == [
        *[(2, 2), (2, 2), (0, 0), (2, 3)]
    ]
    assert "(simulated data): 3 heats, 3 billets, 3 samples" in result.err
    assert "Samples with no process data: 1 (H1/b)" in result.err
    assert "Heats with no chemistry: 1 (H2)" in result.err


def test_loads_lists_shows_and_undoes(plant, platctl):
    plant.file("heat,Rm\nH1,900\nH2,=1+1\nH3,910\n")
    store = ("--db", plant.location)
    assert "3 values read = 2 new + 0 corrected" in platctl(*store, "loads", "show", 1).out
    shown = platctl(*store, "loads", "show", 1, "--format", "csv").out
    assert shown.splitlines()[1] == "lab.csv,3,Rm,'=1+1,not a number"
    assert "Took out the 2 values" in platctl(*store, "loads", "undo", 1).out
    listed = json.loads(platctl(*store, "loads", "--format", "json").out)
    assert [(row["undoes"], row["undone_by"]) for row in listed] == [(None, 2), (1, None)]
    assert "undo of load 1" in platctl(*store, "loads").out


def test_backup_overwrites_nothing(plant, platctl):
    plant.file("heat,Rm\nH1,900\n")
    platctl("--db", plant.location, "db", "backup", "copy.db")
    assert type(plant)("copy.db").state() == plant.state()
    assert "exists" in platctl("--db", plant.location, "db", "backup", "copy.db", status=1).err
    assert "no store" in platctl("--db", "typo.db", "db", "backup", "other.db", status=1).err


def test_upgrade_takes_a_backup_first(plant, platctl, monkeypatch):
    plant.file("heat,Rm\nH1,900\n")
    old = revisions()[-1]
    for name in ("migrations", "sql"):
        shutil.copytree(bundled.folder(name), name)
    Path("migrations/versions/9999_ff_next.py").write_text(
        f"from alembic import op\nrevision, down_revision = 'ff', '{old}'\n"
        "def upgrade():\n    op.execute('UPDATE lab_result SET value = 1')\n"
    )
    monkeypatch.setattr(bundled, "folder", lambda name: Path(name).absolute())
    assert "db upgrade" in platctl("--db", plant.location, "ingest", "lab.csv", status=1).err
    for _ in range(2):
        platctl("--db", plant.location, "db", "upgrade")
    (backup,) = plant.store.path.parent.glob("plant-backup-*.db")
    with closing(sqlite3.connect(backup)) as copy:
        assert copy.execute("SELECT value FROM plant_values").fetchall() == [(900,)]
    assert plant.column("Rm") == [1]


def test_a_column_is_given_its_step(platctl):
    Path("lab.csv").write_text("heat,F1,F2,oven,Rm\nH1,1,2,3,900\n")
    said = platctl("ingest", "lab.csv", "--step", "F*=Rolling Mill", "--step", "oven=reheating").out
    assert "Given the step rolling_mill: F1, F2." in said
    assert "reheating,1," in platctl("status", "--format", "csv").out
    assert "Choose from" in platctl("ingest", "lab.csv", "--step", "F1=roll", status=2).err
    assert "--step takes COL=STEP" in platctl("ingest", "lab.csv", "--step", "F1", status=2).err
