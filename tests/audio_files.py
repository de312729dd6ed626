"""Writing audio with FFmpeg's encoders, and reading it back through the product."""

import io

import av
import soxr

from pytest_prosody.audio.arguments import as_turn, split_turns
from speech import RATE


class Pipe(io.BytesIO):
    """A writer cannot go back in it to fill in the header."""

    def seekable(self):
        return False


def through_ffmpeg(audio, container, codec, rate=RATE, *, streamed=False, tags=(), **options):
    file = Pipe() if streamed else io.BytesIO()
    with av.open(file, "w", container, container_options=options) as output:
        output.metadata.update(tags)
        stream = output.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(soxr.resample(audio, RATE, rate)[None], "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def decoded(audio):
    (turn,) = map(as_turn, split_turns(audio))
    with turn.open() as clip:
        return clip.read(0, clip.frames)
