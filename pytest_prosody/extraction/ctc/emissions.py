"""What the CTC model hears in each frame, and the words that a path through it spells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.audio.timings import Span, Word
from pytest_prosody.extraction.ctc import store
from pytest_prosody.extraction.ctc.onnx_runner import OnnxRunner
from pytest_prosody.extraction.ctc.pieces import FRAME_RATE, plan_pieces
from pytest_prosody.settings import Settings

Runner = Callable[[Sequence[Samples], Callable[[], object]], list[Samples]]
Indexes = NDArray[np.intp]
_LOADING = Lock()
_NEVER = -50.0


@dataclass(frozen=True, eq=False)
class Emissions:
    log_probabilities: Samples
    """Shape (frames, tokens). Frames of long silences are left out."""
    times: NDArray[np.float64]
    """When each frame starts."""
    vocabulary: store.Vocabulary

    @property
    def is_letter(self) -> NDArray[np.bool_]:
        """For each token. An apostrophe has no sound, so it is none."""
        return np.array([token not in ("", "'") for token in self.vocabulary.tokens])

    def spell(self, path: Indexes, offset: int = 0) -> list[tuple[Word, int, int]]:
        """The words of one token per frame, each with its first frame and its separator's.

        A word starts at its first letter and ends where the following separator is emitted.
        """
        tokens, separator = self.vocabulary.tokens, self.vocabulary.separator
        words = []
        letters, first, last = "", 0, 0
        for index in np.flatnonzero(np.diff(path, prepend=-1)).tolist():
            token, frame = path[index], offset + index
            if tokens[token]:
                first, last = (first if letters else frame), frame
                letters += tokens[token]
            elif token == separator and letters:
                # A separator that was added at a cut may come long after the word.
                late = self.log_probabilities[frame, self.vocabulary.blank] == 0
                end = self.times[last] + 1 / FRAME_RATE if late else self.times[frame]
                words.append(
                    (Word(letters, float(self.times[first]), round(float(end), 2)), first, frame)
                )
                letters = ""
        return words

    def heard(self) -> list[tuple[Word, int, int]]:
        """Greedy decoding."""
        return self.spell(self.log_probabilities.argmax(axis=1))


def listen(
    samples: Samples,
    segments: Sequence[Span],
    settings: Settings,
    meanwhile: Callable[[], object] = lambda: None,
) -> Emissions:
    """Run the model over the speech. There must be at least one segment.

    `meanwhile` is called at the best moment to start other work.
    """
    runner, vocabulary = load_model(settings)
    pieces = plan_pieces(segments, len(samples) / MODEL_RATE)
    # No word runs across a cut in silence, so a frame that holds no letter is put there.
    boundary = np.full((1, len(vocabulary.tokens)), _NEVER, np.float32)
    boundary[0, [vocabulary.blank, vocabulary.separator]] = 0, 1e-3
    rows, frames = [], []
    all_heard = runner([piece.of(samples) for piece in pieces], meanwhile)
    for piece, heard in zip(pieces, all_heard, strict=True):
        rows.append(heard[piece.context_before : len(heard) - piece.context_after])
        frames.append(np.arange(piece.start, piece.stop))
        if not piece.context_after:
            rows.append(boundary)
            frames.append(np.array([piece.stop]))
    return Emissions(np.concatenate(rows), np.concatenate(frames) / FRAME_RATE, vocabulary)


def load_model(settings: Settings) -> tuple[Runner, store.Vocabulary]:
    with _LOADING:
        on_cpu = settings.device == "cpu"
        folder = store.exported_folder(settings) if on_cpu else store.source_folder(settings)
        return _load(folder, settings.device, settings.threads)


@lru_cache(maxsize=2)
def _load(folder: Path, device: str, threads: int) -> tuple[Runner, store.Vocabulary]:
    vocabulary = store.read_vocabulary(folder)
    if device == "cpu":
        return OnnxRunner(folder, threads), vocabulary
    from pytest_prosody.extraction.ctc.torch_runner import TorchRunner

    return TorchRunner(folder, device), vocabulary
