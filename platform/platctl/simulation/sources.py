"""How each of the simulated plant's systems names its tables, columns and units."""

from dataclasses import dataclass

from platctl.plant.catalogue import PASSES, STANDS
from platctl.plant.quantities import Step


@dataclass(frozen=True)
class SourceColumn:
    """A system's column: its unit, where not the catalogue's, and its declared missing values."""

    name: str
    unit: str | None = None
    missing: tuple[int, ...] = ()


@dataclass(frozen=True)
class Source:
    """One table. `roles` and `columns` lead from platctl's names to the system's.

    A table with `keys_in` holds only a piece number, which that other table turns into keys.
    """

    name: str
    note: str
    database: str
    table: str
    step: Step
    roles: dict[str, str]
    columns: dict[str, SourceColumn]
    missing: tuple[int, ...] = ()
    keys_in: str | None = None


_IN_PERCENT = ("C", "Si", "Mn", "P", "S", "Cr", "Ni", "Mo", "V", "Cu", "Al", "Ti", "Nb", "Sn", "As")
_IN_PPM = ("B", "Ca", "N", "O", "H")
_MILL_KEYS = {"heat": "charge", "billet": "billet_no"}

SOURCES = (
    Source(
        "spectrometer",
        "One row per heat. A column in another unit than the catalogue's says so.",
        "melt_shop.db",
        "HEAT_ANALYSIS",
        Step.COMPOSITION,
        {"heat": "HEAT_NO", "grade": "STEEL_GRADE", "time": "CAST_AT"},
        {element: SourceColumn(f"PCT_{element.upper()}") for element in _IN_PERCENT}
        | {element: SourceColumn(f"{element.upper()}_PPM", "ppm") for element in _IN_PPM},
    ),
    Source(
        "tundish",
        "The caster pads its heat numbers with spaces, which ingest trims.",
        "caster.db",
        "Tundish",
        Step.CASTING,
        {"heat": "HeatId"},
        {
            "liquid_steel_temp": SourceColumn("SteelTempF", "°F"),
            "liquidus_temp": SourceColumn("LiquidusF", "°F"),
            "superheat": SourceColumn("SuperheatK"),
        },
    ),
    Source(
        "strands",
        "Values belong to the most specific key named: here the billet. -999 is no reading.",
        "caster.db",
        "StrandLog",
        Step.CASTING,
        {"heat": "HeatId", "billet": "BilletId", "dimension": "SectionMm"},
        {
            "casting_speed": SourceColumn("SpeedIpm", "inch/min"),
            "mould_temp_difference": SourceColumn("MoldDeltaK"),
            "mould_water_flow": SourceColumn("MoldWaterLpm"),
            "mould_level": SourceColumn("MoldLevelPct"),
            "mould_oscillation": SourceColumn("OscillationCpm"),
            "zone_1_water_temp": SourceColumn("Zone1WaterF", "°F"),
            "spray_1_flow": SourceColumn("Spray1Lpm"),
            "spray_2_flow": SourceColumn("Spray2Lpm"),
        },
        missing=(-999,),
    ),
    Source(
        "holding pits",
        "One database may serve several sources.",
        "caster.db",
        "HoldingPit",
        Step.HYDROGEN_REMOVAL,
        {"heat": "HeatId"},
        {
            "hydrogen_removal_temp": SourceColumn("PitTempF", "°F"),
            "hydrogen_removal_time": SourceColumn("HoldHours", "hour"),
        },
    ),
    Source(
        "reheating furnace",
        "Billet names need only be unique within their heat.",
        "mill.db",
        "furnace",
        Step.REHEATING,
        _MILL_KEYS,
        {
            "preheating_zone_temp": SourceColumn("t_zone1"),
            "heating_zone_temp": SourceColumn("t_zone2"),
            "furnace_temp": SourceColumn("t_discharge"),
            "reheating_time": SourceColumn("residence_s", "s"),
        },
    ),
    Source(
        "rolling mill",
        "A query can stand in for a table: the mill knows a billet only by its piece number.",
        "mill.db",
        "breakdown",
        Step.ROLLING_MILL,
        _MILL_KEYS,
        {
            "descaler_pressure": SourceColumn("descaler_bar", "bar"),
            "rolling_entry_temp": SourceColumn("t_in"),
            "rolling_time": SourceColumn("duration_s", "s"),
            "pass_1_gap": SourceColumn("gap_p1_in", "inch"),
            "pass_7_temp": SourceColumn("t_p7"),
        }
        | {f"pass_{number}_force": SourceColumn(f"f_p{number}") for number in PASSES},
        keys_in="furnace",
    ),
    Source(
        "continuous mill",
        "What a plant does not record, such as these stands' gaps, is simply left out.",
        "mill.db",
        "stands",
        Step.CONTINUOUS_MILL,
        _MILL_KEYS,
        {
            "continuous_entry_temp": SourceColumn("t_in"),
            "finish_rolling_temp": SourceColumn("t_out"),
            "continuous_temp_drop": SourceColumn("t_drop"),
            "bar_diameter": SourceColumn("dia_in", "inch"),
        }
        | {f"stand_{number}_force": SourceColumn(f"f_s{number}") for number in STANDS}
        | {f"stand_{number}_speed": SourceColumn(f"v_s{number}", "m/s") for number in STANDS[-4:]},
        keys_in="furnace",
    ),
    Source(
        "cooling bed",
        "A single column can have its own sign for no reading.",
        "mill.db",
        "bed",
        Step.COOLING_BED,
        _MILL_KEYS,
        {
            "bed_entry_temp": SourceColumn("t_on"),
            "bed_exit_temp": SourceColumn("t_off", missing=(9999,)),
            "bed_time": SourceColumn("dwell_s", "s"),
            "bed_cooling_rate": SourceColumn("rate_8_5"),
            "bed_air_temp": SourceColumn("t_air"),
            "bed_cover": SourceColumn("hood_pct"),
        },
        keys_in="furnace",
    ),
    Source(
        "lab",
        "A repeated sample is a retest. With a cursor, the next ingest reads only changes.",
        "lab.db",
        "test_results",
        Step.LAB,
        {"heat": "melt", "billet": "bar_origin", "sample": "specimen"}
        | {"condition": "delivery_state", "void": "invalid", "cursor": "released_at"},
        {
            "A": SourceColumn("elongation_pct"),
            "Rm": SourceColumn("uts_ksi", "ksi"),
            "Rp": SourceColumn("ys_ksi", "ksi"),
            "HB": SourceColumn("hbw"),
            "Z": SourceColumn("roa_pct"),
        },
    ),
)
