"""One speaker channel of a corpus, and how it becomes a row of measurements."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_prosody.audio.source import Audio
from pytest_prosody.audio.timings import Timings, read_timings
from pytest_prosody.errors import AudioError
from pytest_prosody.extraction.ctc.store import model_identity
from pytest_prosody.extraction.ctc.transcript import Transcript
from pytest_prosody.extraction.measurement import summarise
from pytest_prosody.extraction.rhythm import spans_of
from pytest_prosody.extraction.speech import segments
from pytest_prosody.extraction.traits import as_stratum_values, predict_traits
from pytest_prosody.extraction.turn import Feature, Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.strata import LEVELS
from pytest_prosody.settings import GIVEN_CTC_TIMES, GIVEN_OTHER_TIMES, PROTOCOL_VERSION, Settings


@dataclass(frozen=True, kw_only=True)
class Channel:
    name: str
    speaker: str
    audio: Path | None = None
    channel: int | None = None
    text: str | None = None
    words: Any = None
    own_times: bool = False
    """Whether the word times are used as they are, whatever timed them."""
    labels: dict[str, str | float] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    channel: Channel
    settings: Settings
    metrics: tuple[str, ...]
    fill_traits: bool

    @property
    def missing_traits(self) -> list[str]:
        wanted = self.fill_traits and self.channel.audio is not None
        return [name for name in LEVELS if wanted and name not in self.channel.labels]

    @property
    def times_words(self) -> bool:
        channel = self.channel
        rhythm = any(METRICS[name] == "rhythm" for name in self.metrics)
        return rhythm and channel.audio is not None and not channel.own_times

    @property
    def key(self) -> str:
        """Changes with anything that would change the row, and with nothing else."""
        channel = self.channel
        parts = [
            [_fingerprint(each) for each in (channel.audio, channel.words)],
            [channel.channel, channel.text, channel.own_times, self.metrics, self.missing_traits],
            [
                PROTOCOL_VERSION,
                self.settings.protocol,
                self.times_words and model_identity(self.settings),
            ],
        ]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _fingerprint(source: Any) -> Any:
    if not isinstance(source, Path):
        return source
    try:
        status = source.stat()
    except OSError, ValueError:
        return str(source)
    return str(source), status.st_size, status.st_mtime_ns


def measure_channel(job: Job) -> dict[str, Any]:
    """The measured part of a row or, for a bad file, only its `error`."""
    try:
        return _measure(job)
    except AudioError as error:
        return {"error": str(error)}


def _measure(job: Job) -> dict[str, Any]:
    channel, settings = job.channel, job.settings
    timings = None if channel.words is None or job.times_words else read_timings(channel.words)
    names = [name for name in job.metrics if channel.audio or METRICS[name] == "rhythm"]
    if not names:
        return {"error": "Pitch needs audio, and it has only word times.", "final": True}
    with _turn(job, timings) as turn:
        measurement = summarise([turn], names)
        if len(measurement.reasons) == len(names):
            return {"error": list(measurement.reasons.values())[-1], "final": True}
        traits = job.missing_traits and predict_traits([turn], job.missing_traits, settings)
    reasons = " ".join(dict.fromkeys(measurement.reasons.values()))
    timer = None
    if measurement.seconds("rhythm"):
        given = (
            GIVEN_CTC_TIMES
            if timings and (timings.ctc_style or channel.own_times)
            else GIVEN_OTHER_TIMES
        )
        timer = model_identity(settings) if job.times_words else given
    return {
        **measurement,
        "voiced_seconds": round(measurement.seconds("pitch"), 3),
        "speech_seconds": round(measurement.seconds("rhythm"), 3),
        "word_timer": timer,
        "unmeasured": reasons if channel.audio and reasons else None,
        "traits": as_stratum_values(traits or {}),
    }


def _turn(job: Job, timings: Timings | None) -> Turn:
    """With `timings` used as they are. A channel that has no recording has nothing else."""
    channel = job.channel
    words = channel.words if job.times_words else None
    audio = Audio(channel.audio or b"", channel=channel.channel, text=channel.text, words=words)
    given: dict[Feature[Any], Any] = {}
    if timings:
        given[transcript] = Transcript(timings.words)
        if timings.segments or not channel.audio:
            given[segments] = timings.segments or spans_of(timings.words)
    return Turn(audio, channel.name, job.settings, given)
