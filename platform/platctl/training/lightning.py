"""Lightning with nothing printed, nothing written and nothing that depends on the core count."""

import logging
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import pytorch_lightning as pl
import torch

_LOGGERS = ("pytorch_lightning", "lightning_fabric")


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums split over threads round differently, so each torch operation gets one."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def run_steps(module: pl.LightningModule, steps: int) -> None:
    """Call the module's `training_step` this many times; its batch is the step's number."""
    with _quiet(), one_thread():
        trainer = pl.Trainer(accelerator="cpu", devices=1, max_epochs=1, barebones=True)
        on_interrupt = signal.getsignal(signal.SIGINT)
        try:
            trainer.fit(module, train_dataloaders=range(steps))
        except SystemExit:
            # Lightning turns Ctrl-C into an exit, and has the next one ignored.
            if trainer.interrupted:
                signal.signal(signal.SIGINT, on_interrupt)
                raise KeyboardInterrupt from None
            raise


@contextmanager
def _quiet() -> Iterator[None]:
    levels = {name: logging.getLogger(name).level for name in _LOGGERS}
    for name in _LOGGERS:
        logging.getLogger(name).setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="|".join(_LOGGERS))
            yield
    finally:
        for name, level in levels.items():
            logging.getLogger(name).setLevel(level)
