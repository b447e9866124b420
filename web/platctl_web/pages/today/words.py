"""How verdicts, steps, limits and ranges read on these pages."""

import platctl
from platctl_web.shell import figures, wording
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Row

# Each with the kind of its tag. Those of a check:
CHECKS = {
    "alarm": ("bad", "Needs attention"),
    "watch": ("care", "Worth a look"),
    "unchecked": ("plain", "Not checked"),
    "clear": ("good", "All well"),
}
RISKS = {
    "alarm": ("bad", "High risk"),
    "watch": ("care", "At risk"),
    "unchecked": ("plain", "Not judged"),
    "clear": ("good", "Likely to pass"),
}
SOURCES = {
    "alarm": ("bad", "Quiet"),
    "watch": ("care", "Behind"),
    "unchecked": ("plain", "No rhythm yet"),
    "clear": ("good", "On time"),
}
# Of a heat, and of one result.
VERDICTS = {
    "failed": ("bad", "Failed"),
    "awaiting": ("plain", "Awaiting the lab"),
    "passed": ("good", "Passed"),
    "incomplete": ("care", "Incomplete"),
    "no_limits": ("plain", "No limits"),
    "void": ("plain", "Void"),
    "no_limit": ("plain", "No limit"),
    "open": ("care", "Not settled"),
    "unplaced": ("care", "Band not known"),
    "excluded": ("plain", "Excluded"),
}
_AS_RECORDED = 6  # digits; a value just beyond a limit must not read as the limit itself


def recorded(value: float | None, qualifier: str | None = None) -> str:
    return (qualifier or "") + figures.number(value, _AS_RECORDED)


def measured(value: float | None, qualifier: str | None = None) -> str:
    """Without the digits that a change of unit adds."""
    return (qualifier or "") + figures.number(value)


def result(row: Row, value: str = "value") -> str:
    """With as many digits as tell it from its limits."""
    ends = (figures.number(row[end]) for end in ("minimum", "maximum") if row[end] is not None)
    shown = recorded if figures.number(row[value]) in ends else measured
    return shown(row[value], row.get("qualifier"))


def between(lowest: str, highest: str) -> str:
    return lowest if lowest == highest else f"{lowest} to {highest}"


def limits(row: Row) -> str:
    """With their band, where the row has one."""
    if row.get("doubt"):
        return f"{_ends(row)} at the strictest, since {row['doubt']}"
    return _ends(row) + (f" for {wording.inequalities(row['band'])}" if row.get("band") else "")


def _ends(row: Row) -> str:
    low, high = row["minimum"], row["maximum"]
    if low is None:
        return "no limit" if high is None else f"at most {recorded(high)}"
    return f"at least {recorded(low)}" if high is None else f"{recorded(low)} to {recorded(high)}"


def sample_name(row: Row) -> str:
    retest = f", retest {row['retest']}" * bool(row["retest"])
    return f"{row['sample'] or 'unnamed'}{retest}"


def page_of(row: Row) -> str:
    """Of a row with a `name`, and a `sample_id` unless it is a heat."""
    is_heat = row["sample_id"] is None
    return address("/heat", name=row["name"] if is_heat else None, sample=row["sample_id"])


def cause(fault: platctl.PlatctlError, sheet: platctl.HeatSheet) -> str:
    return fault.cause.removeprefix(f"Heat {sheet.name}: ")


def told(notes: list[str]) -> list[str]:
    """The notes of a prediction, without the names of its columns."""
    return [
        note.replace(", marked `own_results`", "").replace("`chance`", "The chance")
        for note in notes
    ]
