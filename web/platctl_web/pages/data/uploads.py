"""From an uploaded file to its load: each column's role, and the loader's questions."""

from functools import partial

from fastapi import APIRouter
from fastapi.responses import RedirectResponse, Response
from starlette.datastructures import UploadFile

import platctl
from platctl_web.pages.data import column_form, kept_uploads, load_tables, upload_jobs, words
from platctl_web.pages.data.questions import answer, questions
from platctl_web.pages.data.upload_jobs import Checked, Upload
from platctl_web.shell import forms
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(prefix="/uploads")


@routes.post("")
def upload_file(visit: Visiting, typed: forms.Form) -> Response:
    if not isinstance(file := typed.fields.get("file"), UploadFile):
        raise forms.refusal("No file was sent.", "Choose one.", "upload")
    with file.file as content:
        upload_jobs.refuse_simulated(visit.state)
        if (name := file.filename or "").lower().endswith(".toml"):
            raise forms.refusal(
                "That is a mapping or a file of limits, and no table.",
                "A mapping names databases and files on the server, so it is run from the command"
                " line, with “platctl ingest”. Limits belong under `platctl.load_specs()`.",
                "upload",
            )
        upload = kept_uploads.keep(visit.workbench, name, content)
    return _check(visit, upload, platctl.TableChoices())


@routes.get("/{key}")
def upload_page(visit: Visiting, key: str) -> Response:
    check = kept_uploads.find(visit.workbench, key)
    outcome = check.job.outcome
    if not outcome or not outcome.result:
        return RedirectResponse(outcome.address if outcome else check.job.address, 303)
    preview: platctl.Preview = outcome.result.preview
    sheets = filter(None, dict.fromkeys([*preview.sheets, preview.choices.reading.sheet]))
    return visit.page(
        "data/upload.html",
        name=check.upload.name,
        preview=preview,
        sheets=[(title, title) for title in sheets],
        fields=column_form.shown(preview),
        fields_of=column_form.FIELDS_OF,
        questions=questions(preview),
        tables=load_tables.of_report(preview.report) if preview.report else [],
        words=words,
    )


@routes.post("/{key}")
def check_again(visit: Visiting, key: str, typed: forms.Form) -> Response:
    upload, shown = _checked(visit, key)
    preview = shown.preview
    changed = column_form.changes(preview, typed) | answer(preview, typed.text("answer"))
    return _check(visit, upload, column_form.chosen(preview, changed))


@routes.post("/{key}/load")
def load_upload(visit: Visiting, key: str, typed: forms.Form) -> Response:
    """One change can alter other columns, so nothing is loaded that has not been shown."""
    upload, shown = _checked(visit, key)
    if not shown.preview.report or column_form.changes(shown.preview, typed):
        return check_again(visit, key, typed)
    upload_jobs.refuse_simulated(visit.state)
    job = kept_uploads.add_check(
        visit.workbench,
        upload,
        lambda at: visit.start(
            f"Loading {upload.name}", partial(upload_jobs.load, upload, shown, at)
        ),
    )
    return forms.follow(job)


def _check(visit: Visit, upload: Upload, choices: platctl.TableChoices) -> Response:
    title, work = f"Checking {upload.name}", partial(upload_jobs.check, upload, choices)
    job = kept_uploads.add_check(
        visit.workbench, upload, lambda at: visit.start(title, partial(work, at), brief=True)
    )
    return forms.follow(job)


def _checked(visit: Visit, key: str) -> tuple[Upload, Checked]:
    check = kept_uploads.find(visit.workbench, key)
    if not (check.job.outcome and check.job.outcome.result):
        raise forms.refusal("This file has not been checked yet.", "Open its page.", "upload")
    return check.upload, check.job.outcome.result
