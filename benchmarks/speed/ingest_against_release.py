"""Ingest beside that of the released commit, on the same simulated source and in turns.

    python -m benchmarks.speed.ingest_against_release [--billets 200000] [--source csv|sqlite]

Times are of the whole command, into a new store. The release's own dependencies must be installed.
"""

import argparse
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import ROOT
from benchmarks.speed.ingest import apart, run_ingest, write_source
from benchmarks.speed.release import RELEASE, checked_out, environment
from fixtures.servers import new_database, running_postgres


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--billets", type=int, default=200_000)
    parser.add_argument("--source", choices=["csv", "sqlite"], default="csv")
    parser.add_argument("--stores", nargs="+", default=["sqlite", "postgresql"])
    parser.add_argument("--release", default=RELEASE)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        release = stack.enter_context(checked_out(options.release))
        apart(write_source, folder, options.billets, options.source)
        for kind in options.stores:
            seconds = []
            for code in (release, ROOT):
                os.environ.update(environment(code))
                # A server of its own, since the last one is still vacuuming what it was given.
                with running_postgres() as server:
                    store = f"{code.name}.db" if kind == "sqlite" else new_database(server)
                    seconds.append(run_ingest(store, folder)[0])
            print(
                f"{kind}, {options.billets:,} billets: release {seconds[0]:.1f} s, now"
                f" {seconds[1]:.1f} s; ratio {seconds[1] / seconds[0]:.2f} (target: at most 1)",
                flush=True,
            )


if __name__ == "__main__":
    main()
