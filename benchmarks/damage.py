"""Ways to spoil good audio, as speech systems and their transports do.

Each takes mono float samples and their rate, and returns new samples at that rate. Times are in
seconds, and decibels are against the speech's loud level unless a docstring says otherwise.
"""

import io

import av
import numpy as np
import soundfile
import soxr
from scipy.signal import fftconvolve, istft, stft
from scipy.signal.windows import tukey


def loud_rms(samples, rate):
    """The level that the loudest 0.3 s reach."""
    size = rate // 100
    levels = np.sort(samples[: len(samples) // size * size].reshape(-1, size).std(axis=1))
    return float(levels[-min(30, len(levels) // 4 + 1)])


def loud_moments(samples, rate, count=1, seed=0, within_db=12):
    """Times inside loud speech, in order and at least 0.25 s apart. There may be fewer."""
    size = rate // 100
    levels = samples[: len(samples) // size * size].reshape(-1, size).std(axis=1)
    loud = levels > loud_rms(samples, rate) * _ratio(-within_db)
    chosen = []
    for frame in np.random.default_rng(seed).permutation(
        np.flatnonzero(loud[:-2] & loud[1:-1] & loud[2:]) + 1
    ):
        if len(chosen) < count and all(abs(frame - other) >= 25 for other in chosen):
            chosen.append(frame)
    return sorted(float(frame + 0.5) / 100 for frame in chosen)


def every(period, samples, rate):
    """The times at which chunks of that length meet."""
    return np.arange(period, len(samples) / rate, period).tolist()


def gain(samples, rate, db):
    return samples * _ratio(db)


def resampled(samples, rate, to):
    """The one function whose result has another rate."""
    return soxr.resample(samples, rate, to)


def resampled_in_chunks(samples, rate, period):
    """From half as high a rate again, by a resampler that forgets each chunk's end."""
    high, size = soxr.resample(samples, rate, 1.5 * rate), 3 * round(period * rate / 2)
    chunks = np.split(high, range(size, len(high), size))
    return np.concatenate([soxr.resample(chunk, 3, 2) for chunk in chunks])


def band_limited(samples, rate, hertz=4000):
    return soxr.resample(soxr.resample(samples, rate, 2 * hertz), 2 * hertz, rate)


def coded(samples, rate, codec, kbps=None):
    """Through "mp3", "opus", "aac", "mulaw" or "alaw" and back. G.711 is at 8 kHz in between."""
    if codec in ("mulaw", "alaw"):
        file, subtype = io.BytesIO(), {"mulaw": "ULAW", "alaw": "ALAW"}[codec]
        narrow = soxr.resample(samples, rate, 8000).clip(-1, 1)
        soundfile.write(file, narrow, 8000, subtype, format="WAV")
        file.seek(0)
        return soxr.resample(soundfile.read(file, dtype="float32")[0], 8000, rate)
    form, encoder, usual = {
        "mp3": ("mp3", "libmp3lame", 48),
        "opus": ("ogg", "libopus", 32),
        "aac": ("adts", "aac", 64),
    }[codec]
    file = io.BytesIO()
    with av.open(file, "w", format=form) as container:
        stream = container.add_stream(encoder, 48_000 if codec == "opus" else rate, layout="mono")
        stream.codec_context.bit_rate = 1000 * (kbps or usual)
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
        frame.sample_rate = rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    with av.open(file) as container:
        frames = list(container.decode(audio=0))
    decoded = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    if codec == "mp3":
        # The encoder in PyAV 19 understates its delay, so every decoder starts late.
        decoded = decoded[-len(samples) :]
    return soxr.resample(decoded, frames[0].sample_rate, rate)


def padded(samples, rate, before=0.0, after=0.0):
    return np.pad(samples, (round(before * rate), round(after * rate)))


def gaps(samples, rate, times, seconds):
    """Silence is put in and no speech is lost: an underrun, or a seam between chunks."""
    return _inserted(samples, rate, times, lambda _: np.zeros(round(seconds * rate)))


def holes(samples, rate, times, seconds, hold=False):
    """Speech is lost. Zeros take its place, or with `hold` the last sample does."""
    spoiled = samples.copy()
    for at in _indices(times, rate):
        spoiled[at : at + round(seconds * rate)] = samples[at - 1] * hold
    return spoiled


def faded_chunks(samples, rate, period, fade, pause=0.0):
    """Each chunk is faded in and out, and followed by that much silence."""
    size = round(period * rate)
    window = tukey(size, 2 * fade / period)
    chunks = np.pad(samples, (0, -len(samples) % size)).reshape(-1, size) * window
    return np.pad(chunks, ((0, 0), (0, round(pause * rate)))).ravel().astype(np.float32)


def replayed(samples, rate, at, seconds, times=1):
    """The buffer that ends at `at` plays that many more times."""
    size = round(seconds * rate)
    return _inserted(samples, rate, [at], lambda end: np.tile(samples[:end][-size:], times))


def looped(samples, rate, times=2):
    return np.tile(samples, times)


def echoed(samples, rate, delay, gain=0.5):
    """A copy plays over it, that much later."""
    late = round(delay * rate)
    return (np.pad(samples, (0, late)) + gain * np.pad(samples, (late, 0))) / (1 + gain)


def clicks(samples, rate, times, db=6.0, seconds=0.0, seed=0):
    """Single samples of that height, or bursts of noise of that level and length."""
    rng, size = np.random.default_rng(seed), max(1, round(seconds * rate))
    spoiled, height = samples.copy(), loud_rms(samples, rate) * _ratio(db)
    for at in _indices(times, rate):
        burst = rng.standard_normal(size) if size > 1 else rng.choice([-1.0, 1.0], 1)
        spoiled[at : at + size] += height * burst[: len(samples) - at]
    return spoiled


def crackle(samples, rate, per_second=20, db=0.0, seed=0):
    rng, duration = np.random.default_rng(seed), len(samples) / rate
    return clicks(samples, rate, rng.uniform(0, duration, round(per_second * duration)), db)


def dc_steps(samples, rate, times, db=0.0):
    """An offset comes and goes."""
    switches = np.searchsorted(_indices(times, rate), np.arange(len(samples)), side="right")
    return (samples + switches % 2 * loud_rms(samples, rate) * _ratio(db)).astype(np.float32)


def wav_headers(samples, rate, period):
    """Each chunk is a whole WAV file, and all its bytes are played."""
    size, file = round(period * rate), io.BytesIO()
    for start in range(0, len(samples), size):
        chunk = io.BytesIO()
        soundfile.write(chunk, samples[start : start + size], rate, "PCM_16", format="WAV")
        file.write(chunk.getvalue())
    return _from_pcm(file.getvalue()[44:])


def trailer(samples, rate, seconds=0.038):
    """Text, such as a file's metadata, is played after the speech."""
    text = b'LISTINFOISFTLavf61.7.100 {"model": "tts-1", "voice": "alloy", "done": true} '
    size = 2 * round(seconds * rate)
    return np.concatenate([samples, _from_pcm((text * (size // len(text) + 1))[:size])])


def byte_shifted(samples, rate, at=0.0):
    """One stray byte in a stream of 16-bit samples."""
    pcm, cut = _pcm(samples).tobytes(), 2 * round(at * rate)
    return _from_pcm(pcm[:cut] + b"\0" + pcm[cut:-1])


def odd_chunks(samples, rate, period):
    """Chunks of an odd number of bytes are each read alone, so every other one is out of step."""
    data, size = _pcm(samples).tobytes(), 2 * round(period * rate) + 1
    return np.concatenate([_from_pcm(data[at : at + size]) for at in range(0, len(data), size)])


def misread(samples, rate, written):
    """Written as "big_endian", "unsigned", "float32", "mulaw" or "alaw"; read as 16-bit PCM."""
    if written in ("mulaw", "alaw"):
        file, subtype = io.BytesIO(), {"mulaw": "ULAW", "alaw": "ALAW"}[written]
        soundfile.write(file, samples.clip(-1, 1), rate, subtype, format="RAW")
        return _from_pcm(file.getvalue())
    stored = {
        "big_endian": _pcm(samples).byteswap(),
        "unsigned": _pcm(samples) ^ np.int16(-32768),
        "float32": samples.astype("<f4"),
    }
    return _from_pcm(stored[written].tobytes())


def clipped(samples, rate, overdrive=4.0):
    """Its peak is `overdrive` times the ceiling. The result has the peak that it had before."""
    peak = np.abs(samples).max()
    return (samples * overdrive).clip(-peak, peak)


def wrapped(samples, rate, overdrive=1.5):
    """Overflowing integers wrap round to the other sign."""
    return ((samples * overdrive / np.abs(samples).max() + 1) % 2 - 1).astype(np.float32)


def reverberant(samples, rate, seconds=0.7):
    """As in a room whose echoes take that long to fall by 60 dB, and are as loud as the voice."""
    time = np.arange(round(seconds * rate)) / seconds / rate
    room = np.random.default_rng(0).normal(size=len(time)) * 10 ** (-3 * time)
    room[0] = np.linalg.norm(room)
    return fftconvolve(samples, room / np.linalg.norm(room)).astype(np.float32)


def phaseless(samples, rate):
    """As from a vocoder that keeps each frame's spectrum and loses its phase."""
    size = round(0.04 * rate)
    frames = {"nperseg": size, "noverlap": 3 * size // 4}
    levels = abs(stft(samples, **frames)[2])
    turns = np.random.default_rng(0).random(levels.shape)
    hoarse = istft(levels * np.exp(2j * np.pi * turns), **frames)[1]
    return (hoarse * samples.std() / hoarse.std()).astype(np.float32)


def faded(samples, rate, db=-15.0):
    """The gain moves evenly from 0 to `db`, and the louder end keeps its level."""
    return (samples * _ratio(np.linspace(0, db, len(samples)) - max(db, 0))).astype(np.float32)


def ducked(samples, rate, db=-25.0):
    """The middle two fifths of the speech are at another level, with 10 ms ramps."""
    first, last = np.flatnonzero(abs(samples) > loud_rms(samples, rate) / 4)[[0, -1]]
    start, stop = (first + share * (last - first) for share in (0.3, 0.7))
    times = [start, start + rate / 100, stop, stop + rate / 100]
    gains = _ratio(np.interp(np.arange(len(samples)), times, [0, db, db, 0]))
    return (samples * gains).astype(np.float32)


def sound(kind, seconds, rate, seed=0):
    """At an RMS of 1: "white", "pink" or "brown" noise, a "tone", mains "hum", or "music"."""
    rng, time = np.random.default_rng(seed), np.arange(round(seconds * rate)) / rate
    if kind == "tone":
        made = np.sin(2 * np.pi * rng.uniform(200, 2000) * time)
    elif kind == "hum":
        made = sum(np.sin(2 * np.pi * 60 * n * time) / n for n in range(1, 12))
    elif kind == "music":
        made = _music(time, rng)
    else:
        slope = {"white": 0.0, "pink": 0.5, "brown": 1.0}[kind]
        shape = np.fft.rfftfreq(len(time), 1 / rate).clip(min=50) ** -slope
        made = np.fft.irfft(np.fft.rfft(rng.standard_normal(len(time))) * shape, len(time))
    return (made / made.std()).astype(np.float32)


def with_noise(samples, rate, snr, kind="white", seed=0):
    """Mixed in throughout. `snr` is against the RMS of the whole clip."""
    return samples + sound(kind, len(samples) / rate, rate, seed) * samples.std() * _ratio(-snr)


def replaced(samples, rate, at, seconds, kind="white", db=0.0, seed=0):
    """Another sound takes the place of the speech from `at`, and may run past its end."""
    other = sound(kind, seconds, rate, seed) * loud_rms(samples, rate) * _ratio(db)
    start = round(at * rate)
    return np.concatenate([samples[:start], other, samples[start + len(other) :]])


def _music(time, rng):
    """A plucked melody over held chords."""
    scale, made = np.array([0, 2, 4, 5, 7, 9, 11, 12]), np.zeros(len(time))
    beat = rng.uniform(0.2, 0.5)
    for root, length, decay in ((440, beat, 5), (110, 4 * beat, 1), (165, 4 * beat, 1)):
        note, since = np.divmod(time, length)
        hertz = root * 2 ** (rng.choice(scale, int(note[-1]) + 1)[note.astype(int)] / 12)
        envelope = np.exp(-decay * since) * np.minimum(1, 100 * np.minimum(since, length - since))
        made += envelope * sum(np.sin(2 * np.pi * n * hertz * since) / n**1.5 for n in range(1, 5))
    return made


def _inserted(samples, rate, times, piece):
    cuts = _indices(times, rate)
    parts = np.split(samples, cuts)
    pieces = [
        each for cut, part in zip(cuts, parts[1:], strict=True) for each in (piece(cut), part)
    ]
    return np.concatenate([parts[0], *pieces]).astype(np.float32)


def _indices(times, rate):
    return sorted(round(time * rate) for time in times)


def _ratio(db):
    return 10 ** (db / 20)


def _pcm(samples):
    return (samples * 32768).round().clip(-32768, 32767).astype("<i2")


def _from_pcm(data):
    return np.frombuffer(data[: len(data) // 2 * 2], "<i2").astype(np.float32) / 32768
