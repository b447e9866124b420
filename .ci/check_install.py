"""Install platctl outside the checkout, from a wheel and from a git URL, and run its demo."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(*command: str | Path) -> str:
            done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8")
            if done.returncode:
                sys.exit(f"{done.stdout}\n{command} failed")
            return done.stdout

        venv.create(folder / "env", with_pip=True)
        programs = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
        pip = programs / "python", "-m", "pip"
        run(*pip, "install", "-c", ROOT / "constraints.txt", "build")
        run(programs / "python", "-m", "build", "--outdir", "dist", ROOT)
        sources = {"wheel": next(folder.glob("dist/*.whl")), "git": f"git+{ROOT.as_uri()}"}
        for kind, source in sources.items():
            run(*pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", source)
            run(programs / "platctl", "demo", kind)
            answer = run(programs / "platctl", "--db", f"{kind}/plant.db", "sql", "top_three")
            if "HB" not in answer:
                sys.exit(f"The demo installed from {kind} stored no influences:\n{answer}")
            print(f"Installed from {kind}: the demo ran.")
            run(*pip, "uninstall", "--yes", "platctl")


if __name__ == "__main__":
    main()
