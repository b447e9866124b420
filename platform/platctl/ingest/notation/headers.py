"""What a header says by itself: the name under which its column is stored, and its unit."""

import re
from collections.abc import Collection

from platctl.plant import units
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.names import element_columns, element_of, split_unit
from platctl.plant.quantities import Quantity, Step

_PROPERTY = re.compile(r"(A|Z)|(?i:(rm|hb)|(rp)(?:[ _]?0[.,]?2)?)")
_PLAIN_UNITS = ("ppm", "ksi", "psi", "MPa", "GPa", "kgf/mm²", "°C", "°F")
_IN_BRACKETS = re.compile(r"[(\[{（]\s*([^()\[\]{}（）]+?)\s*[)\]}）]")
_PER_AREA = re.compile(r"[^\W\d_]+/[^\W\d_]{1,4}\^?[2²]$")
_TEST_TEMPERATURE = re.compile(r"\d ?°[CF]")
# What stands in brackets, other than a unit: a direction, a statistic, a place, a test's symbol.
_REMARK = re.compile(
    r"(?i)long(itudinal)?|trans(verse|versal)?|längs|quer|radial|tangential|axial|[ltqz]|[纵横]向"
    r"|avg|average|mean|median|mittel(wert)?|mw|moyenne|media|min(imum)?|max(imum)?|平均值?"
    r"|actual|act|ist|soll|aim|target|set(point)?|nominal|measured|gemessen|calc(ulated)?|实测"
    r"|est(imated)?|corrected|total|tot|soluble|sol|final|first|last|new|old|upper|lower|raw"
    r"|lab|labor|ladle|heat|melt|product|check|tundish|schmelze|stück|analysis|analyse|oes|xrf"
    r"|top|bottom|head|tail|middle|mid|cent(er|re)|core|surface|edge|kopf|fuß|mitte|kern|rand"
    r"|entry|exit|inlet|outlet|start|end|zone|stand|pass|strand|line|furnace|ofen|pyrometer|square"
    r"|at|bei|after|before|nach|vor|as|rolled|annealed|normali[sz]ed|quenched|tempered|qt|rt"
    r"|test|retest|sample|specimen|probe|result|value|wert|offset|gauge|iso|astm|din|jis|gost"
    r"|uts|ts|ys|ra|el|r[mp]|re[hl]?|[ar][pt]?[\d.,]*|a\d+mm|yield|tensile|elongation|hardness"
)


def stored_names(
    headers: list[str], known: Collection[str], taken: Collection[str] = ()
) -> dict[str, tuple[str, Step]]:
    """The name and the step under which each column goes when no option names it."""
    elements = element_columns(headers)
    by_case = {name.casefold(): name for name in known if len(name) > 2}
    wanted = {}
    for header in headers:
        name = _built_in_name(header)
        if name and CATALOGUE[name].step == Step.LAB:
            wanted[header] = name, Step.LAB
        elif header in elements:
            wanted[header] = elements[header][1], Step.COMPOSITION
        else:
            own = header if header in known else by_case.get(header.casefold(), header)
            wanted[header] = name or own, Step.OTHER
    claims = [name for name, _ in wanted.values()]
    for header, (name, step) in wanted.items():
        if name in taken or (name != header and claims.count(name) > 1):
            own = f"{header}_2" if header in taken else header
            wanted[header] = own, Step.OTHER if step == Step.LAB else step
    return wanted


def built_in(header: str) -> Quantity | None:
    """The catalogue's quantity that a header names, if any."""
    return CATALOGUE.get(_built_in_name(header) or element_of(header) or "")


def property_name(text: str) -> str | None:
    """`RM` is Rm, and `Rp0,2` is Rp."""
    if not (found := _PROPERTY.fullmatch(text)):
        return None
    name = next(group for group in found.groups() if group)
    return "HB" if name.lower() == "hb" else name.capitalize()


def label_header(label: str, headers: Collection[str]) -> str | None:
    """The column that is called heat, grade or the like."""
    alike = [h for h in headers if label in h.casefold() and _without_unit(h).casefold() == label]
    return label if label in alike else next(iter(alike), None)


