"""The quality review as one page, with no script and nothing to fetch."""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

import polars as pl
from markupsafe import Markup

from platctl.decisions.quality.review.answer import Review
from platctl.decisions.quality.review.finding import CapabilityRow, ReviewFinding, Trace
from platctl.mentions import Argument, reworded
from platctl.progress import Progress
from platctl.report.charts.drawing import Chart, inline_svg
from platctl.report.charts.quality.capability import capability_chart
from platctl.report.charts.quality.scatter import source_bars
from platctl.report.charts.quality.trace import trace_chart
from platctl.report.labels import printable
from platctl.report.templating import templates

_MOST_ROWS = 40
# What the terminal calls those functions whose command has another name.
_COMMANDS = {"load_specs": "specs load", "exclude": "datasets exclude", "ingest_file": "ingest"}
_POSITIONAL = "name", "property", "sample_id"


@dataclass(frozen=True)
class ReviewPage:
    """The whole page, and each finding's picture as an SVG document with its caption."""

    html: str
    pictures: list[tuple[str, str]]


def review_page_of(review: Review, progress: Progress) -> ReviewPage:
    pictures = []
    for done, finding in enumerate(review.findings):
        progress("Drawing", done, len(review.findings))
        chart = _chart(finding)
        pictures.append((inline_svg(chart, "Simulated data" * review.simulated), chart.caption))
    rows = review.capability.rows
    # An element far from its limits is nobody's concern on a Monday.
    shown = rows.filter((pl.col("kind") == "property") | (pl.col("verdict") != "capable"))
    page = templates(worded=_worded).get_template("review/review.html")
    html = page.render(
        review=review,
        pictures=[(Markup(svg), caption) for svg, caption in pictures],
        capability=shown.head(_MOST_ROWS).to_dicts(),
        omitted=len(rows) - min(len(shown), _MOST_ROWS),
        failures=review.failures.head(_MOST_ROWS).to_dicts(),
        written=datetime.now(UTC),
        version=version("platctl"),
    )
    return ReviewPage(html, pictures)


def _chart(finding: ReviewFinding) -> Chart:
    picture = finding.picture
    if isinstance(picture, CapabilityRow):
        return capability_chart(picture.table, picture.at, with_note=finding.kind != "capability")
    return trace_chart(picture) if isinstance(picture, Trace) else source_bars(picture)


def _worded(message: str) -> Markup:
    """On paper, a step that the library words in Python reads best as a command."""

    def flag(argument: Argument) -> str:
        own = f"--{argument.name}"
        if argument.value is None or argument.value is True:
            return own
        return argument.as_typed(None if argument.name in _POSITIONAL else own)

    def command(function: str, arguments: list[Argument]) -> str:
        flags = sorted(map(flag, arguments), key=lambda each: each.startswith("-- "))
        return f"\0{' '.join(['platctl', _COMMANDS.get(function, function), *flags])}\0"

    text = reworded(message.replace("\0", ""), lambda each: f"\0{flag(each)}\0", command)
    parts = enumerate(map(printable, text.split("\0")))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in parts)
