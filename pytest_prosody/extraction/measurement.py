"""`measure`: the metrics of one speaker's turns, pooled as one channel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pytest_prosody.errors import unknown_name
from pytest_prosody.extraction import pitch, rhythm
from pytest_prosody.extraction.analysis import analyse, stages_for
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn
from pytest_prosody.metrics import GROUPS, METRICS, MetricNames, select_metrics
from pytest_prosody.settings import Settings

MIN_VOICED_SECONDS = 0.4
MIN_SPEECH_SECONDS = 1.5
_REPRESENTATIVE_SHARE = 0.5
_MORE = "Give a longer turn, or several turns as a list."


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurement(Mapping[str, float | None]):
    """`m["f0_sd"]` is a float, or None with the reason in `m.reasons`."""

    metrics: dict[str, float | None]
    reasons: dict[str, str]
    caveats: dict[str, str]
    """Why a value that was measured should not be trusted."""
    notes: tuple[str, ...]
    voiced_seconds: float
    speech_seconds: float
    """The length of the stretches that rhythm was measured on."""
    word_count: int
    """The words inside those stretches."""
    pause_count: int
    turns: tuple[Turn, ...] = field(repr=False)

    def __getitem__(self, name: str) -> float | None:
        if name not in self.metrics:
            raise KeyError(unknown_name("or unrequested metric", name, self.metrics))
        return self.metrics[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.metrics)

    def __len__(self) -> int:
        return len(self.metrics)

    @property
    def remarks(self) -> list[str]:
        """The notes, then each caveat once."""
        return [*self.notes, *dict.fromkeys(self.caveats.values())]

    def seconds(self, metric: str) -> float:
        """How much speech the metric rests on. For pitch, that is voiced speech."""
        return self.voiced_seconds if METRICS[metric].group == "pitch" else self.speech_seconds


def measure(
    audio: Any, metrics: MetricNames = None, *, settings: Settings | None = None
) -> Measurement:
    """Measure one turn, or a list of turns of one speaker. Only what `metrics` need is run."""
    names, settings = select_metrics(metrics), settings or Settings()
    return summarise(analyse(audio, stages_for(names), settings), names, settings.protocol)


def summarise(turns: Sequence[Turn], metrics: Sequence[str], protocol: str) -> Measurement:
    """`protocol` is one of the settings' two, or "bridged", which has no cliffs."""
    tracks = [turn.pitch for turn in turns if turn.pitch is not None]
    voiced = np.concatenate([np.zeros(0), *(track.voiced for track in tracks)])
    stretches, note = _choose_stretches(turns, protocol)
    values: dict[str, float] = {}
    reasons: dict[str, str] = {}
    caveats: dict[str, str] = {}
    caveat = pitch.unreliability(voiced)
    if reason := _why_no_pitch(len(voiced), sum(len(track.f0) for track in tracks), protocol):
        reasons |= dict.fromkeys(GROUPS["pitch"], f"{reason} {caveat}" if caveat else reason)
    else:
        values |= pitch.pitch_metrics(voiced)
        if caveat:
            caveats = {name: caveat for name in GROUPS["pitch"] if name in metrics}
    if reason := _why_no_rhythm(turns, stretches):
        reasons |= dict.fromkeys(GROUPS["rhythm"], reason)
        note = None
    else:
        values |= rhythm.rhythm_metrics(stretches)
        if untimed := sum(map(_words_left_untimed, turns)):
            caveat = (
                f"{untimed} given word(s) have no times, so they count as silence. "
                "Pass `text` in place of `words` to time them."
            )
            caveats |= {name: caveat for name in GROUPS["rhythm"] if name in metrics}
    return Measurement(
        metrics={name: values.get(name) for name in metrics},
        reasons={name: reasons[name] for name in metrics if name in reasons},
        caveats=caveats,
        notes=(note,) if note else (),
        voiced_seconds=len(voiced) * FRAME_SECONDS,
        speech_seconds=sum(stretch.seconds for stretch in stretches),
        word_count=sum(len(stretch.words) for stretch in stretches),
        pause_count=sum(len(stretch.pauses) for stretch in stretches),
        turns=tuple(turns),
    )


def _words_left_untimed(turn: Turn) -> int:
    given = turn.audio.timings if turn.audio else None
    return (
        given.untimed if given and turn.transcript and turn.transcript.words == given.words else 0
    )


def _choose_stretches(
    turns: Sequence[Turn], protocol: str
) -> tuple[list[rhythm.Stretch], str | None]:
    if protocol == "bridged":
        timed = [(turn.segments or (), turn.transcript.words) for turn in turns if turn.transcript]
        return [stretch for each in timed for stretch in rhythm.bridge_stretches(*each)], None
    every = [stretch for turn in turns for stretch in turn.stretches]
    long = [stretch for stretch in every if stretch.is_long]
    if not every:
        return every, None
    share = sum(stretch.seconds for stretch in long) / sum(stretch.seconds for stretch in every)
    if protocol == "paper" or share >= _REPRESENTATIVE_SHARE:
        return long, None
    return every, (
        f"Rhythm is from stretches of every length: those of {rhythm.LONG_STRETCH} s or more "
        f"hold {share:.0%} of the speech."
    )


def _why_no_pitch(voiced_frames: int, frames: int, protocol: str) -> str | None:
    if not voiced_frames:
        return "There is no voiced speech. Check that the system spoke, and the channel."
    if voiced_frames < pitch.MIN_VOICED_RATIO * frames and protocol != "bridged":
        return (
            f"Only {voiced_frames / frames:.1%} of the audio is voiced, and the protocol needs "
            f"{pitch.MIN_VOICED_RATIO:.0%}. Trim the silence, or check the channel."
        )
    seconds = voiced_frames * FRAME_SECONDS
    if seconds < (3 * FRAME_SECONDS if protocol == "paper" else MIN_VOICED_SECONDS):
        return f"Only {seconds:.2f} s is voiced, and pitch needs {MIN_VOICED_SECONDS} s. {_MORE}"
    return None


def _why_no_rhythm(turns: Sequence[Turn], stretches: Sequence[rhythm.Stretch]) -> str | None:
    for turn in turns:
        if turn.transcript and turn.transcript.mismatch:
            return (
                f"The words given for {turn.name} do not match it: {turn.transcript.mismatch}. "
                "Give what the audio says, or leave out `text` and `words`."
            )
    if not any(turn.stretches for turn in turns):
        return "There is no speech. Check that the system spoke, and the channel."
    if not stretches:
        return (
            f"No stretch of speech lasts {rhythm.LONG_STRETCH} s, which the paper's protocol "
            "needs. Give longer speech, or use the adaptive protocol."
        )
    seconds = sum(stretch.seconds for stretch in stretches)
    words = sum(len(stretch.words) for stretch in stretches)
    if seconds < MIN_SPEECH_SECONDS or words < 2:
        return (
            f"There are {words} word(s) in {seconds:.1f} s of speech, and rhythm needs 2 in "
            f"{MIN_SPEECH_SECONDS} s. {_MORE}"
        )
    return None
