"""Speech with its pitch redrawn by Praat, and the same formants and timing."""

import numpy as np
import parselmouth
from parselmouth.praat import call

_GLIDE_SECONDS = 0.35


def _redrawn(samples, rate, draw, floor=75):
    """`draw` takes the times and the hertz of the pitch points, and gives new hertz."""
    sound = parselmouth.Sound(samples.astype(np.float64), rate)
    manipulation = call(sound, "To Manipulation", 0.01, floor, 500)
    points = call(call(manipulation, "Extract pitch tier"), "Down to TableOfReal", "Hertz")
    times, hertz = call(points, "To Matrix").values.T
    tier = call("Create PitchTier", "pitch", 0, sound.duration)
    for point in zip(times, draw(times, hertz), strict=True):
        call(tier, "Add point", *point)
    call([manipulation, tier], "Replace pitch tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)


def transposed(samples, rate, semitones):
    return _redrawn(samples, rate, lambda _, hertz: hertz * 2 ** (semitones / 12))


def with_ending(samples, rate, semitones):
    """The end of the voicing glides that far from the pitch just before it."""

    def draw(times, hertz):
        along = 1 - (times[-1] - times) / _GLIDE_SECONDS
        start = np.median(hertz[along <= 0][-20:])
        return np.where(along > 0, start * 2 ** (along * semitones / 12), hertz)

    # A deep voice ends under the usual floor, and would keep its own fall there.
    return _redrawn(samples, rate, draw, floor=50)
