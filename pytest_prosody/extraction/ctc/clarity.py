"""How sure the model is of what it hears, and where it hears no words at all."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pytest_prosody.audio.clip import Samples
from pytest_prosody.audio.timings import Word
from pytest_prosody.extraction.ctc import lexicon
from pytest_prosody.extraction.ctc.emissions import Emissions
from pytest_prosody.extraction.ctc.meaning import is_an_address
from pytest_prosody.extraction.ctc.transcript import UNSURE

_SURE = 0.15
_BENEFIT_OF_THE_DOUBT = 6
"""Letters. A few odd words show nothing about a whole turn."""
# A frame of English leaves two or three letters in the running. One of babble leaves a dozen.
_RUNNING, _ALPHABET = 3, 26
_USUAL_SCATTER, _TIMES_THE_SURE, _ENOUGH_WORDS = (0.09, 0.25), 4.5, 8
_GARBLED = 7.5
_MOST_FOR_A_WORD = 4.6
"""One or two odd words are a name."""
_LONG_NAME = 0.7
"""In seconds. Babble that is heard as one longer word counts as several."""


class Heard(NamedTuple):
    """A word of greedy decoding."""

    text: str
    start: float
    end: float
    frames: slice
    doubt: float
    """The mean entropy of the choice of its letters, in nats."""
    scatter: float = 0.0
    """How much more than usual its frames give to unlikely letters."""

    @property
    def is_sure(self) -> bool:
        return self.doubt < _SURE and lexicon.is_word(self.text)

    @property
    def marked(self) -> str:
        return self.text if self.is_sure else self.text + UNSURE

    @property
    def timed(self) -> Word:
        return Word(self.text, self.start, self.end)


def heard_words(emissions: Emissions) -> list[Heard]:
    letters = np.exp(emissions.log_probabilities[:, emissions.is_letter])
    emitting = emissions.is_letter[emissions.log_probabilities.argmax(axis=1)]
    shares = letters / letters.sum(axis=1, keepdims=True) + 1e-12
    entropy = -(shares * np.log(shares)).sum(axis=1) * emitting
    words = [
        Heard(*word, slice(a, b), float(entropy[a:b].sum() / max(1, emitting[a:b].sum())))
        for word, a, b in emissions.heard()
    ]
    return _with_scatter(words, letters) if words else []


def _with_scatter(words: list[Heard], letters: Samples) -> list[Heard]:
    scatter = np.sqrt(np.sort(letters, axis=1)[:, -_ALPHABET:-_RUNNING]).sum(axis=1)
    # On a telephone even the words that the model is sure of are scattered.
    sure = [scatter[word.frames].mean() for word in words if len(word.text) > 2 and word.is_sure]
    usual = _TIMES_THE_SURE * float(np.median(sure)) if len(sure) >= _ENOUGH_WORDS else 0.0
    scatter -= np.clip(usual, *_USUAL_SCATTER)
    # Each word answers for the frames up to half-way to its neighbours.
    middles = [(one.frames.stop + other.frames.start) // 2 for one, other in pairwise(words)]
    edges = pairwise([words[0].frames.start, *middles, words[-1].frames.stop])
    return [
        word._replace(scatter=float(scatter[start:stop].sum()))
        for word, (start, stop) in zip(words, edges, strict=True)
    ]


def mean_doubt(words: Sequence[Heard]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(word.doubt * len(word.text) for word in words) / max(1, letters)


def share_followed(words: Sequence[Heard]) -> float:
    """The share of the letters that are in sure English words. Short ones turn up in anything."""
    sure = sum(len(word.text) for word in words if len(word.text) > 2 and word.is_sure)
    letters = sum(len(word.text) for word in words)
    return (sure + _BENEFIT_OF_THE_DOUBT) / (letters + _BENEFIT_OF_THE_DOUBT)


def unclear_runs(words: Sequence[Heard]) -> Iterator[tuple[slice, float]]:
    """Runs of words, and how lost the model is in each. Over 1 is garbled, by this alone."""
    for run, scatter in _scattered_runs(words):
        around = [word.text for word in words[max(0, run.start - 3) : run.stop + 3]]
        # The parts of a URL are rightly no words.
        yield run, scatter / _GARBLED / (2 if is_an_address(around) else 1)


def _scattered_runs(words: Sequence[Heard]) -> Iterator[tuple[slice, float]]:
    """Each run whose summed scatter is highest. It is over once clear speech has outweighed it."""
    start, stop, total, peak = 0, 0, 0.0, 0.0
    for index, word in enumerate(words):
        total += min(word.scatter, _MOST_FOR_A_WORD * max(1, (word.end - word.start) / _LONG_NAME))
        if total > peak:
            stop, peak = index + 1, total
        if total <= max(0.0, peak - 2 * _GARBLED) or index == len(words) - 1:
            if peak:
                yield slice(start, stop), peak
            start, total, peak = index + 1, 0.0, 0.0
