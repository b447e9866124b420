"""The server's jobs, done one after another. They are kept in memory: the store has the results."""

import multiprocessing
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import platctl
from platctl_web.jobs.worker import Outcome, Step, Work, perform

State = Literal["waiting", "running", "done", "failed", "cancelled"]
_KEPT = 50
_POLL_SECONDS = 0.1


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


class Jobs:
    def __init__(self, store: platctl.Store) -> None:
        self._store = store
        self._jobs: dict[str, Job] = {}
        self._turns = ThreadPoolExecutor(1, "platctl-jobs")
        self._brief_turns = ThreadPoolExecutor(1, "platctl-brief-jobs")

    def start(self, title: str, work: Work, author: str, *, brief: bool = False) -> Job:
        """`brief` work stores an answer at most, and has its own lane beside a training's."""
        for old in [job for job in [*self._jobs.values()] if not job.is_open][:-_KEPT]:
            self._jobs.pop(old.id, None)
        job = Job(title, author, brief)
        self._jobs[job.id] = job
        (self._brief_turns if brief else self._turns).submit(self._run, job, work)
        return job

    def find(self, key: str) -> Job:
        if job := self._jobs.get(key):
            return job
        raise platctl.PlatctlError(
            "The server no longer knows this job, since it was restarted.",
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
            ending = self._follow(job, work)
        except Exception as error:
            ending = platctl.PlatctlError(f"The work could not be started: {error}.", "Try again.")
        if isinstance(ending, Outcome):
            job.outcome, job.state = ending, "done"
        elif isinstance(ending, platctl.PlatctlError):
            job.error, job.state = ending, "failed"
        else:
            job.state = "cancelled"

    def _follow(self, job: Job, work: Work) -> object:
        processes = multiprocessing.get_context("spawn")
        ours, theirs = processes.Pipe()
        worker = processes.Process(
            target=perform, args=(work, self._store, job.author, theirs, job.is_brief)
        )
        with theirs:
            worker.start()
        told = False
        with ours, suppress(EOFError, OSError):
            while True:
                if job.is_cancelled and not told:
                    told = True
                    with suppress(OSError):  # its last word may be waiting
                        ours.send("stop")
                if ours.poll(_POLL_SECONDS):
                    if not isinstance(said := ours.recv(), Step):
                        return said
                    job.step = said
        worker.join()
        if job.is_cancelled:
            return platctl.Cancelled()
        return platctl.PlatctlError(
            "The process that did the work was stopped from outside, or ran out of memory.",
            "Nothing was half stored. Try again.",
        )
