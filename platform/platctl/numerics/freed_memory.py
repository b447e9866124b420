"""Handing freed memory back to the system between the stages of a large computation."""

import ctypes
import gc
import sys

_WORTHWHILE = 2_000_000  # values in the table


def hand_back_memory(values: int) -> None:
    """Lightning's objects refer to each other, and so wait for the collector. And glibc keeps what
    each thread has freed for that thread, though the next stage runs in others."""
    if values < _WORTHWHILE:
        return
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
