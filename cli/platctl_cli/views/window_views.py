"""How a window reads in the terminal."""

import platctl
from platctl import percent
from platctl_cli import output
from platctl_cli.views import model_views

_FIGURES = ("low", "aim", "high")
_CHANCES = ("chance", "mean_chance", "lands_inside")
_RANGES = (
    *("parameter", "unit", *_FIGURES, *_CHANCES),
    *("present_aim", "scatter", "low_set_by", "high_set_by"),
)


def print_window(found: "platctl.Window") -> None:
    # The figures are shown in full, since the chances are for exactly these.
    ranges = (
        row | {n: f"{row[n]:.12g}" for n in _FIGURES} | {n: percent(row[n]) for n in _CHANCES}
        for row in found.rows.to_dicts()
    )
    title = model_views.heading(f"Window for {found.steel}", found.model.simulated)
    output.rows(_RANGES, ([row[name] for name in _RANGES] for row in ranges), title=title)
    output.legend(("chance", "window_chance"), "mean_chance", "lands_inside", "scatter")
    output.say()
    past = [
        (
            row["place"] + ", not learned from" * (row["among"] == "unseen"),
            *(row[name] for name in ("heats", "failed_heats", "tests", "failed_tests")),
            f"{row['passed']:.0%} ({row['low']:.0%} to {row['high']:.0%})" if row["heats"] else "",
        )
        for row in found.record.to_dicts()
        if row["heats"] or row["among"] == "all"
    ]
    heats = f"{found.heat_word}s"
    output.rows(
        ("place", heats, f"failed_{heats}", "tests", "failed_tests", "passed"),
        past,
        title=f"How past {heats} fared against these limits, with 90% intervals",
    )
    output.say(f"  {found.record_caution}", "dim")
    output.say()
