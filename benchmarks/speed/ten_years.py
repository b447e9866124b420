"""Time and memory of a simulated large plant's work on PostgreSQL, after ten years.

    python -m benchmarks.speed.ten_years [--billets 1000000] [--folder KEPT] [STEP...]

The steps are load, night, train, predict, influence, review, pages and everyday; without any, all
run. A `--folder` keeps the plant, so that a later run can repeat any step but `load`. Fewer billets
make a younger plant of the same pace. Each figure is of a whole process, on Linux. PostgreSQL has
its default memory settings, and does not wait for the disk. The history is loaded at once, so the
records of its nightly loads are copies.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil
import psycopg

from benchmarks.speed import large_plant
from benchmarks.speed.ingest import apart
from benchmarks.workbench.pages import browser_of, walk
from benchmarks.workbench.served_demo import COMMAND
from fixtures.servers import free_port, postgres_in
from platctl.store.schema.revisions import open_store
from platctl.store.tables.plant import load as load_table

MOST_GIGABYTES = 4
SETTINGS = "-c wal_level=minimal -c max_wal_senders=0 -c max_wal_size=4GB"
DATABASES = "--source analysis --source mill --source lab"
EVERYDAY = (
    "status --quick",
    "status",
    "loads",
    "capability --since 2025-01-01",
    "capability",
    "chart Rm --grade 51CrV4",
    "variance Rm --since 2025-01-01",
    "explain --heat {heat}",
    "explain --since 2025-12-01",
    "optimize --grade 51CrV4 --vary V --vary Cr",
    "drift",
    "sql orphans",
    "sql \"SELECT * FROM plant_values WHERE heat = '{heat}'\"",
)
# No link leads to these: a form does, or a script.
UNLINKED = (
    "/quality/chart?name=Rm&grade=51CrV4",
    "/quality/variance?property=Rm",
    "/profiler/layout?grade=51CrV4",
    "/accuracy/points",
    "/limits/ranges?grade=51CrV4",
)


def cpu_seconds(pid):
    """Of a process and all that it has started."""
    seconds, first = 0, psutil.Process(int(pid))
    for process in first, *first.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


@dataclass
class Plant:
    folder: Path
    server: str
    heats: int
    train_options: str

    @property
    def store(self):
        return f"{self.server}/store"

    @property
    def source(self):
        return f"{self.server}/source"

    def database_cpu(self):
        return cpu_seconds((self.folder / "server/data/postmaster.pid").read_text().split()[0])

    def execute(self, database, statement):
        with psycopg.connect(f"{self.server}/{database}", autocommit=True) as connection:
            connection.execute(statement)

    def run(self, arguments, label=None):
        """What the command prints is kept in the folder's output.txt."""
        command = [*COMMAND, "--db", self.store, *shlex.split(arguments)]
        start, database = time.perf_counter(), self.database_cpu()
        with (self.folder / "output.txt").open("a") as output:
            print(f"\n$ platctl {arguments}", file=output, flush=True)
            process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
        seconds, own = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
        print(
            f"{(label or arguments)[:44]:<44} {seconds:7.1f} s   CPU {own:6.1f} s and PostgreSQL's"
            f" {self.database_cpu() - database:6.1f} s   {memory(usage.ru_maxrss)}",
            flush=True,
        )
        # `drift` ends with 3 when it has an alarm.
        if os.waitstatus_to_exitcode(status) not in (0, 3):
            raise SystemExit((self.folder / "output.txt").read_text()[-2000:])


def memory(kilobytes):
    gigabytes = kilobytes * 1024 / 1e9
    return f"{gigabytes:.2f} GB" + " (too much)" * (gigabytes > MOST_GIGABYTES)


def load(plant):
    for name in "source", "store":
        plant.execute("postgres", f"CREATE DATABASE {name}")
    apart(large_plant.write_history, plant.source, plant.folder, plant.heats)
    plant.run(f"ingest {DATABASES}", "first ingest, from the database")
    plant.run("ingest --source bed", "first ingest, from files")
    plant.run("specs load specs.toml")
    plant.execute("store", "VACUUM ANALYZE")
    settle(plant)


