"""A quiet night beside the full load of the same simulated source database.

    python -m benchmarks.speed.quiet_night [--billets 200000] [--kinds sqlite postgresql]

Source and store are of the same kind. In the night a heat arrives, the oldest is purged, and ten
billets are deleted and ten corrected far behind the cursor. Times are of the whole command.
"""

import argparse
import tempfile
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import sqlalchemy as sa

from benchmarks.speed.ingest import (
    BILLETS_PER_HEAT,
    NAMES,
    apart,
    blocks,
    run_ingest,
    stored_values,
)
from fixtures.servers import new_database, running_postgres
from platctl.store.bulk import insert_rows
from platctl.store.sources.addresses import address_of

TARGET = 0.1
MILL = sa.Table(
    "mill",
    sa.MetaData(),
    sa.Column("heat", sa.Integer, index=True),
    sa.Column("billet", sa.Integer),
    sa.Column("changed", sa.DateTime),
    *(sa.Column(name, sa.Double) for name in NAMES),
)


def engine_of(url):
    return sa.create_engine(address_of(url, Path()).url, poolclass=sa.NullPool)


def add_billets(connection, first, count):
    for start, values in blocks(count):
        number = first + np.arange(start, start + len(values))
        heat, billet = divmod(number, BILLETS_PER_HEAT)
        changed = [str(datetime(2020, 1, 1) + timedelta(minutes=5 * int(n))) for n in number]
        # A new heat with the very values of the purged one would be that heat, renamed.
        values = values * 0.99 if first else values
        keys = pl.DataFrame({"heat": heat, "billet": billet, "changed": changed})
        insert_rows(connection, MILL, keys.hstack(pl.DataFrame(values, NAMES)))


def write_source(url, billets):
    with engine_of(url).begin() as connection:
        MILL.create(connection)
        add_billets(connection, 0, billets)


def edit_source(url, billets):
    heats = np.linspace(0.2, 0.8, 10) * billets // BILLETS_PER_HEAT
    chosen = MILL.c.heat.in_(heats.astype(int).tolist())
    with engine_of(url).begin() as connection:
        add_billets(connection, billets, BILLETS_PER_HEAT)
        connection.execute(MILL.delete().where((MILL.c.heat == 0) | chosen & (MILL.c.billet == 1)))
        connection.execute(MILL.update().where(chosen, MILL.c.billet == 2).values(C=0.123))


def measure(kind, url, store, folder, billets):
    (folder / "plant.toml").write_text(
        f'simulated = true\n[[source]]\nname = "mill"\nurl = "{url}"\ntable = "mill"\n'
        'heat = "heat"\nbillet = "billet"\ncursor = "changed"\n[source.parameters]\n'
        + "".join(f'{name} = "{name}"\n' for name in NAMES)
    )
    apart(write_source, url, billets)
    full, _, full_peak = run_ingest(store, folder)
    edit_source(url, billets)
    night, _, peak = run_ingest(store, folder)
    assert stored_values(store) == (billets + BILLETS_PER_HEAT - 10) * len(NAMES)
    print(
        f"{kind}, {billets:,} billets: full load {full:.1f} s and {full_peak:.0f} MB; quiet night"
        f" {night:.1f} s and {peak:.0f} MB; ratio {night / full:.3f} (target: at most {TARGET})",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--billets", type=int, default=200_000)
    parser.add_argument("--kinds", nargs="+", default=["sqlite", "postgresql"])
    options = parser.parse_args()
    for kind in options.kinds:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url, store = f"sqlite:///{folder / 'mill.db'}", str(folder / "plant.db")
            if kind == "postgresql":
                server = stack.enter_context(running_postgres())
                url, store = new_database(server), new_database(server)
            measure(kind, url, store, folder, options.billets)


if __name__ == "__main__":
    main()
