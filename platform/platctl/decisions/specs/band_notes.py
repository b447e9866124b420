"""Where the limits' bands do not fit the stored samples, which loading them tells."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import get_args

import numpy as np
import polars as pl

from platctl.datasets.assembly.joins import lab_samples
from platctl.decisions.specs.stored_steels import stored_steels
from platctl.errors import listing
from platctl.plant.bands import Span
from platctl.plant.specs import Specs
from platctl.plant.steel_limits import Kind, Steels, limits_for
from platctl.plant.text import counted
from platctl.store.connection import Connection
from platctl.store.plant.samples import read_records

_MOST_NOTES = 8


def band_notes(connection: Connection, specs: Specs) -> list[str]:
    records = read_records(connection)
    samples = lab_samples(connection, records).filter(~pl.col("void"))
    steels = stored_steels(connection, specs, samples, records)
    notes = [note for name in sorted(steels.values) for note in _unused(specs, steels, name)]
    notes += _unplaced(specs, steels)
    more = [f"There are {len(notes) - _MOST_NOTES} more such notes."] * (len(notes) > _MOST_NOTES)
    return notes[:_MOST_NOTES] + more


def _unused(specs: Specs, steels: Steels, name: str) -> Iterator[str]:
    """Bands in another unit, or on a mistyped text, put all steel in a wrong one without a gap."""
    limits: list[list[Span]] = []
    grades = set[str | None]()
    for grade, spec in specs.grades.items():
        for banded in (each for *_, table in spec.tables() for each in table.values()):
            if spans := [span for band in banded for span in band.spans if span.name == name]:
                limits.append(spans)
                grades.add(grade)
    values = np.ravel(steels.at(name, np.array([grade in grades for grade in steels.grades], bool)))
    if levels := {span.level: None for spans in limits for span in spans if span.level}:
        stored = sorted({text.strip() for text in values if isinstance(text, str)})
        known = {text.casefold() for text in stored}
        if stored and (unknown := [text for text in levels if text.casefold() not in known]):
            yield (
                f"A band is for {name} {listing(unknown)}, but the stored samples of those grades"
                f" have only {listing(stored)}. Check the spelling."
            )
        return
    ends = ({e for s in spans for e in (s.low, s.high) if math.isfinite(e)} for spans in limits)
    most = max(ends, key=len)
    edges, values = sorted(most), values[~np.isnan(values.astype(float))]
    if len(values) and (values.max() < edges[0] or values.min() > edges[-1]):
        yield (
            f"The bands of {name} end at {listing(f'{edge:g}' for edge in edges)}, but all stored"
            f" samples of those grades lie from {values.min():g} to {values.max():g}. Check that"
            " the bands are in the store's unit."
        )


def _unplaced(specs: Specs, steels: Steels) -> list[str]:
    """On the samples that lie in no band, or lack the value that picks one."""
    found = defaultdict[tuple[str | None, str, int, bool], list[str]](list)
    for kind in get_args(Kind):
        for name, own in limits_for(specs, kind, steels).items():
            counts, gaps = Counter[tuple[str | None, str]](), set()
            for at, first, count in zip(*np.unique(own.at, True, False, True), strict=True):
                if doubt := own.distinct[at].doubt:
                    counts[steels.grades[first], doubt] += int(count)
                    gaps |= {doubt} if own.distinct[at].placing.in_gap else set()
            for (grade, doubt), count in counts.items():
                found[grade, doubt, count, doubt in gaps].append(name)
    return [
        f"For {counted(count, 'stored sample')} of {grade}, {doubt}, so {listing(names)} cannot"
        " always be judged." + " Add a band, or a limit without one for all other steel." * in_gap
        for (grade, doubt, count, in_gap), names in found.items()
    ]
