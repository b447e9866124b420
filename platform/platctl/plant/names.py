"""What a column's header says about its content: an element, a unit."""

import re
from collections import Counter
from collections.abc import Sequence

_CARBON_EQUIVALENTS = {"ceq", "cev", "cet", "pcm", "carbonequivalent", "碳当量"}
_ELEMENTS = {
    "Al": "aluminium aluminum 铝 aluminio alluminio алюминий",
    "As": "arsenic arsen 砷",
    "B": "boron bor 硼 boro бор",
    "Bi": "bismuth",
    "C": "carbon kohlenstoff 碳 carbone carbono carbonio węgiel karbon углерод 炭素",
    "Ca": "calcium kalzium 钙",
    "Ce": "cerium",
    "Co": "cobalt kobalt 钴",
    "Cr": "chromium chrom 铬 chrome cromo krom хром",
    "Cu": "copper kupfer 铜 cuivre cobre rame miedź медь",
    "Fe": "iron eisen",
    "H": "hydrogen wasserstoff 氢 hydrogène hidrógeno idrogeno водород",
    "Mg": "magnesium 镁",
    "Mn": "manganese mangan 锰 manganèse manganeso марганец",
    "Mo": "molybdenum molybdän 钼 molybdène molibdeno молибден",
    "N": "nitrogen stickstoff 氮 azote nitrógeno azoto azot азот",
    "Nb": "niobium niob columbium 铌 niobio ниобий",
    "Ni": "nickel 镍 níquel nichel nikiel никель",
    "O": "oxygen sauerstoff 氧 oxygène oxígeno ossigeno кислород",
    "P": "phosphorus phosphor 磷 phosphorous phosphore fósforo fosforo fosfor фосфор",
    "Pb": "lead blei 铅",
    "S": "sulfur sulphur schwefel 硫 soufre azufre zolfo siarka kükürt сера",
    "Sb": "antimony antimon 锑",
    "Se": "selenium",
    "Si": "silicon silizium silicium 硅 silicio krzem кремний",
    "Sn": "tin zinn 锡",
    "Ta": "tantalum",
    "Te": "tellurium",
    "Ti": "titanium titan 钛 titane titanio титан",
    "V": "vanadium 钒 vanadio ванадий",
    "W": "tungsten wolfram 钨",
    "Zn": "zinc zink 锌",
    "Zr": "zirconium 锆",
}
SYMBOLS = tuple(_ELEMENTS)
# In another case these more often mean a gas, a carbon equivalent, a temperature or a plain word.
_EXACT_CASE = {"As", "Ce", "Co", "Se", "Ta", "Te"}
_SYMBOLS = {
    **{word: symbol for symbol, words in _ELEMENTS.items() for word in words.split()},
    **{s.lower(): s for s in _ELEMENTS if len(s) == 2 and s not in _EXACT_CASE},
    "alt": "Al",
    "altot": "Al",
}
_MASS_SHARE = {"content", "gehalt", "pct", "percent", "ppm", "wt", "mass", "weight", "total"}
_MASS_SHARE |= {"perc", "percentage", "prozent", "wtpct", "gew", "conc", "concentration", "teneur"}
_ANALYSIS = {"chem", "chemistry", "comp", "composition", "analysis", "analyse", "oes"}
# These also go with a speed n, a voltage V or a power P.
_AS_MEASURED = {"actual", "act", "ist", "measured", "meas", "final", "value", "result", "avg", "in"}
_AS_MEASURED |= {"ladle", "heat", "product", "lab"}
_FRACTIONS = {"acid", "soluble", "sol", "insoluble", "free", "dissolved"}

_BRACKETS = re.compile(r"(.*\S)\s*[(\[（]\s*([^()\[\]]+?)\s*[)\]）]")


def split_unit(header: str) -> tuple[str, str | None]:
    """`Rm [MPa]` is Rm and MPa. Whether the bracket holds a unit is for the caller to judge."""
    found = _BRACKETS.fullmatch(header.strip())
    return (found[1], found[2]) if found else (header.strip(), None)


def storable(name: str) -> str:
    """polars takes `*` and `^...$` for patterns, so no frame can have a column of such a name."""
    return f"{name}_" if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def element_of(header: str) -> str | None:
    """The symbol of the element whose share of the steel a column holds."""
    words = _words(header)
    is_share = "%" in header or any(word.lower() in _MASS_SHARE | _ANALYSIS for word in words)
    idle = _MASS_SHARE | _ANALYSIS | _FRACTIONS | (_AS_MEASURED if is_share else set())
    named = [word for word in words if word.lower() not in idle]
    if len(named) != 1:
        return None
    word = named[0]
    if word == "AS" and len(words) > 1:
        return "As"
    if word.lower() in ("als", "alsol"):
        return "Al"
    # A small c, n or v is an element only where the header says that it is a share.
    if len(word) == 1 and (len(words) > 1 or "%" in header):
        word = word.upper()
    return word if word in _ELEMENTS else _SYMBOLS.get(word.lower())


def element_columns(headers: Sequence[str]) -> dict[str, tuple[str, str]]:
    """For each header that names an element: the element, and the name to store it under.

    That name is the symbol. A fraction, such as soluble aluminium, keeps its header, and so do
    rivals for one symbol unless the header is the symbol itself. Order plays no part.
    """
    elements = {header: symbol for header in headers if (symbol := element_of(header))}
    # Beside MN_ACT and SI_ACT, C_ACT is carbon.
    shares = {h: s for h in headers if h not in elements and (s := element_of(f"{h} %"))}
    shares = {h: s for h, s in shares.items() if len(_words(h)) > 1}
    if sum(len(symbol) == 2 for symbol in set(shares.values())) >= 2:
        elements |= shares
    # Among mn and si, c is carbon; among MN and SI, CO is cobalt.
    for case in (str.lower, str.upper):
        if sum(len(header) == 2 and header == case(header) for header in elements) >= 2:
            open_ = {case(s): s for s in _ELEMENTS if s not in elements.values() and s != "Ce"}
            elements |= {header: open_[header] for header in headers if header in open_}
    whole = {header: symbol for header, symbol in elements.items() if not _is_fraction(header)}
    rivals = Counter(whole.values())
    return {
        header: (symbol, symbol if header in whole and rivals[symbol] == 1 else header)
        for header, symbol in elements.items()
    }


def is_chemistry(name: str, step: str) -> bool:
    """Whether a parameter is an element or a carbon equivalent, and so no process setting."""
    return step == "composition" or is_carbon_equivalent(name)


def is_carbon_equivalent(name: str) -> bool:
    return "".join(_words(name.casefold())) in _CARBON_EQUIVALENTS


def _words(header: str) -> list[str]:
    header = re.sub(r"(?<=[A-Za-z])(?=Pct|Percent|Content|Actual)|(?<=pct)(?=[A-Z])", " ", header)
    return [word for word in re.split(r"[\s_\-.,%()\[\]（）/]+|含量", header) if word]


def _is_fraction(header: str) -> bool:
    return any(word.lower() in _FRACTIONS | {"als", "alsol"} for word in _words(header))
