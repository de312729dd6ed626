"""When each question in a turn's text has been said."""

import re
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from pytest_prosody.audio.markup import OPTIONAL, without_markup
from pytest_prosody.audio.timings import Word
from pytest_prosody.extraction.speech import sounds
from pytest_prosody.extraction.turn import Turn, feature
from pytest_prosody.extraction.words import transcript

# A mark with a letter straight after it is part of a URL, except in scripts that have no spaces.
_QUESTION_MARK = re.compile(
    r"[?\N{ARABIC QUESTION MARK}](?![\w=&])|\N{FULLWIDTH QUESTION MARK}",
)
_SPOKEN = re.compile(r"\w")
# The word timer ends a word a little before its voicing does, and starts one a little after.
_OVERHANG_SECONDS, _ONSET_SECONDS = 0.2, 0.1


def _parts(turn: Turn) -> list[str]:
    """The text, cut after each question. The last part asks nothing, and may be empty."""
    text = OPTIONAL.sub(" ", without_markup(turn.audio.text or ""))
    *questions, rest = _QUESTION_MARK.split(text)
    return [*filter(_SPOKEN.search, questions), rest if _SPOKEN.search(rest) else ""]


@feature(version=2, uses=(transcript,), depends_on=_parts)
def inner_question_ends(turn: Turn) -> tuple[float, ...]:
    from pytest_prosody.audio.spoken import pieces

    said = transcript(turn)
    if said.mismatch or not said.words:
        return ()
    written = [
        " ".join(piece.readings[0] for piece in pieces(part, turn.language)).split()
        for part in filter(None, _parts(turn))
    ]
    return tuple(_ends_of(written, said.words))


@feature(version=None, uses=(sounds, inner_question_ends))
def question_ends(turn: Turn) -> tuple[float, ...]:
    """A question that ends the turn needs no word timer, so it is found in any language."""
    *questions, rest = _parts(turn)
    if not questions or not sounds(turn):
        return ()
    last = () if rest else (sounds(turn)[-1].end,)
    return (inner_question_ends(turn) if len(questions) > len(last) else ()) + last


def _ends_of(written: Sequence[Sequence[str]], words: Sequence[Word]) -> list[float]:
    """When each part but the last ends. A number may have been read in more or fewer words."""
    from rapidfuzz.distance import Levenshtein

    said = [word.text.lower().strip(".,!?") for word in words]
    blocks = Levenshtein.opcodes([word for part in written for word in part], said)
    counts = np.interp(
        list(accumulate(map(len, written[:-1]))),
        [0, *(block.src_end for block in blocks)],
        [0, *(block.dest_end for block in blocks)],
    )
    return [
        min(words[count - 1].end + _OVERHANG_SECONDS, words[count].start - _ONSET_SECONDS)
        for count in map(round, counts)
        if 0 < count < len(words)
    ]
