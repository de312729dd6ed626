"""`Call`: a user and an agent, each on a channel of their own."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Self

from pytest_prosody.audio.arguments import as_turn
from pytest_prosody.audio.source import Audio
from pytest_prosody.audio.timings import Span
from pytest_prosody.errors import AudioError
from pytest_prosody.extraction.cache import cached, version_of
from pytest_prosody.extraction.calls.cuts import CallTurn, Cut
from pytest_prosody.extraction.calls.floor import Floor, follow_floor
from pytest_prosody.extraction.calls.recording import KEEP_THEM_APART, Party, Recording
from pytest_prosody.extraction.calls.voices import VERSION, Voices, find_voices
from pytest_prosody.settings import Settings, language_code

_SIDES = {"left": 0, "right": 1, "0": 0, "1": 1}
_FURTHEST_START = 4 * 3600
# In seconds. The margin after the speech holds its fading, and any click that follows it.
_BEFORE, _AFTER, _SENTENCE_PAUSE = 0.25, 0.4, 0.6
_EDGE, _LAST_WORD = 0.1, 0.5
_LONGEST_PAUSE = 1.5
# The other checks would find no speech in it.
_TOO_BRIEF_TO_JUDGE = 0.3


class Call:
    """A recording with the user on one channel and the agent on the other.

    `source` and the format keywords are `Audio`'s. `agent` is `left` or `right`.
    """

    def __init__(
        self,
        source: Any,
        *,
        agent: str | int = "right",
        sample_rate: int | None = None,
        encoding: str | None = None,
        num_channels: int | None = None,
        language: str | None = None,
        name: str | None = None,
    ) -> None:
        if (side := _SIDES.get(str(agent).lower())) is None:
            raise AudioError(f"agent is {agent!r}. Give the agent's channel: 'left' or 'right'.")
        audio = as_turn(
            source, sample_rate=sample_rate, encoding=encoding, num_channels=num_channels
        )
        audio.channel = 0
        self._begin((audio,), side, language, name)
        if audio.stated_channels:
            self._recording.refuse_unless_two(audio.stated_channels)

    @classmethod
    def from_parties(
        cls,
        user: Any,
        agent: Any,
        *,
        agent_starts: float = 0.0,
        language: str | None = None,
        name: str | None = None,
    ) -> Self:
        """Two recordings. The agent's starts `agent_starts` seconds after the user's."""
        is_number = isinstance(agent_starts, Real) and not isinstance(agent_starts, bool)
        if not is_number or not abs(agent_starts) < _FURTHEST_START:
            raise AudioError(
                f"agent_starts is {agent_starts!r}. Give the seconds from the start of the user's "
                "recording to the start of the agent's."
            )
        call = cls.__new__(cls)
        call._begin((as_turn(user), as_turn(agent)), float(agent_starts), language, name)
        return call

    def _begin(
        self, sources: tuple[Audio, ...], agent: float, language: str | None, name: str | None
    ) -> None:
        self.name = str(name) if name else sources[-1].name
        self.path = sources[-1].path
        language = sources[-1].language if language is None else language_code(language)
        self._recording = Recording(sources, agent, self.name, language)
        self._voices: Voices | None = None

    def __repr__(self) -> str:
        return f"<Call {self.name}>" if self.name else "<Call>"

    @property
    def agent_turns(self) -> list[Audio]:
        return list(self.heard(Settings()).turns("agent"))

    @property
    def user_turns(self) -> list[Audio]:
        return list(self.heard(Settings()).turns("user"))

    def heard(self, settings: Settings, name: str | None = None) -> HeardCall:
        """Who speaks when. The audio is decoded only if that is not known yet."""
        if (recording := self._recording.as_it_is_now()) is not self._recording:
            self._recording, self._voices = recording, None
        if self._voices is None:
            versions = VERSION, version_of("av"), version_of("silero-vad")
            key = ["voices", versions, recording.fingerprint]
            self._voices = cached(
                settings, key, lambda: find_voices(recording.tracks(), settings.cache_dir), Voices
            )
        if self._voices.same_signal:
            raise recording.refusal(f"both parties have the same signal. {KEEP_THEM_APART}")
        return HeardCall(name or self.name or "call", recording, self._voices)


@dataclass(frozen=True)
class HeardCall:
    name: str
    recording: Recording
    voices: Voices

    @cached_property
    def floor(self) -> Floor:
        return follow_floor(self.voices)

    def turns(self, party: Party) -> list[CallTurn]:
        waits = {reply.end: reply.seconds for reply in self.floor.replies if party == "agent"}
        excuses = self._excuses() if party == "agent" else []
        turns = []
        for number, speech in enumerate(self.floor.turns[party], 1):
            cut = self.around(party, speech)
            name = f"{self.name}, {party} turn {number}"
            first, last = cut.span
            own = [each for each in excuses if first < each.end and each.start < speech.end]
            edges = [Span(first - _EDGE, first + _EDGE), Span(last - _EDGE, math.inf)]
            turn = CallTurn(cut, name, waits.get(speech.start), own + edges)
            turn.call = self.name
            turn.interrupted = any(speech.end <= each.end for each in own)
            turns.append(turn)
        return turns

    def agent_turns_or_silence(self) -> list[CallTurn]:
        """An agent that never speaks must fail as a silent turn does, whatever echo it holds."""
        silence = Cut(self.recording, (), Span(0.0, min(self.voices.duration, 10.0)))
        spoken = zip(self.turns("agent"), self.floor.turns["agent"], strict=True)
        turns = [turn for turn, (start, end) in spoken if end - start > _TOO_BRIEF_TO_JUDGE]
        return turns or [CallTurn(silence, f"the agent of {self.name}")]

    def mix(self) -> CallTurn:
        return CallTurn(
            Cut(self.recording, ("user", "agent"), Span(0.0, self.voices.duration)), self.name
        )

    def around(self, party: Party, speech: Span) -> Cut:
        """With margins that leave out music, and take in static into which the speech turns."""
        start, end = speech.start - _BEFORE, speech.end + _AFTER
        voice = self.voices.agent if party == "agent" else self.voices.user
        for music in voice.music:
            if music.start < start < music.end < speech.end:
                start = min(music.end, speech.start)
            if speech.start < music.start < end and music.end > end:
                end = max(music.start, speech.end)
        if party == "agent" and (scrap := self._scrap_after(speech)):
            end = scrap.end + _AFTER
        for static in voice.static:
            if static.start < end + _SENTENCE_PAUSE and static.end > start:
                start, end = min(start, static.start - _BEFORE), max(end, static.end + _AFTER)
        first, last = self.voices.recorded[party]
        return Cut(self.recording, (party,), Span(round(max(first, start), 3), min(last, end)))

    def _scrap_after(self, speech: Span) -> Span | None:
        """The start of a next sentence, which breaks off with no excuse."""
        scraps = (each for each in self.voices.agent.scraps if each.start >= speech.end)
        if not (scrap := next(scraps, None)) or scrap.start - speech.end > _LONGEST_PAUSE:
            return None
        since = max(speech.start, speech.end - _LONGEST_PAUSE)
        spoken = [each for each in self.voices.user.bursts if each.end > since]
        spoken += [each for each in self.voices.agent.bursts if each.end > speech.end]
        cut_short = scrap.end > self.voices.recorded["agent"].end - _LAST_WORD
        return None if cut_short or any(each.start < scrap.end for each in spoken) else scrap

    def _excuses(self) -> list[Span]:
        """The user may stop the agent in mid-word, and so may the end of the recording."""
        last = self.voices.recorded["agent"].end
        return [*self.voices.interruptions(), Span(last - _LAST_WORD, math.inf)]
