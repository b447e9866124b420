"""Units as plants write them, and conversion between them."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any
from unicodedata import digit

from platctl.errors import Code, PlatctlError

if TYPE_CHECKING:
    from pint import UnitRegistry

# Durations written like a clock's time. The last is for cells such as 26:15 that nobody explained.
CLOCKS = HOURS_MINUTES, MINUTES_SECONDS, FULL_CLOCK, OPEN_CLOCK = (
    "h:mm",
    "mm:ss",
    "h:mm:ss",
    "h:mm or mm:ss",
)
_SECONDS = {"s": 1, "min": 60, "h": 3600, "day": 86_400}

# These are stored in their usual spelling.
_SPELLINGS = {
    "%": r"(wt|mass|weight|gew|ma)?[ .-]*(%|％|pct|percent)( ?wt)?",
    "ppm": r"(wt)? ?ppmw?",
    "‰": r"‰",
    "fraction": r"fraction|1",
    "°C": r"[°º˚] ?c|℃|deg[ ._]*c|celsius",
    "°F": r"[°º˚] ?f|℉|deg[ ._]*f|fahrenheit",
    "MPa": r"mpa|[nн] ?/ ?((mm|мм)\^?[2²]|qmm)|n[ ·*]?mm\^?(-2|⁻²)",
    "kgf/mm²": r"(kgf?|kp|кгс?) ?/ ?((mm|мм)\^?[2²]|qmm)",
    "ksi": r"ksi",
    "inch": r"in|inch|inches",
    "L/min": r"l/min",
    "HB": r"hb[ws]?",
    HOURS_MINUTES: r"\[?hh?\]?:m(m|in)?",
    MINUTES_SECONDS: r"\[?m(m|in)?\]?:s(s|ec)?",
    FULL_CLOCK: r"\[?hh?\]?:m(m|in)?:ss?",
}
# These are stored as written. They count in any case, and on either side of a slash.
_SYNONYMS = {
    "h": r"hrs?|hours?|stunden?|heures?|horas?|ore|uur|godz|hod|saat|ч|час(ов|ы)?|小时|時間",
    "min": r"mins|minut(es?|en|os|i|y)?|dk|dakika|мин(ут)?|分钟?",
    "s": r"secs?|sek|seconds|sekunden?|secondes|segundos|сек|秒",
    "day": r"days?|tage|jours|días",
    "mm": r"mm|millimet(er|re)s?|мм|毫米",
    "m": r"met(er|re)s?|м|米",
    "ft": r"ft|feet|foot",
    "t": r"tonnes?|metric tons?|tonnen|吨",
    "kg": r"kgs?|кг",
    "lb": r"lbs?",
    "L": r"lit(er|re)s?|л",
    "kN": r"kn|кн",
    "kip": r"kips?",
    "MPa": r"мпа|兆帕",
    "GPa": r"gpa",
    "kPa": r"kpa",
    "bar": r"barg?",
    "psi": r"psig?",
    "ksi": r"kpsi",
    "%": r"(masse|massen|gewichts)[ .-]*%|prozent|%\s?(mass|m/m)",
    "ppm": r"mg/kg|[µμu]g/g",
    "°C": r"° ?с|deg(rees?)? c(elsius)?|grad c",
    "°F": r"deg(rees?)? f(ahrenheit)?",
    "K": r"kelvin",
    "1/min": r"rpm|[cos]pm|(u|r|rev|tr|об|cycles|strokes)?/(min|мин)|min\^?(-1|⁻¹)",
    "inch/min": r"ipm",
    "inch/s": r"ips",
    "ft/min": r"fpm",
    "ft/s": r"fps",
    "m/min": r"mpm",
    "L/min": r"lpm",
    "gal/min": r"(us ?)?gpm",
    "HB": r"bhn|brinell|hb[ws]? ?[\d.,/ ]+",
}
_SIMPLE = (
    r"[µμumck]?m|ft|inch|[kMG]?Pa|m?bar|psi|[kM]?N|kip|[mk]?g|t|lbf?|m?s|min|h|day|K|m?[lL]"
    r"|N?m[23²³]|mm[2²]|[kM]?(J|W|Wh)|k?[AV]|Hz|ppb|gal|1"
)
_COMPOUND = re.compile(rf"({_SIMPLE}|°[CF])(/({_SIMPLE}))*")
_OTHER_HARDNESS = re.compile(r"(?i)hv ?[\d.,]*|hr ?([abcf]w?|\d\d[nt])|rockwell( [abc])?|vickers")
# A ton is 907, 1000 or 1016 kg, and pint takes mt for a kilogram, and mil for an angle.
_AMBIGUOUS = re.compile(r"(?i)(?<![a-z_])(mt|tons?|tonf|tsi|tph|mils?|rad(?=/))(?![a-z_])")
# A share in steps, as spectrometers print it: 0.001 %, x10^-3 %.
_SCALED = re.compile(r"[x×*]? ?(?:(0[.,]0*1)|(?:10|1e)\^?[-−⁻]([1-6¹²³⁴⁵⁶])) ?(%?)", re.IGNORECASE)
# A pressure of any kind, or what a wrong code page leaves of °F, °C, µm or mm².
_UNIT_LIKE = re.compile(r"F|[^ -~]|([^ -~]{1,3}|\?)[CFm]|[a-zA-Z]{1,4}/(mm|cm|m|in)([^a-z ]\S?)")


@cache
def spelled(unit: str) -> str:
    """The usual spelling of a unit: `N/mm2` is MPa."""
    return _look_up(unit, _SPELLINGS)


@cache
def meant(unit: str) -> str:
    """The symbol for a unit in any spelling: `hrs` is h, and `Feet per minute` is ft/min."""
    whole = _look_up(spelled(unit).removesuffix("."), _SYNONYMS)
    parts = re.split(r"(?i) ?/ ?| per ", whole)
    if len(parts) == 1 or whole in _SPELLINGS:
        return whole
    # Alone, these capitals mean a minimum, hydrogen or sulfur.
    parts = [part.lower() if part in ("M", "MIN", "Min", "H", "S") else part for part in parts]
    return "/".join(part if part == "1" else meant(part) for part in parts)


def stored_unit(unit: str | None) -> str | None:
    """The unit in which a column of the plant's own is kept."""
    return "min" if unit and spelled(unit) in CLOCKS else unit


