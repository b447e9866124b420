"""A chart is defined once, and drawn into the page or into a file of its own."""

import io
import re
from codecs import getwriter
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock
from xml.etree import ElementTree

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from platctl.report.charts import style
from platctl.report.charts.fonts import set_fonts
from platctl.report.labels import printable, wrapped

_SVG = "http://www.w3.org/2000/svg"
_HREF = "{http://www.w3.org/1999/xlink}href"
_FONT = re.compile(r"font-family: [^;]*;? ?")
_LINE = 0.135  # inches for a line of a caption
_DPI = 200
# Matplotlib's caches of fonts and of measured text are the whole process's.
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
    size, file = (style.WIDTH, chart.height + _LINE * lines), io.BytesIO()
    layout = ConstrainedLayoutEngine(h_pad=0.06, w_pad=0.06, hspace=0.02, wspace=0.02)
    with _ONE_AT_A_TIME:
        figure = Figure(size, _DPI, facecolor="white", edgecolor="white", layout=layout)
        if title:
            figure.suptitle(title, x=0.008, ha="left", size=10, color=style.INK, weight="bold")
        if footer:
            look = style.TEXT | {"size": 6.5, "color": style.MUTED}
            figure.supxlabel(footer, x=0.008, ha="left", **look)
        chart.draw(figure.add_subfigure(figure.add_gridspec()[0]))
        lacks_letters = set_fonts(figure.findobj(Text))
        _print(figure, form, file, chart.title)
    return Drawn(file.getvalue(), lacks_letters)


def _print(figure: Figure, form: str, file: io.BytesIO, title: str) -> None:
    """With no date in it. `savefig` would follow a user's settings, and draw it twice."""
    if form == "png":
        FigureCanvasAgg(figure).print_png(file)  # type: ignore[no-untyped-call]
    elif form == "pdf":
        from matplotlib.backends.backend_pdf import FigureCanvasPdf  # fontTools is slow to import

        FigureCanvasPdf(figure).print_pdf(file, metadata={"CreationDate": None})  # type: ignore[no-untyped-call]
    else:
        FigureCanvasSVG(figure)  # the layout measures its text there
        figure.set_dpi(72)
        renderer = _SvgRenderer(figure, getwriter("utf-8")(file), title)
        figure.draw(renderer)
        renderer.finalize()  # type: ignore[no-untyped-call]


class _SvgRenderer(RendererSVG):
    """Text stays text, and IDs are repeatable. Matplotlib offers both only as global settings."""

    def __init__(self, figure: Figure, file: object, title: str) -> None:
        self._title, (width, height) = title, figure.bbox.size
        nothing = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        super().__init__(width, height, file, metadata=nothing)  # type: ignore[no-untyped-call]

    def _draw_text_as_path(self, *text: object) -> None:
        self._draw_text_as_text(*text)  # type: ignore[no-untyped-call]

    def _make_id(self, kind: str, content: object) -> str:
        return kind + sha256(f"{self._title}{content!s}".encode()).hexdigest()[:10]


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
