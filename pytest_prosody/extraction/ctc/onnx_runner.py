"""The CTC model in int8 through ONNX Runtime, for the CPU."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.audio.clip import Samples
from pytest_prosody.extraction.ctc.pieces import FRAME_STEP, FRAME_WIDTH, standardise
from pytest_prosody.extraction.runtime import open_session

_WINDOW, _WINDOW_STEP = 10, 5
# A third of a second keeps the first layers' output in the CPU's cache.
_BLOCK_STEP = 16 * FRAME_STEP
_BLOCK_WIDTH = _BLOCK_STEP + FRAME_WIDTH - FRAME_STEP
_PIECES_PER_THREAD = 8


class OnnxRunner:
    """Work is divided the same way whatever the thread count, so the numbers are the same too."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._threads = threads
        self._front_end = open_session(folder / "front_end.onnx", 1)
        self._encoder = open_session(folder / "encoder.onnx", threads)

    def __call__(self, pieces: Sequence[Samples]) -> list[Samples]:
        """Log probabilities, (frames, tokens), for each piece."""
        results: list[Samples] = []
        batch = _PIECES_PER_THREAD * self._threads
        with ThreadPoolExecutor(self._threads, "prosody") as pool:
            for first in range(0, len(pieces), batch):
                started = [self._start(pool, piece) for piece in pieces[first : first + batch]]
                results += [piece.result() for piece in started]
        return results

    def _start(self, pool: ThreadPoolExecutor, piece: Samples) -> Future[Samples]:
        piece = standardise(piece)
        windows = _windows(piece)
        mean = windows.mean(axis=0, keepdims=True, dtype=np.float64)
        centred = windows.T - mean.T
        covariance = np.einsum("it,jt->ij", centred, centred) / len(windows)
        moments = {"mean": mean.astype(np.float32), "covariance": covariance.astype(np.float32)}
        blocks = [
            pool.submit(self._features, piece[start : start + _BLOCK_WIDTH], moments)
            for start in range(0, len(piece) - FRAME_WIDTH + 1, _BLOCK_STEP)
        ]
        # The pool is first in, first out, so the blocks have all started before this waits.
        return pool.submit(self._encode, blocks)

    def _features(self, block: Samples, moments: dict[str, Samples]) -> Samples:
        (features,) = self._front_end.run(None, {"windows": _windows(block).copy(), **moments})
        return np.array(features)

    def _encode(self, blocks: list[Future[Samples]]) -> Samples:
        frames = np.concatenate([block.result() for block in blocks])
        (log_probabilities,) = self._encoder.run(None, {"frames": frames[None]})
        return np.array(log_probabilities[0])


def _windows(samples: Samples) -> Samples:
    return sliding_window_view(samples, _WINDOW)[::_WINDOW_STEP]
