"""A simulated plant database that people edit at random, and what a store should hold of it.

The expected values come from the rows alone, purged ones included, by plain arithmetic.
"""

import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean

import sqlalchemy as sa

from platctl.ingest.urls import address_of

EDITS = ("insert", "correct", "blank", "move", "cancel", "delete", "purge", "retest")
# What each mapping knows of a row's age.
CLOCKS = {
    "time and cursor": 'time = "taken"\ncursor = "changed"',
    "time and counter": 'time = "taken"\ncursor = "id"',
    "cursor": 'cursor = "changed"',
    "time": 'time = "taken"',
}
_SOURCES = {
    "heats": 'parameters = { first = "x", second = "y" }',
    "readings": 'billet = "part"\ntag = "tag"\nvalue = "x"\nreduce = "mean"\n'
    'parameters = { soak = "T1", exit = "T2" }',
    "tests": 'sample = "part"\nproperties = { Rm = "x", Rp = "y" }',
}
_COLUMNS = {"id": sa.Integer, "x": sa.Text, "y": sa.Double}
_COLUMNS |= dict.fromkeys(("heat", "part", "tag", "state"), sa.Text)
_COLUMNS |= dict.fromkeys(("taken", "changed"), sa.DateTime)
_FEWEST_HEATS, _MOST_HEATS = 12, 30


