"""A model's offline report and its ONNX export. Neither changes the store."""

import hashlib
import io
import tempfile
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse, Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.models import words
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(prefix="/models/{key}")


@routes.get("/report")
def report_page(visit: Visiting, key: str, written: bool = False) -> Response:
    """Drawing it is a job, which a reader may start too: once, until the store changes."""
    record = words.opened(visit, key).record
    path, title = _report_path(visit, record, written), f"Writing the report on model {record.id}"
    job = next((job for job in visit.workbench.jobs.open() if job.title == title), None)
    if path.exists():
        job = None
    elif job is None:
        job = visit.start(title, partial(_write_report, record.id, path))
    return visit.page("models/report.html", words=words, record=record, job=job)


@routes.get("/report.html")
def report_file(visit: Visiting, key: str) -> Response:
    record = words.opened(visit, key).record
    if not (path := _report_path(visit, record, newest=True)).exists():
        raise platctl.PlatctlError(
            f"The report on model {record.id} is not written yet.",
            "Ask for it on the model’s page.",
            code=platctl.Code.UNKNOWN_NAME,
        )
    return FileResponse(path, filename=f"report-model-{record.id}.html")


@routes.get("/onnx")
def onnx_export(visit: Visiting, key: str) -> Response:
    model, packed = words.opened(visit, key), io.BytesIO()
    name = f"model-{model.record.id}"
    with tempfile.TemporaryDirectory(dir=visit.workbench.folder) as folder:
        graph = Path(folder) / f"{name}.onnx"
        with zipfile.ZipFile(packed, "w") as archive:
            for path in (platctl.export_model(model, graph), graph):
                archive.write(path, path.name)
    named = {"Content-Disposition": f'attachment; filename="{name}.zip"'}
    return Response(packed.getvalue(), 200, named, "application/zip")


def _report_path(visit: Visit, record: platctl.ModelRecord, newest: bool) -> Path:
    """With `newest`, one that was written before the store's last change will do."""
    state = hashlib.sha256(repr(visit.state).encode()).hexdigest()[:16]
    path = visit.workbench.folder / f"report-{record.id}-{state}.html"
    written = path.parent.glob(f"report-{record.id}-*.html") if newest else ()
    return max(written, key=lambda each: each.stat().st_mtime, default=path)


def _write_report(
    key: int, path: Path, store: platctl.Store, progress: platctl.Progress
) -> Outcome:
    platctl.write_report(store, key, path, progress)
    for older in {*path.parent.glob(f"report-{key}-*.html")} - {path}:
        with suppress(OSError):  # on Windows, while it is downloaded
            older.unlink()
    return Outcome(f"{words.page_of(key)}/report?written=true")
