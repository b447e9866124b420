"""One table of a plant's database, to edit between loads."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine, text

from platctl.errors import PlatctlError
from platctl.ingest.urls import address_of

CLOCKS = {
    "time and cursor": 'time = "taken"\ncursor = "changed"',
    "cursor": 'cursor = "changed"',
    "counter": 'cursor = "id"',
    "time": 'time = "taken"',
}
LAB = 'sample = "name"\nproperties = { Rm = "v" }'
HEATS = 'grade = "grade"\nparameters = { x = "v" }'
TAGS = 'tag = "name"\nvalue = "v"\nreduce = "mean"\nparameters = { a = "A", b = "B" }'


def day(number):
    return (datetime(2023, 1, 1, 8) + timedelta(days=number)).isoformat(" ")


class Table:
    """One table of a plant's database, which serves as tests, heats or readings."""

    def __init__(self, plant, url="sqlite:///source.db"):
        self.plant, self.url, self.count = plant, url, 0
        self.engine = create_engine(address_of(url, Path.cwd()).url, poolclass=NullPool)
        texts = ("heat", "billet", "name", "v", "grade", "state", "taken", "changed")
        columns = ", ".join(f"{name} VARCHAR(30)" for name in texts)
        self.run(f"CREATE TABLE t (id INTEGER, {columns})")

    def run(self, statement, **bound):
        with self.engine.begin() as connection:
            connection.execute(text(statement), bound)

    def add(self, heat, name, value, when, **others):
        self.count += 1
        row = {"id": self.count, "heat": heat, "name": name, "v": str(value), "billet": "1"}
        row |= {
            "grade": "S355",
            "state": "final",
            "taken": day(when),
            "changed": day(when),
        } | others
        self.run(f"INSERT INTO t ({', '.join(row)}) VALUES (:{', :'.join(row)})", **row)

    def fill(self, days=(0, 100, 200, 300, 301, 302, 303, 304)):
        for number, when in enumerate(days, 1):
            self.add(f"H{number}", f"S{number}", 600 + number, when)
        return self

    def mapping(self, *lines, heat='"heat"', name="lab", rows='table = "t"'):
        head = f'[[source]]\nname = "{name}"\nurl = "{self.url}"\n{rows}\nheat = {heat}\n'
        return head + "\n".join(lines) + "\n"

    def load(self, *lines, **options):
        return self.plant.mapping(self.mapping(*lines) if lines else None, **options)

    def stored(self, name="Rm"):
        query = "SELECT heat, value FROM plant_values WHERE parameter = :name"
        return sorted(self.plant.rows(query, name=name))

    def stops(self, message, **options):
        before = self.plant.state()
        with pytest.raises(PlatctlError, match=message):
            self.plant.mapping(**options)
        assert self.plant.state() == before


def usual(*without, **moved):
    heats = {f"H{n}": 600 + n for n in range(1, 9) if n not in without}
    return sorted((moved.get(heat, heat), value) for heat, value in heats.items())


def fates(report):
    return report.lost["heat", "fate"].rows()
