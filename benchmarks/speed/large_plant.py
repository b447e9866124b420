"""The demo's simulated plant at a large one's pace: 2,000 heats a year, of 50 billets and 10 tests.

Its database has the heats' analyses, 116 values of each billet, and the lab's results, each table
with a cursor. The cooling bed's seven values come as files. The plant is as old as its billets
make it, and its history always ends with 2025.
"""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import sqlalchemy as sa

from benchmarks.speed.quiet_night import engine_of
from platctl.plant.catalogue import PARAMETERS, PROPERTIES
from platctl.plant.quantities import Step
from platctl.simulation import truth
from platctl.simulation.billets import Billets, draw_billets
from platctl.simulation.campaigns import input_shifts
from platctl.simulation.grades import specs_toml
from platctl.simulation.heats import draw_heats
from platctl.store.bulk import insert_rows

BILLETS_PER_HEAT, TESTS_PER_HEAT, HEATS_PER_NIGHT = 50, 10, 6
PACE = timedelta(minutes=263)
LAB_LAG, WEEK = 18, 42  # in heats
_END, _BLOCK = datetime(2026, 1, 1), 400
_ELEMENTS = [each.name for each in PARAMETERS if each.step == Step.COMPOSITION]
_BED = [each.name for each in PARAMETERS if each.step == Step.COOLING_BED]
_MILL = [each.name for each in PARAMETERS if each.name not in _BED]
_RESULTS = [each.name for each in PROPERTIES]
_IN_GAPS = {"O": 0.0012, "mould_level": 72, "pass_7_temp": 1060}  # where the demo has blanks
_TABLES = sa.MetaData()


def _table(name, texts, numbers):
    return sa.Table(
        name,
        _TABLES,
        sa.Column("heat", sa.Text, index=True),
        sa.Column("changed", sa.DateTime),
        *(sa.Column(text, sa.Text) for text in texts),
        *(sa.Column(number, sa.Double) for number in numbers),
    )


ANALYSIS = _table("analysis", ["grade", "time"], _ELEMENTS)
MILL = _table("mill", ["billet"], ["dimension", *_MILL])
LAB = _table("lab", ["billet", "sample", "void", "time"], _RESULTS)


def _mapping(url):
    def source(name, place, roles, kind, columns):
        lines = ["[[source]]", f'name = "{name}"', place]
        lines += [f'{role} = "{role}"' for role in ("heat", *roles)]
        return "\n".join([*lines, f"[source.{kind}]", *(f'{c} = "{c}"' for c in columns), ""])

    def table(name):
        return f'url = "{url}"\ntable = "{name}"\ncursor = "changed"'

    return "simulated = true\n" + "".join(
        [
            source("analysis", table("analysis"), ["grade", "time"], "parameters", _ELEMENTS),
            source("mill", table("mill"), ["billet", "dimension"], "parameters", _MILL),
            source(
                "lab", table("lab"), ["billet", "sample", "void", "time"], "properties", _RESULTS
            ),
            source("bed", 'path = "bed/*.csv"', ["billet", "time"], "parameters", _BED),
        ]
    )


def _name(number):
    return f"H{100_001 + number}"


def _billets(first, count, history):
    """Every value of these heats' billets. The first `history` heats were cast before 2026."""
    rng, numbers = np.random.default_rng(first), range(first, first + count)
    calendar = {"heat": map(_name, numbers), "time": (_END + (n - history) * PACE for n in numbers)}
    heats = pl.DataFrame(calendar).hstack(draw_heats(rng, count, {}, {}))
    heat, position = np.divmod(np.arange(count * BILLETS_PER_HEAT), BILLETS_PER_HEAT)
    drawn = Billets(rng, heat, np.full(len(heat), 140))
    rows = heats[heat].hstack(draw_billets(drawn, heats["superheat"].to_numpy()[heat]))
    shifted = [(rows[name] + by).round(1) for name, by in input_shifts(rows["time"]).items()]
    rows = rows.with_columns(*shifted, billet=pl.Series(position + 1).cast(str), dimension=140.0)
    # What the demo's plant does not record is recorded here, and has no effect.
    for each in PARAMETERS:
        if each.name not in rows.columns or rows[each.name].has_nulls():
            is_element = each.name in _ELEMENTS
            usual = 0.002 if is_element else each.low + 0.1 * (each.high - each.low)
            usual = _IN_GAPS.get(each.name, usual)
            idle = pl.Series(usual * (1 + drawn.noise(0.05, 1 if is_element else 0.6)))
            idle = idle.round_sig_figs(4)
            known = rows.get_column(each.name, default=idle)
            rows = rows.with_columns(known.fill_null(idle).alias(each.name))
    return rows.with_columns(changed="time")


