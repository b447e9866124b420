"""Which source of scatter is the largest, and how that reads."""

from functools import cached_property

import numpy as np

from platctl.analysis.evaluation.accuracy import wild_results
from platctl.analysis.quality.scatter.components import HEATS_FOR_PERIODS, Component, Components
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.scatter.within import Within
from platctl.errors import listing
from platctl.numerics.grades_and_time.periods import are_dated, heat_times
from platctl.numerics.grades_and_time.timeline import pace
from platctl.plant.text import counted, number, sample_name

_FEW_HEATS, _FEW_REPEATED = 20, 10
_MANY_BOUNDS = 0.1


def amount(value: float, unit: str | None) -> str:
    return f"{number(value)} {unit or ''}".strip()


def share_text(share: float) -> str:
    return "under 1%" if share < 0.005 else "over 99%" if share >= 0.995 else f"{share:.0%}"


def is_above(one: Component, other: Component) -> bool:
    """Whether their intervals lie apart."""
    return bool(np.fmin(one.low, one.variance) > np.fmax(other.high, other.variance))


class Words:
    """Scatter between grades is by design, so the sources are ranked within a grade."""

    def __init__(
        self,
        tests: PlantHistory,
        measure: Measure,
        found: Components,
        within: Within | None,
        bounded: int,
    ) -> None:
        self.tests, self.measure, self.found = tests, measure, found
        self.within, self.bounded = within, bounded
        ranked = sorted(found.sources.items(), key=lambda each: -each[1].variance)
        self.parts = {name: each for name, each in ranked if name != "grade"}
        self.total = sum(each.variance for each in self.parts.values())
        self.sizes = np.unique(tests.heats, return_counts=True)[1]
        self.heat, self.heats = tests.grouping, tests.counted(2).removeprefix("2 ")
        self.subject = f"the variance of {measure.name}" + " within a grade" * (
            "grade" in found.sources
        )
        self.places = {
            "grade": "between grades",
            "dimension": "between dimensions",
            "period": "between periods",
            "heat": f"between {self.heats}",
            "within_heat": f"between tests of one {self.heat}",
        }
        self.labels = {name: text.capitalize() for name, text in self.places.items()}
        self.labels["within_heat"] = f"Within a {self.heat}"

    @cached_property
    def doubt(self) -> str:
        """Why the sources cannot be ranked, if so."""
        repeated = int((self.sizes > 1).sum())
        if len(self.sizes) < _FEW_HEATS:
            return f"These figures rest on only {self.tests.counted(len(self.sizes))}"
        if self.within and repeated < _FEW_REPEATED:
            return f"Several tests were made of only {self.tests.counted(repeated)}"
        if self.bounded > _MANY_BOUNDS * (self.bounded + len(self.tests)):
            return f"{counted(self.bounded, 'result')} of {self.measure.name} are only bounds"
        return ""

    @cached_property
    def rivals(self) -> list[str]:
        """The largest source, and those that it does not clearly exceed."""
        first = next(iter(self.parts.values()))
        return [name for name, c in self.parts.items() if c is first or not is_above(first, c)]

    @cached_property
    def largest(self) -> str | None:
        if self.doubt or len(self.parts) < 2 or not self.total or len(self.rivals) > 1:
            return None
        # Without repeated tests, what lies between heats may be all the test's.
        return None if self.rivals == ["heat"] and not self.within else self.rivals[0]

    @cached_property
    def test_is_largest(self) -> bool:
        if self.largest != "within_heat" or not self.within or not (equal := self.within.equal):
            return False
        rest = Component(self.parts["within_heat"].variance - equal.variance)
        others = (each for name, each in self.parts.items() if name != "within_heat")
        return all(is_above(equal, each) for each in (rest, *others))

    def findings(self) -> tuple[list[str], str]:
        """The sentences, and the next step."""
        name = self.measure.name
        if not self.total:
            return [f"No scatter of {name} within a grade can be told from these tests."], ""
        if self.doubt:
            return [f"{self.doubt}, so they are rough, and the sources are not ranked."], ""
        if len(self.parts) == 1 and not self.within:
            sd = amount(self.total**0.5, self.measure.unit)
            lead = (
                f"{name} scatters by {sd} (sd){' within a grade' * ('grade' in self.found.sources)},"
                " and these data cannot tell how much of that is the steel and how much the test."
            )
            return [lead], self._duplicates()
        first, *others = self.rivals
        lead = f"{self._share(first).capitalize()} of {self.subject} lies {self._place(first)}"
        if others:
            rest = " and ".join(f"{self._share(each)} {self._place(each)}" for each in others)
            lead += f", and {rest}. The data do not tell which is the largest"
        elif first == "within_heat":
            lead += ", so tighter chemistry cannot mend it"
        elif first == "heat" and not self.within:
            lead += ", which includes the test's own scatter"
        return [f"{lead}.", *self._inside()], self._next_step()

    def notes(self) -> list[str]:
        sources, notes = self.found.sources, []
        if "heat" not in sources:
            notes.append(
                f"No grade has several {self.heats}, so the scatter between them cannot be told."
                + " It lies in that between grades." * ("grade" in sources)
            )
        elif not self.within and self.heat != "test":
            notes.append(
                f"Too few {self.heats} have several tests, so the scatter within a {self.heat} cannot"
                f" be told. It lies in that between {self.heats}, with the test's own."
            )
        if "heat" in sources:
            notes.append(self._periods())
        if not self.tests.samples["grade"].count():
            notes.append(f"No grade is recorded, so any that differ count as {self.heats} that do.")
        wild = self.tests.samples.filter(wild_results(self.found.about_kind))
        if len(wild):
            names = dict.fromkeys(map(sample_name, wild.iter_rows(named=True)))
            notes.append(
                f"Much of the scatter comes from {counted(len(wild), 'far result')}, of"
                f" {listing(names, 3)}. Check {'it' if len(wild) == 1 else 'them'} first."
            )
        return notes

    def _share(self, source: str) -> str:
        return share_text(self.parts[source].variance / self.total)

    def _place(self, source: str) -> str:
        sd = amount(self.parts[source].variance ** 0.5, self.measure.unit)
        return f"{self.places[source]} (sd {sd})"

    def _inside(self) -> list[str]:
        """How much of the scatter within a heat can be the test's."""
        if not (within := self.within):
            return []
        inside, texts = f"the variance within a {self.heat}", []
        unrecorded = "the test, the sampling, or something that is not recorded"
        if within.all_equal:
            texts.append(
                f"No recorded parameter differs between the tests of a {self.heat}, so what lies"
                f" between them is {unrecorded}."
            )
        elif equal := within.equal:
            sd = amount(equal.variance**0.5, self.measure.unit)
            ends = f"{number(equal.low**0.5)} to {number(equal.high**0.5)}, from " * (equal.low > 0)
            share = equal.variance / self.parts["within_heat"].variance
            part = f"{share_text(share)} of" if share < 0.95 else "about all of"
            texts.append(
                f"Tests whose recorded parameters are all equal still scatter by {sd}"
                f" ({ends}{counted(within.sets, 'set')}), which is {part} {inside}. That part is"
                f" {unrecorded}{', and it is the largest of all' * self.test_is_largest}."
            )
        if within.parameter:
            texts.insert(
                len(texts) * self.test_is_largest,
                f"{within.parameter} differs between the tests of a {self.heat}, and alone accounts"
                f" for {share_text(within.share)} of {inside}.",
            )
        if not (within.all_equal or within.equal):
            texts.append(
                f"{'Too few' if within.sets else 'No'} tests of a {self.heat} have equal recorded"
                " parameters, so the test's own scatter cannot be told from real differences."
            )
        return texts

    def _next_step(self) -> str:
        within, first = self.within, self.rivals[0]
        if first == "dimension":
            return "Judge each dimension by itself, and consider an aim for each."
        if first == "period":
            return f"Chart {self.measure.name} in time, and ask what changed where its level moves."
        if not within:
            return self._duplicates()
        if first == "heat":
            return (
                f"Look for the parameters that differ between {self.heats}, such as the elements."
            )
        if within.parameter and not self.test_is_largest:
            return (
                f"Compare results at equal {within.parameter} before judging the lab, and hold it"
                " steadier if it does not differ by design."
            )
        if within.equal and not is_above(Component(self.parts[first].variance / 2), within.equal):
            return (
                "Before changing the alloy, test neighbouring specimens of one piece, and specimens"
                " from its far ends: the first gives the test's scatter, the second the steel's."
            )
        if within.equal:
            return f"Look at what differs between the pieces of a {self.heat}, such as the rolling."
        return self._duplicates()

    def _duplicates(self) -> str:
        return "Test two neighbouring specimens from each of 20 pieces, to measure the test itself."

    def _periods(self) -> str:
        tests, span = self.tests, self.found.period_heats
        if not span:
            cause = (
                f"Periods need {HEATS_FOR_PERIODS} dated {self.heats}, with several of a grade"
                if are_dated(tests.times, tests.heats)
                else f"{'Too few' if tests.samples['time'].count() else 'No'} times are recorded"
            )
            return f"{cause}, so campaigns and drift lie in the scatter between {self.heats}."
        times = heat_times(tests.times, tests.heats)
        times = np.sort(times[~np.isnan(times)])
        days = max(span * pace(times), float(np.median(np.diff(np.unique(times)))))
        length = (
            counted(round(days), "day") if days >= 1 else counted(round(24 * days) or 1, "hour")
        )
        return (
            f"A period is whatever {tests.counted(span)} in a row or more have in common (about"
            f" {length} or longer), such as a campaign or a drift. Briefer changes count partly as"
            f" scatter between {self.heats}."
        )
