"""The `migrations` and `sql` folders: inside the package in a wheel, else at the repo's root."""

from pathlib import Path


def folder(name: str) -> Path:
    package = Path(__file__).resolve().parent
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parents[1]) / name


def sql_text(group: str, name: str) -> str:
    return (folder("sql") / group / f"{name}.sql").read_text(encoding="utf-8")
