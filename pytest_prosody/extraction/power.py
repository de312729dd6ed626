"""Power in decibels."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def decibels(power: ArrayLike, floor: float = -300.0) -> NDArray[np.float64]:
    return np.asarray(10 * np.log10(np.maximum(power, 10 ** (floor / 10))), np.float64)
