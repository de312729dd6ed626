"""Keys that the user presses, which take the floor as words do."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.calls.frames import runs
from pytest_prosody.extraction.calls.own_sound import FRAMES_PER_SECOND, Read, Spectra

# A key sounds one tone of each row, by ITU-T Q.23.
_TONES = np.array([[697, 770, 852, 941], [1209, 1336, 1477, 1633]])
_WITHIN_HZ = 45
_SHARE_OF_BOTH, _SHARE_OF_EACH = 0.9, 0.05
# In frames.
_SHORTEST, _LONGEST_HEARD = 4, 30
_PURE = 0.1
"""Two tones are at most this flat."""
_LONGEST_PAUSE_SECONDS = 5.0


def key_presses(read: Read, own: Spectra) -> Iterator[Span]:
    # The bands from 500 to 1700 Hz hold every tone.
    in_band = own.sound[:, 2:5].sum(axis=1) > _SHARE_OF_BOTH * own.sound.sum(axis=1)
    for first, last in runs(in_band & (own.flatness < _PURE)):
        heard = first / FRAMES_PER_SECOND, min(last, first + _LONGEST_HEARD) / FRAMES_PER_SECOND
        if last - first >= _SHORTEST and _is_a_key(read(*heard)):
            yield Span(first / FRAMES_PER_SECOND, last / FRAMES_PER_SECOND)


def _is_a_key(samples: Samples) -> bool:
    power = abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    hertz = np.fft.rfftfreq(len(samples), 1 / MODEL_RATE)
    shares = ((abs(hertz - _TONES[..., None]) < _WITHIN_HZ) @ power).max(axis=1) / power.sum()
    return bool(shares.sum() > _SHARE_OF_BOTH and shares.min() > _SHARE_OF_EACH)


def entries(keys: Iterable[Span], speech: Sequence[Span]) -> list[Span]:
    """Runs of keys with no speech among them. A menu need not stop for a key pressed over it."""
    starts = sorted(start for start, _ in speech)
    spoken_until = [0.0, *accumulate((end for _, end in sorted(speech)), max)]
    found: list[Span] = []
    for start, end in keys:
        if (since := spoken_until[bisect_left(starts, end)]) > start:
            continue
        goes_on = found and found[-1].end > max(since, start - _LONGEST_PAUSE_SECONDS)
        found.append(Span(found.pop().start if goes_on else start, end))
    return found
