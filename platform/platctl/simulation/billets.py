"""Draws what is recorded per billet, from the mould to the cooling bed.

A catalogue parameter that appears neither here nor among the heats' is one that the plant does
not record.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from platctl.plant.catalogue import PASSES, STANDS
from platctl.simulation.truth import Column, Columns

# These stands share a drive with the one before, and all but repeat its force.
_TWIN_STANDS = (2, 6, 10)
_BAR_SIZES = np.array([25.0, 28, 30, 32, 36, 40, 45, 50])


@dataclass(frozen=True)
class Billets:
    """The billets being drawn: each one's heat, as an index, and its dimension."""

    rng: np.random.Generator
    heat: NDArray[np.intp]
    dimension: NDArray[np.int64]

    def setting(self, at_140: float, at_180: float) -> Column:
        return np.where(self.dimension == 140, float(at_140), float(at_180))

    def noise(self, spread: float, shared: float = 0.6) -> Column:
        """Normal scatter; the billets of a heat have `shared` of its variance in common."""
        by_heat = self.rng.normal(size=self.heat.max() + 1)[self.heat]
        own = self.rng.normal(size=len(self.heat))
        return np.asarray(spread * (np.sqrt(shared) * by_heat + np.sqrt(1 - shared) * own))

    def with_gaps(self, values: Column, share: float) -> Column:
        return np.where(self.rng.random(len(values)) < share, np.nan, values)


def draw_billets(billets: Billets, superheat: Column) -> pl.DataFrame:
    """The parameters of each billet, given its heat's superheat."""
    values = _casting(billets, superheat) | _reheating(billets)
    values |= _rolling_mill(billets, values["furnace_temp"])
    values |= _continuous_mill(billets, values["rolling_entry_temp"])
    values |= _cooling_bed(billets, values["finish_rolling_temp"], values["bar_diameter"])
    return pl.DataFrame(values, nan_to_null=True)


def _casting(billets: Billets, superheat: Column) -> Columns:
    # Operators slow the strand when the steel is hot, and the sprays follow its speed.
    pace = 1 - 0.003 * (superheat - 33) + billets.noise(0.035)
    mould_flow = 1 + billets.noise(0.025)
    mould_rise = billets.setting(7.5, 6.8) * pace**0.7 / mould_flow + billets.noise(0.75)
    return {
        "casting_speed": (billets.setting(1.6, 1.1) * pace).round(2),
        "mould_temp_difference": mould_rise.round(1),
        "mould_water_flow": (billets.setting(1850, 2250) * mould_flow).round(),
        "mould_level": billets.with_gaps((72 + billets.noise(2.5, 0.2)).round(1), 0.02),
        "mould_oscillation": billets.setting(170, 130),
        "zone_1_water_temp": (25 + billets.noise(3.2, 0.95)).round(1),
        "spray_1_flow": (billets.setting(64, 56) * pace + billets.noise(5.5)).round(1),
        "spray_2_flow": (billets.setting(42, 36) * pace + billets.noise(2)).round(1),
    }


def _reheating(billets: Billets) -> Columns:
    firing = billets.noise(22)
    return {
        "preheating_zone_temp": (860 + 0.6 * firing + billets.noise(25)).round(),
        "heating_zone_temp": (billets.setting(1140, 1165) + firing + billets.noise(16)).round(),
        "furnace_temp": (billets.setting(1175, 1200) + firing).round(),
        "reheating_time": (billets.setting(115, 155) * np.exp(billets.noise(0.16))).round(),
    }


def _rolling_mill(billets: Billets, furnace_temp: Column) -> Columns:
    entry = furnace_temp - 65 + billets.noise(17, 0.3)
    minutes = billets.setting(1.4, 1.9) * np.exp(billets.noise(0.1, 0.3))
    values = {
        "descaler_pressure": billets.setting(18, 18),
        "rolling_entry_temp": entry.round(),
        "rolling_time": (60 * minutes).round() / 60,
        "pass_1_gap": billets.setting(118, 152),
        "pass_7_temp": billets.with_gaps((entry - 35 * minutes + billets.noise(12)).round(), 0.04),
    }
    load = billets.noise(0.04)
    for number in PASSES:
        load = 0.8 * load + billets.noise(0.024)
        nominal = billets.setting(2100, 2900) * 0.93**number
        values[f"pass_{number}_force"] = (nominal * np.exp(load - (entry - 1110) / 700)).round()
    return values


def _continuous_mill(billets: Billets, rolling_entry_temp: Column) -> Columns:
    size = billets.rng.choice(_BAR_SIZES, billets.heat.max() + 1)[billets.heat]
    diameter = size + billets.setting(0, 20)
    entry = (1010 + 0.5 * (rolling_entry_temp - 1110) + billets.noise(14)).round()
    finish = (entry - 90 + 0.6 * (diameter - 36) + billets.noise(23)).round()
    values = {
        "continuous_entry_temp": entry,
        "finish_rolling_temp": finish,
        "continuous_temp_drop": entry - finish,
        "bar_diameter": diameter,
    }
    load = billets.noise(0.05)
    for number in STANDS:
        twin = number in _TWIN_STANDS
        load = load + billets.noise(0.003) if twin else 0.8 * load + billets.noise(0.03)
        nominal = billets.setting(1300, 1550) * 0.88**number
        values[f"stand_{number}_force"] = (nominal * np.exp(load - (entry - 1010) / 600)).round(1)
    speed = 330 * (36 / diameter) * np.exp(billets.noise(0.15))
    for number in reversed(STANDS[-4:]):
        values[f"stand_{number}_speed"] = speed.round(1)
        speed = speed / 1.2 * np.exp(billets.noise(0.04))
    return values


def _cooling_bed(billets: Billets, finish_temp: Column, diameter: Column) -> Columns:
    air = 24 + billets.noise(6, 0.95)
    rate = 0.9 * (25 / diameter) ** 1.17 * np.exp(billets.noise(0.17) - 0.004 * (air - 24))
    minutes = 45 * np.exp(billets.noise(0.18))
    return {
        "bed_entry_temp": (finish_temp - 45 + billets.noise(19, 0.3)).round(),
        "bed_exit_temp": (60 + 500 * np.exp(-rate * minutes / 22 + billets.noise(0.2))).round(),
        "bed_time": minutes.round(),
        "bed_cooling_rate": rate.round(3),
        "bed_air_temp": air.round(1),
        "bed_cover": billets.setting(0, 0),
    }
