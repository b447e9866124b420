"""A copy of the demo behind a real `platctl serve`, and a program that asks it."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import platctl

COMMAND = [sys.executable, "-m", "platctl_cli"]


def add_store_option(parser):
    parser.add_argument("--store", type=Path, help="a demo's plant.db to copy; else one is made")


@dataclass
class ServedDemo:
    folder: Path
    store: platctl.Store
    port: int

    def run(self, *arguments):
        """A command on the same store. Returns what it printed."""
        command = [*COMMAND, "--db", self.store.path, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def rows(self, count):
        """The model's inputs and the grade of some real samples, as new steel without a heat."""
        model = platctl.open_model(self.store)
        table = platctl.export_dataset(self.store, model.record.dataset_id, self.folder / "set.csv")
        table = table.select(*model.inputs()["input"], "grade").drop_nulls()
        return table.sample(count, seed=0, with_replacement=True)

    def count(self, rows):
        with platctl.run_query(self.store, f"SELECT count(*) FROM {rows}") as answer:
            return next(answer.rows)[0]


class Client:
    """It keeps its connection, as plant software does."""

    def __init__(self, port, token):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=300)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def post(self, path, body):
        self.connection.request("POST", path, json.dumps(body), self._headers)
        return json.loads(self.connection.getresponse().read())

    def predict(self, row):
        answer = self.post("/api/predict", {"rows": [row]})
        assert answer.get("stored"), answer
        return answer


@contextmanager
def served_demo(original):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if original is None:
            subprocess.run([*COMMAND, "demo"], cwd=folder, check=True, capture_output=True)
        platctl.back_up_store(original or folder / "demo" / "plant.db", folder / "plant.db")
        store = platctl.upgrade_store(folder / "plant.db").store
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = [*COMMAND, "--db", store.path, "serve", "--no-browser", "--port", str(port)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout.readline(), "the server did not start"
                yield ServedDemo(folder, store, port)
            finally:
                server.terminate()


def timed(call, *arguments):
    start = time.perf_counter()
    return call(*arguments), time.perf_counter() - start
