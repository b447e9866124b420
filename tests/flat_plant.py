"""A small made-up plant in one flat file: Rm and Rp follow C, Mn and the quench, with noise."""

import numpy as np
import polars as pl

from platctl.api.stores import open_store
from platctl_cli.main import app


def flat_plant(heats=120, noise=10):
    random = np.random.default_rng(0)
    rows = 2 * heats
    carbon, manganese = (random.uniform(*ends, heats).repeat(2) for ends in ((0.3, 0.6), (0.6, 1)))
    quench = random.choice(["air", "oil", "water"], rows)
    strength = 500 + 1000 * carbon + 100 * manganese + 80 * (quench == "oil")
    return pl.DataFrame(
        {
            "heat": [f"H{row // 2}" for row in range(rows)],
            "C": carbon,
            "Mn": manganese,
            "quench": quench,
            **{name: random.uniform(10, 20, rows) for name in ("speed", "flow", "gap")},
            "Rm": strength + random.normal(0, noise, rows),
            "Rp": 0.7 * strength + random.normal(0, noise, rows),
        }
    )


def load_flat(frame, location="plant.db"):
    frame.write_csv("tests.csv")
    app(["--db", str(location), "ingest", "tests.csv", "--replace"], standalone_mode=False)
    return open_store(location)
