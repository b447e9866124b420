"""Seeded property tests: any table comes back as written, and loading it again changes nothing."""

import csv
import io

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from platctl.api.loads import undo_load
from platctl.ingest import limits

SEEDED = settings(
    max_examples=8,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
names = st.text("aZ09é炉 ,;\"'=", max_size=4).map(lambda text: f"k{text}k")
cells = st.none() | st.tuples(st.sampled_from([None, None, "<", ">"]), st.floats(-1e200, 1e200))
tables = st.dictionaries(names, st.tuples(cells, cells), min_size=1, max_size=6)


def written(table, delimiter=",", mark="."):
    out = io.StringIO()
    rows = [
        [name, *(f"{c[0] or ''}{c[1]!r}".replace(".", mark) if c else "" for c in row)]
        for name, row in table.items()
    ]
    csv.writer(out, delimiter=delimiter).writerows([["heat", "x", "y"], *rows])
    return out.getvalue()


def stored(plant):
    rows = plant.rows("SELECT heat, parameter, qualifier, value FROM plant_values")
    return sorted(rows, key=lambda row: row[:2])


def expected(table):
    return [
        (name, column, *cell)
        for name, row in sorted(table.items())
        for column, cell in zip("xy", row, strict=True)
        if cell
    ]


@SEEDED
@given(tables, st.sampled_from([",.", ";,", "\t,", "|."]))
def test_a_flat_table_round_trips_and_is_idempotent(new_plant, table, notation):
    plant = new_plant()
    plant.file(written(table, *notation), reading={"decimal": notation[1]})
    assert stored(plant) == expected(table)
    assert plant.file(written(dict(reversed(table.items()))), "again.csv").id is None


@SEEDED
@given(tables, tables, st.sampled_from([20, 500_000]))
def test_a_source_is_followed_through_a_change_and_an_undo(new_plant, monkeypatch, old, new, chunk):
    monkeypatch.setattr(limits, "CHUNK_CELLS", chunk)
    new |= dict(zip(old, reversed(new.values()), strict=False))
    plant = new_plant()
    mapping = (
        '[[source]]\nname = "a"\npath = "a.csv"\nheat = "heat"\nparameters = {x = "x", y = "y"}'
    )
    plant.mapping(mapping, {"a.csv": written(old)})
    before = plant.state()
    second = plant.mapping(files={"a.csv": written(new)})
    assert stored(plant) == expected(old | new)
    assert plant.mapping().id is None
    if second.id:
        undo_load(plant.store, second.id)
    assert plant.state() == before
