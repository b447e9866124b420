"""The simulated plant's four spring steels, with example specifications and alloy prices."""

from dataclasses import dataclass

Limits = tuple[float | None, float | None]


@dataclass(frozen=True)
class Grade:
    """A grade's share of the heats, and its limits as (min, max), in catalogue units."""

    name: str
    share: float
    composition: dict[str, Limits]
    properties: dict[str, Limits]
    offset: float = 0.0  # in MPa: what its own practice, which nobody records, adds to Rm

    @property
    def alloyed(self) -> dict[str, tuple[float, float]]:
        """The ranges of the elements that the melt shop aims at."""
        ranges = self.composition.items()
        return {name: (low, high) for name, (low, high) in ranges if low and high}


_IMPURITIES: dict[str, Limits] = {"P": (None, 0.025), "S": (None, 0.025)}

GRADES = (
    Grade(
        "51CrV4",
        0.50,
        {"C": (0.47, 0.55), "Si": (None, 0.40), "Mn": (0.70, 1.10), "Cr": (0.90, 1.20)}
        | {"V": (0.10, 0.25), **_IMPURITIES},
        {"Rm": (1060, None), "HB": (None, 355), "A": (10, None), "Z": (30, None)},
    ),
    Grade(
        "55Cr3",
        0.20,
        {"C": (0.52, 0.59), "Si": (None, 0.40), "Mn": (0.70, 1.00), "Cr": (0.70, 1.00)}
        | _IMPURITIES,
        {"Rm": (865, None), "HB": (None, 280), "A": (12.5, None), "Z": (30, None)},
        offset=-8,
    ),
    Grade(
        "54SiCr6",
        0.12,
        {"C": (0.51, 0.59), "Si": (1.20, 1.60), "Mn": (0.50, 0.80), "Cr": (0.50, 0.80)}
        | _IMPURITIES,
        {"Rm": (970, None), "HB": (None, 305), "A": (12, None), "Z": (27, None)},
        offset=15,
    ),
    Grade(
        "52CrMoV4",
        0.18,
        {"C": (0.48, 0.56), "Si": (None, 0.40), "Mn": (0.70, 1.10), "Cr": (0.90, 1.20)}
        | {"Mo": (0.15, 0.30), "V": (0.10, 0.20), **_IMPURITIES},
        {"Rm": (1060, None), "HB": (None, 350), "A": (10, None), "Z": (30, None)},
        offset=12,
    ),
)

PRICES = {"C": 5, "Si": 18, "Mn": 15, "Cr": 30, "Ni": 170, "Mo": 420, "V": 300}

# Name: the price of a kg and the mass % of each element. What is recovered costs about `PRICES`.
ADDITIONS = {
    "carburiser": (0.45, {"C": 98}),
    "FeMn": (1.1, {"Mn": 76, "C": 7}),
    "SiMn": (1.2, {"Mn": 66, "Si": 17, "C": 2}),
    "FeSi": (1.15, {"Si": 75}),
    "FeCr": (1.85, {"Cr": 62, "C": 8}),
    "FeMo": (26.8, {"Mo": 65}),
    "FeV": (22.8, {"V": 80}),
}
RECOVERIES = {"C": 0.9, "Mn": 0.95, "Si": 0.85, "Cr": 0.97, "Mo": 0.98, "V": 0.95}

SPECS_HEADER = "# Example specifications for the simulated plant."


def specs_toml() -> str:
    """The text of specs.toml."""
    lines = [
        SPECS_HEADER,
        "# Property limits and prices are invented. Composition limits (mass %) are typical",
        "# of each grade, but were not checked against the standards.",
        "",
        "# Cost per mass % of the element, per tonne of steel.",
        "[prices]",
        *(f"{element} = {price}" for element, price in PRICES.items()),
    ]
    for grade in GRADES:
        for part, limits in (("composition", grade.composition), ("properties", grade.properties)):
            lines += limit_lines(grade.name, part, limits)
    return "\n".join([*lines, *addition_lines()]) + "\n"


def addition_lines() -> list[str]:
    lines = [
        "",
        "# Invented additions: the price of a kg, mass %, and the share that is recovered.",
    ]
    for name, (price, composition) in ADDITIONS.items():
        contents = ", ".join(f"{element} = {share}" for element, share in composition.items())
        recovered = ", ".join(f"{element} = {RECOVERIES[element]}" for element in composition)
        lines += [f"[additions.{name}]", f"price = {price}", f"composition = {{ {contents} }}"]
        lines += [f"recovery = {{ {recovered} }}", ""]
    return lines[:-1]


def limit_lines(grade: str, part: str, limits: dict[str, Limits]) -> list[str]:
    entries = (f"{name} = {_inline(*bounds)}" for name, bounds in limits.items())
    return ["", f'[grades."{grade}".{part}]', *entries]


def _inline(low: float | None, high: float | None) -> str:
    bounds = (("min", low), ("max", high))
    return "{ " + ", ".join(f"{key} = {limit}" for key, limit in bounds if limit is not None) + " }"
