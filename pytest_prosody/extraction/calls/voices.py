"""Both parties' voices, and the moments for which neither is to blame."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.calls.keypad import entries, key_presses
from pytest_prosody.extraction.calls.own_sound import same_signal, spectra
from pytest_prosody.extraction.calls.recording import Party, Track
from pytest_prosody.extraction.calls.voice import Burst, Voice, find_voice

VERSION = 15
"""Of the cached `Voices`."""

# In seconds.
_SLOWEST_STOP, _STAYS_QUIET, _AROUND_A_STOP = 1.5, 0.4, 0.5


@dataclass(frozen=True)
class Voices:
    user: Voice
    agent: Voice
    duration: float
    recorded: dict[Party, Span]
    same_signal: bool = False

    def interruptions(self) -> list[Span]:
        """Around each time that the agent falls silent with the user speaking over it."""
        found, since = [], 0.0
        user, agent = self.user.bursts, self.agent.bursts
        for burst, following in zip_longest(agent, agent[1:]):
            since = since or burst.start
            if following is None or following.start - burst.end > _STAYS_QUIET:
                begun = bisect_left(user, (burst.end,))
                if begun and user[begun - 1].end > max(since, burst.end - _SLOWEST_STOP):
                    until = burst.end + _AROUND_A_STOP if following else math.inf
                    found.append(Span(burst.end - _AROUND_A_STOP, until))
                since = 0.0
        return found


def find_voices(tracks: Mapping[Party, Track], cache_dir: Path) -> Voices:
    user, agent = tracks["user"], tracks["agent"]
    duration = max(user.span.end, agent.span.end)
    recorded = {party: track.span for party, track in tracks.items()}
    of_user, of_agent = spectra(user.read, duration), spectra(agent.read, duration)
    if same_signal(of_user, of_agent):
        return Voices(Voice(()), Voice(()), duration, recorded, same_signal=True)
    asking = find_voice(user.read, of_user, of_agent, cache_dir)
    answering = find_voice(agent.read, of_agent, of_user, cache_dir)
    keyed = entries(key_presses(user.read, of_user), [*asking.spans, *answering.spans])
    bursts = sorted([*asking.bursts, *(Burst(*each) for each in keyed)])
    return Voices(replace(asking, bursts=tuple(bursts)), answering, duration, recorded)
