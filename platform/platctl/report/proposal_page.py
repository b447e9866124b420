"""A proposal as one page to sign, with no script and nothing to fetch."""

from dataclasses import dataclass
from datetime import UTC, datetime

from markupsafe import Markup

from platctl.decisions.practice.proposals.money import money
from platctl.decisions.practice.proposals.sheet.answer import ProposalSheet
from platctl.plant.specs import percent
from platctl.plant.text import interval_decimals, limit_range, significant
from platctl.report.charts.drawing import inline_svg
from platctl.report.charts.practice.aims import aims_chart
from platctl.report.commands import as_commands
from platctl.report.templating import templates


@dataclass(frozen=True)
class ProposalPage:
    """The whole page, and its picture as an SVG document with a caption, if it has one."""

    html: str
    picture: tuple[str, str] | None


def proposal_page_of(sheet: ProposalSheet) -> ProposalPage:
    chart = aims_chart(sheet)
    picture = (inline_svg(chart, ""), chart.caption) if chart else None
    page = templates(worded=as_commands).get_template("proposal/proposal.html")
    html = page.render(
        sheet=sheet,
        picture=picture and (Markup(picture[0]), picture[1]),
        written=datetime.now(UTC),
        money=money,
        chance=percent,
        limit_range=limit_range,
        significant=significant,
        within=_within,
    )
    return ProposalPage(html, picture)


def _within(value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return "–"
    if low is None or high is None or low >= high:
        return significant(value)
    return f"{value:.{interval_decimals(low, high)}f}"
