"""The CTC model in int8 through ONNX Runtime, for the CPU."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.audio.clip import Samples
from pytest_prosody.extraction.ctc.pieces import FRAME_STEP, FRAME_WIDTH, standardise
from pytest_prosody.extraction.runtime import open_session

_WINDOW, _WINDOW_STEP = 10, 5
_OVERLAP = FRAME_WIDTH - FRAME_STEP
# In frames. Shorter blocks pay more for each call, and longer ones leave the CPU's cache.
_LONGEST_BLOCK = 48
_PIECES_PER_THREAD = 8


class OnnxRunner:
    """Work is divided the same way whatever the thread count, so the numbers are the same too."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._threads = threads
        self._front_end = open_session(folder / "front_end.onnx", 1)
        self._encoder = open_session(folder / "encoder.onnx", threads)

    def __call__(
        self, pieces: Sequence[Samples], meanwhile: Callable[[], object] = lambda: None
    ) -> list[Samples]:
        """Log probabilities, (frames, tokens), for each piece.

        `meanwhile` is called when only the encoder's long runs are left. They need no GIL, and
        leave gaps on the cores.
        """
        results: dict[int, Future[Samples]] = {}
        # The short ones come last, to even out the threads.
        order = sorted(range(len(pieces)), key=lambda at: -len(pieces[at]))
        batch = _PIECES_PER_THREAD * self._threads
        with ThreadPoolExecutor(self._threads, "prosody") as pool:
            for first in range(0, len(order), batch):
                blocks = {at: self._start(pool, pieces[at]) for at in order[first : first + batch]}
                # The pool is first in, first out, so the blocks have all started before these wait.
                results |= {at: pool.submit(self._encode, own) for at, own in blocks.items()}
                wait([block for own in blocks.values() for block in own])
            meanwhile()
        return [results[at].result() for at in range(len(pieces))]

    def _start(self, pool: ThreadPoolExecutor, piece: Samples) -> list[Future[Samples]]:
        piece = standardise(piece)
        moments = _moments(piece)
        return [pool.submit(self._features, block, moments) for block in _blocks(piece)]

    def _features(self, block: Samples, moments: dict[str, Samples]) -> Samples:
        (features,) = self._front_end.run(None, {"windows": _windows(block).copy(), **moments})
        return np.array(features)

    def _encode(self, blocks: list[Future[Samples]]) -> Samples:
        frames = np.concatenate([block.result() for block in blocks])
        (log_probabilities,) = self._encoder.run(None, {"frames": frames})
        return np.array(log_probabilities)


def _blocks(piece: Samples) -> list[Samples]:
    """An even number of equal parts, so that two threads finish a short piece together."""
    frames = (len(piece) - _OVERLAP) // FRAME_STEP
    count = min(frames, 2 * math.ceil(frames / (2 * _LONGEST_BLOCK)))
    edges = [frames * index // count * FRAME_STEP for index in range(count + 1)]
    return [piece[start : stop + _OVERLAP] for start, stop in pairwise(edges)]


def _moments(piece: Samples) -> dict[str, Samples]:
    taps = _windows(piece).T.astype(np.float64, order="C")
    mean = taps.mean(axis=1)
    covariance = taps @ taps.T / taps.shape[1] - np.outer(mean, mean)
    return {"mean": mean[None].astype(np.float32), "covariance": covariance.astype(np.float32)}


def _windows(samples: Samples) -> Samples:
    return sliding_window_view(samples, _WINDOW)[::_WINDOW_STEP]
