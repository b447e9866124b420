"""The simulated sources of a kept store, written into the current folder."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

TABLES = """
CREATE TABLE IF NOT EXISTS analysis (heat, grade, cast_at, changed, state, c, mn, v, n_ppm, ladle);
CREATE TABLE IF NOT EXISTS tensile (
    id INTEGER PRIMARY KEY, heat, billet, sample, tested_at, void, rm, a);
"""
LAST_TESTED = 86


def cast_heats(numbers):
    readings = ["heat,billet,soak_F,gap"]
    with closing(sqlite3.connect("lims.db")) as lims, lims:
        lims.executescript(TABLES)
        for n in numbers:
            random = np.random.default_rng(n)
            c, mn, v = random.uniform([0.45, 0.7, 0.05], [0.55, 1.1, 0.2]).round(3)
            heat, cast = f"H{n}", datetime(2024, 1, 1, 6) + timedelta(days=n)
            state = "draft" if n == 11 else "final"
            nitrogen = {7: 0, 8: "<20", 9: "broken"}.get(n, int(random.integers(50, 90)))
            row = heat, f"G{n % 2 + 1}", str(cast), str(cast), state, c, mn, v, nitrogen
            lims.execute(f"INSERT INTO analysis VALUES ({'?,' * 9}?)", (*row, "AB"[n % 3 == 0]))
            for billet in (1, 2):
                soak, gap = random.normal([2100, 12], [30, 0.5]).round(1)
                gap = 9999 if (n, billet) == (13, 1) else gap
                readings += [f"{heat},{billet},{soak + d:.1f},{gap}" for d in (-2, 2)]
                rm = 350 + 900 * c + 120 * mn + 700 * v + random.normal(0, 6)
                a = 40 - rm / 40 + random.normal(0, 0.3)
                void = "yes" if (n, billet) == (4, 2) else "no"
                test = heat, billet, f"T{n}-{billet}", str(cast + timedelta(days=2)), void
                if n <= LAST_TESTED:
                    add_test(lims, *test, round(rm), round(a, 1))
    Path(f"furnace-{numbers[0]}.csv").write_text("\n".join(readings) + "\n")


def add_test(lims, *row):
    lims.execute("INSERT INTO tensile VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)


def correct_records():
    with closing(sqlite3.connect("lims.db")) as lims, lims:
        lims.execute("UPDATE analysis SET c = 0.5, changed = '2024-03-30 12:00' WHERE heat = 'H2'")
        add_test(lims, "H6", 1, "T6-1", "2024-03-30 08:00:00", "no", 1011, 14.5)


def write_flat_file():
    rows = [f"H{n};{290 + n};{n % 4},5;{'Köln' if n % 2 else 'Linz'}" for n in range(1, 13)]
    lines = ["Charge;Brinell;Tiefe [mm];Labor", *rows, "H13;-5;1,5;Linz"]
    Path("hardness.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
