"""The level of the speech falls or climbs along one turn, or sinks and comes back."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.speech import levels, other_party, sounds
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn

_SHORTEST_SECONDS = 2.0
_WINDOW_FRAMES, _FEWEST_WINDOWS, _MOST_WINDOWS = 100, 4, 30
# A sentence trails off, so a turn may fall by these dB divided by its length in seconds.
_NATURAL_FALL = 28.0
# An aside is this much quieter than what is around it.
_NATURAL_SAG, _STEP_FRAMES = 7.0, 10


def detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    spoken = np.zeros(len(levels(turn)), bool)
    # The other party to a call may leak through, faintly.
    for spans, is_own in ((sounds(turn), True), (other_party(turn), False)):
        for start, end in spans:
            spoken[int(start / FRAME_SECONDS) : int(end / FRAME_SECONDS)] = is_own
    frames = np.flatnonzero(spoken)
    if (seconds := len(frames) * FRAME_SECONDS) < _SHORTEST_SECONDS:
        return Finding(None)
    hits = _trend(levels(turn), frames, seconds), _sag(levels(turn), frames)
    value, worst = max((hit.value or 0.0, hit) for hit in hits)
    return Finding(value, [worst] * (value > limit))


def _trend(levels: NDArray[np.float64], frames: NDArray[np.intp], seconds: float) -> Hit:
    # Thirds are deaf to a stressed word, and shorter windows see a fade that starts late.
    windows = min(max(len(frames) // _WINDOW_FRAMES, _FEWEST_WINDOWS), _MOST_WINDOWS)
    change = (_change(levels, frames, 3) + _change(levels, frames, windows)) / 2
    value = max(0.0, change, -change - _NATURAL_FALL / seconds)
    message = f"{'fades' if change < 0 else 'grows louder'} by {abs(change):.0f} dB"
    return Hit(int(frames[0]) * FRAME_SECONDS, int(frames[-1]) * FRAME_SECONDS, message, value)


def _sag(levels: NDArray[np.float64], frames: NDArray[np.intp]) -> Hit:
    """The second of speech whose vowels lie furthest under those both before and after it."""
    windows = sliding_window_view(frames, _WINDOW_FRAMES)[::_STEP_FRAMES]
    vowels = np.sort(levels[windows])[:, -_WINDOW_FRAMES // 10]
    usual = vowels.clip(max=np.percentile(vowels, 75))
    around = np.minimum(np.maximum.accumulate(usual), np.maximum.accumulate(usual[::-1])[::-1])
    depths = around - vowels
    depth, deepest = float(depths.max()), int(depths.argmax())
    shallow = np.flatnonzero(depths < depth / 2)
    first = shallow[shallow < deepest].max(initial=-1) + 1
    last = shallow[shallow > deepest].min(initial=len(depths)) - 1
    start, end = (int(frame) * FRAME_SECONDS for frame in (windows[first, 0], windows[last, -1]))
    return Hit(
        start, end, f"sinks by {depth:.0f} dB and comes back", max(0.0, depth - _NATURAL_SAG)
    )


def _change(levels: NDArray[np.float64], frames: NDArray[np.intp], windows: int) -> float:
    """From end to end, along a line through the level of each window's vowels."""
    parts = np.array_split(frames, windows)
    vowels = [np.sort(levels[part])[-len(part) // 10] for part in parts]
    slope = np.polyfit([part.mean() for part in parts], vowels, 1)[0]
    return float(slope * (frames[-1] - frames[0]))


FADE = FaultKind(
    name="fade",
    unit="dB",
    words="a level that sinks or climbs",
    features=(levels, sounds, other_party),
    limit=9.0,
    detect=detect,
    needs=f"{_SHORTEST_SECONDS:.0f} s of speech",
)
