"""A word of the text that is missing or changed in the audio, or one that is added."""

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.checks.faults.words.unheard import may_be_an_echo, unheard
from pytest_prosody.extraction.ctc.transcript import Transcript, WrongWords, quote
from pytest_prosody.extraction.speech import levels, loud_level, other_party
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn, feature
from pytest_prosody.extraction.words import transcript

_LONGEST_PAUSE_DECODED, _SYLLABLE_SECONDS = 1.0, 0.12
_UNDER_THE_LOUD_LEVEL = 20.0


@feature(version=None, uses=(transcript,))
def _against_its_text(turn: Turn) -> Transcript | None:
    return None if turn.audio.text is None and turn.audio.timings is None else transcript(turn)


def _detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    if (said := _against_its_text(turn)) is None:
        return Finding(None)
    # Given words are often a recogniser's guesses, so only whole phrases are held against them.
    if said.mismatch and (turn.audio.text is None or not said.wrong):
        message = f"does not match its `words`: {said.mismatch}"
        size = len(said.words)
        return Finding(size, [Hit(0.0, turn.duration, message, size)] * (size > limit))
    if finding := unheard(turn):
        return finding
    if turn.audio.text is None:
        return Finding(None)
    wrong = [each for each in said.wrong if not _is_excused(each, turn)]
    if said.missing_ending:
        ending = wrong.pop()
        # A party to a call may rightly stop short, which `cut_off` can tell.
        wrong += [] if other_party(turn) else [ending._replace(end=max(ending.end, turn.duration))]
    count = sum(each.size for each in wrong)
    return Finding(count, list(map(_hit, wrong)) if count > limit else [])


def _is_excused(wrong: WrongWords, turn: Turn) -> bool:
    if not wrong.expected:
        return may_be_an_echo(turn, wrong.start, wrong.end)
    return not wrong.heard and _may_be_whispered(wrong, turn)


def _may_be_whispered(missing: WrongWords, turn: Turn) -> bool:
    """Whether there is sound in its place that was not taken for speech, and so never decoded."""
    if missing.end - missing.start <= _LONGEST_PAUSE_DECODED:
        return False
    first, stop = (round(time / FRAME_SECONDS) for time in (missing.start, missing.end))
    loud = levels(turn)[first:stop] > loud_level(levels(turn)) - _UNDER_THE_LOUD_LEVEL
    return bool(loud.sum() * FRAME_SECONDS > _SYLLABLE_SECONDS * missing.size)


def _hit(wrong: WrongWords) -> Hit:
    expected, heard = quote(wrong.expected.split()), quote(wrong.heard.split())
    if not wrong.heard:
        message = f"leaves out {expected}, which the text has"
    elif not wrong.expected:
        message = f"adds {heard}, which the text does not have"
    else:
        message = f"says {heard} where the text has {expected}"
    return Hit(wrong.start, wrong.end, message, wrong.size, wrong.expected, wrong.heard)


WRONG_WORDS = FaultKind(
    name="wrong_words",
    unit="words",
    words="words that are not the text's",
    features=(_against_its_text, levels, other_party),
    detect=_detect,
    limit=0.0,
    needs="speech and its `text`",
)
