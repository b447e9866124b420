"""Rewrite the initial migration from the table definitions, under a new revision id.

For use until a store format is released; after that, add revisions with `alembic revision`.
"""

import hashlib
import subprocess
import sys
from pathlib import Path

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from mako.template import Template
from sqlalchemy import create_engine

from platctl import bundled
from platctl.store.tables import all_tables

HERE = Path(__file__).parent


def main() -> None:
    with create_engine("sqlite://").connect() as connection:
        script = produce_migrations(MigrationContext.configure(connection), all_tables())
    assert script.upgrade_ops
    # Rendered for PostgreSQL, whose `false` SQLite reads too; SQLite's `0` is no boolean there.
    spelling = MigrationContext.configure(dialect_name="postgresql")
    lines = render_python_code(script.upgrade_ops, migration_context=spelling).splitlines()
    code = "\n".join(line for line in lines if "# ###" not in line).strip()
    views = [path.read_text("utf-8") for path in sorted(bundled.folder("sql").glob("views/*"))]
    revision = hashlib.sha256("".join([code, *views]).encode()).hexdigest()[:12]
    for old in HERE.glob("versions/*.py"):
        old.unlink()
    path = HERE / "versions" / f"0001_{revision}_initial.py"
    text = Template(filename=str(HERE / "script.py.mako")).render(
        message="Create the store.", up_revision=revision, down_revision=None, upgrades=code
    )
    path.write_text(text, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "-q", path], check=True)
    print(path)


if __name__ == "__main__":
    main()
