"""Runs of a call's 10 ms frames."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def runs(mask: Mask, bridge: int = 0) -> Iterator[tuple[int, int]]:
    """The first frame of each run and the one after it, over gaps of up to `bridge` frames."""
    frames = np.flatnonzero(mask)
    firsts = frames[np.diff(frames, prepend=-np.inf) > bridge + 1]
    lasts = frames[np.diff(frames, append=np.inf) > bridge + 1] + 1
    return zip(firsts.tolist(), lasts.tolist(), strict=True)
