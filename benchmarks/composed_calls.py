"""Two-channel calls composed from recorded speech, so that every time in them is known.

A phrase starts and ends at its first and last 10 ms within 35 dB of its loud level, in the clean
recording. What is quieter than that stays in the call, on either side of it. A recording with a
louder background is cut where the speech rises 8 dB over that.
"""

import csv
import io
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from scipy.signal import butter, sosfiltfilt

from benchmarks.material import piper, recordings

RATE = 16_000
_FRAME = RATE // 100
_EDGE_DB, _TAIL = 35, 0.1
_BLIP = 6
_LOUD = 0.15
USER, AGENT = 0, 1


class Phrase(NamedTuple):
    samples: np.ndarray
    lead: float
    """Seconds before the speech."""
    seconds: float


def load(path, channel=0):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples[:, channel].copy(), rate, RATE)


def phrases(samples, pause=0.25, doubt=0.05):
    """The stretches between pauses, at one level.

    One is left out if a limit of 25 dB would move an edge by over `doubt` seconds, as after a
    breath or an echo of the room, or if it starts with a blip: its times are not known.
    """
    no_rumble = sosfiltfilt(butter(4, 100, "highpass", fs=RATE, output="sos"), samples)
    power = no_rumble[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME).var(axis=1)
    loud = np.percentile(power[power > power.max() / 1000], 90)
    faint, background = loud / 10 ** (_EDGE_DB / 10), 6.3 * np.percentile(power, 5)
    heard = np.flatnonzero(power > max(faint, background))
    tail = round(_TAIL * RATE) * (faint > background)
    found = []
    for run in np.split(heard, np.flatnonzero(np.diff(heard) > pause * 100) + 1):
        first, last = run[0], run[-1] + 1
        inside, near = power[first:last], round(doubt * 100) + 1
        is_word = inside[_BLIP : 3 * _BLIP].max(initial=0) > faint
        if is_word and min(inside[:near].max(), inside[-near:].max()) > loud / 10**2.5:
            start = max(0, first * _FRAME - tail)
            cut = samples[start : last * _FRAME + tail] * _LOUD / float(loud) ** 0.5
            found.append(Phrase(cut, first / 100 - start / RATE, float(last - first) / 100))
    return found


@dataclass(frozen=True)
class Cast:
    users: list
    """For each speaker, their phrases. So is `agents`."""
    agents: list
    backchannels: list


@cache
def recorded_cast(held_out=True, doubt=0.05):
    """People reading or talking, and production voices. Limits are set on the other half."""

    def half(pattern):
        return recordings(pattern)[held_out::2]

    def speakers(groups, pause):
        found = [
            [
                each
                for path in group
                for each in phrases(load(path), pause, doubt)
                if 1.2 < each.seconds < 8
            ]
            for group in groups
        ]
        return [each for each in found if each[1:]]

    people = [[path] for path in half("read/*.flac") + half("spontaneous/icc*.wav")]
    voices = [[path] for path in half("tts/kokoro_*") + half("tts/tortoise_*")]
    words = ["Mm-hmm.", "Yeah.", "Okay.", "Right.", "Uh-huh.", "I see."]
    voice = "john" if held_out else "ljspeech"
    short = [load(piper(f"backchannel-{n}", word, voice)) for n, word in enumerate(words)]
    short += bank_segments(half("bank_calls/*.flac"), {"okay", "yes", "yeah", "alright", "mhm"})
    agents = speakers(voices, 0.25) + 4 * speakers([half("scripted/*.flac")], 0.7)
    return Cast(
        speakers(people, 0.25),
        [lines for lines in agents if max(each.seconds for each in lines) > 3],
        [each for clip in short for each in phrases(clip)[:1] if 0.15 < each.seconds < 0.9],
    )