def _tests(billets):
    """Of every fifth billet. A few are void, or known by their heat alone, or retests."""
    rng = np.random.default_rng(int(billets["heat"][0][1:]))
    tested = billets.gather_every(BILLETS_PER_HEAT // TESTS_PER_HEAT)
    results = pl.DataFrame(truth.lab_test(truth.response(tested), rng)).select(pl.all().round(1))
    luck, name = pl.Series(rng.random(len(tested))), pl.format("S{}", "billet")
    is_retest = (luck < 0.01) & (pl.col("billet") != "1")
    when = pl.col("time") + LAB_LAG * PACE + pl.duration(minutes=pl.col("billet").cast(int))
    return tested.select(
        "heat",
        billet=pl.when(luck < 0.97).then("billet"),
        sample=pl.when(is_retest).then(name.shift()).otherwise(name),
        void=luck.is_between(0.01, 0.018).cast(str),
        time=when,
        changed=when,
    ).hstack(results)


def _add(connection, table, rows):
    rows = rows.select(table.c.keys())
    insert_rows(connection, table, rows.with_columns(pl.col(pl.Datetime).dt.to_string("%F %T")))


def _cast(connection, folder, billets):
    _add(connection, ANALYSIS, billets.gather_every(BILLETS_PER_HEAT))
    _add(connection, MILL, billets)
    export = billets.select("heat", "billet", "time", *_BED)
    export.write_csv(folder / "bed" / f"{billets['heat'][0]}.csv", datetime_format="%F %T")


def _days(first, count, history):
    """These heats, each day drawn by itself, so that a later night can test the same steel."""
    starts = range(first, first + count, HEATS_PER_NIGHT)
    return [_billets(start, HEATS_PER_NIGHT, history) for start in starts]


def write_history(url, folder, heats):
    (folder / "bed").mkdir()
    (folder / "plant.toml").write_text(_mapping(url))
    (folder / "specs.toml").write_text(specs_toml())
    early = heats - WEEK
    with engine_of(url).begin() as connection:
        _TABLES.create_all(connection)
        for first in range(0, early, _BLOCK):
            _cast(connection, folder, billets := _billets(first, min(_BLOCK, early - first), heats))
            _add(connection, LAB, _tests(billets))
        for day, billets in enumerate(_days(early, WEEK, heats)):
            _cast(connection, folder, billets)
            if day < (WEEK - LAB_LAG) // HEATS_PER_NIGHT:
                _add(connection, LAB, _tests(billets))
        connection.exec_driver_sql("ANALYZE")


def pass_a_day(url, folder, history):
    """Six heats are cast and six tested. Ten billets and three results of any age are corrected,
    and two billets deleted. The cooling bed keeps a week of files."""
    with engine_of(url).begin() as connection:
        first = connection.scalar(sa.select(sa.func.count()).select_from(ANALYSIS))
        _cast(connection, folder, _billets(first, HEATS_PER_NIGHT, history))
        _add(connection, LAB, _tests(_billets(first - LAB_LAG, HEATS_PER_NIGHT, history)))
        rng = np.random.default_rng(first)
        old = [_name(n) for n in rng.choice(range(history // 5, history - WEEK), 10, replace=False)]
        hotter = MILL.update().values(furnace_temp=MILL.c.furnace_temp + 1)
        connection.execute(hotter.where(MILL.c.heat.in_(old), MILL.c.billet == "1"))
        connection.execute(MILL.delete().where(MILL.c.heat.in_(old[:2]), MILL.c.billet == "2"))
        stronger = LAB.update().values(Rm=LAB.c.Rm + 1)
        connection.execute(stronger.where(LAB.c.heat.in_(old[:3]), LAB.c.sample == "S1"))
    for file in sorted((folder / "bed").iterdir())[: -WEEK // HEATS_PER_NIGHT]:
        file.unlink()


def newest_tested(url):
    with engine_of(url).connect() as connection:
        return connection.scalar(sa.select(sa.func.max(LAB.c.heat)))
