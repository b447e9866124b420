"""The small marks that many pages share. static/css/marks.css gives their colours and signs."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

import platctl
from platctl_web.shell import wording


def tag(kind: str, text: str, hint: str = "") -> Markup:
    """A verdict in a word or two. `kind` is good, care, bad or plain; each has a shape too."""
    return _mark(f"tag {kind}", text, hint)


def step(name: str) -> Markup:
    return _mark(f"step step-{name}", wording.label(name))


def evidence(verdict: str, text: str = "", hint: str = "") -> Markup:
    """How well the data establish an influence."""
    return _mark(f"evidence {verdict}", text or wording.label(verdict), hint)


def influence(row: Mapping[str, Any]) -> Markup:
    """Of a row of `Findings`. A trial's verdict goes before the records'."""
    if row["trial_verdict"] in ("confirmed", "refuted"):
        return trial(row["trial_verdict"], row["reading"])
    return evidence(row["verdict"], row["reading"])


def trial(verdict: str, text: str = "") -> Markup:
    kind = {"confirmed": "good", "refuted": "bad"}.get(verdict, "plain")
    return tag(kind, text or wording.label(verdict), platctl.TERMS[verdict])


def _mark(kind: str, text: str, hint: str = "") -> Markup:
    title = Markup(' title="{}"').format(hint) if hint else ""
    return Markup('<span class="{}"{}>{}</span>').format(kind, title, text)
