"""The quality review as one page, with no script and nothing to fetch."""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

import polars as pl
from markupsafe import Markup

from platctl.decisions.quality.review.answer import Review
from platctl.decisions.quality.review.finding import CapabilityRow, ReviewFinding, Trace
from platctl.progress import Progress
from platctl.report.charts.drawing import Chart, inline_svg
from platctl.report.charts.quality.capability import capability_chart
from platctl.report.charts.quality.scatter import source_bars
from platctl.report.charts.quality.trace import trace_chart
from platctl.report.commands import as_commands
from platctl.report.templating import templates

_MOST_ROWS = 40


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
    page = templates(worded=as_commands).get_template("review/review.html")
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
