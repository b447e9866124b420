"""What the sources of scatter come to, in sentences, and what to do about the largest."""

from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.scatter.ranking import Ranking
from platctl.plant.text import counted, difference_unit, number

SLIGHT = 0.01  # grades that differ by less of the variance are not worth setting apart
_MOST, _ALL = 0.5, 0.95
_DUPLICATES = "Test two neighbouring specimens from each of 20 pieces, to measure the test itself."
_UNRECORDED = "the test, the sampling, or something that is not recorded"


def amount(value: float, unit: str | None) -> str:
    """Of a standard deviation."""
    return f"{number(value)} {difference_unit(unit) or ''}".strip()


def share_text(share: float) -> str:
    if abs(share) < 0.005:
        return "under 1%"
    return "over 99%" if share >= 0.995 else f"{share:.0%}".replace("-", "−")


def heats_word(tests: PlantHistory) -> str:
    return tests.counted(2).removeprefix("2 ")


def labels_of(tests: PlantHistory) -> dict[str, str]:
    return {
        **{source: f"Between {source}s" for source in ("grade", "dimension", "period")},
        "heat": f"Between {heats_word(tests)}",
        "within_heat": f"Within a {tests.grouping}",
    }


def findings_of(ranking: Ranking) -> tuple[list[str], str]:
    """The sentences, and the next step."""
    measure, within = ranking.measure, ranking.within
    if not ranking.total:
        return [f"No scatter of {measure.name} within a grade can be told from these tests."], ""
    if ranking.doubt:
        return [f"{ranking.doubt}: the figures are rough, and the sources are not ranked."], ""
    grades = ranking.found.sources.get("grade")
    between = grades.variance if grades else 0.0
    is_slight = between < SLIGHT * ranking.total
    subject, total = f"{measure.name}{' within a grade' * (not is_slight)}", ranking.total
    if len(ranking.parts) == 1 and not within:
        lead = (
            f"{subject} scatters by {amount(total**0.5, measure.unit)} (sd), and these data cannot"
            " tell how much of that is the steel and how much the test."
        )
        return [lead], _DUPLICATES
    total += between * is_slight
    shares = [share_text(ranking.parts[name].variance / total) for name in ranking.rivals]
    places = [_place(ranking, name) for name in ranking.rivals]
    lead, inside = f"{shares[0]} of the variance of {subject} lies {places[0]}", _inside(ranking)
    if len(places) > 1:
        rest = " and ".join(map(" ".join, zip(shares[1:], places[1:], strict=True)))
        lead += f", and {rest}. The data do not tell which is the largest"
    elif ranking.test_is_largest:
        inside.insert(0, f"{lead[0].upper()}{lead[1:]}, and tighter chemistry cannot mend that.")
        lead = (
            "The test itself, with the sampling and whatever is not recorded, is the largest part"
            f" of the scatter of {subject}"
        )
    elif ranking.rivals == ["within_heat"] and within and within.share > _MOST:
        lead += (
            f", but {share_text(within.share)} of that goes with {within.parameter}, which differs"
            " between them"
        )
        inside = inside[1:]
    elif ranking.rivals == ["within_heat"]:
        lead += ", and tighter chemistry cannot mend that"
    elif ranking.rivals == ["heat"] and not within:
        lead += ", which includes the test's own scatter"
    return [f"{lead[0].upper()}{lead[1:]}.", *inside], _next_step(ranking)


def _place(ranking: Ranking, source: str) -> str:
    place = labels_of(ranking.tests)[source].lower().replace("within a", "between tests of one")
    return f"{place} (sd {amount(ranking.parts[source].variance ** 0.5, ranking.measure.unit)})"


def _inside(ranking: Ranking) -> list[str]:
    """How much of the scatter within a heat can be the test's."""
    if not (within := ranking.within):
        return []
    heat, texts = ranking.tests.grouping, []
    if within.all_equal:
        return [
            f"No recorded parameter differs between the tests of a {heat}, so what lies between"
            f" them is {_UNRECORDED}."
        ]
    if within.parameter:
        texts.append(
            f"Within a {heat}, {share_text(within.share)} of the variance goes with"
            f" {within.parameter} alone."
        )
    if not (equal := within.equal):
        cause = "Too few separate" if within.sets else "No two"
        return [
            *texts,
            f"{cause} tests of a {heat} are known to have equal parameters, so the test's own"
            " scatter cannot be told from real differences between them.",
        ]
    share = equal.variance / max(within.variance, equal.variance)
    rest = " The rest comes with the parameters that differ." * (equal.high < within.variance)
    whole = ranking.parts["within_heat"].variance
    aside = ", far results aside" * (
        abs(equal.variance / max(whole, equal.variance) - share) > SLIGHT
    )
    return [
        *texts,
        f"Tests whose recorded parameters are all equal still scatter by"
        f" {amount(equal.variance**0.5, ranking.measure.unit)} ({number(equal.low**0.5)} to"
        f" {number(equal.high**0.5)}, from {counted(within.sets, 'set')}), which is about"
        f" {share_text(share) if share < _ALL else 'all'} of the variance within a {heat}{aside}."
        f" That part is {_UNRECORDED}.{rest}",
    ]


def _next_step(ranking: Ranking) -> str:
    within, first, tests = ranking.within, ranking.rivals[0], ranking.tests
    if first == "dimension":
        return "Judge each dimension by itself, and consider an aim for each."
    if first == "period":
        return f"Chart {ranking.measure.name} in time, and ask what changed where its level moves."
    if not within:
        return _DUPLICATES
    if first == "heat" and not tests.samples["grade"].count():
        return (
            "If these are several grades, load each test's grade, since differences by design hide"
            f" the scatter. Otherwise look at what differs between {heats_word(tests)}."
        )
    if first == "heat":
        return f"Look at what differs between {heats_word(tests)}, such as the elements."
    if within.all_equal or (within.equal and within.equal.variance > _MOST * within.variance):
        return (
            "Before changing the alloy, test neighbouring specimens of one piece, and specimens"
            " from its two ends: the first shows the test's scatter, the second the steel's."
        )
    if within.parameter:
        return (
            f"Compare results at equal {within.parameter} before judging the lab. Hold it steadier,"
            " unless it differs by design."
        )
    if within.equal:
        return (
            f"Look at what differs between the pieces of a {tests.grouping}, such as the rolling."
        )
    return _DUPLICATES
