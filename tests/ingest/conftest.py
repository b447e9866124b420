from dataclasses import asdict
from pathlib import Path

import pytest
from sqlalchemy import text

from platctl.api.loading import ReadOptions, ingest_file, ingest_mapping
from platctl.store.backup import back_up
from platctl.store.schema import open_store
from source_table import CLOCKS, Table


class Plant:
    """A store, with short ways to load into it and to look into it."""

    def __init__(self, location):
        self.location, self.store = location, open_store(location, create=True)

    def file(self, content, name="lab.csv", reading=None, **options):
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        report = ingest_file(self.store, name, reading=ReadOptions(**reading or {}), **options)
        return reconciled(report)

    def mapping(self, content=None, files=None, **options):
        for name, cells in (files or {}).items():
            Path(name).write_text(cells, encoding="utf-8")
        if content:
            Path("plant.toml").write_text(content, encoding="utf-8")
        reports = [*map(reconciled, ingest_mapping(self.store, "plant.toml", **options))]
        return reports[0] if len(reports) == 1 else reports

    def rows(self, query, **bound):
        with self.store.reading() as connection:
            return [tuple(row) for row in connection.execute(text(query), bound)]

    def column(self, name):
        """A quantity's values, in the order of their rows."""
        query = "SELECT value, text_value FROM plant_values WHERE parameter = :name"
        rows = self.rows(f"{query} ORDER BY load_id, source_row", name=name)
        return [word if value is None else value for value, word in rows]

    def by_heat(self, name):
        query = "SELECT heat, value FROM plant_values WHERE parameter = :name"
        return dict(self.rows(query, name=name))

    def count(self, table):
        return self.rows(f"SELECT COUNT(*) FROM {table}")[0][0]

    def state(self):
        """All that an undo must give back."""
        tables = ("heat", "billet", "sample", "measurement", "lab_result", "detail")
        return {table: sorted(self.rows(f"SELECT * FROM {table}"), key=repr) for table in tables}


def reconciled(report):
    counts = asdict(report.counts)
    parts = ("new", "corrected", "unchanged", "rejected", "skipped")
    assert counts["values_read"] == sum(counts[f"values_{part}"] for part in parts)
    return report


@pytest.fixture(scope="session")
def new_plant(tmp_path_factory):
    """Makes empty SQLite stores by copying one, which is quicker than migrating each."""
    empty = open_store(tmp_path_factory.mktemp("empty") / "plant.db", create=True)

    def make():
        path = tmp_path_factory.mktemp("store") / "plant.db"
        back_up(empty, path)
        return Plant(str(path))

    return make


@pytest.fixture
def plant(new_plant):
    return new_plant()


@pytest.fixture(params=["sqlite", "postgresql"])
def each_plant(request, new_plant):
    if request.param == "sqlite":
        return new_plant()
    return Plant(request.getfixturevalue("postgres_url"))


@pytest.fixture
def table(plant):
    return Table(plant)


@pytest.fixture(params=CLOCKS.values(), ids=CLOCKS)
def clock(request):
    return request.param
