"""Drafting a mapping from the sources themselves."""

from __future__ import annotations

from pathlib import Path

from platctl.api.use_case import use_case
from platctl.arguments import FilePath, Names
from platctl.ingest.plans.draft_mapping import DraftMapping
from platctl.ingest.plans.draft_sources import write_draft
from platctl.progress import Progress, silent


@use_case
def draft_mapping(
    sources: Names, target: FilePath = "plant.toml", progress: Progress = silent
) -> DraftMapping:
    """Inspect databases (by URL), files or globs, and write a commented draft of their mapping.

    Its keys, names and units are guesses, for a person to check. `target` must not exist. Returns
    the draft's text.
    """
    return write_draft(sources, Path(target), progress)
