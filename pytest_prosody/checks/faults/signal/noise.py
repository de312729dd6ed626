"""Static, a tone or other sound replaces the speech or drowns it."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.checks.faults.signal.repeat import is_stuck
from pytest_prosody.checks.faults.signal.symptoms import MISHEARD, MISMEASURED
from pytest_prosody.extraction.bands import CENTRES
from pytest_prosody.extraction.calls.in_a_turn import is_of_a_call
from pytest_prosody.extraction.power import decibels
from pytest_prosody.extraction.spectrum import spectrum
from pytest_prosody.extraction.speech import sounds
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.waveform.marks import Marks, marks
from pytest_prosody.extraction.waveform.steadiness import (
    BLAST_STEPS,
    FLOOR_STEPS,
    HISS_STEPS,
    NONE,
    STATIC_STEPS,
    STEP_SECONDS,
    TONE_STEPS,
    Levels,
)

_OTHER_SOUND, _OTHER_SOUND_STEPS = "a sound that is not speech", 20
# A long "sh" is static too, so what lasts no longer must be louder.
_BRIEF_DB, _BRIEFEST_DB = 4.0, 14.0
# What lasts for seconds beyond the speech may be fainter, unless it lies under the speech too.
_LINGERING_STEPS, _LINGERING_DB, _OVER_THE_BACKGROUND = 60, 12.0, 10.0
# A user's limit is under 0, and must be able to pass any value.
_HIGHEST = -1.0
_AUDIBLE_DBFS = -50.0
_ABOVE_THE_STEPS_HZ = 7600
_CAUSES = {
    "shifted": "16-bit samples are one byte out of step, or have the wrong byte order",
    "unsigned": "unsigned samples are read as signed",
    "float": "32-bit floats are read as 16-bit samples",
}
_UNDECODED_DBFS = -9.0
_SQUARE_PERCENT, _SQUARE_PERCENT_IF_SPOKEN, _CHOPPED_GAPS = 45.0, 10.0, 10

Steps = NDArray[np.bool_]


def detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    if not sounds(turn) and marks(turn).loud < _AUDIBLE_DBFS:
        return Finding(None)
    steady, speech = marks(turn).steadiness, _speech(turn)
    readings = [
        ("static", steady.blast - _BRIEFEST_DB, BLAST_STEPS),
        ("static", steady.static - _BRIEF_DB, STATIC_STEPS),
        ("static", steady.hiss, HISS_STEPS),
        ("static", _shifted(marks(turn)), 1),
        ("a tone", np.maximum(steady.tone, _whine(turn)), TONE_STEPS),
        (_OTHER_SOUND, _other_sound(steady.level, speech), _OTHER_SOUND_STEPS),
        (_OTHER_SOUND, steady.floor, FLOOR_STEPS),
        (_OTHER_SOUND, _lingering(turn, speech), 1),
    ]
    free, worst = ~_stuck(turn), NONE
    covered: dict[str, Steps] = {}
    for name, levels, steps in readings:
        heard = np.where(np.convolve(free, np.ones(steps))[steps - 1 :] > steps / 2, levels, NONE)
        worst = max(worst, float(heard.max()))
        lasting = np.convolve(heard > limit, np.ones(steps))[: len(heard)] > 0
        covered[name] = covered.get(name, False) | lasting
    return Finding(worst, [_hit(turn, covered, speech, worst)] if worst > limit else [])


def _shifted(found: Marks) -> Levels:
    """Bytes that are out of step are known as such, so a moment of them is enough."""
    levels = np.full_like(found.steadiness.level, NONE)
    steps = (np.array(found.shifted) / STEP_SECONDS).astype(int)
    levels[steps] = found.steadiness.level[steps]
    return levels


def _whine(turn: Turn) -> float:
    """A tone that lasts throughout, and is too high for the steps to hold."""
    if not (found := spectrum(turn)):
        return NONE
    lasting = found.troughs[CENTRES > _ABOVE_THE_STEPS_HZ]
    line = np.convolve(lasting, np.ones(2)).max()
    return float(decibels(line)) - marks(turn).loud if line > lasting.sum() / 2 else NONE


def _steps(turn: Turn, spans: list[tuple[float, float]]) -> Steps:
    """With 0.1 s to either side."""
    inside = np.zeros(len(marks(turn).steadiness.level), bool)
    for start, end in spans:
        inside[max(0, int(start / STEP_SECONDS) - 2) : int(end / STEP_SECONDS) + 3] = True
    return inside


def _speech(turn: Turn) -> Steps:
    return _steps(turn, list(sounds(turn)))


def _stuck(turn: Turn) -> Steps:
    """A buffer of speech that plays over and over is a `repeat`, however it sounds."""
    spans = [
        (each.start, each.end)
        for each in marks(turn).replays
        if is_stuck(each) and any(start < each.start < end + 0.1 for start, end in sounds(turn))
    ]
    return _steps(turn, spans)


def _other_sound(levels: Levels, speech: Steps) -> Levels:
    """The level that three quarters of the next second reach without being speech."""
    alone = np.pad(
        np.where(speech, NONE, levels), (0, _OTHER_SOUND_STEPS - 1), constant_values=NONE
    )
    reached = np.sort(sliding_window_view(alone, _OTHER_SOUND_STEPS))[:, _OTHER_SOUND_STEPS // 4]
    return np.asarray(np.minimum(reached, alone[: len(levels)]))


def _lingering(turn: Turn, speech: Steps) -> Levels:
    """The level that seconds of what follows the speech reach, as when a model runs on."""
    levels = marks(turn).steadiness.level
    found, spoken = np.full_like(levels, NONE), np.flatnonzero(speech)
    # In a call, hold music and typing are played on purpose.
    if not len(spoken) or is_of_a_call(turn):
        return found
    first, after = spoken[0], spoken[-1] + 1
    if len(levels) - after >= _LINGERING_STEPS:
        reached = np.sort(levels[after:])[-_LINGERING_STEPS]
        if reached > np.percentile(levels[first:after], 3) + _OVER_THE_BACKGROUND:
            found[after:] = (levels[after:].clip(max=reached) + _LINGERING_DB).clip(max=_HIGHEST)
    return found


def _hit(turn: Turn, covered: Mapping[str, Steps], speech: Steps, worst: float) -> Hit:
    noisy = np.any(list(covered.values()), axis=0)
    steps = np.flatnonzero(noisy)
    name = next(name for name, own in covered.items() if own.sum() > len(steps) / 3.1)
    start = max(0.0, (int(steps[0]) - 1) * STEP_SECONDS)
    end = min(turn.duration, (int(steps[-1]) + 2) * STEP_SECONDS)
    seconds = min(len(steps) * STEP_SECONDS, turn.duration)
    spoken = bool(speech[noisy].mean() > 0.5)
    drowned = spoken and seconds >= HISS_STEPS * STEP_SECONDS
    return Hit(
        start,
        end,
        f"is drowned by {name} for {seconds:.1f} s"
        if drowned
        else f"has {seconds:.1f} s of {name}",
        worst,
        times=1 + int(np.count_nonzero(np.diff(steps) > 1)),
        cause=_cause(turn, name, worst),
        gives_way_to=_better_names(marks(turn), name, seconds, spoken),
    )


def _better_names(found: Marks, name: str, seconds: float, spoken: bool) -> tuple[str, ...]:
    """Speech that is chopped finely or overdriven into a square wave sounds like noise too."""
    if found.encoding:
        return ()
    square = _SQUARE_PERCENT_IF_SPOKEN if spoken else _SQUARE_PERCENT
    if name != "a tone" and any(each.percent > square for each in found.ceilings):
        return ("clipping",)
    if name == _OTHER_SOUND and sum(gap.hardness > 30 for gap in found.gaps) >= _CHOPPED_GAPS:
        return ("dropout",)
    return ("click",) if name == "static" and seconds < STATIC_STEPS * STEP_SECONDS else ()


def _cause(turn: Turn, name: str, level: float) -> str | None:
    if encoding := marks(turn).encoding:
        return _CAUSES[encoding]
    if name == "static" and marks(turn).loud + level + _BRIEF_DB > _UNDECODED_DBFS:
        return "bytes in another encoding are played as samples"
    return None


NOISE = FaultKind(
    name="noise",
    unit="dB",
    words="noise in place of the speech or over it",
    features=(marks, sounds, spectrum),
    limit=-15.0,
    negative_limit=True,
    detect=detect,
    needs="sound",
    between_turns=True,
    explains=(
        *("no_speech", "dead_air", "cut_off", "late_start", "late_end"),
        *("repeat", "dropout", "click", "clipping", "fade", *MISHEARD, *MISMEASURED),
    ),
)
