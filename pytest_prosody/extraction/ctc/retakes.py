"""Whether two takes of one line say the same words, from their stored transcripts alone."""

from collections.abc import Sequence

from pytest_prosody.extraction.ctc.transcript import UNSURE, quote

# In sounds. With no audio to weigh, only a plain difference counts.
_LEAST_APART, _LEAST_APART_IF_UNSURE = 3.5, 10.0
_SHARE_APART = 0.6


def different_words(golden: str, take: str, text: str | None = None) -> str | None:
    """How `take` differs from `golden`, as a phrase that reads on from its name.

    Both are `Transcript.said`. `text` is the line's given text, whose readings are all one.
    """
    ours, theirs = (said.replace(UNSURE, "").split() for said in (golden, take))
    if ours == theirs:
        return None
    from pytest_prosody.audio.spoken import pieces
    from pytest_prosody.extraction.ctc import meaning
    from pytest_prosody.extraction.ctc.differences import differences

    readings = [piece.readings for piece in pieces(text or "")]
    if text and _is_a_reading(ours, readings) and _is_a_reading(theirs, readings):
        return None
    optional = {word for piece in readings if piece[1:] for word in " ".join(piece).split()}
    marked = golden.split(), take.split()
    found = []
    for difference in differences(ours, theirs):
        expected, heard = ours[difference.expected], theirs[difference.heard]
        before, after = difference.around(ours)
        sides = marked[0][difference.expected], marked[1][difference.heard]
        stops_short = len(expected) > 1 and not (heard or after)
        is_plain = stops_short or _is_plain(*sides) or _has_another_number(*sides)
        if is_plain and not meaning.may_be_one_reading(before, expected, heard, after):
            found.append((expected, heard))
    if not found:
        return None
    expected, heard = min(found, key=lambda pair: optional.issuperset([*pair[0], *pair[1]]))
    if not heard:
        return f"lacks {quote(expected)}, which the golden take says"
    if not expected:
        return f"adds {quote(heard)}, which the golden take does not say"
    return f"says {quote(heard)} where the golden take says {quote(expected)}"


def _is_a_reading(words: list[str], pieces: Sequence[Sequence[str]]) -> bool:
    reached = {0}
    for readings in pieces:
        reached = {
            at + len(said)
            for said in map(str.split, readings)
            for at in reached
            if words[at : at + len(said)] == said
        }
    return len(words) in reached


def _has_another_number(*marked: list[str]) -> bool:
    """Whether each phrase ends in its one number, as "dollar forty" and "dull or ninety" do."""
    from pytest_prosody.extraction.ctc import meaning

    numbers = [list(filter(meaning.is_numeric, side)) for side in marked]
    ends = [side[-1:] for side in marked]
    return all(ends) and numbers == ends and len({meaning.digits(end)[:1] for end in ends}) == 2


def _is_plain(*marked: list[str]) -> bool:
    """Whether two phrases differ by more than the model's hearing of one phrase does."""
    from pytest_prosody.extraction.ctc import lexicon, meaning

    ours, theirs = ([word.rstrip(UNSURE) for word in side] for side in marked)
    lengths = sorted(map(lexicon.length, (ours, theirs)))
    apart = lexicon.distance(ours, theirs)
    sure = [all(map(lexicon.is_word, side)) for side in marked]
    if not all(sure):
        most_sure = any(2 * sum(map(lexicon.is_word, side)) > len(side) for side in marked)
        is_far = apart >= max(_LEAST_APART_IF_UNSURE, _SHARE_APART * lengths[1])
        return is_far and (most_sure or 2 * lengths[0] < lengths[1])
    if not (ours and theirs):
        words = [*ours, *theirs]
        return len(words) > 2 or any(map(meaning.is_never_swallowed, words))
    if meaning.are_rivals(ours, theirs):
        return True
    return apart >= max(_LEAST_APART, _SHARE_APART * lengths[1])
