"""The server's jobs, done one after another. They are kept in memory: the store has the results."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

import platctl
from platctl_web.jobs.process import running
from platctl_web.jobs.worker import Outcome, Step, Work

State = Literal["waiting", "running", "done", "failed", "cancelled"]
_KEPT = 50
_MOST_OPEN = 5  # for each author, so that nobody can keep the others waiting for long


@dataclass
class Job:
    title: str
    author: str
    is_brief: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    state: State = "waiting"
    step: Step = field(default=Step("Waiting for earlier work"))
    outcome: Outcome | None = None
    error: platctl.PlatctlError | None = None
    is_cancelled: bool = False

    @property
    def address(self) -> str:
        return f"/jobs/{self.id}"

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "running")

    def cancel(self) -> None:
        self.is_cancelled = True
        if self.state == "waiting":
            self.state = "cancelled"

    def hear(self, said: object) -> None:
        if isinstance(said, Step):
            self.step = said
        elif isinstance(said, Outcome):
            self.outcome, self.state = said, "done"
        elif isinstance(said, platctl.PlatctlError):
            self.error, self.state = said, "failed"
        else:
            self.state = "cancelled"


class Jobs:
    def __init__(self, store: platctl.Store) -> None:
        self._store = store
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._turns = ThreadPoolExecutor(1, "platctl-jobs")
        self._brief_turns = ThreadPoolExecutor(1, "platctl-brief-jobs")

    def start(self, title: str, work: Work, author: str, *, brief: bool = False) -> Job:
        """`brief` work stores an answer at most, and has its own lane beside a training's."""
        job = Job(title, author, brief)
        with self._lock:
            if sum(each.author == author for each in self.open()) >= _MOST_OPEN:
                raise platctl.PlatctlError(
                    f"You have {_MOST_OPEN} jobs that have not finished.",
                    "Wait for one, or cancel it under “Working” at the top of the page.",
                    code=platctl.Code.TOO_MANY_JOBS,
                )
            for old in [each for each in self._jobs.values() if not each.is_open][:-_KEPT]:
                del self._jobs[old.id]
            self._jobs[job.id] = job
        (self._brief_turns if brief else self._turns).submit(self._run, job, work)
        return job

    def find(self, key: str) -> Job:
        if job := self._jobs.get(key):
            return job
        raise platctl.PlatctlError(
            "The server no longer knows this job. It was restarted, or has done many others since.",
            "Work that had not finished stored nothing. Look whether its result is there, and"
            " otherwise start it again.",
            code=platctl.Code.UNKNOWN_NAME,
        )

    def result_at(self, address: str) -> object:
        """That of the newest job which led to this address, while the server remembers it."""
        outcomes = (job.outcome for job in reversed([*self._jobs.values()]))
        return next((each.result for each in outcomes if each and each.address == address), None)

    def open(self) -> list[Job]:
        return [job for job in [*self._jobs.values()] if job.is_open]

    def close(self) -> None:
        for job in self.open():
            job.cancel()
        self._turns.shutdown()
        self._brief_turns.shutdown()

    def _run(self, job: Job, work: Work) -> None:
        if job.is_cancelled:
            return
        job.state, job.step = "running", Step("Starting")
        try:
            with running(work, self._store, job.author, job.is_brief) as worker:
                for said in worker.messages(lambda: job.is_cancelled):
                    job.hear(said)
        except Exception as error:
            job.hear(platctl.PlatctlError(f"The work could not be done: {error}.", "Try again."))
