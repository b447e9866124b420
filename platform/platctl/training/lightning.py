"""Lightning and torch, run so that nothing is printed or written, and no other thread notices."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import Any

import pytorch_lightning as pl
import torch

from platctl.training.quiet import quiet

_turn = Lock()


def run_steps(module: pl.LightningModule, steps: int) -> None:
    """Call the module's `training_step` this many times; its batch is the step's number."""
    with quiet():
        trainer = _Trainer()
        trainer.fit(module, train_dataloaders=range(steps))
    if trainer.ctrl_c:
        raise trainer.ctrl_c


class _Trainer(pl.Trainer):
    """Lightning's own takes over SIGTERM, and turns Ctrl-C into an exit that ignores the next."""

    def __init__(self) -> None:
        super().__init__(accelerator="cpu", devices=1, max_epochs=1, barebones=True)
        self._signal_connector.register_signal_handlers = lambda: None  # type: ignore[method-assign]
        self.ctrl_c: KeyboardInterrupt | None = None

    def _fit_impl(self, *arguments: Any, **options: Any) -> None:
        try:
            super()._fit_impl(*arguments, **options)
        except KeyboardInterrupt as interruption:
            self.ctrl_c = interruption


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Sums split over threads round differently, so each operation of the caller's gets one."""
    before = _set_own_threads(1)
    try:
        yield
    finally:
        _set_own_threads(before)


def _set_own_threads(count: int) -> int:
    """Torch keeps a count for each thread, but setting it also sets the count that new threads
    start with. So a new thread reads that one first, and puts it back."""
    with _turn, ThreadPoolExecutor(1) as new_thread:
        at_start = new_thread.submit(torch.get_num_threads).result()
        before = torch.get_num_threads()
        torch.set_num_threads(count)
        new_thread.submit(torch.set_num_threads, at_start).result()
    return before
