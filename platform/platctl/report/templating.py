"""The templates of the offline pages, and what they may call."""

from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from platctl.plant.text import counted, number, sample_name
from platctl.report import labels


def templates(**filters: Callable[[str], str]) -> Environment:
    made = Environment(
        loader=PackageLoader("platctl.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: labels.printable(value) if type(value) is str else value,
    )
    for function in (
        *(number, counted, sample_name, labels.percent, labels.spaced, labels.short),
        *(labels.with_unit, labels.with_interval, labels.settings_line, labels.trial_line),
        labels.slope_text,
    ):
        made.filters[function.__name__] = function
    made.filters |= {"thousands": "{:,}".format, **filters}
    return made
