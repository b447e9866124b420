import logging
import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from fixtures.waiting import has_ended, until
from platctl.progress import Cancelled
from platctl.training.worker_processes import workers

# It has no main guard. Its job tells the worker's ID, makes a noise, and never ends.
SCRIPT = """
import os, pathlib, sys, time
from platctl.training.worker_processes import workers

sys.path[:0] = "", pathlib.Path.cwd()

def job():
    import colorsys
    print("noise", file=sys.stderr, flush=True)
    pathlib.Path(f"{os.getpid()}.worker").touch()
    time.sleep(600)

try:
    with workers(1, job):
        print("started", flush=True)
        time.sleep(600)
except KeyboardInterrupt:
    pass
"""
ANNOUNCE = "import os, time; open(f'{os.getpid()}.worker', 'w').close(); time.sleep(600)"


def announced(count):
    until(lambda: len(list(Path().glob("*.worker"))) == count)
    return [psutil.Process(int(path.stem)) for path in Path().glob("*.worker")]


@pytest.fixture
def script(tmp_path):
    """Runs in a folder of its own, whose files have the names of modules."""
    (tmp_path / "script.py").write_text(SCRIPT)
    Path("work").mkdir()
    os.chdir("work")
    for name in ("loky", "multiprocessing", "colorsys"):
        Path(f"{name}.py").write_text("open('imported', 'w').close()")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, tmp_path / "script.py"]
    with subprocess.Popen(command, start_new_session=True, **pipes) as parent:
        assert parent.stdout.readline() == "started\n"
        yield parent
        parent.kill()


def test_a_killed_parent_leaves_no_process_and_no_noise(script):
    announced(1)
    children = psutil.Process(script.pid).children()
    script.kill()
    assert script.communicate(timeout=60) == ("", "")
    until(lambda: all(map(has_ended, children)))
    assert not Path("imported").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_while_a_worker_starts_is_silent(script):
    time.sleep(0.05)
    os.killpg(script.pid, signal.SIGINT)
    assert (script.communicate(timeout=60), script.returncode) == (("", ""), 0)


def test_a_killed_worker_leaves_the_other_at_work(caplog):
    with caplog.at_level(logging.INFO, "platctl"), workers(2, partial(exec, ANNOUNCE, {})):
        killed, other = announced(2)
        killed.kill()
        until(lambda: "A worker process stopped" in caplog.text)
        assert not has_ended(other)
    assert has_ended(other)


def test_nothing_is_left_when_a_large_job_is_cancelled_before_it_was_read():
    threads = set(threading.enumerate())
    with pytest.raises(Cancelled), workers(1, partial(len, bytes(5_000_000))):
        time.sleep(0.02)
        raise Cancelled
    until(lambda: set(threading.enumerate()) <= threads)
    assert not [c for c in psutil.Process().children() if "popen_loky" in " ".join(c.cmdline())]
