"""Every file that the product writes appears whole, or the earlier one stays."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Barrier

import pytest

import platctl as api
from fixtures.systems import KILL, KILLED, not_on_windows
from platctl.api.reporting import draw_sweep
from platctl.files import replacing, write_whole

KILLED_WRITER = f"""
import os, pathlib
from platctl.api.reporting import draw_sweep
from platctl.files import replacing
with replacing(pathlib.Path("a.csv")) as partial:
    partial.write_text("half")
    os.kill(os.getpid(), {KILL:d})
"""


@contextmanager
def full_disk(room):
    """Beyond so many bytes of a file, the kernel refuses to write."""
    resource = pytest.importorskip("resource", reason="needs a limit on the size of files")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def listed(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("command", "earlier"),
    [
        ("models export -o out/m.onnx", ["m.onnx", "m.json"]),
        ("datasets export 1 -o out/d.csv", ["d.csv"]),
        ("datasets export 1 -o out/d.parquet", ["d.parquet"]),
        ("sweep C Rm -o out/s.png", ["s.png"]),
        ("db backup out/copy.db", []),
    ],
)
def test_a_full_disk_leaves_the_folder_as_it_was(
    small_plant, platctl, monkeypatch, command, earlier
):
    Path("out").mkdir()
    for name in earlier:
        Path("out", name).write_text("good")
    before = listed("out")

    @contextmanager
    def on_a_full_disk(path):
        with replacing(path) as partial, full_disk(20_000):
            yield partial

    for module in ("platctl.files", "platctl.store.schema.backup"):
        monkeypatch.setattr(f"{module}.replacing", on_a_full_disk)
    assert "disk space" in platctl(*command.split(), status=1).err
    assert listed("out") == before


def test_a_full_disk_leaves_no_half_draft_and_no_half_demo(platctl):
    Path("lab.csv").write_text("heat,C,Rm\n1,0.5,900\n")
    platctl("demo", "demo", "--sources-only")
    before = listed("."), listed("demo")
    with full_disk(100):
        assert "Cannot write" in platctl("init", "lab.csv", status=1).err
        assert "Cannot write" in platctl("demo", "demo", "--sources-only", status=1).err
    assert (listed("."), listed("demo")) == before


def test_files_that_belong_together_are_replaced_together():
    write_whole({Path("m.onnx"): b"old", Path("m.json"): b"old"})
    with full_disk(10), pytest.raises(api.PlatctlError, match=r"m\.json"):
        write_whole({Path("m.onnx"): b"new", Path("m.json"): b"new" * 10})
    assert listed(".") == {"m.onnx": b"old", "m.json": b"old"}


def test_what_a_killed_writer_left_goes_at_the_next_write():
    Path("a.csv").write_text("good")
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER]).returncode == KILLED
    assert len(listed(".")) == 2
    with replacing(Path("b.csv")) as living:
        living.write_text("b")
        write_whole({Path("c.csv"): b"c"})
    assert listed(".") == {"a.csv": b"good", "b.csv": b"b", "c.csv": b"c"}


@not_on_windows("needs Unix rights, and the right to make links")
def test_a_link_and_a_files_rights_stay():
    Path("real.csv").touch(0o600)
    Path("link.csv").symlink_to("real.csv")
    write_whole({Path("link.csv"): b"new"})
    assert (Path("link.csv").is_symlink(), Path("real.csv").read_text()) == (True, "new")
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600


def test_two_figures_written_at_once_are_each_their_own(small_plant, monkeypatch):
    model = api.open_model(small_plant)
    sweeps = {name: api.sweep(small_plant, model, "C", name) for name in ("Rm", "HB")}

    def save(name):
        draw_sweep(small_plant, model, sweeps[name], f"{name}.svg")
        return Path(f"{name}.svg").read_bytes()

    alone = [save(name) for name in sweeps]
    both_written, replace = Barrier(2, timeout=60), os.replace
    monkeypatch.setattr(os, "replace", lambda *names: (both_written.wait(), replace(*names)))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(save, sweeps)) == alone
    assert alone[0] != alone[1]
