"""The stores that releases made, as `releases/make.py` kept them."""

import json
import lzma
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("releases/*/plant.toml"))
# What a kept store has in place of the folder that it was made in.
NOWHERE = "FOLDER"


def contents(connection, names):
    """The columns and rows of these tables or views, as JSON would give them back."""
    found = {}
    for name in names:
        result = connection.exec_driver_sql(f"SELECT * FROM {name}")
        found[name] = {"columns": list(result.keys()), "rows": [*map(list, result)]}
    return json.loads(json.dumps(found, default=str))


def restore(release, location):
    """Put the store at `location`, and its sources here. Returns what the release read in it."""
    kind = "postgresql" if "://" in location else "sqlite"
    stored = lzma.decompress((release / f"{kind}.store.xz").read_bytes())
    if kind == "sqlite":
        Path(location).write_bytes(stored)
    else:
        run(location, stored.decode())
    run(location, f"UPDATE load SET origin = replace(origin, '{NOWHERE}', '{Path.cwd()}')")
    run("lims.db", (release / "lims.sql").read_text("utf-8"))
    for path in (*release.glob("*.toml"), *release.glob("*.csv")):
        shutil.copy(path, path.name)
    return json.loads(lzma.decompress((release / f"{kind}.json.xz").read_bytes()))


def run(location, script):
    """Run statements as a user's own SQL client would."""
    if "://" in location:
        with psycopg.connect(location) as connection:
            connection.execute(script)
    else:
        with closing(sqlite3.connect(location)) as connection:
            connection.executescript(script)
