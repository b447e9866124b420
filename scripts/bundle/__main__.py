"""Build a folder of wheels from which platctl installs with no network.

It needs only Python, and fetches from wherever pip is set up to look.
"""

import argparse
import importlib.util
import platform
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from folder import check_replaceable, fill
from targets import SYSTEMS, BundleError, Target

ROOT = Path(__file__).resolve().parents[2]
CONSTRAINTS = ROOT / "constraints.txt"
DRIVERS = "mysql,mssql,oracle"


def python_version(text: str) -> str:
    match = re.fullmatch(r"(3\.(\d\d))(\.\d+)?", text)
    if not match or int(match[2]) < 11:
        raise argparse.ArgumentTypeError(f"{text} is not 3.11 or a later version, such as 3.12")
    return match[1]


def arguments() -> argparse.Namespace:
    machine = sys.platform, platform.machine()
    here = next((n for n, s in SYSTEMS.items() if (s.platform, s.machine) == machine), None)
    parser = argparse.ArgumentParser(prog="python scripts/bundle", description=__doc__)
    add = parser.add_argument
    add(
        "--for",
        dest="system",
        choices=SYSTEMS,
        default=here,
        required=not here,
        help="the system of the plant's machine (default: that of this one)",
    )
    add(
        "--python",
        type=python_version,
        default=platform.python_version(),
        help="the version of its Python (default: %(default)s)",
    )
    add("--extras", default=DRIVERS, help="of pyproject.toml (default: %(default)s)")
    add("--output", type=Path, help="the folder (default: dist/platctl-SYSTEM-pythonVERSION)")
    torch = parser.add_mutually_exclusive_group().add_argument
    torch("--torch-index", metavar="URL", help="for Linux: an index that has PyTorch's CPU build")
    torch("--gpu-libraries", action="store_true", help="for Linux: take PyPI's torch, of some GB")
    return parser.parse_args()


def python_with_pip(scratch: Path) -> Path:
    """Debian's Python has pip only inside an environment."""
    if importlib.util.find_spec("pip"):
        return Path(sys.executable)
    venv.create(scratch / "pip", with_pip=True)
    return scratch / "pip" / ("Scripts" if sys.platform == "win32" else "bin") / "python"


def build(asked: argparse.Namespace, target: Target, output: Path, scratch: Path) -> None:
    python = python_with_pip(scratch)

    def pip(*words: str | Path) -> None:
        if subprocess.run(
            [python, "-m", "pip", "-q", "--disable-pip-version-check", *words]
        ).returncode:
            raise BundleError("pip failed, for the reason above.")

    print(f"Building platctl for {target}.", flush=True)
    wheels = scratch / "wheels"
    pip("wheel", "--no-deps", "--wheel-dir", wheels, ROOT)
    pip("download", "--only-binary=:all:", "-c", CONSTRAINTS, "--dest", scratch, "packaging")
    sys.path.insert(0, str(next(scratch.glob("packaging-*.whl"))))
    from wheels import Source, gather  # needs packaging, which plain Python lacks

    source = Source(pip, target, CONSTRAINTS, asked.torch_index, asked.gpu_libraries)
    gather(wheels, set(asked.extras.replace(",", " ").split()), source)
    fill(output, wheels, target)


def main() -> None:
    asked = arguments()
    target = Target(SYSTEMS[asked.system], asked.python)
    output = asked.output or ROOT / "dist" / f"platctl-{asked.system}-python{asked.python}"
    output = output.resolve()
    try:
        check_replaceable(output)
        output.parent.mkdir(parents=True, exist_ok=True)
        # Beside the bundle, so that the wheels are moved and not copied.
        with tempfile.TemporaryDirectory(prefix=".bundle-", dir=output.parent) as scratch:
            build(asked, target, output, Path(scratch))
    except (BundleError, OSError) as error:
        sys.exit(f"No bundle was made. {error}")
    sizes = [wheel.stat().st_size for wheel in output.glob("*.whl")]
    print(f"Wrote {len(sizes)} wheels, of {sum(sizes) / 1e6:,.0f} MB, to {output}")
    print("Copy that folder to the plant's machine, and follow its INSTALL.txt.")


if __name__ == "__main__":
    main()
