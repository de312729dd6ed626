"""What the decoders keep to themselves: where joined files meet, and whether a file is whole."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import IO, Literal

from pytest_prosody.errors import AudioError

CUT_SHORT = (
    "it is cut short, or part of it is missing, so it cannot be decoded whole. Check that it was "
    "written and copied to its end. To measure what is there, convert it with ffmpeg."
)
WAV = re.compile(rb"R(?:IFF|IFX|F64)....WAVE", re.DOTALL)
_AIFF = re.compile(rb"FORM....AIF[FC]", re.DOTALL)
_ID3 = rb"ID3[\x02-\x04]\0(?P<flags>[\0\x10\x20\x40\x80\xc0])(?P<size>[\0-\x7f]{4})"
# An MP3's optional first frame, which counts the rest.
_XING = rb"\xff[\xe2-\xfb].{2,4}\0{7,32}(?:VBRI|(?:Xing|Info)\0\0\0[\x01\x03\x07\x0f](?!\0{4}))"
_MPEG_STARTS = re.compile(_ID3 + b"|" + _XING, re.DOTALL)
_OTHER_STARTS = (
    rb"riff\x2e\x91\xcf\x11",
    rb"\.snd\0\0\0",
    rb"caff\0\x01\0\0",
    rb"NIST_1A\n",
    rb"fLaC[\0\x80]\0\0\x22",
    rb"OggS\0\x02.{22}(?:OpusHead|\x01vorbis|\x7fFLAC)",
    rb"\0\0\0.ftyp",
    rb"\x1aE\xdf\xa3.{1,8}B\x86\x81",
)
_STARTS = (WAV, _AIFF, *(re.compile(each, re.DOTALL) for each in _OTHER_STARTS))
_HEAD_BYTES, _SCAN_BYTES, _LONGEST_OGG_PAGE = 128, 2**22, 65_307
# A writer that cannot go back to the header leaves a size of 0, or of 1 to 4 GB.
_LEAST_PLACEHOLDER = 10**9
# Some writers count the header among the samples.
_MISCOUNTED_BYTES = 64


def joined_files(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """The file itself or, if it is whole files end to end (one per streamed chunk), each."""
    size, head = file.seek(0, io.SEEK_END), _read(file, 0, _HEAD_BYTES)
    mpeg = _MPEG_STARTS if head.startswith((b"ID3", b"\xff")) else None
    edges = {0, size}
    if pattern := next((each for each in _STARTS if each.match(head)), mpeg):
        for offset in range(0, size, _SCAN_BYTES):
            found = pattern.finditer(_read(file, offset, _SCAN_BYTES + _HEAD_BYTES))
            edges.update(offset + match.start() for match in found)
    for start, stop in pairwise(sorted(edges)):
        if stop - start == size:
            yield file
        elif part := _without_tag(_read(file, start, stop - start)):
            yield io.BytesIO(part)


def _without_tag(part: bytes) -> bytes:
    """An ID3 tag and its padding may be all that comes before the next start."""
    if not (tag := re.match(_ID3, part)):
        return part
    length = sum(byte << 7 * place for place, byte in enumerate(tag["size"][::-1]))
    footer = 10 if tag["flags"] == b"\x10" else 0
    return part[tag.end() + length + footer :].lstrip(b"\0")


def counts_its_frames(mp3: IO[bytes]) -> bool:
    """If not, the length that a decoder gives is a guess from the bit rate."""
    return bool(re.match(_XING, _read(mp3, 0, _HEAD_BYTES), re.DOTALL))


def refuse_if_cut_short(file: IO[bytes]) -> None:
    """For the containers whose decoders take the end of the file for the end of the audio."""
    size, head = file.seek(0, io.SEEK_END), _read(file, 0, _HEAD_BYTES)
    end = 0
    if WAV.match(head) or _AIFF.match(head):
        end = (_end_of_samples(file) or 0) - _MISCOUNTED_BYTES
    elif head.startswith(b"riff"):  # Wave64
        end = int.from_bytes(head[16:24], "little", signed=True)
    elif segment := re.match(rb"\x1aE\xdf\xa3.*?\x18S\x80g(.{8})", head, re.DOTALL):  # Matroska
        width = 9 - segment[1][0].bit_length()
        unknown = 2 ** (7 * width) - 1
        stated = int.from_bytes(segment[1][:width]) & unknown
        end = 0 if stated == unknown else segment.start(1) + width + stated
    if end > size or (head.startswith(b"OggS") and not _has_last_ogg_page(file, size)):
        raise AudioError(CUT_SHORT)


def is_streamed_wav(file: IO[bytes]) -> bool:
    """Whether the header has a placeholder size, or counts only the first chunk of a stream."""
    size = file.seek(0, io.SEEK_END)
    if not WAV.match(_read(file, 0, 12)):
        return False
    if (end := _end_of_samples(file)) is None:
        return True
    end += end % 2
    after = _read(file, end, 8)
    is_chunk = re.match(rb"[\w ]{4}", after) and int.from_bytes(after[4:], "little") < size - end
    return len(after) == 8 and not (is_chunk or after.startswith((b"ID3", b"TAG")))


def _end_of_samples(file: IO[bytes]) -> int | None:
    """Where a WAV's or an AIFF's header says that they end, if it does."""
    head = _read(file, 0, 36)
    order: Literal["big", "little"] = "big" if head.startswith((b"RIFX", b"FORM")) else "little"
    position = 12
    while re.fullmatch(rb"[ -~]{4}....", chunk := _read(file, position, 8), re.DOTALL):
        length, position = int.from_bytes(chunk[4:], order), position + 8
        if chunk.startswith((b"data", b"SSND")):
            length = int.from_bytes(head[28:], order) if head.startswith(b"RF64") else length
            return position + length if length < _LEAST_PLACEHOLDER else None
        position += length + length % 2
    return None


def _has_last_ogg_page(file: IO[bytes], size: int) -> bool:
    tail = _read(file, max(0, size - _LONGEST_OGG_PAGE), _LONGEST_OGG_PAGE)
    page = tail[tail.rfind(b"OggS\0") :]
    # Byte 5 has the end-of-stream flag, and byte 26 counts the lengths that follow it.
    if len(page) < 27 or not page[5] & 4:
        return False
    return len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])


def _read(file: IO[bytes], start: int, count: int) -> bytes:
    file.seek(start)
    return file.read(count)
