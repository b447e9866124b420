"""Runs an ONNX graph over any number of rows."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
import onnxruntime

from platctl.numerics.arrays import Floats
from platctl.registry.pruned_graph import pruned

# A block's kernel matrix stays in the processor's cache.
_BLOCK_ROWS = 64
_BLOCKS_IN_A_TURN = 2
_ROWS_WORTH_THREADS = 256  # starting them takes as long as a few blocks

# For a program that imported onnxruntime before platctl, and for builds that report to Windows.
onnxruntime.disable_telemetry_events()


class Runtime:
    """Each block of rows runs on one thread, so results do not depend on the number of cores."""

    def __init__(self, graph: bytes) -> None:
        self._session_for = cache(partial(_session, graph))

    def run(self, x: Floats, *outputs: str) -> list[Floats]:
        """The named outputs, whose last axis but one is the rows. No others are computed."""
        x, session = np.ascontiguousarray(x, dtype=np.float64), self._session_for(outputs)
        if len(x) == 0:
            return [result[..., :0, :] for result in self.run(np.zeros((1, x.shape[1])), *outputs)]
        if len(x) <= _BLOCK_ROWS:
            results: list[Floats] = session.run(outputs, {"inputs": x})
            return results

        def in_blocks(rows: Floats) -> list[list[Floats]]:
            return [session.run(outputs, {"inputs": block}) for block in _cut(rows, _BLOCK_ROWS)]

        if len(x) < _ROWS_WORTH_THREADS:
            blocks = in_blocks(x)
        else:
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
                turns = pool.map(in_blocks, _cut(x, _BLOCKS_IN_A_TURN * _BLOCK_ROWS))
                blocks = [block for turn in turns for block in turn]
        return [np.concatenate(parts, axis=-2) for parts in zip(*blocks, strict=True)]


def _session(graph: bytes, outputs: tuple[str, ...]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(pruned(graph, outputs), options, ["CPUExecutionProvider"])


def _cut(x: Floats, rows: int) -> list[Floats]:
    return [x[start : start + rows] for start in range(0, len(x), rows)]
