"""The marks in a text that no voice should read out: SSML, HTML and Markdown."""

import html
import re

OPTIONAL = re.compile(r"\[([^\[\]]{1,500})\]")
"""What may be said or not, as `without_markup` leaves it."""
_DIRECTIONS = (
    "laughs|laughing|laughter|chuckles?|giggles|sighs|gasps|coughs|groans|sniffs|inhales|exhales"
    "|whispers|whispering|clears throat|pauses?|smiles"
)
_ADDRESS = r"(?:[^\s()]|\([^\s()]{0,100}\)){1,500}"
# Each length is bounded, so that a mark which is never closed keeps the work linear.
_REPLACEMENTS = {
    r"<!--.{0,2000}?-->|<\?xml[^<>]{0,200}>": " ",
    r"""<sub alias=(["'])([^<>]{1,200})\1>[^<>]{0,200}</sub>""": r"\2",
    # Square brackets hold what may be said or not. This may be a tag, a key or an address.
    r"<([a-z][^<>=/]{0,200}|https?:[^<>\s]{1,500})>": r" [\1] ",
    r"</?[a-z][^<>]{0,500}>": " ",
    rf"""\[([^\[\]]{{1,200}})\]\(({_ADDRESS})(?: "[^"]{{0,200}}")?\)""": r"\1 [\2]",
    rf"[(*]({_DIRECTIONS})[)*]": r"[\1]",
    r"^[ \t]{0,20}(?:#{1,6}(?! of )|\*)[ \t]|^(?:={3,200}|```\w{0,20})\r?$": "",
    r"(?<![\w*])(\*{1,3}|__|~~)(?![\s*])([^\n]{0,500}?[^\s*])\1(?![\w*])": r"\2",
}
_PATTERNS = {
    re.compile(pattern, re.IGNORECASE | re.MULTILINE | re.DOTALL): replacement
    for pattern, replacement in _REPLACEMENTS.items()
}
_LIST_NUMBER = re.compile(r"^[ \t]{0,20}(\d\d?)[.)] ", re.MULTILINE)


def without_markup(text: str) -> str:
    for pattern, replacement in _PATTERNS.items():
        text = pattern.sub(replacement, text)
    unnumbered, count = _LIST_NUMBER.subn(r"[\1] ", text)
    return html.unescape(unnumbered if count > 1 else text)
