"""A chart is defined once, and drawn into the page or into a file of its own."""

import io
import math
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any
from xml.etree import ElementTree

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure, SubFigure

from platctl.report.charts import style
from platctl.report.labels import printable, wrapped

_SVG = "http://www.w3.org/2000/svg"
_HREF = "{http://www.w3.org/1999/xlink}href"
_FONT = re.compile(r"font-family: [^;]*;? ?")
_NO_DATE: dict[str, dict[str, Any]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
}
_LINE = 0.135  # inches for a line of a caption
_DPI = 200
# Matplotlib's settings and the warning filters are the whole process's.
_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    height: float  # inches
    draw: Callable[[SubFigure], None]


@dataclass(frozen=True)
class Drawn:
    content: bytes
    lacks_letters: bool  # some letter is in no installed font, and shows as a box


def panels(canvas: SubFigure, count: int, columns: int, **sharing: Any) -> list[Axes]:
    """So many panels, in rows of `columns`."""
    grid = canvas.subplots(math.ceil(count / columns), columns, squeeze=False, **sharing).ravel()
    for spare in grid[count:]:
        spare.remove()
    return list(grid[:count])


def legend(canvas: SubFigure, entries: Sequence[tuple[Artist, str]], columns: int = 5) -> None:
    handles, labels = zip(*entries, strict=True)
    canvas.legend(handles, labels, loc="outside upper left", ncols=columns, handlelength=2.6)


def hover(text: str) -> str:
    """An artist's `url` that shows as this text under the pointer."""
    return printable(text)


def inline_svg(chart: Chart, footer: str) -> str:
    """An element for the page, which sets the title and the caption itself."""
    return _svg(_render(chart, "svg", "", footer).content, chart.title)


def figure_file(chart: Chart, form: str, source: str, simulated: bool) -> Drawn:
    """A png, svg or pdf that explains itself."""
    title = f"{chart.title} (simulated data)" if simulated else chart.title
    drawn = _render(chart, form, wrapped(title, 76), wrapped(f"{chart.caption} {source}", 140))
    if form == "svg":  # its text is set by the viewer, in the viewer's fonts
        return Drawn(_svg(drawn.content, title).encode(), lacks_letters=False)
    return drawn


def _render(chart: Chart, form: str, title: str, footer: str) -> Drawn:
    lines = 2 * len(title.splitlines()) + len(footer.splitlines())
    settings = style.settings() | {"svg.hashsalt": chart.title}
    with (
        _ONE_AT_A_TIME,
        matplotlib.style.context(["default", settings]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure = Figure((style.WIDTH, chart.height + _LINE * lines), layout="constrained")
        if title:
            figure.suptitle(title, x=0.008, ha="left", size=10, weight="bold")
        if footer:
            figure.supxlabel(footer, x=0.008, ha="left", size=6.5, color=style.MUTED)
        chart.draw(figure.add_subfigure(figure.add_gridspec()[0]))
        file = io.BytesIO()
        if form == "svg":  # `savefig` would draw it twice, and a report has dozens
            FigureCanvasSVG(figure).print_svg(file, metadata=_NO_DATE[form])  # type: ignore[no-untyped-call]
        else:
            figure.savefig(file, format=form, dpi=_DPI, metadata=_NO_DATE[form])
    return Drawn(file.getvalue(), any("missing from" in str(w.message) for w in caught))


def _svg(content: bytes, title: str) -> str:
    """Matplotlib can attach only a link to a mark. Each link becomes the mark's hover text."""
    root = ElementTree.fromstring(content)
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        target = element.attrib.pop(_HREF, None)
        if element.tag == "a":
            element.tag, element.attrib = "g", {}
            ElementTree.SubElement(element, "title").text = target
        elif target:
            element.set("href", target)
        elif element.tag == "g":
            element.attrib.pop("id", None)  # every figure has an `axes_1`
        elif element.tag == "text":
            element.set("style", _FONT.sub("", element.get("style", "")))
        element.tail = None
        if len(element):
            element.text = None
    root.attrib |= {
        "xmlns": _SVG,
        "role": "img",
        "aria-label": printable(title),
        "font-family": "Arial, 'Liberation Sans', sans-serif",
    }
    return ElementTree.tostring(root, encoding="unicode")
