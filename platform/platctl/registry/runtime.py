"""Runs an ONNX graph over any number of rows."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime

from platctl.numerics.arrays import Floats

# A block's kernel matrix stays in the processor's cache.
_BLOCK_ROWS = 32
_BLOCKS_WORTH_THREADS = 8  # starting them takes as long as a few blocks

# For a program that imported onnxruntime before platctl, and for builds that report to Windows.
onnxruntime.disable_telemetry_events()


class Runtime:
    """Each block of rows runs on one thread, so results do not depend on the number of cores."""

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def run(self, x: Floats, *outputs: str) -> list[Floats]:
        """The named outputs, whose last axis but one is the rows."""
        x = np.ascontiguousarray(x, dtype=np.float64)

        def block(start: int) -> list[Floats]:
            rows = x[start : start + _BLOCK_ROWS]
            results: list[Floats] = self._session.run(outputs, {"inputs": rows})
            return results

        if len(x) == 0:
            return [result[..., :0, :] for result in self.run(np.zeros((1, x.shape[1])), *outputs)]
        if len(x) <= _BLOCK_ROWS:
            return block(0)
        if len(starts := range(0, len(x), _BLOCK_ROWS)) < _BLOCKS_WORTH_THREADS:
            blocks = list(map(block, starts))
        else:
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
                blocks = list(pool.map(block, starts))
        return [np.concatenate(parts, axis=-2) for parts in zip(*blocks, strict=True)]
