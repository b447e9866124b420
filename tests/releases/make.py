"""Fill a SQLite and a PostgreSQL store with invented records of every kind, and keep both.

Run it with the release's own code, on a folder that holds a plant.toml and a specs.toml:

    PYTHONPATH=RELEASE/platform:RELEASE/cli:tests python tests/releases/make.py FOLDER
"""

import json
import lzma
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import numpy as np
from invented_plant import cast_heats, correct_records, write_flat_file
from released import NOWHERE, contents
from servers import new_database, running_postgres
from sqlalchemy import inspect, text

import platctl
from platctl_cli.main import app

TENSILE = '--property Rm --property A --condition "as rolled"'
FIRST_DAYS = f"""
ingest
ingest hardness.csv --heat Charge --property HB=Brinell
specs load specs.toml
train --name first --steps 30 {TENSILE}
tune --recipe paper --trials 2 --epochs 200 --jobs 1 --name tuned {TENSILE}
models promote first --by metallurgist --reason accurate
models promote tuned --by metallurgist
models rollback --by metallurgist
"""
LATER_DAYS = """
ingest mistake.csv
loads undo 5
ingest
datasets exclude --heat H3 --sample T3-1 --property Rm --by metallurgist --reason slipped
influence --method sobol
influence --method observed
sweep C Rm --points 1
predict --pending
predict --heat H88
explain --heat H5
optimize --grade G1 --vary V --vary Mn
drift
models compare first tuned
audit
"""


def run(location, lines):
    for line in lines.strip().splitlines():
        status = app(["--db", location, *shlex.split(line)], standalone_mode=False)
        assert not status or (line, status) == ("drift", 3), line


def fill(location):
    cast_heats(range(1, 61))
    write_flat_file()
    run(location, FIRST_DAYS)
    cast_heats(range(61, 91))
    correct_records()
    Path("mistake.csv").write_text("heat,C,Rm\nX1,0.5,900\n")
    run(location, LATER_DAYS)
    store = platctl.open_store(location)
    with store.writing() as connection:
        connection.execute(text("UPDATE trial SET worker = 'machine:1'"))
        moved = text("UPDATE load SET origin = replace(origin, :here, :nowhere)")
        connection.execute(moved, {"here": str(Path.cwd()), "nowhere": NOWHERE})
    return store


def answers(store):
    """What the release itself reads in the store."""
    with store.reading() as connection:
        names = inspect(connection)
        tables = contents(connection, names.get_table_names())
        views = contents(connection, names.get_view_names())
    empty = [name for name, found in (tables | views).items() if not found["rows"]]
    assert not empty, empty
    models = {}
    for record in platctl.list_models(store):
        predictor = platctl.open_model(store, record.id).predictor
        ranges = [(v.low, v.high) for v in predictor.model.inputs]
        x = np.random.default_rng(0).uniform(*np.transpose(ranges), (5, len(ranges)))
        for column, variable in enumerate(predictor.model.inputs):
            x[:, column] = x[:, column].round() if variable.levels else x[:, column]
        found = predictor.predict(x)
        models[record.name] = {"x": x.tolist()} | {
            part: getattr(found, part).tolist() for part in ("value", "low", "high")
        }
    return {"views": views, "models": models}


def dump(store):
    if store.path:
        with closing(sqlite3.connect(store.path)) as database:
            database.execute("VACUUM")
        return store.path.read_bytes()
    options = ["--no-owner", "--rows-per-insert=1000", store.label]
    script = subprocess.run(["pg_dump", *options], check=True, stdout=subprocess.PIPE).stdout
    return re.sub(rb"(?m)^(--|\\(un)?restrict).*\n", b"", script)


def keep(folder, kind, location):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in ("plant.toml", "specs.toml"):
            shutil.copy(folder / name, name)
        store = fill(location)
        (folder / f"{kind}.json.xz").write_bytes(lzma.compress(json.dumps(answers(store)).encode()))
        (folder / f"{kind}.store.xz").write_bytes(lzma.compress(dump(store)))
        for path in ("hardness.csv", *Path().glob("furnace-*.csv")):
            shutil.copy(path, folder)
        with closing(sqlite3.connect("lims.db")) as lims:
            (folder / "lims.sql").write_text("\n".join(lims.iterdump()) + "\n")


if __name__ == "__main__":
    os.environ.update(ORT_DISABLE_TELEMETRY="1", LOGNAME="metallurgist")
    target = Path(sys.argv[1]).resolve()
    keep(target, "sqlite", "plant.db")
    with running_postgres() as server:
        keep(target, "postgresql", new_database(server))
