"""Drafting a mapping from the sources themselves."""

from collections.abc import Sequence
from pathlib import Path

from platctl.errors import PlatctlError
from platctl.files import write_whole
from platctl.ingest.plans.draft_mapping import draft
from platctl.ingest.plans.draft_sources import candidates
from platctl.ingest.spool import spooling
from platctl.plant.lists import as_names
from platctl.progress import Progress, silent


def draft_mapping(
    sources: Sequence[str], target: Path | str = "plant.toml", progress: Progress = silent
) -> str:
    """Write a commented draft for these URLs, files or globs, and return its text."""
    sources, target = as_names(sources), Path(target)
    if target.exists():
        raise PlatctlError(
            f"{target} exists, and a draft overwrites nothing. Give another --output."
        )
    with spooling() as spool:
        text = draft([c for s in sources for c in candidates(s, target.parent, spool, progress)])
    write_whole({target: text.encode()})
    return text
