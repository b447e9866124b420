"""Install platctl outside the checkout, from a wheel and from a git URL, and try each copy."""

import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]


def try_workbench(platctl: Path, store: Path) -> None:
    """Sign in at the printed address, and fetch each page of the navigation with its files."""
    command = [platctl, "--db", store, "serve", "--no-browser", "--port", "0"]
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = server.stdout.readline().strip()
            origin = address.partition("/?")[0]
            navigation = re.search("<nav.*?</nav>", browser.open(address).read().decode(), re.S)
            pages = re.findall('href="(.*?)"', navigation[0])
            assert "/profiler" in pages, pages
            for page in pages:
                text = browser.open(origin + page).read().decode()
                for file in ["/plotly.js", *re.findall('"(/static/.*?)"', text)]:
                    browser.open(origin + file).read()
        finally:
            server.terminate()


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
        install = *pip, "install", "--no-compile", "-c", ROOT / "constraints.txt"
        run(*install, next(folder.glob("dist/*.whl")))
        run(programs / "platctl", "demo", "wheel", "--sources-only")
        on_store = programs / "platctl", "--db", "wheel/plant.db"
        run(*on_store, "ingest", "wheel/plant.toml")
        run(*on_store, "specs", "load", "wheel/specs.toml")
        run(*on_store, "train", "--dimension", "140", "--steps", "20", "--property", "HB")
        run(*on_store, "report", "-o", "wheel/report.html")
        answer = run(*on_store, "sql", "top_three")
        if "HB" not in answer:
            sys.exit(f"The copy installed from a wheel stored no influences:\n{answer}")
        try_workbench(programs / "platctl", folder / "wheel" / "plant.db")
        print("Installed from a wheel: it trained and reported, and the workbench showed that.")

        run(*pip, "uninstall", "--yes", "platctl")
        run(*install, f"git+{ROOT.as_uri()}")
        answer = run(*on_store, "sql", "top_three")
        run(programs / "platctl", "demo", "git", "--sources-only")
        run(programs / "platctl", "--db", "git/plant.db", "ingest", "git/plant.toml")
        if "HB" not in answer:
            sys.exit(f"The copy installed from git read no influences:\n{answer}")
        print("Installed from git: it loaded a plant, and read a store.")


if __name__ == "__main__":
    main()
