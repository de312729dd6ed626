"""A piece of the waveform plays again, after itself or over itself."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.checks.faults.signal.recurrence import length, recurrence, when
from pytest_prosody.checks.faults.signal.symptoms import MISHEARD, MISMEASURED
from pytest_prosody.extraction.speech import levels, loud_level, sounds
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn
from pytest_prosody.extraction.waveform.echoes import BEYOND_A_PITCH_SECONDS, Echo
from pytest_prosody.extraction.waveform.marks import marks
from pytest_prosody.extraction.waveform.matches import ALIKE, EXACT
from pytest_prosody.extraction.waveform.replays import Replay

_TIMING_SECONDS = 0.01
# Two sayings of one sound can be alike, and some synthesisers reuse a recorded consonant.
_IF_INEXACT_SECONDS, _IF_DISTANT_SECONDS = 0.07, 0.18
# In a creaky vowel, each period is more like the one before last than like the last.
_TWO_PERIODS_SECONDS = 0.03
_SENTENCE_SECONDS, _ONSET_SECONDS, _WAIT_SECONDS = 0.3, 0.1, 3.0
_DIGIT = r"\d|\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b"
_DIGIT_SECONDS, _DIGITS_IN_A_ROW, _PAUSE_DB = 0.7, 2, 50.0
_LEAST_ECHO, _LEAST_DOUBLING, _BEYOND_THE_REPLAYS = 0.2, 0.6, 3


def detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    replays = _without_second_prompts(turn, filter(_beyond_chance, marks(turn).replays))
    longest = _SENTENCE_SECONDS if _says_a_sentence_twice(turn.audio.text or "") else math.inf
    stored = _stored_digits(turn)
    replays = [each for each in replays if each.lag < longest and each not in stored]
    worst = 1000 * max(map(_seconds, replays), default=0.0)
    found = [each for each in replays if 1000 * _seconds(each) > limit]
    longest = min([longest, *(each.lag - _TIMING_SECONDS for each in stored)])
    echoes = [each for each in marks(turn).echoes if _is_an_echo(each) and each.delay < longest]
    # An echo is alone in each pause, where it is a replay too.
    replayed = sum(each.sounding for each in replays)
    if sum(each.gain * each.sounding for each in echoes) > _BEYOND_THE_REPLAYS * replayed:
        echoing = 1000 * (echoes[-1].end - echoes[0].start)
        return Finding(max(worst, echoing), [_echo(echoes, echoing)] if echoing > limit else [])
    return Finding(worst, [_hit(turn, found, worst)] if found else [])


def _is_an_echo(echo: Echo) -> bool:
    if echo.delay < BEYOND_A_PITCH_SECONDS:
        return echo.gain > _LEAST_DOUBLING and echo.at_twice_the_delay < -_LEAST_DOUBLING / 3
    # A word or two can ripple by chance.
    least = _LEAST_ECHO / math.sqrt(min(echo.sounding, 1))
    return echo.gain > least and echo.at_twice_the_delay < echo.gain / 8


def _echo(echoes: Sequence[Echo], value: float) -> Hit:
    loudest = max(echoes, key=lambda each: each.gain)
    return Hit(
        echoes[0].start,
        echoes[-1].end,
        f"has an echo {length(loudest.delay)} late, at {min(loudest.gain, 1):.0%} of the level",
        value,
        cause="the audio is played twice at once, or comes back through a microphone",
        # Damage that keeps a beat is a copy of itself too.
        gives_way_to=("click", "dropout"),
    )


def is_stuck(replay: Replay) -> bool:
    return replay.lag < _SENTENCE_SECONDS and replay.end - replay.start > 1.5 * replay.lag


def _at_once(replay: Replay) -> bool:
    """Whether it follows straight on from what it repeats."""
    return replay.end - replay.start > 0.7 * replay.lag


def _seconds(replay: Replay) -> float:
    span = replay.end - replay.start
    return round(span / replay.lag) * replay.lag if _at_once(replay) else span


def _beyond_chance(replay: Replay) -> bool:
    if replay.mismatch > ALIKE:
        return False
    is_like_creak = replay.lag < _TWO_PERIODS_SECONDS and replay.mismatch > EXACT
    if is_like_creak or not _at_once(replay):
        return replay.sounding > _IF_DISTANT_SECONDS
    return replay.sounding > (0.02 if replay.mismatch < EXACT else _IF_INEXACT_SECONDS)


def _is_a_phrase(turn: Turn, replay: Replay) -> bool:
    """Some words said again after a pause, rather than a buffer or the whole turn."""
    source = replay.start - replay.lag
    onsets = [start for start, _ in sounds(turn)]
    after_a_pause = any(-_ONSET_SECONDS < onset - replay.start < 0.5 for onset in onsets)
    return after_a_pause and source > onsets[0] + _ONSET_SECONDS


def _without_second_prompts(turn: Turn, replays: Iterable[Replay]) -> list[Replay]:
    """An agent that has waited for an answer may play its line again."""
    pauses = ((earlier.end, later.start) for earlier, later in pairwise(sounds(turn)))
    waits = [(start, end) for start, end in pauses if end - start > _WAIT_SECONDS]
    return [
        each
        for each in replays
        if not any(each.start - each.lag < start and end < each.end for start, end in waits)
    ]


def _says_a_sentence_twice(text: str) -> bool:
    """A system without randomness then gives the same samples twice, and rightly."""
    sentences = [part.strip() for part in re.split(r"[.!?\n\u3002\uff01\uff1f]", text.casefold())]
    spoken = [each for each in sentences if any(map(str.isalpha, each))]
    return len(set(spoken)) < len(spoken)


def _stored_digits(turn: Turn) -> list[Replay]:
    """A code may be put together from a recording of each digit, with a pause between them."""
    digits = re.findall(_DIGIT, (turn.audio.text or "").lower())
    again = min(len(digits) - len(set(digits)), _DIGITS_IN_A_ROW)
    brief = [
        each
        for each in marks(turn).replays
        if each.lag >= _SENTENCE_SECONDS and each.sounding <= again * _DIGIT_SECONDS
    ]
    if not brief:
        return []
    quiet = loud_level(levels(turn)) - _PAUSE_DB
    return [
        each
        for each in brief
        if all(_is_a_pause(turn, time, quiet) for time in (each.start, each.end))
    ]


def _is_a_pause(turn: Turn, time: float, quiet: float) -> bool:
    frame, reach = round(time / FRAME_SECONDS), round(_ONSET_SECONDS / FRAME_SECONDS)
    nearby = levels(turn)[max(0, frame - reach) : frame + reach]
    is_at_the_end = time > turn.duration - _ONSET_SECONDS
    return is_at_the_end or bool(nearby.min() < quiet)


def _hit(turn: Turn, replays: Sequence[Replay], worst: float) -> Hit:
    first, last = replays[0], replays[-1]
    in_step = first.lag > 1 and all(abs(each.lag - first.lag) < 0.001 for each in replays)
    if len(replays) == 1 or in_step:
        return _one_source(turn, first._replace(end=last.end), worst)
    starts = [each.start for each in replays]
    period = recurrence(starts, [True] * len(starts), _TIMING_SECONDS).period
    message = f"plays {len(replays)} pieces again, {when(starts, period, turn.audio.offset)}"
    cause = "chunks overlap" if period else "buffers are sent twice"
    return Hit(first.start, last.end, message, worst, times=len(starts), period=period, cause=cause)


def _one_source(turn: Turn, replay: Replay, worst: float) -> Hit:
    start, end, lag = replay[:3]
    if (times := round((end - start) / lag)) > 1:
        message = f"plays the same {length(lag)} {times} more times"
        cause = "a buffer is stuck" if lag < 1 else "the audio is looped"
        return Hit(start, end, message, worst, times=times, period=lag, cause=cause)
    message = f"plays {length(end - start)} again from {length(lag)} before"
    better = ("wrong_words",) if _is_a_phrase(turn, replay) else ()
    return Hit(start, end, message, worst, cause="a buffer is sent twice", gives_way_to=better)


REPEAT = FaultKind(
    name="repeat",
    unit="ms",
    words="a stutter, a loop or an echo",
    features=(marks, sounds, levels),
    # Slowing speech down by overlap-add repeats shorter pieces by design.
    limit=38.0,
    detect=detect,
    explains=("cut_off", "dropout", "click", "clipping", *MISHEARD, *MISMEASURED),
)
