"""Small pictures of values against their limits: a panel has a scale, and a strip on each row."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

import platctl
from platctl_web.pages.today import words
from platctl_web.shell.tables import Row

_MOST_STRIPS = 8
_MARGIN = 0.1


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @staticmethod
    def around(values: list[float | None]) -> "Scale":
        known = [value for value in values if value is not None] or [0.0]
        room = _MARGIN * (max(known) - min(known) or abs(known[0]) or 1)
        return Scale(min(known) - room, max(known) + room)

    def at(self, value: float) -> str:
        return self.length(self.low, value)

    def length(self, start: float, end: float) -> str:
        """In percent, so that a picture fills any width and its text keeps its size."""
        return f"{100 * abs(end - start) / (self.high - self.low):.2f}%"

    @property
    def ticks(self) -> list[float]:
        return self.ticks_up_to(4)

    def ticks_up_to(self, most: int) -> list[float]:
        """Round values, clear of the ends."""
        width = self.high - self.low
        power = 10 ** math.floor(math.log10(width / most))
        step = next(power * n for n in (1, 2, 5, 10) if power * n >= width / (most + 0.5))
        first, last = self.low + width * _MARGIN / 2, self.high - width * _MARGIN / 2
        return [n * step for n in range(math.ceil(first / step), math.floor(last / step) + 1)]


@dataclass
class Strip:
    """A billet's results, and its prediction."""

    billet: str | None
    dimension: float | None
    results: list[Row] = field(default_factory=list)
    prediction: Row | None = None

    @property
    def urgency(self) -> tuple[bool, float]:
        """Whether nothing failed, and then the chance where the lab has yet to say."""
        verdicts = {row["verdict"] for row in self.results}
        if verdicts or not self.prediction or self.prediction["chance"] is None:
            return "failed" not in verdicts, 1 if verdicts - {"no_limit"} else 2
        return True, round(self.prediction["chance"], 2)


@dataclass(frozen=True)
class Panel:
    """One property in one condition. `about` has its name, unit, condition and limits."""

    about: Row
    scale: Scale
    strips: list[Strip]
    left_out: int
    urgency: tuple[bool, float]


def result_panels(sheet: platctl.HeatSheet, outlook: platctl.Outlook | None) -> list[Panel]:
    """Those that failed come first, then those that may, and last those without a limit."""
    abouts: dict[object, Row] = {}
    strips = defaultdict[object, list[Strip]](list)

    def strip_of(row: Row) -> Strip:
        key = row["property"], row["condition"], row["minimum"], row["maximum"], row["band"]
        abouts.setdefault(key, row)
        for strip in strips[key]:
            sizes = {strip.dimension, row["dimension"]} - {None}
            if strip.billet == row["billet"] and len(sizes) < 2 and not strip.prediction:
                return strip
        strips[key].append(Strip(row["billet"], row["dimension"]))
        return strips[key][-1]

    for row in sheet.results.remove(verdict="void").to_dicts():
        strip_of(row).results.append(row)
    for row in outlook.figures.to_dicts() if outlook else ():
        strip_of(row).prediction = row
    panels = [_panel(about, strips[key]) for key, about in abouts.items()]
    return sorted(panels, key=lambda panel: panel.urgency)


def composition_panels(sheet: platctl.HeatSheet) -> list[tuple[Row, Scale, str]]:
    """Each limit with its scale, and the heat's value as text."""
    found: list[tuple[Row, Scale, str]] = []
    for row in sheet.composition.to_dicts():
        ends = [row[end] for end in ("lowest", "highest", "maximum")]
        text = words.between(words.result(row, "lowest"), words.result(row, "highest"))
        found.append((row, Scale.around([*ends, row["minimum"] or 0.0]), text))
    return found


def _panel(about: Row, strips: list[Strip]) -> Panel:
    shown = sorted(strips, key=lambda strip: strip.urgency)[:_MOST_STRIPS]
    values = [about["minimum"], about["maximum"]]
    for strip in shown:
        values += [row["value"] for row in strip.results]
        if strip.prediction:
            values += [strip.prediction[key] for key in ("low", "predicted", "high")]
    in_order = sorted(shown, key=lambda strip: (len(strip.billet or ""), strip.billet or ""))
    left_out = len(strips) - len(shown)
    return Panel(about, Scale.around(values), in_order, left_out, shown[0].urgency)
