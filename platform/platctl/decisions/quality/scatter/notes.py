"""Where the scatter of a source lies that cannot be told, and what else a reader must know."""

import numpy as np

from platctl.analysis.quality.scatter.components import HEATS_FOR_PERIODS, Components
from platctl.analysis.quality.scatter.repeats import far_results
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.scatter.findings import heats_word, share_text
from platctl.errors import listing
from platctl.numerics.grades_and_time.periods import heat_times
from platctl.numerics.grades_and_time.timeline import pace
from platctl.plant.text import counted, sample_name


def source_notes(tests: PlantHistory, measure: Measure, found: Components) -> list[str]:
    sources, heat, heats = found.sources, tests.grouping, heats_word(tests)
    notes = _far(tests, measure, found)
    if "heat" not in sources:
        where = " It lies in that between grades." * ("grade" in sources)
        cause = f"No grade has several {heats} of one dimension"
        return [*notes, f"{cause}, so the scatter between {heats} cannot be told.{where}"]
    if "within_heat" not in sources and heat != "test":
        notes.append(
            f"Too few {heats} have several tests, so the scatter within a {heat} cannot be told. It"
            f" lies in that between {heats}, with the test's own."
        )
    sizes = np.unique(tests.heats, return_counts=True)[1]
    if "within_heat" in sources and (repeated := int((sizes > 1).sum())) < len(sizes) / 2:
        notes.append(
            f"The scatter within a {heat} is that of the {repeated:,} of"
            f" {tests.counted(len(sizes))} that have several tests, which may not be typical."
        )
    notes.append(_periods(tests, found.period_heats))
    if not tests.samples["grade"].count():
        notes.append(f"No grade is recorded, so any scatter between grades lies between {heats}.")
    elif "grade" not in sources:
        notes.append(f"All tests are of {tests.samples['grade'][0]}, so no grades are compared.")
    return notes


def _far(tests: PlantHistory, measure: Measure, found: Components) -> list[str]:
    if not (far := far_results(found.about_kind)).any():
        return []
    rows = zip(tests.samples.filter(far).to_dicts(), tests.values(measure)[far], strict=True)
    names = listing((f"{value:g} in {sample_name(row)}" for row, value in rows), 5)
    share = (found.about_kind[far] ** 2).sum() / (found.about_kind**2).sum()
    aside = ", but not in what is said of the test" * ("within_heat" in found.sources)
    return [
        f"Far from the rest of the grade, with {share_text(share)} of its variance: {measure.name}"
        f" {names}. Check for a mixed-up specimen. Such a result counts in the sources{aside}."
    ]


def _periods(tests: PlantHistory, span: int) -> str:
    heats = heats_word(tests)
    if not span:
        cause = (
            f"Periods need {HEATS_FOR_PERIODS} {heats} of known order, with several of each grade"
            if tests.samples["time"].count()
            else "No times are recorded"
        )
        return f"{cause}, so campaigns and drift lie in the scatter between {heats}."
    times = heat_times(tests.times, tests.heats)
    times = np.sort(times[~np.isnan(times)])
    days = max(span * pace(times), float(np.median(np.diff(np.unique(times)))))
    length = counted(round(days), "day") if days >= 1 else counted(round(24 * days) or 1, "hour")
    return (
        f"A period is a run of {tests.counted(span)} (about {length}) or longer, such as a campaign"
        f" or a drift. Briefer changes count partly as scatter between {heats}."
    )
