"""Each recipe in the manual gives back the speech that its service would have sent."""

import base64
import re
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr
from openai.types import realtime
from openai.types.audio import TranscriptionVerbose

from audio_files import decoded
from pytest_prosody import Audio
from speech import MALE, RATE, ROOT, SHORT, encoded, samples, text_of

PCM, TEXT = samples(SHORT[0], "int16"), text_of(SHORT[0])
AT_24_KHZ = soxr.resample(PCM, RATE, 24_000)


@pytest.fixture(scope="module")
def recipes():
    page, names = (ROOT / "docs/recipes.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    return SimpleNamespace(**names)


def assert_holds(audio, pcm, rate):
    assert audio.sample_rate == rate
    np.testing.assert_array_equal(decoded(audio) * 32768, pcm)


def in_base64(raw):
    return [base64.b64encode(raw[at : at + 960]).decode() for at in range(0, len(raw), 960)]


def response(pcm, transcript):
    ids = {
        "event_id": "e",
        "item_id": "i",
        "response_id": "r",
        "content_index": 0,
        "output_index": 0,
    }
    for delta in in_base64(pcm.tobytes()):
        yield realtime.ResponseAudioDeltaEvent(
            type="response.output_audio.delta", delta=delta, **ids
        )
    if transcript:
        kind = "response.output_audio_transcript"
        yield realtime.ResponseAudioTranscriptDeltaEvent(type=f"{kind}.delta", delta="Hi", **ids)
        yield realtime.ResponseAudioTranscriptDoneEvent(
            type=f"{kind}.done", transcript=transcript, **ids
        )
    yield realtime.ResponseDoneEvent(type="response.done", event_id="e", response={})


@pytest.mark.parametrize("transcript", [TEXT, None], ids=["transcript", "none"])
@pytest.mark.parametrize(
    "form",
    [iter, list, lambda events: [event.to_dict() for event in events]],
    ids=["generator", "list", "JSON"],
)
def test_openai(recipes, form, transcript):
    audio = recipes.from_openai(form(response(AT_24_KHZ, transcript)))
    assert_holds(audio, AT_24_KHZ, 24_000)
    assert audio.text == transcript


def test_openai_reads_one_response_from_a_connection_that_stays_open(recipes):
    connection = iter([*response(AT_24_KHZ, TEXT), *response(AT_24_KHZ[:5000], "Bye.")])
    assert recipes.from_openai(connection).text == TEXT
    assert_holds(recipes.from_openai(connection), AT_24_KHZ[:5000], 24_000)


def test_openai_word_times():
    segment = {"id": 0, "seek": 0, "start": 0, "end": 1.5, "text": "Hi there", "tokens": []}
    segment |= {"temperature": 0, "avg_logprob": 0, "compression_ratio": 1, "no_speech_prob": 0}
    rows = [("Hi", 0.5, 0.75), ("there", 1.0, 1.5)]
    words = [{"word": word, "start": start, "end": end} for word, start, end in rows]
    verbose = TranscriptionVerbose(
        duration=1.5, language="english", text="Hi there", segments=[segment], words=words
    )
    for given in (verbose, verbose.words, verbose.to_dict()):
        assert list(Audio(SHORT[0], words=given).timings.words) == rows


def test_livekit(recipes):
    frames = [
        SimpleNamespace(data=memoryview(each), sample_rate=RATE, num_channels=1)
        for each in np.array_split(PCM, 99)
    ]
    assert_holds(recipes.from_livekit(frames), PCM, RATE)


def test_pipecat(recipes):
    call = np.stack([samples(MALE, "int16")[: len(PCM)], PCM], 1)
    assert_holds(recipes.from_pipecat(call.tobytes(), RATE, 2), PCM, RATE)


def test_twilio(recipes, tmp_path):
    (tmp_path / "sent").write_bytes(sent := encoded(PCM, 8000, "RAW", subtype="ULAW"))
    heard, _ = soundfile.read(
        tmp_path / "sent", dtype="int16", samplerate=8000, channels=1, format="RAW", subtype="ULAW"
    )
    messages = [{"event": "start"}]
    for payload in in_base64(sent):
        messages.append({"event": "media", "media": {"payload": payload}})
        messages.append({"event": "media", "media": {"payload": "AAAA", "track": "inbound"}})
    assert_holds(recipes.from_twilio(messages), heard, 8000)


def test_transformers(recipes):
    output = {"audio": samples(SHORT[0])[None], "sampling_rate": RATE}
    audio = recipes.from_transformers(lambda _: output, TEXT)
    assert_holds(audio, PCM, RATE)
    assert audio.text == TEXT
