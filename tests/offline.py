"""Running a program with an empty home folder, and with every connection refused and noted."""

import os
import shutil
import subprocess

from servers import program

# strace acts on system calls, so it stops native libraries and name look-ups too.
_CALLS = "connect,sendto,sendmsg,sendmmsg"
_STRACE = ["-f", "-qq", "--seccomp-bpf", f"--trace={_CALLS}", f"--inject={_CALLS}:error=EACCES"]
# Libraries take variables such as CI as a reason to keep quiet, so few are passed on.
_PASSED_ON = ("PATH", "PYTHONPATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH")


def run_offline(command, folder, **variables):
    """Without strace it is an ordinary run, and the tests that ask what it tried are skipped."""
    home = folder / "offline" / "home"
    home.mkdir(parents=True)
    inherited = dict(os.environ)
    if strace := shutil.which("strace"):
        command = [strace, *_STRACE, f"--output={folder}/offline/calls", *command]
        inherited = {name: inherited[name] for name in _PASSED_ON if name in inherited}
    return subprocess.run(
        command,
        cwd=folder,
        env=inherited | {"HOME": str(home), "TMPDIR": str(home)} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def connections_tried(folder):
    program("strace")
    calls = (folder / "offline" / "calls").read_text().splitlines()
    return [call for call in calls if "AF_INET" in call]


def files_left(folder):
    """In the home folder, which is the temporary folder too."""
    home = folder / "offline" / "home"
    return [path.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file()]
