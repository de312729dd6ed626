"""Word times as users hold them: rows, JSON from common recognisers, TextGrid and CTM."""

import json
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from pytest_prosody.errors import AudioError

MAX_FILE_BYTES = 200_000_000
_NOT_A_WORD = re.compile(r"\W*|sil|sp|spn|<.*>|\[.*\]|\{.*\}", re.DOTALL)
# A gap between CTC words is at least one 20 ms frame.
_TOUCHING_SECONDS = 0.015
# CTC words never touch, and timing words again is always safe, so the bar is low.
_MOST_TOUCHING = 0.2
# Room for a "New York" or a "10 000" here and there.
_MOST_WORDS_PER_ROW = 1.4
_LONGEST_WORD = 10.0

_Row = tuple[Any, Any, Any]


class Span(NamedTuple):
    """Seconds from the start of the turn."""

    start: float
    end: float


class Word(NamedTuple):
    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Timings:
    words: tuple[Word, ...]
    """In time order, without those that have no times or no length."""
    text: str
    """Every word, those without times too."""
    untimed: int = 0
    segments: tuple[Span, ...] | None = None
    """Speech segments, where the file has its own."""

    @property
    def ctc_style(self) -> bool:
        """False when words touch, as they do from Whisper or a classic forced aligner."""
        gaps = [after.start - before.end for before, after in pairwise(self.words)]
        return sum(gap < _TOUCHING_SECONDS for gap in gaps) < _MOST_TOUCHING * len(gaps)

    def says(self, text: str) -> bool:
        """Whether these are the words of `text`, apart from case, spacing and punctuation."""
        return _letters(text) == _letters(self.text)


def _letters(text: str) -> list[str]:
    """With their combining marks, which are the vowels of many scripts."""
    composed = unicodedata.normalize("NFC", text.casefold())
    return [each for each in composed if unicodedata.category(each)[0] in "LMN"]


def read_timings(source: Any) -> Timings:
    """Rows of (word, start, end), parsed JSON, or the path of a JSON, TextGrid or CTM file."""
    if isinstance(source, Timings):
        return source
    is_path = isinstance(source, str | os.PathLike)
    try:
        return _timings(_read_file(Path(source)) if is_path else source)
    except (OSError, ValueError, RecursionError) as error:
        raise AudioError(
            f"Word times cannot be read from {source if is_path else '`words`'}: {error}"
        ) from None


