"""What a person needs in order to see and hear a check, taken while the audio still exists."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from pytest_prosody.audio.clip import MODEL_RATE, Clip
from pytest_prosody.checks.report import Report, Result
from pytest_prosody.extraction.cache import cached
from pytest_prosody.extraction.measures.rhythm import stretches
from pytest_prosody.extraction.pitch import pitch_track
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.files import plain, safe_file_name, save
from pytest_prosody.settings import Settings

EXCERPT_SECONDS = 60.0
_TURNS_OF_A_FAILURE = 3
_PITCH_FRAME_STEP = 2


def evidence(report: Report[Result], settings: Settings) -> list[dict[str, Any]]:
    """A few turns, those with a problem first, each with its golden turn."""
    named = {problem.turn for problem in report.problems}
    turns = sorted(report.turns, key=lambda turn: turn.name not in named)
    found = []
    for turn in turns[: 1 if report.passed else _TURNS_OF_A_FAILURE]:
        faults = [
            (each.kind, each.start, each.end) for each in report.faults if each.turn == turn.name
        ]
        excerpt = _excerpt(turn, faults, settings)
        if golden := report.golden_turns.get(turn.name):
            excerpt["golden"] = _excerpt(golden, [], settings)
        found.append(plain(excerpt))
    return found


def _excerpt(
    turn: Turn, faults: Sequence[tuple[str, float, float]], settings: Settings
) -> dict[str, Any]:
    start = max(0.0, min(faults[0][1] - 10, turn.duration - EXCERPT_SECONDS)) if faults else 0.0
    end = min(turn.duration, start + EXCERPT_SECONDS)
    pitch = []
    if turn.knows(pitch_track):
        frames = np.column_stack([pitch_track(turn).times, pitch_track(turn).f0])[
            ::_PITCH_FRAME_STEP
        ]
        shown = (frames[:, 1] > 0) & (frames[:, 0] >= start) & (frames[:, 0] <= end)
        pitch = frames[shown].round(2).tolist()
    words = transcript(turn).words if turn.knows(transcript) else ()
    pauses = [pause for stretch in (stretches(turn) if words else ()) for pause in stretch.pauses]
    with turn:
        key = ["mp3", turn.fingerprint, start, end]
        mp3 = cached(settings, key, lambda: _mp3(turn.clip, start, end))
    return {
        "name": turn.name,
        "duration": turn.duration,
        "start": start,
        "end": end,
        "pitch": pitch,
        "words": [word for word in words if start <= word.start < end],
        "pauses": [pause for pause in pauses if start <= pause.start < end],
        "faults": [fault for fault in faults if fault[1] <= end and fault[2] >= start],
        "mp3": mp3,
    }


def _mp3(clip: Clip, start: float, end: float) -> str:
    samples = clip.samples[round(start * MODEL_RATE) : round(end * MODEL_RATE)]
    file = io.BytesIO()
    in_range = samples / np.abs(samples).max(initial=1.0)
    soundfile.write(
        file, in_range, MODEL_RATE, format="MP3", compression_level=0.8, bitrate_mode="CONSTANT"
    )
    return base64.b64encode(file.getvalue()).decode()


def keep_audio(report: Report[Result], folder: Path, test: str, name: str) -> list[str]:
    """Write each turn's measured channel, sample for sample, and give the files' paths."""
    paths = []
    for number, turn in enumerate(report.turns, 1):
        buffer = io.BytesIO()
        with (
            turn.audio.open() as clip,
            soundfile.SoundFile(buffer, "w", clip.rate, 1, "FLOAT", format="WAV") as file,
        ):
            for block in clip.blocks():
                file.write(block)
        path = (
            folder / safe_file_name(f"{test} {name}") / f"{number}-{safe_file_name(turn.name)}.wav"
        )
        save(path, buffer.getvalue())
        paths.append(str(path))
    return paths
