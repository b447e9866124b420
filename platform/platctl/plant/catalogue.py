"""The built-in parameters and properties: the paper's 123, in its seven groups, and its five.

The paper gives the size of each group but names only twelve parameters; their descriptions say
so. The other names are ours. Limits are wide enough for any steel, since a column of anyone's
file may share a name with the catalogue.
"""

from platctl.plant.quantities import Quantity, Step

# A kind of reading: its unit and its physical limits.
_Kind = tuple[str | None, float, float]

_LIQUID: _Kind = ("°C", 1000, 2000)
_HOT: _Kind = ("°C", 50, 1600)
_TEMP_DIFFERENCE: _Kind = ("K", -500, 900)
_DURATION: _Kind = ("min", 0, 100_000)
_FLOW: _Kind = ("L/min", 0, 500_000)
_FORCE: _Kind = ("kN", 0, 200_000)
_SPEED: _Kind = ("m/min", 0, 9000)
_LENGTH: _Kind = ("mm", 0, 5000)
_SHARE: _Kind = ("%", 0, 100)

PASSES = range(1, 8)
STANDS = range(1, 13)

_IN_PAPER = "named in the paper"


def _group(step: Step, *rows: tuple[str, _Kind, str]) -> tuple[Quantity, ...]:
    return tuple(
        Quantity(name, step, unit, low, high, description=description)
        for name, (unit, low, high), description in rows
    )


def _element(symbol: str, name: str, high: float) -> tuple[str, _Kind, str]:
    in_paper = symbol in {"C", "Si", "Mn", "Cr", "Ni", "Al", "Ti", "V"}
    return symbol, ("%", 0, high), f"{name}, by mass" + (f"; {_IN_PAPER}" if in_paper else "")


_COMPOSITION = _group(
    Step.COMPOSITION,
    _element("C", "Carbon", 7),
    _element("Si", "Silicon", 20),
    _element("Mn", "Manganese", 50),
    _element("P", "Phosphorus", 3),
    _element("S", "Sulfur", 2),
    _element("Cr", "Chromium", 50),
    _element("Ni", "Nickel", 85),
    _element("Mo", "Molybdenum", 35),
    _element("V", "Vanadium", 25),
    _element("Cu", "Copper", 35),
    _element("Al", "Aluminium", 25),
    _element("Ti", "Titanium", 15),
    _element("Nb", "Niobium", 10),
    _element("W", "Tungsten", 30),
    _element("Co", "Cobalt", 70),
    _element("Sn", "Tin", 3),
    _element("As", "Arsenic", 2),
    _element("Sb", "Antimony", 2),
    _element("Pb", "Lead", 2),
    _element("B", "Boron", 5),
    _element("Ca", "Calcium", 1),
    _element("N", "Nitrogen", 4),
    _element("O", "Oxygen", 2),
    _element("H", "Hydrogen", 0.05),
)

_CASTING = _group(
    Step.CASTING,
    ("liquid_steel_temp", _LIQUID, f"Temperature of the liquid steel; {_IN_PAPER}"),
    ("liquidus_temp", _LIQUID, "Liquidus temperature, calculated from the composition"),
    ("superheat", _TEMP_DIFFERENCE, "Liquid steel temperature above the liquidus"),
    ("casting_speed", ("m/min", 0, 200), "Speed of the strand"),
    ("mould_temp_difference", ("K", 0, 100), f"Temperature difference in the mould; {_IN_PAPER}"),
    ("mould_water_flow", _FLOW, "Cooling water flow through the mould"),
    ("mould_level", _SHARE, "Steel level in the mould"),
    ("mould_oscillation", ("1/min", 0, 2000), "Frequency of the mould's oscillation"),
    ("zone_1_water_temp", ("°C", 0, 100), f"Cooling water temperature in zone 1; {_IN_PAPER}"),
    ("spray_1_flow", _FLOW, f"Water flow in the first spray system; {_IN_PAPER}"),
    ("spray_2_flow", _FLOW, "Water flow in the second spray system"),
    ("spray_3_flow", _FLOW, "Water flow in the third spray system"),
)

