"""The released commit in a git worktree, for benchmarks that run beside it."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks import ROOT

RELEASE = "52612fc"


@contextmanager
def checked_out(commit=RELEASE):
    with tempfile.TemporaryDirectory() as name:
        folder, git = Path(name) / "release", ["git", "-C", ROOT, "worktree"]
        subprocess.run([*git, "add", "--quiet", "--detach", folder, commit], check=True)
        try:
            yield folder
        finally:
            subprocess.run([*git, "remove", "--force", folder], check=True)


def environment(code):
    """For a process that is to import platctl from the clone or worktree `code`."""
    folders = (code / "platform", code / "cli", code / "web", ROOT)
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
