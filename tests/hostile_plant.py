"""A made-up plant whose names could be taken for markup, mathematics or formulas."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from platctl.api.stores import open_store
from platctl_cli.main import app

SCRIPT = "</script><img src=x onerror=alert(1)>"
LONG = "a very long header " * 12 + "that ends here"
BAD_HEAT = '"><b>H7'


def hostile_plant(heats=70):
    """y follows `$x$`, the quench and 终轧温度. Rm is noise, and HB is constant."""
    random = np.random.default_rng(0)
    x, temperature = random.uniform(10, 20, heats), random.uniform(800, 900, heats)
    quench = random.choice(["<b>oil", "=1+1", "_air"], heats)
    y = 10 * x + 0.5 * temperature + 70 * (quench == "<b>oil") + random.normal(0, 3, heats)
    y[7] += 60
    return pl.DataFrame(
        {
            "heat": [BAD_HEAT if heat == 7 else f"H{heat}" for heat in range(heats)],
            "grade": random.choice(["<i>A", "$B$"], heats),
            "day": [date(2024, 1, 1) + timedelta(3 * heat) for heat in range(heats)],
            "$x$": x,
            "终轧温度": temperature,
            SCRIPT: quench,
            LONG: random.uniform(1, 2, heats),
            "y": y,
            "Rm": random.normal(900, 20, heats),
            "HB": 300,
        }
    )


def load(frame, folder, *options, location=None):
    location = location or folder / "plant.db"
    frame.write_csv(folder / "tests.csv")
    arguments = ["--db", location, "ingest", folder / "tests.csv", *options]
    app([str(argument) for argument in arguments], standalone_mode=False)
    return open_store(location)
