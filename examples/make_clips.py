"""Synthesise the clips in `clips/` again. Piper gives a different take on every run."""

from pathlib import Path

import parselmouth
import soundfile
import soxr
from parselmouth.praat import call

from piper_voice import RATE, say

CLIPS = Path(__file__).parent / "clips"
CLIP_RATE = 16_000
TEXTS = {
    "reply": (
        "Sure, I can help with that. Let me take a look. So, your order left us on Monday, and it "
        "should be with you by the end of the week. If it's not there by then, just give us a "
        "call. We'll send you a new one right away. Is there anything else I can do for you?"
    ),
    "greeting": "Hi there, thanks for calling. My name is Robin. How can I help you today?",
    "refund": "Okay, that's done. I sent $42.50 back to your card. You'll see it in 3 to 5 days.",
    "goodbye": "You're all set, then. Thanks for your time, and I hope you have a good day.",
}


def save(name, sound):
    samples = soxr.resample(sound.values[0], RATE, CLIP_RATE)
    soundfile.write(CLIPS / f"{name}.flac", 0.7 * samples / abs(samples).max(), CLIP_RATE)


def take(text, voice):
    return parselmouth.Sound(say(TEXTS[text], voice), RATE)


if __name__ == "__main__":
    CLIPS.mkdir(exist_ok=True)
    for name, text in TEXTS.items():
        (CLIPS / f"{name}.txt").write_text(text + "\n", encoding="utf-8")
    for name in ("greeting", "refund", "goodbye"):
        save(name, take(name, "ljspeech"))
    save("reply_male", take("reply", "john"))
    reply = take("reply", "ljspeech")
    save("reply", reply)
    # Formants and median pitch stay; the last two factors scale pitch excursions and duration.
    save("reply_flat", call(reply, "Change gender", 75, 500, 1, 0, 0.15, 1))
    save("reply_rushed", call(reply, "Change gender", 75, 500, 1, 0, 1, 0.62))
