"""Finding the files that a path, a folder or a glob stands for."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from pytest_prosody.audio.decoding import holds_audio
from pytest_prosody.errors import AudioError

# These count as audio unread, so that a damaged one is an error and is not passed over.
_AUDIO_SUFFIXES = {
    ".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aifc", ".aiff", ".au", ".snd", ".caf",
    ".sph", ".flac", ".mp2", ".mp3", ".mpga", ".aac", ".ogg", ".oga", ".opus", ".spx", ".m4a",
    ".m4b", ".mp4", ".mov", ".3gp", ".mka", ".mkv", ".weba", ".webm",
    ".pcm", ".raw", ".ulaw", ".mulaw", ".alaw", ".ul", ".al", ".s16", ".f32",
}  # fmt: skip
_TEXT_SUFFIXES = {".txt", ".json", ".textgrid", ".ctm", ".csv", ".jsonl", ".md", ".yaml"}


def find_files(pattern: str, folder: Path, suffixes: Sequence[str] | None = None) -> list[Path]:
    """In name order. A folder gives its files that have one of `suffixes`: audio, by default."""
    written = Path(pattern.replace("\\", "/")).expanduser()
    path = folder / written
    if path.is_dir():
        found = [
            each
            for each in path.rglob("[!.]*")
            if (each.suffix.lower() in suffixes if suffixes else _is_audio(each))
        ]
    elif path.exists():
        found = [path]
    else:
        # Path.glob takes no absolute pattern.
        found = [folder / each for each in glob.glob(str(written), root_dir=folder, recursive=True)]  # noqa: PTH207
        found = [each for each in found if suffixes or each.suffix.lower() not in _TEXT_SUFFIXES]
    # A broken link stays, to be reported when it is read.
    if files := [each for each in found if each.is_file() or not each.exists()]:
        return sorted(files, key=_with_numbers_padded)
    raise AudioError(f"No file matches {pattern!r} in {folder.absolute()}. Check the path.")


def _with_numbers_padded(path: Path) -> tuple[Path, Path]:
    """So that line2 comes before line10."""
    return Path(re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))), path


def _is_audio(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in _AUDIO_SUFFIXES:
        return True
    return suffix not in _TEXT_SUFFIXES and path.is_file() and holds_audio(path)


def require_every_output(found: Sequence[Path], golden: Sequence[Path]) -> None:
    """A glob that finds only some of the golden files' stems has lost the rest."""
    stems, golden_stems = ({path.stem for path in side} for side in (found, golden))
    if stems and stems < golden_stems:
        raise AudioError(
            f"There is golden audio for {', '.join(sorted(golden_stems - stems)[:5])}, but no "
            "audio with that stem. Check that the system wrote it, or narrow the golden audio."
        )


def paired_by_stem(sources: Sequence[object], files: Sequence[Path]) -> list[Path]:
    """For each audio file, the one of `files` that has its stem. A lone pair needs no stem."""
    if len(sources) == len(files) == 1:
        return list(files)
    by_stem: dict[str, list[Path]] = {}
    for file in files:
        by_stem.setdefault(file.stem, []).append(file)
    paired = []
    for source in sources:
        found = by_stem.get(source.stem, []) if isinstance(source, Path) else []
        if len(found) != 1:
            name = source.name if isinstance(source, Path) else "Audio from a fixture"
            raise AudioError(
                f"{name} has {len(found)} text or word files with its stem. It needs one."
            )
        paired += found
    return paired
