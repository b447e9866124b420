"""Who may start and cancel jobs, and that a worker always ends."""

import multiprocessing
import os
import signal
import time

import pytest

import platctl
from fixtures.jobs import count_for_ever, stay_deaf, succeed
from fixtures.systems import not_on_windows
from fixtures.waiting import until
from platctl_web.jobs import process
from platctl_web.jobs.queue import Jobs


def test_a_reader_has_few_jobs_and_cancels_only_those(guarded):
    server = guarded()
    jobs, reader = server.workbench.jobs, {"Authorization": f"Bearer {server.tokens['read']}"}
    others = jobs.start("Work", count_for_ever, "writer")
    own = [jobs.start("Work", succeed, "reader") for _ in range(5)]
    with pytest.raises(platctl.PlatctlError, match="5 jobs that have not finished"):
        jobs.start("Work", succeed, "reader")
    for job, status in ((others, 403), (own[0], 200)):
        assert server.client.post(f"{job.address}/cancel", headers=reader).status_code == status
        assert job.is_cancelled == (status == 200)
    assert jobs.start("Work", succeed, "reader").is_open


@not_on_windows("needs to send Ctrl+C to one process")
def test_a_worker_outlasts_ctrl_c_as_it_starts_but_not_its_grace(empty_store, monkeypatch, capfd):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.2)
    jobs = Jobs(empty_store)
    job = jobs.start("Work", stay_deaf, "ana")
    [worker] = until(multiprocessing.active_children)
    while job.is_open and job.step.task != "Counting":
        os.kill(worker.pid, signal.SIGINT)
        time.sleep(0.05)
    assert job.state == "running"
    jobs.close()
    assert job.state == "cancelled" and not multiprocessing.active_children()
    assert not capfd.readouterr().err