def _read_file(path: Path) -> Any:
    readers = {".json": _read_json, ".textgrid": _read_textgrid, ".ctm": _read_ctm}
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is over {MAX_FILE_BYTES // 10**6} MB. Give one file per turn.")
    if path.suffix.lower() not in readers:
        raise ValueError("give a .json, .TextGrid or .ctm file, or (word, start, end) rows.")
    try:
        return readers[path.suffix.lower()](path)
    except UnicodeError:
        raise ValueError("it is not UTF-8. Save it as UTF-8.") from None


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON. {error}.") from None


def _read_textgrid(path: Path) -> list[_Row]:
    import parselmouth
    from parselmouth.praat import call

    try:
        grid = parselmouth.read(str(path))
        tiers = {
            tier: call(grid, "Get tier name", tier)
            for tier in range(1, call(grid, "Get number of tiers") + 1)
            if call(grid, "Is interval tier", tier)
        }
    except parselmouth.PraatError as error:
        raise ValueError(f"Praat cannot read it. {str(error).splitlines()[0]}") from None
    named = [tier for tier, name in tiers.items() if re.search("word", name, re.IGNORECASE)]
    if len(named or tiers) != 1:
        raise ValueError(
            f"its interval tiers are {list(tiers.values())}. Exactly one needs 'word' in its name."
        )
    (tier,) = named or tiers
    queries = ("Get label of interval", "Get start time of interval", "Get end time of interval")
    intervals = range(1, call(grid, "Get number of intervals", tier) + 1)
    return [tuple(call(grid, query, tier, index) for query in queries) for index in intervals]


def _read_ctm(path: Path) -> list[_Row]:
    rows: list[_Row] = []
    recordings = set()
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith(";;"):
            continue
        try:
            recording, channel, start, duration, word, *_ = line.split()
            rows.append((word, float(start), float(start) + float(duration)))
        except ValueError:
            raise ValueError(
                f"line {number} is {line[:80]!r}, not 'recording channel start duration word' "
                "with times such as 1.25."
            ) from None
        recordings.add((recording, channel))
    if len(recordings) > 1:
        raise ValueError(f"it holds {len(recordings)} recordings or channels. Keep only this one.")
    return rows


def _timings(source: Any) -> Timings:
    rows = [(str(text).strip(), start, end) for text, start, end in _rows(source)]
    rows = [row for row in rows if not _NOT_A_WORD.fullmatch(row[0])]
    if not rows:
        raise ValueError("it holds no words. Leave out `words` to have them timed from the audio.")
    words = [Word(text, _seconds(start), _seconds(end)) for text, start, end in rows]
    # A missing time is NaN, which fails this test too.
    timed = sorted((word for word in words if word.end > word.start), key=lambda word: word.start)
    _refuse_other_units(words, timed)
    spoken = timed if len(timed) == len(words) else words
    text = " ".join(word.text for word in spoken)
    return Timings(tuple(timed), text, len(words) - len(timed), _segments(source))


def _refuse_other_units(words: list[Word], timed: list[Word]) -> None:
    """Phrases or milliseconds would otherwise be measured, as very slow speech."""
    counts = [len(re.findall(r"\w[^ ]*", word.text)) for word in words]
    if fmean(counts) > _MOST_WORDS_PER_ROW:
        phrase = words[counts.index(max(counts))].text
        raise ValueError(f"{phrase!r:.60} is not one word. Ask the recogniser for word times.")
    if timed and (typical := median(word.end - word.start for word in timed)) > _LONGEST_WORD:
        raise ValueError(f"a typical word lasts {typical:g}. Give times in seconds, like 1.25.")


def _segments(source: Any) -> tuple[Span, ...] | None:
    if not isinstance(source, Mapping) or not source.get("metadata:vad"):
        return None
    try:
        spans = [Span(float(span["start"]), float(span["end"])) for span in source["metadata:vad"]]
    except KeyError, TypeError:
        raise ValueError("each entry of metadata:vad needs a start and an end.") from None
    return tuple(sorted(spans))


def _rows(source: Any) -> Iterable[_Row]:
    source = _plain(source)
    if isinstance(source, Mapping):
        yield from _rows(_list_of_words(source))
        return
    if isinstance(source, str | bytes) or not isinstance(source, Iterable):
        raise ValueError(f"{source!r:.60} is not a list of words.")
    speakers = set()
    for item in map(_plain, source):
        if isinstance(item, Mapping) and "words" in item:
            yield from _rows(item["words"] or ())
        elif isinstance(item, Mapping):
            yield _word_row(item)
        elif isinstance(item, tuple | list) and len(item) == 3:
            yield item[0], item[1], item[2]
        else:
            raise ValueError(f"{item!r:.60} is not a (word, start, end) row.")
        if isinstance(item, Mapping) and item.get("speaker") is not None:
            speakers.add(str(item["speaker"]))
    if len(speakers) > 1:
        raise ValueError(f"it holds {len(speakers)} speakers. Keep the words of one.")


def _plain(source: Any) -> Any:
    """An SDK's response object, as the JSON that it came from."""
    return source.model_dump() if hasattr(source, "model_dump") else source


def _list_of_words(source: Mapping[str, Any]) -> Any:
    """Whisper puts words inside its segments, and OpenAI's API beside them."""
    segments = source.get("segments")
    nested = isinstance(segments, list | tuple) and any(
        not isinstance(each, Mapping) or each.get("words") or "word" in each for each in segments
    )
    for key in ("metadata:transcript", "segments", "words", "word_segments", "chunks"):
        if source.get(key) and (nested or key != "segments"):
            return source[key]
    raise ValueError("it has no list of words. Ask the recogniser for word times.")


def _word_row(item: Mapping[str, Any]) -> _Row:
    text = item.get("word", item.get("text"))
    times = item.get("timestamp", (item.get("start"), item.get("end")))
    if text is None or not isinstance(times, tuple | list) or len(times) != 2:
        raise ValueError(
            f"{item!r:.60} is not one word with its times. Ask the recogniser for word times."
        )
    return text, times[0], times[1]


def _seconds(value: Any) -> float:
    try:
        seconds = math.nan if value is None else float(value)
    except TypeError, ValueError:
        seconds = math.inf
    if math.isinf(seconds) or seconds < 0:
        raise ValueError(f"{value!r} is not a time. Give (word, start, end) in seconds, like 1.25.")
    return seconds
