"""Choosing the reading of a text that was heard, and timing its words.

Runs of words that greedy decoding already heard keep their times. Only the gaps between those
runs are force-aligned, so no table of every frame against every letter is ever made.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from pytest_prosody.audio.spoken import Kind, Piece
from pytest_prosody.audio.timings import Word
from pytest_prosody.extraction.ctc.clarity import Heard
from pytest_prosody.extraction.ctc.emissions import Emissions
from pytest_prosody.extraction.ctc.paths import best_path

# In letters.
_SHORTEST_ANCHOR = 6
_LONGEST_GAP = 2000
_ONE_SKIP = 6


class Written(NamedTuple):
    """A word of the reading that comes closest to what was heard."""

    text: str
    kind: Kind
    ways: frozenset[str] = frozenset()
    """The words of all the readings of what is written there."""


class Part(NamedTuple):
    """Words of the text, and what was heard in their place."""

    written: list[Written]
    heard: Sequence[Heard]
    frames: slice | None = None
    """Where the words of a gap lie. An anchor's were heard as they are written."""


def align(pieces: Sequence[Piece], heard: Sequence[Heard], emissions: Emissions) -> list[Part]:
    """The whole text in order, as anchors and the gaps between them."""
    return list(_parts(_in_alphabet(pieces, frozenset(emissions.vocabulary.tokens)), heard))


def timed(parts: Sequence[Part], emissions: Emissions) -> tuple[Word, ...]:
    return tuple(word for part in parts for word in _timed(part, emissions))


def _in_alphabet(pieces: Sequence[Piece], alphabet: frozenset[str]) -> list[Piece]:
    """Readings in the model's letters. An accent is dropped only if the model lacks it."""

    @cache
    def fold(letter: str) -> str:
        if letter in alphabet or letter == " ":
            return letter
        plain = unicodedata.normalize("NFKD", letter.casefold())
        return "".join(each for each in plain if each in alphabet)

    folded = [
        Piece(tuple("".join(map(fold, reading)) for reading in readings), kind)
        for readings, kind in pieces
    ]
    return [piece for piece in folded if "".join(piece.readings).strip()]


def _parts(pieces: list[Piece], heard: Sequence[Heard]) -> Iterator[Part]:
    # A piece with several readings is no anchor: which of them was said is still open.
    written = [readings[0] if len(readings) == 1 else "?" for readings, _ in pieces]
    blocks = Levenshtein.editops(written, [word.text for word in heard]).as_matching_blocks()
    next_piece = next_heard = 0
    for at_piece, at_heard, size in ((block.a, block.b, block.size) for block in blocks):
        if size and len("".join(written[at_piece : at_piece + size])) < _SHORTEST_ANCHOR:
            continue
        if (between := heard[next_heard:at_heard]) or next_piece < at_piece:
            start = heard[next_heard - 1].frames.stop if next_heard else 0
            stop = heard[at_heard].frames.start if size else None
            yield Part(_as_heard(pieces[next_piece:at_piece], between), between, slice(start, stop))
        next_piece, next_heard = at_piece + size, at_heard + size
        anchor = [Written(readings[0], kind) for readings, kind in pieces[at_piece:next_piece]]
        yield Part(anchor, heard[at_heard:next_heard])


def _as_heard(pieces: list[Piece], heard: Sequence[Heard]) -> list[Written]:
    """The words of the readings that come closest to what was heard."""
    target = " ".join(word.text for word in heard)
    chosen = [readings[0] if heard or all(readings) else "" for readings, _ in pieces]
    if heard and max(len(target), sum(map(len, chosen))) <= _LONGEST_GAP:
        open_pieces = [
            (at, _likely(piece, target)) for at, piece in enumerate(pieces) if piece.readings[1:]
        ]
        # Twice, since the best reading of one piece depends on its neighbours'.
        for index, readings in 2 * open_pieces:
            before, after = (
                " ".join(filter(None, s)) for s in (chosen[:index], chosen[index + 1 :])
            )
            distances = [
                _distance(" ".join(filter(None, [before, reading, after])), target)
                for reading in readings
            ]
            best = readings[distances.index(min(distances))]
            # "Oh" is nearer than "zero" to a digit that was never said, but only for being short.
            is_only_shorter = distances[0] - min(distances) <= len(readings[0]) - len(best)
            unheard = best and " " not in readings[0] and best not in target.split()
            chosen[index] = readings[0] if unheard and is_only_shorter else best
    return [
        Written(word, piece.kind, ways)
        for reading, piece in zip(chosen, pieces, strict=True)
        for ways in [frozenset(" ".join(piece.readings).split())]
        for word in reading.split()
    ]


def _likely(piece: Piece, heard: str) -> Sequence[str]:
    """Where "m l" is heard, "milliliters" must not be chosen to cover the words beside it."""
    verbatim = [each for each in piece.readings if len(each) > 2 and f" {each} " in f" {heard} "]
    # A separator may be said once and left out once, and a number's short reading starts others.
    return verbatim if verbatim and piece.kind == "free" and all(piece.readings) else piece.readings


def _distance(written: str, heard: str) -> int:
    """In letters. Words that are skipped in one go are one slip, however many they are."""
    distance = Levenshtein.distance(written, heard)
    if distance <= _ONE_SKIP or len(written) <= len(heard):
        return distance
    written, heard = written.replace(" ", ""), heard.replace(" ", "")
    kept = Prefix.similarity(written, heard) + Postfix.similarity(written, heard)
    return min(distance, _ONE_SKIP + 2 * max(0, len(heard) - kept))


def _timed(part: Part, emissions: Emissions) -> list[Word]:
    """The written words with their times, or those heard if the written cannot fit."""
    heard = [word.timed for word in part.heard]
    letters = " ".join(word.text for word in part.written)
    if not letters:
        return []
    if part.frames is None or len(letters) > _LONGEST_GAP:
        return heard
    vocabulary = emissions.vocabulary
    indexes = {token: index for index, token in enumerate(vocabulary.tokens)}
    indexes[" "] = vocabulary.separator
    # Except at the start, a gap opens with the separator of the word before it.
    tokens = np.array([indexes[letter] for letter in f"{' ' * (part.frames.start > 0)}{letters} "])
    path = best_path(emissions.log_probabilities[part.frames], tokens, vocabulary.blank)
    if path is None:
        return heard
    return [word for word, _, _ in emissions.spell(path, part.frames.start)]
