"""The look that all figures share."""

from typing import Any

from matplotlib.font_manager import fontManager

from platctl.plant.quantities import Step

WIDTH = 7.2  # inches: the text width of A4 and of Letter
INK, MUTED, FAINT = "#1c2530", "#5d6773", "#b4bac2"

# Okabe and Ito's colours. Nothing but a step has one, and its name always stands beside it.
STEP_COLOURS: dict[str, str] = {
    Step.COMPOSITION: "#2f8fce",
    Step.CASTING: "#e69f00",
    Step.HYDROGEN_REMOVAL: "#cc79a7",
    Step.REHEATING: "#d55e00",
    Step.ROLLING_MILL: "#009e73",
    Step.CONTINUOUS_MILL: "#f0e442",
    Step.COOLING_BED: "#9ad3f5",
    Step.OTHER: "#a39a8c",
}

# For letters that matplotlib's own font lacks: those of Linux, then Windows, then macOS.
_FALLBACK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Zen Hei"),
    *("WenQuanYi Micro Hei", "Droid Sans Fallback", "Noto Sans Thai", "Noto Sans Devanagari"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Leelawadee UI", "Nirmala UI"),
    *("PingFang SC", "Hiragino Sans GB", "Apple SD Gothic Neo", "Arial Unicode MS"),
)


def settings() -> dict[str, Any]:
    installed = set(fontManager.get_font_names())
    return {
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)],
        "font.size": 7.5,
        "text.parse_math": False,  # a name with two dollar signs is no formula
        "text.color": INK,
        "svg.fonttype": "none",
        "figure.constrained_layout.h_pad": 0.06,
        "figure.constrained_layout.w_pad": 0.06,
        "axes.titlesize": 8.5,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.titley": 1.0,
        "axes.labelcolor": INK,
        "axes.edgecolor": MUTED,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-8, 10),
        "grid.color": "#e6e8eb",
        "grid.linewidth": 0.5,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "lines.linewidth": 1.1,
        "lines.markersize": 4.5,
        "hatch.linewidth": 0.4,
        "legend.frameon": False,
        "legend.columnspacing": 1.4,
    }
