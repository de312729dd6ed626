"""Timing a given text against the audio, and saying where the two differ.

Runs of words that greedy decoding already heard keep their times. Only the gaps between those
runs are force-aligned, so no table of every frame against every letter is ever made.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from rapidfuzz.distance import Levenshtein

from pytest_prosody.audio.spoken import Readings, readings
from pytest_prosody.audio.timings import Word
from pytest_prosody.extraction.ctc.emissions import Emissions, Indexes
from pytest_prosody.extraction.ctc.transcript import Transcript

# All in letters.
_SHORTEST_ANCHOR = 6
_MISHEARING = 8
"""The model gets this much wrong in one place on speech that does match."""
_WHOLE_PHRASE = 60
_LONGEST_GAP = 2000

_MOSTLY_DIFFERENT = 0.6
_UNEXPLAINED_SHARE = 0.05


@dataclass(frozen=True)
class _Gap:
    """Words of the text, and what was heard in their place."""

    written: list[str]
    heard: list[Word]
    frames: slice
    time: float

    @property
    def letters(self) -> tuple[str, str]:
        return "".join(self.written), "".join(word.text for word in self.heard)

    @property
    def unexplained(self) -> int:
        """How many letters differ by more than mishearing accounts for."""
        written, heard = self.letters
        longer = max(len(written), len(heard))
        if longer > _LONGEST_GAP:
            return longer
        surplus, distance = abs(len(written) - len(heard)), Levenshtein.distance(written, heard)
        if surplus >= _MISHEARING and surplus > 0.4 * longer:
            return surplus
        return distance * (distance >= 3 * _MISHEARING and distance > _MOSTLY_DIFFERENT * longer)


def align(text: str, emissions: Emissions) -> Transcript:
    heard = emissions.heard()
    pieces = _in_alphabet(readings(text), frozenset(emissions.vocabulary.tokens))
    parts = list(_anchors_and_gaps(pieces, heard, len(emissions.times)))
    mismatch, missing_ending = _mismatch(parts), None
    if isinstance(last := parts[-1], _Gap) and (spoken := _words_spoken(last)) < len(last.written):
        parts[-1] = replace(last, written=last.written[:spoken])
        # Only a text that matches as far as the audio goes has lost its ending.
        missing_ending = None if _mismatch(parts) else _quote(last.written[spoken:])
    if mismatch:
        return Transcript(tuple(word for word, _, _ in heard), mismatch, missing_ending)
    words: list[Word] = []
    for part in parts:
        words += _force(part, emissions) if isinstance(part, _Gap) else [part]
    return Transcript(tuple(words), None, missing_ending)


def _in_alphabet(pieces: list[Readings], alphabet: frozenset[str]) -> list[Readings]:
    """Readings in the model's letters. An accent is dropped only if the model lacks it."""

    @cache
    def fold(letter: str) -> str:
        if letter in alphabet or letter == " ":
            return letter
        plain = unicodedata.normalize("NFKD", letter.casefold())
        return "".join(each for each in plain if each in alphabet)

    folded = [tuple("".join(map(fold, reading)) for reading in piece) for piece in pieces]
    return [piece for piece in folded if "".join(piece).strip()]


def _anchors_and_gaps(
    pieces: list[Readings], heard: list[tuple[Word, int, int]], frame_count: int
) -> Iterator[Word | _Gap]:
    """The whole text in order, as words that were heard and the gaps between them."""
    # A piece with several readings is no anchor: which of them was said is still open.
    written = [piece[0] if len(piece) == 1 else "?" for piece in pieces]
    blocks = Levenshtein.editops(written, [word.text for word, _, _ in heard]).as_matching_blocks()
    next_piece = next_heard = 0
    for at_piece, at_heard, size in ((block.a, block.b, block.size) for block in blocks):
        if size and len("".join(written[at_piece : at_piece + size])) < _SHORTEST_ANCHOR:
            continue
        between = [word for word, _, _ in heard[next_heard:at_heard]]
        if between or next_piece < at_piece or not (size or next_piece):
            start = heard[next_heard - 1][2] if next_heard else 0
            stop = heard[at_heard][1] if size else frame_count
            time = heard[next_heard - 1][0].end if next_heard else 0.0
            chosen = _as_heard(pieces[next_piece:at_piece], between)
            yield _Gap(chosen, between, slice(start, stop), between[0].start if between else time)
        yield from (word for word, _, _ in heard[at_heard : at_heard + size])
        next_piece, next_heard = at_piece + size, at_heard + size


