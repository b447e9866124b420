"""Units as plants write them, and conversion between them."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any
from unicodedata import digit

from platctl.errors import PlatctlError

if TYPE_CHECKING:
    from pint import UnitRegistry

_SPELLINGS = {
    "%": r"(wt|mass|weight|gew|ma)?[ .-]*(%|％|pct|percent)( ?wt)?",
    "ppm": r"(wt)? ?ppmw?",
    "‰": r"‰",
    "fraction": r"fraction|1",
    "°C": r"[°º˚] ?c|℃|deg[ ._]*c|celsius",
    "°F": r"[°º˚] ?f|℉|deg[ ._]*f|fahrenheit",
    "MPa": r"mpa|n ?/ ?mm\^?[2²]|n[ ·*]?mm\^?(-2|⁻²)",
    "kgf/mm²": r"(kgf?|kp) ?/ ?mm\^?[2²]",
    "ksi": r"ksi",
    "inch": r"in|inch|inches",
    "L/min": r"l/min",
    "HB": r"hb[ws]?",
}
_SIMPLE = (
    r"[µμumck]?m|ft|[kMG]?Pa|m?bar|psi|[kM]?N|[mk]?g|t|lbf?|m?s|sec|min|h|hr|K|m?[lL]|N?m[23²³]"
    r"|mm[2²]|[kM]?(J|W|Wh)|k?[AV]|Hz|rpm|ppb|HV\d*|HR[BC]|gal|1"
)
_COMPOUND = re.compile(rf"({_SIMPLE}|°[CF])(/({_SIMPLE}))*")
# A share in steps, as spectrometers print it: 0.001 %, x10^-3 %.
_SCALED = re.compile(r"[x×*]? ?(?:(0[.,]0*1)|(?:10|1e)\^?[-−⁻]([1-6¹²³⁴⁵⁶])) ?(%?)", re.IGNORECASE)
# A pressure of any kind, or what a wrong code page leaves of °F, °C, µm or mm².
_UNIT_LIKE = re.compile(r"F|[^ -~]|([^ -~]{1,3}|\?)[CFm]|[a-zA-Z]{1,4}/(mm|cm|m|in)([^a-z ]\S?)")


def spelled(unit: str) -> str:
    """The usual spelling of a unit: `N/mm2` is MPa."""
    unit = unit.strip()
    for usual, pattern in _SPELLINGS.items():
        if re.fullmatch(pattern, unit, re.IGNORECASE):
            return usual
    return unit


def is_unit(text: str) -> bool:
    """Whether a bracket in a header, or a cell below it, holds a unit and not a remark."""
    usual = spelled(text)
    return text != "1" and (usual in _SPELLINGS or bool(_COMPOUND.fullmatch(usual)))


def may_be_unit(text: str) -> bool:
    """Whether it would be unsafe to pass over a bracket in a header as a remark."""
    return is_unit(text) or bool(_UNIT_LIKE.fullmatch(text))


def is_scaled_share(text: str) -> bool:
    return bool(_SCALED.fullmatch(text))


def conversion(
    source: str | None, target: str | None, *, difference: bool = False
) -> tuple[float, float]:
    """The factor and the offset that take a value from one unit to another.

    A `difference` of temperatures takes no offset: 8 °C across a mould is 8 K.
    """
    if source is None or target is None or spelled(source) == spelled(target):
        return 1.0, 0.0
    written = spelled(source)
    if scaled := _SCALED.fullmatch(written):
        step = float(scaled[1].replace(",", ".")) if scaled[1] else 0.1 ** digit(scaled[2])
        # Without the sign, 10^-6 may be a share of the whole or of a percent.
        if scaled[3]:
            return step * conversion("%", target)[0], 0.0
        raise PlatctlError(f"{source} cannot be converted to {target}")
    if written in ("C", "F") and spelled(target) in ("°C", "°F", "K"):
        written = f"°{written}"
    try:
        zero, far = (
            float(_registry().Quantity(value, _for_pint(written)).m_as(_for_pint(spelled(target))))
            for value in (0.0, 1e6)
        )
    # pint's parser lets the errors of Python's tokenizer and arithmetic through.
    except Exception as error:
        raise PlatctlError(f"{source} cannot be converted to {target}") from error
    return (far - zero) / 1e6, 0.0 if difference else zero


def _for_pint(unit: str) -> str:
    # Over an area, kg and kp are forces.
    unit = re.sub(r"^k[gp](?=/cm[2²])", "kgf", unit)
    return re.sub(r"(?<=[mn])([23])\b", r"**\1", unit)


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry

    registry: UnitRegistry[Any] = UnitRegistry()
    registry.define("fraction = 100 * percent")
    return registry
