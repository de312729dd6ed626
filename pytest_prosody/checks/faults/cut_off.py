"""An ending inside a word, or before the end of the text."""

from collections.abc import Sequence

from pytest_prosody.audio.timings import Word
from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.ending import SILENT, Ending, ending
from pytest_prosody.extraction.speech import other_party, segments
from pytest_prosody.extraction.turn import Turn, feature
from pytest_prosody.extraction.words import transcript

# In dB. Each lies between what finished words and words that go on have.
_USUAL_PEAK, _USUAL_MOVEMENT = -5.0, 7.0
_PEAK_WEIGHT, _MOVEMENT_WEIGHT = 0.5, 1.5
_MOST_WEIGHT, _OPEN_WORD_WEIGHT = 8.0, 6.0
# A codec's echo of a cut can fill the last 10 ms.
_ECHO_DB = 7.0
_LAST_SECONDS, _OPEN_WORD_SECONDS, _INTERRUPTION_SECONDS = 0.03, 0.015, 0.5


@feature(version=None, uses=(transcript,))
def _missing_ending(turn: Turn) -> str | None:
    return None if turn.audio.text is None else transcript(turn).missing_ending


def _words_at_hand(turn: Turn) -> Sequence[Word]:
    """Those that the text or another kind has had timed. They are not worth a model to this one."""
    followed = turn.knows(transcript) and not transcript(turn).unfollowed
    return transcript(turn).words if followed else ()


def _weighted_level(end: Ending, words: Sequence[Word]) -> float:
    """A last syllable is drawn out and fades. Inside a word the voice is strong and moves fast."""
    weight = _PEAK_WEIGHT * (end.recent_peak - _USUAL_PEAK)
    weight += _MOVEMENT_WEIGHT * (end.movement - _USUAL_MOVEMENT)
    # The word timer closes a finished word before its sound has died away.
    if words and words[-1].end > end.time - _OPEN_WORD_SECONDS:
        weight += _OPEN_WORD_WEIGHT
    level = max(end.last_10_ms, end.last_30_ms - _ECHO_DB)
    return max(SILENT, level + min(_MOST_WEIGHT, max(-_MOST_WEIGHT, weight)))


def _detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    if not segments(turn):
        return Finding(None)
    end = ending(turn)
    own_limit = CUT_OFF.name in amount.given_limits
    level = end.last_30_ms if own_limit else _weighted_level(end, _words_at_hand(turn))
    start = max(0.0, end.time - _LAST_SECONDS)
    if missing := _missing_ending(turn):
        message, unsaid = f"stops before the end of its text: {missing}", transcript(turn).wrong[-1]
        hit = Hit(start, turn.duration, message, level, unsaid.expected, unsaid.heard)
    elif level > limit:
        loudness = f"{-end.last_30_ms:.0f} dB under" if end.last_30_ms < -0.5 else "at"
        hit = Hit(start, end.time, f"ends in mid-speech, {loudness} its loud level", level)
    else:
        return Finding(level)
    interrupted = any(
        first <= end.time <= last + _INTERRUPTION_SECONDS for first, last in other_party(turn)
    )
    return Finding(SILENT) if interrupted else Finding(level, [hit])


CUT_OFF = FaultKind(
    name="cut_off",
    unit="dB",
    words="an ending in mid-speech",
    features=(segments, ending, other_party, _missing_ending),
    detect=_detect,
    limit=-15.0,
    negative_limit=True,
    explains=("wrong_words",),
)