def settle(plant):
    """Leaves the store as years of nights would have."""
    apart(large_plant.pass_a_day, plant.source, plant.folder, plant.heats)
    plant.run("ingest", "a night on which the old files have gone")
    # The history came at once. Its nights would have left a record of four loads each.
    copied = [c.name for c in load_table.c if c.name not in ("id", "created_at")]
    nights, columns = plant.heats * large_plant.PACE.total_seconds() // 86_400, ", ".join(copied)
    plant.execute(
        "store",
        f"""INSERT INTO load (id, created_at, {columns})
        SELECT id + 4 * night, created_at - ({nights} - night) * INTERVAL '1 day', {columns}
        FROM load, generate_series(1, {nights:.0f}) AS night WHERE id > 4 ORDER BY 1""",
    )


def night(plant):
    apart(large_plant.pass_a_day, plant.source, plant.folder, plant.heats)
    plant.run(f"ingest {DATABASES}", "a night's ingest, from the database")
    plant.run("ingest --source bed", "a night's ingest, from a week's files")


@contextmanager
def serving(plant):
    port = free_port()
    command = [*COMMAND, "--db", plant.store, "serve", "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline(), "the server did not start"
            yield server.pid, port
        finally:
            server.terminate()


def visit(plant, pid, client, address, shape, kind):
    def once():
        start, cpu = time.perf_counter(), cpu_seconds(pid) + plant.database_cpu()
        answer = client.get(address, follow_redirects=True).raise_for_status()
        seconds = time.perf_counter() - start
        return (
            answer,
            f"{seconds:6.2f} s (CPU {cpu_seconds(pid) + plant.database_cpu() - cpu:5.2f})",
        )

    (answer, first), (_, again) = once(), once()
    size = f"{len(answer.content) / 1000:6,.0f} kB"
    print(f"{shape:<26} {kind}  first {first}  next {again}  {size}", flush=True)
    return answer


def pages(plant):
    with serving(plant) as (pid, port), browser_of(open_store(plant.store), port) as client:
        client.get("/api/health")
        heat = f"/heat?name={large_plant.newest_tested(plant.source)}"
        walk(partial(visit, plant, pid, client), ["/", heat, *UNLINKED])
        peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        print(f"the workbench, after all its pages: {memory(int(peak))}")


def everyday(plant):
    for arguments in EVERYDAY:
        plant.run(arguments.format(heat=large_plant.newest_tested(plant.source)))


STEPS = {
    "load": load,
    "train": lambda plant: plant.run(f"train {plant.train_options}"),
    "night": night,
    "predict": lambda plant: plant.run("predict --pending"),
    "influence": lambda plant: plant.run("influence"),
    "review": lambda plant: plant.run("review"),
    "pages": pages,
    "everyday": everyday,
}


@contextmanager
def opened(folder, billets, train_options=""):
    """The folder's plant, with its server running. The mapping names the port, so that is kept."""
    about, user = folder / "plant.json", "nobody" if os.geteuid() == 0 else None
    if not about.exists():
        (folder / "server").mkdir(parents=True)
        if user:
            folder.chmod(0o755)
            shutil.chown(folder / "server", user)
        about.write_text(json.dumps([free_port(), billets // large_plant.BILLETS_PER_HEAT]))
    port, heats = json.loads(about.read_text())
    with postgres_in(folder / "server", user, port, SETTINGS, stop="fast") as server:
        yield Plant(folder, server, heats, train_options)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("steps", nargs="*", metavar="STEP", help=", ".join(STEPS))
    parser.add_argument("--billets", type=int, default=1_000_000, help="of a new plant")
    parser.add_argument("--folder", type=Path, help="keeps the plant; ten years take 15 GB")
    parser.add_argument("--train", default="", help='options of train, as in --train="--steps 50"')
    options = parser.parse_args()
    if unknown := set(options.steps) - set(STEPS):
        parser.error(f"there is no step {', '.join(unknown)}")
    if options.billets < 5000:
        parser.error("a plant needs at least 5,000 billets")
    with ExitStack() as stack:
        folder = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        is_loaded = (folder / "plant.toml").exists()
        plant = stack.enter_context(opened(folder.resolve(), options.billets, options.train))
        print(f"{plant.heats * large_plant.BILLETS_PER_HEAT:,} simulated billets", flush=True)
        for name, step in STEPS.items():
            is_wanted = name in options.steps or not options.steps
            if not is_loaded if name == "load" else is_wanted:
                step(plant)


if __name__ == "__main__":
    main()
