"""The marks in a text that no voice should read out: SSML, HTML and Markdown."""

import html
import re

_DIRECTIONS = (
    "laughs|laughing|laughter|chuckles?|giggles|sighs|gasps|coughs|groans|sniffs|inhales|exhales"
    "|whispers|whispering|clears throat|pauses?|smiles"
)
# Each length is bounded, so that a mark which is never closed keeps the work linear.
_REPLACEMENTS = {
    r"<!--.{0,2000}?-->|<\?xml[^<>]{0,200}>": " ",
    r"""<sub alias=(["'])([^<>]{1,200})\1>[^<>]{0,200}</sub>""": r"\2",
    r"</?[a-z][^<>]{0,500}>": " ",
    # Square brackets hold what may be said or not. A link's address is such, and its text is not.
    r"\[([^\[\]]{1,200})\]\(([^\s()]{1,500})\)": r"\1 [\2]",
    rf"[(*]({_DIRECTIONS})[)*]": r"[\1]",
    r"^[ \t]{0,20}(?:#{1,6}|\*)[ \t]": "",
    r"(?:\A(?=1.{1,500}\n\s{0,20}2)|(?<=\n))[ \t]{0,20}(\d\d?)[.)] ": r"[\1] ",
    r"(?<![\w*])(\*{1,3}|__|~~)(?![\s*])([^\n]{0,500}?[^\s*])\1(?![\w*])": r"\2",
}
_PATTERNS = {
    re.compile(pattern, re.IGNORECASE | re.MULTILINE | re.DOTALL): replacement
    for pattern, replacement in _REPLACEMENTS.items()
}


def without_markup(text: str) -> str:
    for pattern, replacement in _PATTERNS.items():
        text = pattern.sub(replacement, text)
    return html.unescape(text)
