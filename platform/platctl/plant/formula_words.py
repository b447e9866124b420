"""Cutting a formula, as a metallurgist types it, into numbers, names and signs."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from platctl.errors import Code, UsageError
from platctl.plant.names import split_unit

_SIGNS = {
    **{sign: sign for sign in "+-*/^(),="},
    **dict.fromkeys(("<=", "=<", "<", "≤", "≦", "⩽", "＜", "＜＝"), "<="),
    **dict.fromkeys((">=", "=>", ">", "≥", "≧", "⩾", "＞", "＞＝"), ">="),
    **dict.fromkeys("×·⋅∙＊", "*"),
    **dict.fromkeys("−–－", "-"),
    **dict.fromkeys("÷／", "/"),
    **dict.fromkeys("[（", "("),
    **dict.fromkeys("]）", ")"),
    **dict.fromkeys(";，", ","),
    **{"**": "^", "＋": "+", "==": "=", "＝": "="},
}
_POWERS = {"²": "2", "³": "3"}
_SIGN = re.compile("|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True))))
_NUMBER = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_WITH_COMMA = re.compile(r"\d+,\d+")
# Mass % is the unit of every element, so `%C` and a limit of `0.43 %` say nothing more.
_PERCENT_AFTER = re.compile(r"\s*%(?=\s*(?:$|[<>=≤≥]))")
_PERCENT_BEFORE = re.compile(r"%(?=[^\W\d])")
_QUOTED = re.compile(r""""([^"]+)"|'([^']+)'|“([^”]+)”""")
_WORD = re.compile(r"[^\W\d²³][^\W²³]*")
_WORD_GOES_ON = re.compile(r"[^\W²³]")
_ARITHMETIC = re.compile(r"[+*/^<>=]")


@dataclass(frozen=True)
class Word:
    kind: Literal["number", "name", "quoted", "sign", "end"]
    text: str
    is_strict: bool = False  # typed as < or >, which only a band tells from <= and >=

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


def fault(cause: str, remedy: str) -> UsageError:
    """The cause starts in lower case, for the caller to put the formula's place before it."""
    return UsageError(cause, remedy, code=Code.INVALID_ARGUMENT)


def needs_quotes(name: str, known: Collection[str]) -> bool:
    """Whether a name could be read as arithmetic, as `Nb + Ta` or `Ti-N` could."""
    without_unit = split_unit(name)[0]
    first, hyphen, _ = without_unit.partition("-")
    is_difference = bool(hyphen) and first.strip() in known
    return is_difference or bool(_ARITHMETIC.search(without_unit) or _NUMBER.fullmatch(name))


def words_of(text: str, known: Collection[str]) -> list[Word]:
    """A `known` name is found whole, though it has spaces, brackets or a leading digit."""
    bare = sorted((n for n in known if n and not needs_quotes(n, known)), key=len, reverse=True)
    words: list[Word] = []
    rest = text.strip()
    while rest:
        found, length = _next(rest, bare)
        words += found
        rest = rest[length:].lstrip()
    return [*words, Word("end", "")]


def _next(rest: str, names: list[str]) -> tuple[list[Word], int]:
    if name := _leading_name(rest, names):
        return [Word("name", name)], len(name)
    if found := _QUOTED.match(rest):
        return [Word("quoted", found[0][1:-1])], found.end()
    if found := _WITH_COMMA.match(rest):
        remedy = "Write numbers like 0.43 or 1100, with a space after a comma between two."
        raise fault(f"{found[0]} is unclear.", remedy)
    if found := _NUMBER.match(rest):
        unit = _PERCENT_AFTER.match(rest, found.end())
        return [Word("number", found[0])], (unit or found).end()
    if found := _SIGN.match(rest):
        return [Word("sign", _SIGNS[found[0]], found[0] in ("<", ">", "＜", "＞"))], found.end()
    if rest[0] in _POWERS:
        return [Word("sign", "^"), Word("number", _POWERS[rest[0]])], 1
    if _PERCENT_BEFORE.match(rest):
        return [], 1
    if found := _WORD.match(rest):
        return [Word("name", found[0])], found.end()
    raise fault(f"{rest[0]} has no meaning here.", "Use numbers without units, names, and + - * /.")


def _leading_name(rest: str, names: list[str]) -> str | None:
    """The longest of the names that the text starts with, as typed."""
    for name in names:
        typed = rest[: len(name)]
        if typed.casefold() == name.casefold() and not _WORD_GOES_ON.match(rest, len(name)):
            return typed
    return None
