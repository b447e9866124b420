"""What the worker process does with an uploaded file."""

from dataclasses import dataclass
from pathlib import Path

import platctl
from platctl_web.jobs.worker import Outcome


@dataclass(frozen=True)
class Upload:
    """`name` is the user's name for the file. It is a label, and never part of a path."""

    name: str
    file: Path


@dataclass(frozen=True)
class Checked:
    """A preview, and the store that it holds for."""

    preview: platctl.Preview
    state: platctl.StoreState


def refuse_simulated(state: platctl.StoreState) -> None:
    if state.simulated:
        raise platctl.PlatctlError(
            "This store holds the demo plant, and real data must not join simulated data.",
            "Remove the demo plant under Data first.",
            code=platctl.Code.CONFLICTING_ARGUMENTS,
        )


def check(
    upload: Upload,
    choices: platctl.TableChoices,
    address: str,
    store: platctl.Store,
    progress: platctl.Progress,
) -> Outcome:
    # Given its bytes, the loader knows no path of the server's that a message could show.
    state, content = platctl.store_state(store), upload.file.read_bytes()
    preview = platctl.preview_file(store, content, choices, name=upload.name, progress=progress)
    return Outcome(address, result=Checked(preview, state))


def load(
    upload: Upload, shown: Checked, address: str, store: platctl.Store, progress: platctl.Progress
) -> Outcome:
    """If another load has come between and changes what this one does, the user sees that first."""
    state = platctl.store_state(store)
    refuse_simulated(state)
    if state.load != shown.state.load:
        now = check(upload, shown.preview.choices, address, store, progress).result
        if _effect(now.preview) != _effect(shown.preview):
            notice = "Nothing was loaded, since another load came between. This is how it is now."
            return Outcome(address, notice, now)
    content, options = upload.file.read_bytes(), shown.preview.options
    report = platctl.ingest_file(store, content, name=upload.name, progress=progress, **options)
    if report.id is None:
        return Outcome("/data", f"The store has all of {upload.name} already. Nothing was changed.")
    return Outcome(f"/loads/{report.id}", f"{upload.name} is loaded.")


def _effect(preview: platctl.Preview) -> object:
    return preview.columns, preview.report and preview.report.counts
