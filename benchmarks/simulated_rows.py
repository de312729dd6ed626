"""Rows of a simulated corpus, with the paper's size and effect sizes."""

import numpy as np
import pandas as pd

from pytest_prosody.corpus.rows import as_frame


def simulated_rows(count, speakers=4284):
    random = np.random.default_rng(0)
    speaker = random.integers(speakers, size=count)

    def noise():
        """Standard normal, and half of it the speaker's own."""
        return (random.normal(size=speakers)[speaker] + random.normal(size=count)) / np.sqrt(2)

    female = (random.random(speakers) < 0.465)[speaker]
    age = random.choice([24, 45, 70], speakers, p=[0.36, 0.58, 0.06])[speaker]
    arousal = noise()
    spread = np.exp(2.75 + 0.55 * female + 0.29 * arousal + 0.31 * noise())
    rate = 176 + 5.8 * arousal - 0.33 * (age - 39) + 29 * noise()
    pause_ratio = np.clip(0.26 - 0.011 * arousal + 0.061 * noise(), 0.01, 0.8)
    columns = {
        "recording": [f"channel{index}" for index in range(count)],
        "speaker": [f"P{each}" for each in speaker],
        "sex": np.where(female, "female", "male"),
        "age": age,
        "arousal": np.clip(0.49 + 0.11 * arousal, 0, 1),
        "dominance": np.clip(0.53 + 0.075 * arousal + 0.04 * noise(), 0, 1),
        "f0_mean": np.where(female, 200.7, 121.9) * np.exp(0.174 * noise()),
        "f0_sd": spread,
        "f0_range": 4.15 * spread * np.exp(0.08 * noise()),
        "speech_rate": rate,
        "articulation_rate": rate / (1 - pause_ratio),
        "pause_ratio": pause_ratio,
        "mean_pause_duration": 0.585 * np.exp(0.17 * noise()),
    }
    return as_frame(pd.DataFrame(columns).to_dict("records"))