class NightlyPlant:
    """Three tables. Nobody edits the five oldest heats: there an edit can look like a purge."""

    def __init__(self, url, clocks, seed):
        self.url, self.clocks, self.random = url, clocks, random.Random(seed)
        self.purges_by = "changed" if clocks == "cursor" else "taken"
        self.engine = sa.create_engine(address_of(url, Path.cwd()).url, poolclass=sa.NullPool)
        metadata = sa.MetaData()
        self.tables = {
            name: sa.Table(name, metadata, *(sa.Column(*column) for column in _COLUMNS.items()))
            for name in _SOURCES
        }
        metadata.drop_all(self.engine)
        metadata.create_all(self.engine)
        self.rows = {name: [] for name in _SOURCES}
        self.purged = {name: [] for name in _SOURCES}
        self.now, self.count, self.edits = datetime(2001, 1, 1), 0, Counter()
        self.has_purged = False
        for _ in range(_FEWEST_HEATS + 3):
            self.insert()

    def mapping(self):
        return "".join(
            f'[[source]]\nname = "{name}"\nurl = "{self.url}"\ntable = "{name}"\nheat = "heat"\n'
            f'where = {{ state = "final" }}\n{CLOCKS[self.clocks]}\n{lines}\n'
            for name, lines in _SOURCES.items()
        )

    def edit(self, kind):
        self.edits[kind] += 1
        getattr(self, kind)()

    def publish(self):
        """Write the day's edits to the database, in no particular order."""
        self.has_purged = False
        with self.engine.begin() as connection:
            for name, table in self.tables.items():
                connection.execute(table.delete())
                rows = self.rows[name]
                connection.execute(table.insert(), self.random.sample(rows, len(rows)))

    def expected(self):
        """Each value as (heat, billet or sample, quantity, value), with how often it occurs."""
        found, readings = Counter(), defaultdict(list)
        for name, (first, second) in {"heats": ("first", "second"), "tests": ("Rm", "Rp")}.items():
            for row in self._valid(name):
                for quantity, value in ((first, _number(row["x"])), (second, row["y"])):
                    if value is not None:
                        found[row["heat"].strip(), row["part"], quantity, round(value, 6)] += 1
        for row in self._valid("readings"):
            if (value := _number(row["x"])) is not None:
                quantity = {"T1": "soak", "T2": "exit"}[row["tag"]]
                readings[row["heat"], row["part"], quantity].append(value)
        return found + Counter((*key, round(fmean(values), 6)) for key, values in readings.items())

    def insert(self):
        self.now += timedelta(hours=12)
        heat = f"H{self.count}"
        self._add("heats", heat, None)
        for billet in "ab":
            for tag in ("T1", "T2") * 2:
                self._add("readings", heat, billet, tag)
        for _ in range(self.random.randint(1, 3)):
            self._add("tests", heat, f"S{self.count}")

    def retest(self):
        if row := self._pick("tests"):
            self._add("tests", row["heat"].strip() + self.random.choice(["", " "]), row["part"])

    def correct(self):
        self._change(self._pick(), x=str(self._value()))

    def blank(self):
        self._change(self._pick(), x=self.random.choice([None, "", "invalid"]))

    def cancel(self):
        row = self._pick()
        self._change(row, state="cancelled" if row and row["state"] == "final" else "final")

    def move(self):
        """A test or a billet goes to another heat, or a heat is renamed everywhere."""
        name = self.random.choice([*_SOURCES])
        row, other = self._pick(name), self._pick("heats")
        if not row or not other:
            return
        heat, part = row["heat"].strip(), row["part"]
        self.count += 1
        if name == "tests":
            self._change(row, heat=other["heat"])
        elif name == "readings":
            for reading in self.rows[name]:
                if (reading["heat"], reading["part"]) == (heat, part):
                    self._change(reading, heat=other["heat"], part=f"m{self.count}")
        else:
            for member in self._all_rows():
                if member["heat"].strip() == heat:
                    self._change(member, heat=f"R{self.count}")

    def delete(self):
        """A row goes, or all readings of its tag on its billet."""
        name = self.random.choice([*_SOURCES])
        if row := self._pick(name):
            same = ("heat", "part", "tag") if row["tag"] and self.random.random() < 0.5 else ("id",)
            self.rows[name] = [r for r in self.rows[name] if any(r[k] != row[k] for k in same)]

    def purge(self):
        """All rows before a moment go, which may fall between a billet's readings."""
        while (spare := len(self._heats()) - _FEWEST_HEATS) > 0 and not self.has_purged:
            moment = self._heats()[1][self.purges_by] + timedelta(
                minutes=self.random.randint(0, 12)
            )
            for name, rows in self.rows.items():
                self.purged[name] += [row for row in rows if row[self.purges_by] < moment]
                self.rows[name] = [row for row in rows if row[self.purges_by] >= moment]
            if spare <= _MOST_HEATS - _FEWEST_HEATS:
                self.has_purged = True

    def _heats(self):
        """Oldest first."""
        valid = (row for row in self.rows["heats"] if row["state"] == "final")
        return sorted(valid, key=lambda row: row[self.purges_by])

    def _pick(self, name=None):
        """A row of a heat that is not among the oldest."""
        heats = self._heats()
        old = heats[min(5 + max(0, len(heats) - _MOST_HEATS), len(heats) - 1)][self.purges_by]
        closed = {row["heat"].strip() for row in self._all_rows() if row["taken"] < old}
        closed |= {row["heat"].strip() for rows in self.purged.values() for row in rows}
        rows = self.rows[name or self.random.choice([*_SOURCES])]
        rows = [row for row in rows if row["heat"].strip() not in closed]
        return self.random.choice(rows) if rows else None

    def _add(self, name, heat, part, tag=None):
        self.count += 1
        self.now += timedelta(minutes=1)
        row = {"id": self.count, "heat": heat, "part": part, "tag": tag, "state": "final"}
        row |= {"x": str(self._value()), "y": self._value(), "taken": self.now, "changed": self.now}
        self.rows[name].append(row)

    def _change(self, row, **cells):
        """Half of all edits leave the cursor alone."""
        if row:
            row |= cells | ({"changed": self.now} if self.random.random() < 0.5 else {})

    def _value(self):
        return round(self.random.uniform(400, 900), 3)

    def _all_rows(self):
        return [row for rows in self.rows.values() for row in rows]

    def _valid(self, name):
        return [row for row in self.rows[name] + self.purged[name] if row["state"] == "final"]


def _number(text):
    return None if text in (None, "", "invalid") else float(text)


def stored_values(store):
    query = "SELECT heat, COALESCE(sample, billet), parameter, value FROM plant_values"
    with store.reading() as connection:
        rows = connection.execute(sa.text(query))
        return Counter((*row[:3], round(row[3], 6)) for row in rows)
