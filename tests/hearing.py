"""What a word timer that never hesitates would hear."""

import numpy as np

from pytest_prosody.extraction.ctc.emissions import Emissions
from pytest_prosody.extraction.ctc.store import Vocabulary

TOKENS = ("", "", *"abcdefghijklmnopqrstuvwxyz'")
VOCABULARY = Vocabulary(TOKENS, blank=0, separator=1)


def hearing(spoken):
    """Emissions in which each letter takes one frame and is followed by two blanks."""
    path = [
        step
        for letter in f"{spoken} "
        for step in (1 if letter == " " else TOKENS.index(letter), 0, 0)
    ]
    log_probabilities = np.full((len(path), len(TOKENS)), -16, np.float32)
    log_probabilities[np.arange(len(path)), path] = -0.01
    return Emissions(log_probabilities, np.arange(len(path)) / 50, VOCABULARY)
