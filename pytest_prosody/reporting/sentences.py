"""The sentence in which a turn said the wrong words."""

import re
from difflib import SequenceMatcher

from pytest_prosody.checks.report import Fault
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.reporting.evidence import Sentence

_WORDS_EACH_SIDE = 12
_END = re.compile(r"[.!?][\"')\]]*$")


def sentence_around(fault: Fault, turn: Turn) -> Sentence | None:
    """As the text has it where the place can be found there, and else as it was spoken."""
    if not (fault.expected or fault.heard):
        return None
    expected = (fault.expected or "").split()
    timed = [
        (word.text, turn.audio.offset + (word.start + word.end) / 2)
        for word in transcript(turn).words
    ]
    before = [text for text, time in timed if time < fault.start][-_WORDS_EACH_SIDE:]
    after = [text for text, time in timed if time > fault.end][:_WORDS_EACH_SIDE]
    # Alignment squeezes in a word that was left out, just beside its place.
    if expected and before[-len(expected) :] == expected:
        before = before[: -len(expected)]
    elif after[: len(expected)] == expected:
        after = after[len(expected) :]
    written = _in_text((turn.audio.text or "").split(), before, expected, after)
    return written or Sentence(" ".join(before), " ".join(after))


def _in_text(
    text: list[str], before: list[str], expected: list[str], after: list[str]
) -> Sentence | None:
    bare = [re.sub(r"^\W+|\W+$", "", word).lower() for word in text]
    matcher = SequenceMatcher(None, [*before, *expected, *after], bare, autojunk=False)
    places = {
        spoken + step: written + step
        for spoken, written, size in matcher.get_matching_blocks()
        for step in range(size)
    }
    first, last = len(before), len(before) + len(expected)
    start = max((place + 1 for index, place in places.items() if index < first), default=0)
    end = min((place for index, place in places.items() if index >= last), default=len(text))
    if not places or end - start > len(expected) + _WORDS_EACH_SIDE // 2:
        return None
    for at in range(start, end - len(expected) + 1):
        if bare[at : at + len(expected)] == expected:
            rest = at + len(expected)
            ended = expected and _END.search(text[rest - 1])
            return Sentence(_since_a_stop(text[:at]), "" if ended else _until_a_stop(text[rest:]))
    # Such as one word of "$42.50", which is shown whole with that word after it.
    at = next((at for at in range(start, end) if not bare[at].isalpha()), end - 1)
    if at < start:
        return None
    right = "" if _END.search(text[at]) else _until_a_stop(text[at + 1 :])
    return Sentence(f"{_since_a_stop(text[:at])} {text[at]} (".lstrip(), f") {right}".rstrip())


def _since_a_stop(words: list[str]) -> str:
    near = words[-_WORDS_EACH_SIDE:]
    start = max((at + 1 for at, word in enumerate(near) if _END.search(word)), default=0)
    return " ".join(near[start:])


def _until_a_stop(words: list[str]) -> str:
    near = words[:_WORDS_EACH_SIDE]
    stop = next((at for at, word in enumerate(near) if _END.search(word)), len(near))
    return " ".join(near[: stop + 1])