def seconds_in(unit: str | None) -> int | None:
    """None unless it is a unit of time."""
    return _SECONDS.get(meant(stored_unit(unit) or ""))


def is_unit(text: str) -> bool:
    """Whether a bracket in a header, or a cell below it, holds a unit and not a remark."""
    usual = meant(text)
    known = usual in _SPELLINGS or _COMPOUND.fullmatch(usual) or is_other_hardness(usual)
    return text != "1" and bool(known)


def may_be_unit(text: str) -> bool:
    """Whether it would be unsafe to pass over a bracket in any header as a remark."""
    return is_unit(text) or bool(_UNIT_LIKE.fullmatch(text) or _AMBIGUOUS.match(text))


def is_other_hardness(text: str) -> bool:
    return bool(_OTHER_HARDNESS.fullmatch(text))


def is_scaled_share(text: str) -> bool:
    return bool(_SCALED.fullmatch(text))


def converts(source: str | None, target: str | None) -> bool:
    try:
        conversion(source, target)
    except PlatctlError:
        return False
    return True


def conversion(
    source: str | None, target: str | None, *, difference: bool = False
) -> tuple[float, float]:
    """The factor and the offset that take a value from one unit to another.

    A `difference` of temperatures takes no offset: 8 °C across a mould is 8 K.
    """
    if source is None or target is None:
        return 1.0, 0.0
    written, wanted = (meant(stored_unit(unit) or unit) for unit in (source, target))
    if written == wanted:
        return 1.0, 0.0
    if open_ := _AMBIGUOUS.search(f"{written} {wanted}"):
        raise _inconvertible(
            source,
            target,
            f"{open_[0]} has several meanings (for tons, write t, short_ton or long_ton, or as a"
            " force tf), so ",
        )
    if scaled := _SCALED.fullmatch(written):
        step = float(scaled[1].replace(",", ".")) if scaled[1] else 0.1 ** digit(scaled[2])
        # Without the sign, 10^-6 may be a share of the whole or of a percent.
        if scaled[3]:
            return step * conversion("%", target)[0], 0.0
        raise _inconvertible(source, target)
    if written in ("C", "F") and wanted in ("°C", "°F", "K"):
        written = f"°{written}"
    try:
        zero, far = (
            float(_registry().Quantity(value, _for_pint(written)).m_as(_for_pint(wanted)))
            for value in (0.0, 1e6)
        )
    # pint's parser lets the errors of Python's tokenizer and arithmetic through.
    except Exception as error:
        raise _inconvertible(source, target) from error
    return (far - zero) / 1e6, 0.0 if difference else zero


def _inconvertible(source: str, target: str, reason: str = "") -> PlatctlError:
    cause = f"{reason}{source} cannot be converted to {target}."
    return PlatctlError(cause, "Correct the unit.", code=Code.COLUMN_CONFLICT)


def _look_up(unit: str, patterns: dict[str, str]) -> str:
    unit = unit.strip()
    return next((usual for usual, p in patterns.items() if re.fullmatch(p, unit, re.I)), unit)


def _for_pint(unit: str) -> str:
    # Over an area, kg and kp are forces, and so is lb.
    unit = re.sub(r"^k[gp](?=/cm[2²])", "kgf", unit)
    unit = re.sub(r"^lb(?=/in[2²])", "lbf", unit)
    return re.sub(r"(?<=[mn])([23])\b", r"**\1", unit)


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry

    registry: UnitRegistry[Any] = UnitRegistry()
    registry.define("fraction = 100 * percent")
    return registry
