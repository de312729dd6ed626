"""The script that a user would write: Parselmouth, Silero and transformers, in float32.

python benchmarks/plain_recipe.py FILE...
"""

import os
import sys
from functools import cache
from itertools import pairwise

import numpy as np
import parselmouth
import soundfile
import soxr

RATE = 16_000
MODEL = "facebook/wav2vec2-base-960h"
REVISION = "22aad52d435eb6dbaf354bdad9b0da84ce7d6156"


def pitch(path):
    sound = parselmouth.Sound(str(path))
    f0 = sound.to_pitch_ac(pitch_floor=75, pitch_ceiling=500).selected_array["frequency"]
    low, high = np.percentile(f0[f0 > 0], [10, 90])
    kept = f0[(f0 >= low) & (f0 <= high)]
    return {"f0_mean": kept.mean(), "f0_sd": kept.std(), "f0_range": high - low}


@cache
def vad():
    import silero_vad
    import torch

    torch.set_num_threads(os.cpu_count())  # Importing silero_vad set it to 1.
    model = silero_vad.load_silero_vad(onnx=True)  # torch no longer loads its default model.
    return lambda audio: silero_vad.get_speech_timestamps(torch.from_numpy(audio), model)


@cache
def ctc():
    from transformers import Wav2Vec2ForCTC

    return Wav2Vec2ForCTC.from_pretrained(MODEL, revision=REVISION).eval()


def ctc_words(audio, segments):
    import torch

    pauses = [(a["end"] + b["start"]) // 640 * 320 for a, b in pairwise(segments)]
    words, start = [], 0
    while len(audio) - start > 400:
        stop = start + 15 * RATE
        if stop < len(audio):
            stop = max((cut for cut in pauses if start < cut <= stop), default=stop)
        piece = torch.from_numpy(audio[start:stop])
        with torch.inference_mode():
            tokens = (
                ctc()(((piece - piece.mean()) / (piece.std() + 1e-7))[None]).logits[0].argmax(-1)
            )
        first = None
        for frame, token in enumerate([*tokens.tolist(), 4]):
            time = start / RATE + frame / 50
            if token > 4 and first is None:
                first = time
            elif token == 4 and first is not None:
                words.append((first, time))
                first = None
        start = stop
    return words


def measure(path):
    audio = soxr.resample(*soundfile.read(path, dtype="float32"), RATE)
    segments, stretches = vad()(audio), []
    for segment in segments:
        if stretches and segment["start"] / RATE - stretches[-1][1] <= 1:
            stretches[-1][1] = segment["end"] / RATE
        else:
            stretches.append([segment["start"] / RATE, segment["end"] / RATE])
    words = ctc_words(audio, segments)
    inside = [
        np.reshape([w for w in words if a <= w[0] and w[1] <= b], (-1, 2)) for a, b in stretches
    ]
    gaps = np.concatenate([each[1:, 0] - each[:-1, 1] for each in inside])
    pauses, seconds, count = (
        gaps[gaps >= 0.2 - 1e-6],
        sum(b - a for a, b in stretches),
        sum(map(len, inside)),
    )
    return {
        **pitch(path),
        "words": len(words),
        "speech_rate": 60 * count / seconds,
        "articulation_rate": 60 * count / (seconds - pauses.sum()),
        "pause_ratio": pauses.sum() / seconds,
        "mean_pause_duration": pauses.mean() if len(pauses) else 0.0,
    }


if __name__ == "__main__":
    for file in sys.argv[1:]:
        print(file, measure(file))
