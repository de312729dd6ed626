"""Finding the files that a path, a folder or a glob stands for."""

import glob
from collections.abc import Sequence
from pathlib import Path

from pytest_prosody.errors import AudioError

AUDIO_SUFFIXES = (
    ".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".aac", ".webm", ".aiff",
    ".pcm", ".raw",
)  # fmt: skip


def find_files(pattern: str, folder: Path, suffixes: Sequence[str] | None = None) -> list[Path]:
    """In name order. A folder gives its files that have one of `suffixes`: audio, by default."""
    written = Path(pattern.replace("\\", "/")).expanduser()
    path = folder / written
    if path.is_dir():
        found = [
            each
            for each in path.rglob("[!.]*")
            if each.suffix.lower() in (suffixes or AUDIO_SUFFIXES)
        ]
    elif path.exists():
        found = [path]
    else:
        # Path.glob takes no absolute pattern.
        found = [folder / each for each in glob.glob(str(written), root_dir=folder, recursive=True)]  # noqa: PTH207
    if files := sorted(each for each in found if each.is_file()):
        return files
    raise AudioError(f"No file matches {pattern!r} in {folder.absolute()}. Check the path.")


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
