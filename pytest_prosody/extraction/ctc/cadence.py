"""When each letter is heard, as text that is short enough to store.

"y2e1s4 0" is a "y" that lasts two frames, an "e", an "s", and the end of the word.
"""

import re

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.extraction.ctc.emissions import Emissions
from pytest_prosody.extraction.ctc.pieces import FRAME_RATE

_STEP = re.compile("([^0-9])([0-9]{1,6})")
CADENCE_PATTERN = f"^(?:{_STEP.pattern})*$"
# About a minute, which shows any change of tempo that matters.
_MOST_LETTERS = 1000


def cadence_of(emissions: Emissions) -> str:
    """By greedy decoding, so that it does not depend on a text."""
    vocabulary, scores = emissions.vocabulary, emissions.log_probabilities
    marks = np.array([token if token.isalpha() else "" for token in vocabulary.tokens])
    marks[vocabulary.separator] = " "
    path = scores.argmax(axis=1)
    # The separator that was added at a cut has no time of its own.
    is_heard = (marks[path] != "") & (scores[:, vocabulary.blank] < 0)
    onsets = np.flatnonzero(is_heard & (np.diff(path, prepend=-1) != 0))[:_MOST_LETTERS]
    frames = np.rint(emissions.times[onsets] * FRAME_RATE).astype(int)
    steps = np.diff(frames, append=frames[-1:])
    return "".join(map("{}{}".format, marks[path[onsets]], steps, strict=True))


def letters_and_onsets(cadence: str) -> tuple[str, NDArray[np.int_]]:
    """The onsets are in frames from the first letter."""
    steps = _STEP.findall(cadence)
    lengths = np.array([int(frames) for _, frames in steps])
    return "".join(letter for letter, _ in steps), lengths.cumsum() - lengths
