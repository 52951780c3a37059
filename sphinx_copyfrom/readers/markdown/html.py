"""Read what raw HTML in Markdown says to us: comments that skip a block, and ``<pre>``."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

_SKIP = re.compile(r"\s*<!--+\s*copyfrom-skip(-rest)?(?![\w-])\s*[:：]*(.*?)-->", re.DOTALL | re.I)
_PRE = re.compile(
    r"<pre\b[^<>]*>(?P<code><code\b[^<>]*>)?\n?(?P<text>(?:(?!<pre\b).)*?)(?:</code>\s*)?</pre>",
    re.DOTALL | re.IGNORECASE,
)
_LANGUAGE = re.compile(r"""\blang(?:uage)?(?:-|=["']?)([\w+-]+)""")


class SkipComment(NamedTuple):
    reason: str
    #: Whether it covers the rest of the page, and not only the next block.
    is_rest: bool


class Preformatted(NamedTuple):
    #: How many lines of the HTML come before its first.
    offset: int
    text: str
    language: str


def skip_comment(text: str) -> SkipComment | None:
    """Return what ``<!-- copyfrom-skip: reason -->`` asks for, if the HTML is such a comment."""
    found = _SKIP.match(text)
    if not found:
        return None
    return SkipComment(" ".join(found[2].rstrip("-").split()) or "copyfrom-skip", bool(found[1]))


def is_hidden(text: str) -> bool:
    """Return whether no reader sees this block of HTML."""
    return text.lstrip().lower().startswith(("<!--", "<script", "<style"))


def preformatted(text: str) -> Iterator[Preformatted]:
    """Yield each ``<pre>`` element, with its text as a browser shows it."""
    for found in () if is_hidden(text) else _PRE.finditer(text):
        content = found["text"]
        if re.search(r"</\w+>", content):  # Without a closing tag, "<Box>" is likely to be output.
            content = re.sub(r"</?\w[^<>\n]*>", "", content)
        language = _LANGUAGE.search(text, found.start(), found.start("text"))
        index = text.count("\n", 0, found.start("text"))
        yield Preformatted(index, html.unescape(content).rstrip(), language[1] if language else "")
