"""Which installed fonts a figure's letters need."""

from collections.abc import Sequence
from functools import cache

from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.text import Text

_OWN = "DejaVu Sans"
# For letters that matplotlib's own font lacks: those of Linux, then Windows, then macOS.
_FALLBACKS = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Zen Hei"),
    *("WenQuanYi Micro Hei", "Droid Sans Fallback", "Noto Sans Thai", "Noto Sans Devanagari"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Leelawadee UI", "Nirmala UI"),
    *("PingFang SC", "Hiragino Sans GB", "Apple SD Gothic Neo", "Arial Unicode MS"),
)
# It has a box for every letter. Matplotlib warns of each one, unless it is asked for by name.
_BOXES = "Last Resort High-Efficiency"


def set_fonts(texts: Sequence[Text]) -> bool:
    """Returns whether some letter is in no installed font."""
    families, installed = [_OWN], set(fontManager.get_font_names())
    lacking = _foreign("".join(text.get_text() for text in texts))
    for family in _FALLBACKS:
        if lacking and family in installed and lacking & _letters(family):
            families.append(family)
            lacking -= _letters(family)
    families += [_BOXES] if lacking else []
    for text in texts:
        if _foreign(text.get_text()):
            text.set_fontweight("normal")  # few of the others have a bold face
        text.set_fontfamily([_OWN] if text.get_fontweight() == "bold" else families)
        # A name with two dollar signs is no formula.
        text.set(parse_math=False, usetex=False, fontstyle="normal")
    return bool(lacking)


def _foreign(text: str) -> set[str]:
    return set(text) - _letters(_OWN) - {"\n"}


@cache
def _letters(family: str) -> frozenset[str]:
    face = FontProperties(family=[family], style="normal", weight="normal")
    return frozenset(map(chr, get_font(fontManager.findfont(face)).get_charmap()))