def header_unit(header: str, quantity: Quantity | None = None) -> str | None:
    """The unit in a header such as `Rm [ksi]` or `N_ppm`.

    Cells without a unit are taken to be in that of their `quantity`. Where it has one, whatever
    may be another counts as a unit, and is asked for if it does not convert.
    """
    if unit := _evident_unit(header):
        return unit
    if quantity is None or quantity.unit is None or header == quantity.name:
        return None
    return _bracketed(header, quantity) or _trailing(header, quantity.unit)


def _evident_unit(header: str) -> str | None:
    bare, bracket = split_unit(header)
    bracket = re.sub(r"^(in|en) ", "", bracket or "")
    if units.may_be_unit(bracket) or (units.is_scaled_share(bracket) and element_of(bare)):
        return units.spelled(bracket)
    # Elsewhere in a header, only a unit counts that can be nothing else.
    words = _words(bare if _TEST_TEMPERATURE.search(bracket) else header)
    after_slash = [word.partition("/")[2] for word in words]
    for word in reversed([*after_slash, *words[1:]]):
        if units.meant(word) in _PLAIN_UNITS:
            return units.meant(word)
    return "ppm" if element_of(header) and "ppm" in header.lower() else None


def _bracketed(header: str, quantity: Quantity) -> str | None:
    """What stands in brackets and is no remark, or the unit within a remark."""
    for bracket in map(str, reversed(_IN_BRACKETS.findall(header))):
        if _is_condition(bracket, quantity):
            continue
        words = [word.rstrip(".") for word in re.split(r"[\s,;-]+", bracket)]
        rest = [w for w in words if not _REMARK.fullmatch(w) and element_of(w) != quantity.name]
        if len(rest) == len(words):
            return bracket
        stated = [word for word in rest if units.may_be_unit(word)]
        if stated and not any(word[:1].isdigit() for word in rest):
            return stated[-1]
    return None


def _is_condition(bracket: str, quantity: Quantity) -> bool:
    """A serial number or a temperature; for a test also its strain, gauge length or load."""
    if re.fullmatch(r"-|#?\d", bracket) or _TEST_TEMPERATURE.search(bracket):
        return True
    of_test = re.fullmatch(r"0[.,]\d+ ?%|\d+ ?(mm|in|kgf?)|[\d.,]+/[\d.,]+", bracket)
    return bool(of_test) and quantity.step == Step.LAB


def _trailing(header: str, target: str) -> str | None:
    """The unit that ends a header such as `soak_hrs`, `Zeit in s` or `SPEED_MM_S`."""
    words = _words(header.replace("/", " "))
    if scale := next(filter(units.is_other_hardness, words), None):
        return scale if target == "HB" else None
    if not (words := words[1:]) or words[-1].lower() in ("in", "t", "l"):
        return None
    last = words[-1]
    # A lone letter may as well name a zone.
    if last.upper() in ("F", "K"):
        return last.upper() if "temp" in header.lower() and target == "°C" else None
    for unit in ("/".join(words[-2:]), last, last.lower()):
        if units.is_unit(unit) and units.converts(unit, target):
            return unit if units.conversion(unit, target) != (1, 0) else None
    # Whatever is divided by an area is a unit, even an unknown one.
    return found[0] if (found := _PER_AREA.search(header)) else None


def _built_in_name(header: str) -> str | None:
    bare = _without_unit(header)
    name = property_name(bare) or bare.casefold()
    if name not in CATALOGUE:
        return None
    # `HB (HRC)` and `Z (mm)` are something else, whereas a garbled unit is asked for.
    unit = _evident_unit(header)
    foreign = unit and units.is_unit(unit) and not units.converts(unit, CATALOGUE[name].unit)
    return None if foreign else name


def _without_unit(header: str) -> str:
    return split_unit(header)[0] if _evident_unit(header) else header


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[\s_,;()\[\]]+", text) if word]