def _as_heard(pieces: list[Readings], heard: list[Word]) -> list[str]:
    """The words of the readings that come closest to what was heard."""
    target = " ".join(word.text for word in heard)
    chosen = [piece[0] for piece in pieces]
    if max(len(target), sum(map(len, chosen))) <= _LONGEST_GAP:
        # Twice, since the best reading of one piece depends on its neighbours'.
        for index, piece in 2 * [each for each in enumerate(pieces) if len(each[1]) > 1]:
            distances = [
                Levenshtein.distance(
                    " ".join(filter(None, [*chosen[:index], reading, *chosen[index + 1 :]])), target
                )
                for reading in piece
            ]
            chosen[index] = piece[distances.index(min(distances))]
    return " ".join(chosen).split()


def _words_spoken(last: _Gap) -> int:
    """How many of the last gap's words the audio reaches."""
    written, heard = last.letters
    if not heard and last.frames.start:
        return 0
    # With speech in its place, a short shortfall is a name or a word with silent letters.
    if len(heard) > _LONGEST_GAP or len(written) - len(heard) < _MISHEARING:
        return len(last.written)
    reached = np.cumsum([0, *map(len, last.written)])
    distances = [
        Levenshtein.distance(written[:length], heard)
        for length in reached[reached <= 2 * len(heard) + _WHOLE_PHRASE]
    ]
    return max(1, len(distances) - 1 - int(np.argmin(distances[::-1])))


def _mismatch(parts: Sequence[Word | _Gap]) -> str | None:
    gaps = [part for part in parts if isinstance(part, _Gap)]
    if not gaps:
        return None
    matched = sum(len(part.text) for part in parts if isinstance(part, Word))
    total = matched + sum(max(map(len, gap.letters)) for gap in gaps)
    unexplained = [gap.unexplained for gap in gaps]
    if max(unexplained) < _WHOLE_PHRASE and sum(unexplained) <= _UNEXPLAINED_SHARE * total:
        wrong = sum(Levenshtein.distance(*gap.letters) for gap in gaps)
        if wrong <= max(_MOSTLY_DIFFERENT * total, _MISHEARING):
            return None
    worst = max(gaps, key=lambda gap: (gap.unexplained, max(map(len, gap.letters))))
    return (
        f"at {worst.time:.1f} s the text has {_quote(worst.written)} "
        f"where the audio has {_quote([word.text for word in worst.heard])}"
    )


def _quote(words: Sequence[str]) -> str:
    return f'"{" ".join(words[:8])[:80]}{" ..." * (len(words) > 8)}"' if words else "nothing"


def _force(gap: _Gap, emissions: Emissions) -> list[Word]:
    """The gap's written words with their times, or those heard if the written cannot fit."""
    if not gap.written:
        return []
    vocabulary = emissions.vocabulary
    indexes = {token: index for index, token in enumerate(vocabulary.tokens)}
    indexes[" "] = vocabulary.separator
    # Except at the start, a gap opens with the separator of the word before it.
    spelled = " " * (gap.frames.start > 0) + " ".join(gap.written) + " "
    tokens = np.array([indexes[letter] for letter in spelled])
    path = _best_path(emissions.log_probabilities[gap.frames], tokens, vocabulary.blank)
    if path is None:
        return gap.heard
    return [word for word, _, _ in emissions.spell(path, gap.frames.start)]


def _best_path(log_probabilities: np.ndarray, tokens: Indexes, blank: int) -> Indexes | None:
    """Viterbi: the likeliest token for each frame, among the CTC paths that spell `tokens`."""
    states = np.full(2 * len(tokens) + 1, blank)
    states[1::2] = tokens
    # The blank between two tokens can be skipped unless they are the same.
    skip_cost = np.where(states[2:] != states[:-2], 0.0, -np.inf)
    score = np.full(len(states), -np.inf)
    score[0] = 0.0
    arrivals = np.full((3, len(states)), -np.inf)
    steps = np.empty((len(log_probabilities), len(states)), np.int8)
    for frame, row in enumerate(log_probabilities):
        arrivals[0], arrivals[1, 1:], arrivals[2, 2:] = score, score[:-1], score[:-2] + skip_cost
        steps[frame] = arrivals.argmax(axis=0)
        score = arrivals.max(axis=0) + row[states]
    state = len(states) - 1 - int(score[-2] > score[-1])
    if np.isinf(score[state]):
        return None
    path = np.empty(len(steps), np.intp)
    for frame in reversed(range(len(steps))):
        path[frame] = states[state]
        state -= int(steps[frame, state])
    return path
