"""Makes whatever people typed fit for paper. The attached record keeps it exactly as it was."""

import re

# Overrides of direction would run on into our own words, and could reverse a figure.
_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")
# Control, private-use and non-characters, which have no glyph that PDF/A allows.
_UNPRINTABLE = re.compile("[\x7f-\x9f\ue000-\uf8ff\ufdd0-\ufdef\ufffe\uffff\U000f0000-\U0010ffff]")
_LONG_TEXT = re.compile(">[^<]{400,}")
# A word longer than a line makes WeasyPrint lay out the rest of the text again for every line.
_LONG_WORD = re.compile(r"(?:&#?\w+;|[^\s&]){40}(?=[\w!-~])")
_MOST_LINES = 300


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", _OVERRIDES.sub("", text))


def printable_html(html: str) -> str:
    """Templates escape `<` and `>`, so whatever lies between tags is text."""
    return _LONG_TEXT.sub(_tamed, printable(html))


def _tamed(match: re.Match[str]) -> str:
    text = match[0].replace("\n", " ") if match[0].count("\n") > _MOST_LINES else match[0]
    return _LONG_WORD.sub("\\g<0>\u200b", text)
