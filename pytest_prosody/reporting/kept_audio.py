"""The audio of a failed check, as files."""

import io
from pathlib import Path

import soundfile

from pytest_prosody.checks.report import Report, Result
from pytest_prosody.files import safe_file_name, save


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
