"""A process that runs trials for its parent. It knows nothing of the store.

`multiprocessing` would import the caller's script again in each worker, and so start a second
search in any script without a main guard. This starts the module itself, alike on every system.
The two pipes carry pickles, between these two processes alone.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any

from platctl.tuning.trial import Outcome, Problem


class WorkerLost(Exception):
    """The process has ended, and its trial is free to be run again."""


class Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def prepare(self, problem: Problem) -> None:
        """Returns once the worker has loaded its libraries."""
        self._ask(problem)

    def run(self, settings: dict[str, Any]) -> Outcome:
        outcome: Outcome = self._ask(settings)
        return outcome

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError):
            self._process.communicate()

    def _ask(self, question: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            _send(question, self._process.stdin)
            while (answer := pickle.load(self._process.stdout)) is None:
                pass
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise WorkerLost from error
        return answer


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    # Whatever a library prints must not get between the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    problem: Problem = pickle.load(sys.stdin.buffer)
    _send(problem.recipe.module.__name__, answers)
    while True:
        # Each report of progress is a write, which ends this process if its parent is gone.
        outcome = problem.run(pickle.load(sys.stdin.buffer), lambda *_: _send(None, answers))
        _send(outcome, answers)


if __name__ == "__main__":
    _serve()
