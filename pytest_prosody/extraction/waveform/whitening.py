"""What is left of speech once linear prediction has taken out its resonances."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.audio.clip import Samples

ORDER = 12
_WHITE_FLOOR = 1e-4


def residual(samples: Samples, hop: int) -> Samples:
    """The error in predicting each sample from those before it, with a new filter every `hop`."""
    count, half = -(-len(samples) // hop), hop // 2
    padded = np.pad(samples, (half, (count + 1) * hop - len(samples)), mode="reflect")
    filters = _filters(sliding_window_view(padded, 2 * hop)[::hop][:count])
    frames = sliding_window_view(padded[half - ORDER :], hop + ORDER)[::hop][:count]
    errors: Samples = np.einsum("nkt,nk->nt", sliding_window_view(frames, hop, axis=1), filters)
    errors = errors.ravel()[: len(samples)]
    # The first samples have none before them, so they are predicted backwards.
    errors[:ORDER] = sliding_window_view(samples[: 2 * ORDER], ORDER + 1) @ filters[0, ::-1]
    return errors


def _filters(frames: Samples) -> Samples:
    """One for each frame, by the autocorrelation method, with the oldest sample's weight first."""
    count, size = frames.shape
    windowed = np.zeros((count, size + ORDER))
    np.multiply(frames, np.hanning(size), out=windowed[:, :size])
    lagged = np.vecdot(sliding_window_view(windowed, size, axis=1), windowed[:, None, :size])
    lagged[:, 0] = lagged[:, 0] * (1 + _WHITE_FLOOR) + 1e-30
    lags = np.arange(ORDER)
    weights = np.linalg.solve(lagged[:, abs(lags[:, None] - lags)], lagged[:, 1:, None])[..., 0]
    return np.hstack([-weights[:, ::-1], np.ones((count, 1))], dtype=np.float32)
