"""The `migrations` and `sql` folders: inside the package in a wheel, else at the repo's root."""

from pathlib import Path


def folder(name: str) -> Path:
    package = Path(__file__).resolve().parent
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parents[1]) / name


def sql_texts(group: str) -> dict[str, str]:
    """The statements of a folder of `sql` and of those below it, in the order of their names."""
    paths = (folder("sql") / group).rglob("*.sql")
    return dict(sorted((path.stem, path.read_text(encoding="utf-8")) for path in paths))