def bank_rows(path):
    with path.with_name("segments.csv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["call"] == path.stem]


def bank_segments(paths, texts):
    return [
        load(path, int(row["role"] == "agent"))[
            round((float(row["start"]) - _TAIL) * RATE) : round((float(row["end"]) + _TAIL) * RATE)
        ]
        for path in paths
        for row in bank_rows(path)
        if row["text"] in texts
    ]


@dataclass
class Script:
    """A call in the making."""

    sounds: list = field(default_factory=list)
    waits: list = field(default_factory=list)
    """For each reply, the end of the user's turn and the wait."""
    end: float = 0.0

    def say(self, party, phrase, at, stop_after=None):
        """Place a phrase's speech at a time, and return when it ends."""
        seconds = min(phrase.seconds, stop_after or np.inf)
        kept = round((phrase.lead + seconds) * RATE) if seconds < phrase.seconds else None
        self.add(party, phrase.samples[:kept], at - phrase.lead)
        self.end = max(self.end, at + seconds)
        return at + seconds

    def add(self, party, samples, at):
        self.sounds.append((party, samples, round(at * RATE)))

    def reply(self, phrase, asked, wait, stop_after=None):
        self.waits.append((asked, wait))
        return self.say(AGENT, phrase, asked + wait, stop_after)

    def render(self, tail=1.0):
        call = np.zeros((round((self.end + tail) * RATE), 2), np.float32)
        for party, samples, start in self.sounds:
            place = call[start : start + len(samples), party]
            place += samples[: len(place)]
        return call


class Conversation(Script):
    """Two speakers of a cast, who take turns well unless told otherwise."""

    def __init__(self, cast, rng):
        super().__init__()
        self.cast, self.rng = cast, rng
        self.lines = (self._any(cast.users), self._any(cast.agents))
        self.say(AGENT, self.line(AGENT), rng.uniform(0.3, 5))

    def _any(self, items):
        return items[self.rng.integers(len(items))]

    def line(self, party, longer_than=0.0):
        return self._any([each for each in self.lines[party] if each.seconds > longer_than])

    def ask(self):
        """The user may think for long first, answer in one word, or pause on the way."""
        rng = self.rng
        start = self.end + (rng.uniform(3, 6) if rng.random() < 0.1 else rng.uniform(0.4, 1.5))
        if rng.random() < 0.15:
            return self.say(USER, self._any(self.cast.backchannels), start)
        end = self.say(USER, self.line(USER), start)
        if rng.random() < 0.3:
            end = self.say(USER, self.line(USER), end + rng.uniform(0.3, 1.8))
        return end

    def exchange(self, wait=None):
        """A question and its answer, which may meet a backchannel, a cough or an interruption."""
        rng, asked = self.rng, self.ask()
        wait = rng.uniform(0.4, 2.2) if wait is None else wait
        chance = rng.random()
        if chance < 0.1:
            self.exchange_cut_short(asked, wait, rng.uniform(0.2, 1.0))
            return
        answer = self.line(AGENT, 3 * (chance < 0.35))
        end = self.reply(answer, asked, wait)
        if chance < 0.25:
            self.backchannel(rng.uniform(asked + wait + 0.5, end - 2))
        elif chance < 0.35:
            self.add(USER, cough(rng), rng.uniform(asked + 0.3, end))

    def exchange_cut_short(self, asked, wait, stops_in):
        """The user interrupts the answer, and gets another. Returns the user's onset."""
        onset = asked + wait + 0.8
        self.speak_for(AGENT, asked + wait, 0.8 + stops_in)
        self.waits.append((asked, wait))
        done = self.speak_for(USER, onset, stops_in + 1, whole=True)
        self.reply(self.line(AGENT), done, self.rng.uniform(0.5, 1.5))
        return onset

    def speak_for(self, party, at, seconds, whole=False):
        """One phrase after another. The last is cut on time, unless `whole`."""
        end = self.say(party, self.line(party), at, None if whole else seconds)
        if (left := at + seconds - end) > 0.25:
            return self.speak_for(party, end + 0.2, left - 0.2, whole)
        return end

    def backchannel(self, at):
        return self.say(USER, self._any(self.cast.backchannels), at)


def good_call(cast, rng, replies=10):
    call = Conversation(cast, rng)
    while len(call.waits) < replies:
        call.exchange()
    return call


def faulty_call(cast, rng, kind):
    """A short call with one fault, a third or more past its limit, and the time of the fault."""
    call = good_call(cast, rng, replies=1)
    time = asked = call.ask()
    if kind == "slow_reply":
        call.reply(call.line(AGENT), asked, rng.uniform(4, 6))
    elif kind == "no_reply":
        call.end += rng.uniform(4, 6)
        if rng.random() < 0.5:
            return call, time
    elif kind == "talk_over":
        time, overlap = asked + 1.3, rng.uniform(1.4, 3)
        call.speak_for(USER, asked + 0.3, 1 + overlap)
        call.speak_for(AGENT, time, overlap + 1, whole=True)
    elif kind == "slow_stop" and rng.random() < 0.5:
        time = call.exchange_cut_short(asked, 0.8, rng.uniform(2, 3.5))
    elif kind == "slow_stop":
        time = asked + 2
        call.speak_for(AGENT, asked + 0.8, call.say(USER, call.line(USER), time) - asked + 2, True)
    else:
        time = asked + 2
        call.say(AGENT, call.line(AGENT, 2.2), asked + 0.8, 1.2 + rng.uniform(0.25, 0.8))
        call.say(AGENT, call.line(AGENT), call.backchannel(time) + rng.uniform(1.5, 2.5))
    call.exchange()
    return call, time


def cough(rng):
    """A burst of noise with two broad resonances, which dies away in a third of a second."""
    length = round(rng.uniform(0.25, 0.45) * RATE)
    hertz = np.fft.rfftfreq(length, 1 / RATE)
    peaks = rng.uniform([350, 1300], [700, 2400])
    shape = sum(1 / (1 + ((hertz - peak) / 300) ** 2) for peak in peaks)
    burst = np.fft.irfft(np.fft.rfft(rng.normal(size=length)) * shape, length)
    return (1.5 * _LOUD * burst / burst.std() * np.exp(-np.linspace(0, 4, length))).astype("f4")


def music(rng, seconds, level_db=-10):
    """Plucked chords, two a second."""
    time = np.arange(RATE // 2) / RATE
    chords = [
        sum(
            np.sin(2 * np.pi * 220 * 2 ** ((root + step) / 12) * partial * time) / partial
            for step in (0, 4, 7)
            for partial in (1, 2, 3, 4)
        )
        * np.exp(-3 * time)
        * np.minimum(1, np.minimum(time, time[::-1]) / 0.01)
        for root in rng.choice([0, 2, 5, 7, 9], round(2 * seconds))
    ]
    tune = np.concatenate(chords)
    return (_LOUD * 10 ** (level_db / 20) * tune / tune.std()).astype("f4")


def over_the_phone(call, rng, echo_db=-25, noise_db=-35):
    """As a mu-law WAV at 8 kHz, each side with noise and a late, ringing echo of the other.

    The noise is against the loud level, which is about 5 dB over the mean level of the speech.
    """
    narrow = soxr.resample(call, RATE, 8000)
    line = narrow + rng.normal(0, _LOUD * 10 ** (noise_db / 20), narrow.shape).astype("f4")
    for party in (USER, AGENT):
        delays = rng.integers(160, 2400) + np.array([0, *rng.integers(8, 400, 3)])
        gains = np.array([1, -0.4, 0.25, -0.15])
        for delay, gain in zip(delays, gains / np.linalg.norm(gains), strict=True):
            line[delay:, party] += gain * 10 ** (echo_db / 20) * narrow[:-delay, 1 - party]
    file = io.BytesIO()
    soundfile.write(file, line.clip(-1, 1), 8000, "ULAW", format="WAV")
    return file.getvalue()
