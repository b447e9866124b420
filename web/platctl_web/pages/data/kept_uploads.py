"""The uploaded files that wait to be loaded, and each check that was made of them."""

import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import BinaryIO
from weakref import WeakKeyDictionary

import platctl
from platctl_web.jobs.queue import Job
from platctl_web.pages.data.upload_jobs import Upload
from platctl_web.shell.workbench import Workbench

_MOST_FILES, _MOST_CHECKS, _MOST_SECONDS = 10, 100, 24 * 3600
_NAME_LENGTH = 200


@dataclass(frozen=True)
class Check:
    """Each has its own address, so a form is always sent against the columns that it showed."""

    upload: Upload
    job: Job
    made: float = field(default_factory=time.monotonic)


_checks = WeakKeyDictionary[Workbench, dict[str, Check]]()
_lock = threading.Lock()


def keep(workbench: Workbench, name: str, content: BinaryIO) -> Upload:
    file = workbench.folder / secrets.token_hex(16)
    try:
        with file.open("wb") as kept:
            shutil.copyfileobj(content, kept)
    except OSError as error:
        file.unlink(missing_ok=True)
        cause, code = (
            f"The server cannot keep the file: {error.strerror}.",
            platctl.Code.CANNOT_WRITE,
        )
        raise platctl.PlatctlError(cause, "Free some disk space there.", code=code) from error
    label = "".join(filter(str.isprintable, " ".join(re.split(r"[/\\]", name)[-1].split())))
    return Upload(label[-_NAME_LENGTH:] or "upload", file)


def add_check(workbench: Workbench, upload: Upload, start: Callable[[str], Job]) -> Job:
    """`start` gets the address at which its job's preview will show."""
    key = secrets.token_hex(8)
    with _lock:
        checks = _checks.setdefault(workbench, {})
        try:
            job = start(f"/uploads/{key}")
        except platctl.PlatctlError:
            if all(check.upload != upload for check in checks.values()):
                upload.file.unlink(missing_ok=True)
            raise
        checks[key] = Check(upload, job)
        _clear_old(checks)
    return job


def find(workbench: Workbench, key: str) -> Check:
    with _lock:
        if check := _checks.get(workbench, {}).get(key):
            return check
    raise platctl.PlatctlError(
        "The server no longer has this upload. It keeps the newest few for a day, until it stops.",
        "If you had not loaded it yet, give the file again with `platctl.ingest_file()`.",
        code=platctl.Code.UNKNOWN_NAME,
    )


def _clear_old(checks: dict[str, Check]) -> None:
    files = list(dict.fromkeys(check.upload.file for check in reversed(checks.values())))
    for age, (key, check) in enumerate(reversed([*checks.items()])):
        is_old = age >= _MOST_CHECKS or time.monotonic() > check.made + _MOST_SECONDS
        if (is_old or check.upload.file in files[_MOST_FILES:]) and not check.job.is_open:
            del checks[key]
    for file in {*files} - {check.upload.file for check in checks.values()}:
        file.unlink(missing_ok=True)
