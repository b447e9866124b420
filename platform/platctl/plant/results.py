"""Which headers name something that the lab measured on the specimen."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from platctl.plant import result_words as words
from platctl.plant.names import split_unit
from platctl.plant.units import is_unit, spelled

# Kinds that rise and fall together, and that no specimen has at zero.
STRENGTHS = ("Rp", "Rm", "HB", "hardness")
# Kinds that a brittle fracture takes down to zero.
DUCTILITIES = ("A", "Z", "ductility", "toughness")

_STRESS, _HARDNESS = r"[MG]Pa|[kp]si|kgf/mm²|kN", r"H[BVRK].*"
# Each kind's units, and the range of a steel's typical value where no unit is stated.
_USUAL = {
    "Rp": (_STRESS, 120, 2500),
    "Rm": (_STRESS, 200, 3000),
    "HB": (f"{_HARDNESS}|{_STRESS}", 60, 750),
    "hardness": (f"{_HARDNESS}|{_STRESS}", 15, 1000),
    "A": ("%", 4, 70),
    "Z": ("%", 15, 90),
    "ductility": ("%", 2, 60),
    "toughness": (r"k?J.*|ft.*|mm|%", 3, 450),
}
_NO_RESULT_UNIT = r"°[CF]|K|m?s|sec|min|h|hr|t|kg|k?[AV]|rpm|Hz|.*/(s|min|h)"
_PLAIN_LETTERS = str.maketrans("łøđıς", "lodiσ")


@dataclass(frozen=True)
class ResultName:
    """What a header may name. A `doubtful` one, such as TS or Yield, can be a setting too."""

    kind: str  # one of STRENGTHS or DUCTILITIES, or "other"
    doubtful: bool = False
    has_its_unit: bool = False

    def fits(self, typical: float | None) -> bool:
        """Whether a column whose median is `typical` holds such a result."""
        if not self.doubtful or typical is None:
            return True
        _, low, high = _USUAL[self.kind]
        return low <= typical <= high or (self.has_its_unit and self.kind in STRENGTHS)


def names_a_setting(header: str, unit: str | None = None) -> bool:
    """Whether a header or its unit says that this is set or read in the process or in the test."""
    text, unit = _text_and_unit(header, unit)[1:]
    is_foreign = unit and not any(re.fullmatch(units, unit) for units, _, _ in _USUAL.values())
    return bool(is_foreign or _pattern(f"{words.SETTINGS}|{words.PROCESS}").search(text))


def is_verdict(text: str) -> bool:
    """Whether a cell says that something passed or failed."""
    return bool(_pattern(words.VERDICTS).fullmatch(_plain(text)))


def names_an_aim(header: str) -> bool:
    return bool(_pattern(words.AIMS).search(_text_and_unit(header, None)[1]))


@cache
def result_name(header: str, unit: str | None = None) -> ResultName | None:
    """What the lab measured, if the header names it. A result must not predict itself."""
    bare, text, unit = _text_and_unit(header, unit)
    if _pattern(words.TRANSITIONS).search(text):
        return ResultName("other")
    setting = _pattern(words.SETTINGS).search(_pattern(words.CIRCUMSTANCES).sub("", text))
    kind = _kind(words.WORDS, text)
    if kind == "other" and (not setting or setting[0] == "time"):
        return ResultName(kind)
    if setting or re.fullmatch(_NO_RESULT_UNIT, unit or ""):
        return None
    if kind or re.fullmatch(_HARDNESS, unit or ""):
        return ResultName("HB" if unit == "HB" else kind or "hardness")
    named = _by_symbol(bare, text)
    if named is None and (kind := _kind(words.DOUBTFUL_WORDS, text)):
        named = ResultName(kind, doubtful=True)
    if named is None or not unit:
        return named
    suits = re.fullmatch(_USUAL[named.kind][0], unit)
    return ResultName(named.kind, named.doubtful, has_its_unit=True) if suits else None


def _text_and_unit(header: str, unit: str | None) -> tuple[str, str, str | None]:
    """The header without its unit, as written and in plain words, and the unit."""
    bare, bracket = split_unit(header)
    if bracket and is_unit(bracket):
        unit = unit or bracket
    else:
        bare = header
    unit = unit and spelled(unit)
    # YieldStrength is two words, but ReH is one.
    text = _plain(re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{2})|(?<=[a-z]{3})(?=[A-Z])", " ", bare))
    return bare, text, unit


def _kind(patterns: dict[str, str], text: str) -> str | None:
    return next((kind for kind, of in patterns.items() if _pattern(of).search(text)), None)


def _by_symbol(written: str, text: str) -> ResultName | None:
    """Among other words even a sure symbol is doubtful: RM is also the roughing mill."""
    # Case tells these apart: a is any label, kV a voltage, and Δ a difference.
    if re.search(r"\bkV\b|Δ", written):
        return None
    for kind in ("A", "Z"):
        if re.match(rf"{kind}(?![^\W_])(?!.\d$)", written) and _only_asides(text[1:]):
            return ResultName(kind)
    for symbols, doubtful in ((words.SYMBOLS, False), (words.DOUBTFUL_SYMBOLS, True)):
        for kind, symbol in symbols.items():
            number = r"\d?" if doubtful else r"\d*"
            if found := _pattern(rf"\b({symbol}){number}(mm|in)?\b").search(text):
                alone = _only_asides(f"{text[: found.start()]} {text[found.end() :]}")
                if alone or not doubtful:
                    return ResultName(kind, doubtful or not alone)
    return None


def _only_asides(text: str) -> bool:
    return all(_pattern(words.ASIDES).fullmatch(word) for word in text.split())


def _plain(header: str) -> str:
    """Small letters without accents, and one space between words."""
    return " ".join(re.findall(r"[^\W_]+", _unaccented(header)))


@cache
def _pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(_unaccented(pattern))


def _unaccented(text: str) -> str:
    parts = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    return unicodedata.normalize("NFC", "".join(c for c in parts if not unicodedata.combining(c)))
