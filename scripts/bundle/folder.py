"""The bundle's folder: its wheels, their digests, and the instructions for the plant."""

import hashlib
from pathlib import Path

from targets import GLIBC_MINOR, BundleError, Target

_HEADING = "# The wheels of this bundle of platctl. pip refuses one that is missing or damaged.\n"
_INSTRUCTIONS = """\
platctl for {target}

This folder installs platctl with no network.

The machine needs these first:

{needs}

Open a terminal in this folder, and run:

    {python} -m venv {home}
    {programs}python -m pip install --no-index --no-deps --force-reinstall -r requirements.txt

{place}
If pip says that a file is missing or that a hash does not match, copy this folder again.

Then go to a folder for your work, and try it on a simulated plant:

    {programs}platctl demo
    {programs}platctl --db demo/plant.db serve

To update, stop platctl, run the pip command in the newer bundle, and upgrade each store:

    {programs}platctl --db plant.db db upgrade
"""
_WINDOWS = {
    "needs": """\
  - Python {version}, 64-bit. No other version fits these wheels.
  - Microsoft's Visual C++ Redistributable for x64, in its latest version.
  - Only to read from SQL Server: Microsoft's ODBC Driver for SQL Server.""",
    "python": "py -{version}",
    "home": "C:\\platctl",
    "programs": "C:\\platctl\\Scripts\\",
    "place": "Another folder will do if its path is short, since Windows limits a path's length.",
}
_LINUX = {
    "needs": f"""\
  - Python {{version}} with its venv module. No other version fits these wheels.
  - glibc 2.{GLIBC_MINOR} or later, as in Debian 10, Ubuntu 20.04 and Red Hat Enterprise Linux 8.
  - Only to read from SQL Server: unixODBC, and Microsoft's ODBC Driver for SQL Server.""",
    "python": "python{version}",
    "home": "~/platctl-env",
    "programs": "~/platctl-env/bin/",
    "place": "Any other folder will do as well.",
}


def check_replaceable(output: Path) -> None:
    listing = output / "requirements.txt"
    is_bundle = listing.is_file() and listing.read_bytes().startswith(_HEADING.strip().encode())
    if output.exists() and not is_bundle and (output.is_file() or any(output.iterdir())):
        raise BundleError(f"{output} exists, and is not a bundle. Give --output a new folder.")


def fill(output: Path, wheels: Path, target: Target) -> None:
    """An earlier bundle's wheels go. What the user has added, such as an installer, stays."""
    new = sorted(wheels.glob("*.whl"))
    listing = "".join(f"./{wheel.name} --hash=sha256:{_digest(wheel)}\n" for wheel in new)
    output.mkdir(exist_ok=True)
    # First, so that a folder left half filled does not install.
    (output / "requirements.txt").write_text(_HEADING + listing, "utf-8")
    for stale in list(output.glob("*.whl")):
        stale.unlink()
    for wheel in new:
        wheel.replace(output / wheel.name)
    parts = _WINDOWS if target.is_windows else _LINUX
    parts = {name: text.format(version=target.python) for name, text in parts.items()}
    (output / "INSTALL.txt").write_text(
        _INSTRUCTIONS.format(target=target, **parts),
        "utf-8",
        newline="\r\n" if target.is_windows else "\n",
    )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