_HYDROGEN_REMOVAL = _group(
    Step.HYDROGEN_REMOVAL,
    ("hydrogen_removal_temp", _HOT, "Temperature at which billets are held to shed hydrogen"),
    ("hydrogen_removal_time", _DURATION, "Time for which billets are held to shed hydrogen"),
)

_REHEATING = _group(
    Step.REHEATING,
    ("preheating_zone_temp", _HOT, "Temperature of the furnace's preheating zone"),
    ("heating_zone_temp", _HOT, "Temperature of the furnace's heating zone"),
    ("furnace_temp", _HOT, "Temperature of the furnace at discharge"),
    ("reheating_time", _DURATION, "Time in the furnace"),
)

_ROLLING_MILL = _group(
    Step.ROLLING_MILL,
    ("descaler_pressure", ("MPa", 0, 200), "Water pressure of the descaler"),
    ("rolling_entry_temp", _HOT, "Billet temperature before the first pass"),
    ("rolling_time", _DURATION, "Time from the first pass to the last"),
    *(
        row
        for number in PASSES
        for row in (
            (f"pass_{number}_temp", _HOT, f"Billet temperature after pass {number}"),
            (f"pass_{number}_force", _FORCE, f"Rolling force in pass {number}"),
            (f"pass_{number}_speed", _SPEED, f"Rolling speed in pass {number}"),
            (f"pass_{number}_gap", _LENGTH, f"Roll gap in pass {number}"),
        )
    ),
)

_CONTINUOUS_MILL = _group(
    Step.CONTINUOUS_MILL,
    ("continuous_entry_temp", _HOT, "Bar temperature before the first stand"),
    ("intermediate_temp", _HOT, "Bar temperature halfway through the stands"),
    ("finish_rolling_temp", _HOT, "Bar temperature after the last stand"),
    ("continuous_temp_drop", _TEMP_DIFFERENCE, "Fall in temperature from first stand to last"),
    ("interstand_water_flow", _FLOW, "Cooling water flow between the stands"),
    ("bar_diameter", _LENGTH, "Diameter of the finished bar"),
    ("bar_length", ("m", 0, 50_000), "Length of bar rolled from one billet"),
    *(
        row
        for number in STANDS
        for row in (
            (f"stand_{number}_force", _FORCE, f"Rolling force in stand {number}"),
            (f"stand_{number}_speed", _SPEED, f"Bar speed after stand {number}"),
            (f"stand_{number}_gap", _LENGTH, f"Roll gap in stand {number}"),
        )
    ),
)

_COOLING_BED = _group(
    Step.COOLING_BED,
    ("bed_entry_temp", _HOT, "Bar temperature on reaching the cooling bed"),
    ("bed_exit_temp", ("°C", -70, 1600), "Bar temperature on leaving the cooling bed"),
    ("bed_time", _DURATION, "Time on the cooling bed"),
    ("bed_cooling_rate", ("K/s", 0, 5000), "Mean cooling rate from 800 to 500 °C"),
    ("bed_bar_spacing", _LENGTH, "Distance between neighbouring bars"),
    ("bed_air_temp", ("°C", -70, 500), "Air temperature at the cooling bed"),
    ("bed_cover", _SHARE, "Share of the bed under insulating covers"),
)

PARAMETERS: tuple[Quantity, ...] = (
    *_COMPOSITION,
    *_CASTING,
    *_HYDROGEN_REMOVAL,
    *_REHEATING,
    *_ROLLING_MILL,
    *_CONTINUOUS_MILL,
    *_COOLING_BED,
)

PROPERTIES: tuple[Quantity, ...] = _group(
    Step.LAB,
    ("A", ("%", 0, 500), "Elongation at fracture"),
    ("Rm", ("MPa", 1, 6000), "Tensile strength"),
    ("Rp", ("MPa", 1, 6000), "Yield stress, Rp0.2"),
    ("HB", ("HB", 1, 950), "Brinell hardness"),
    ("Z", _SHARE, "Necking: reduction of area at fracture"),
)


CATALOGUE = {quantity.name: quantity for quantity in (*PARAMETERS, *PROPERTIES)}
